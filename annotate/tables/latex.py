"""Turns any text into ASCII LaTeX that pdflatex sets with no package or font encoding."""

import re
import unicodedata

# TeX cannot measure a line of more than a few thousand characters.
MAX_CHARACTERS = 1_000

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_MATH = {
    unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.replace('mb', 'm')}"
    ): f"\\{name}"
    for name in _GREEK.split()
} | {
    "≡": r"\equiv", "≠": r"\neq", "≈": r"\approx", "≤": r"\leq", "≥": r"\geq", "¬": r"\neg",
    "⊂": r"\subset", "⊃": r"\supset", "⊆": r"\subseteq", "⊇": r"\supseteq", "∈": r"\in",
    "⊑": r"\sqsubseteq", "⊒": r"\sqsupseteq", "∅": r"\emptyset", "∞": r"\infty", "⊥": r"\bot",
    "→": r"\rightarrow", "←": r"\leftarrow", "↔": r"\leftrightarrow", "⇒": r"\Rightarrow",
    "×": r"\times", "±": r"\pm", "·": r"\cdot", "°": r"^\circ", "−": "-", "∧": r"\wedge",
    "\N{TILDE OPERATOR}": r"\sim", "\N{LOGICAL OR}": r"\vee", "\N{MICRO SIGN}": r"\mu",
    "²": "^2", "³": "^3", "«": r"\ll", "»": r"\gg",
}  # fmt: skip
# The entailment signs are not in base LaTeX, so they are drawn.
_SPINE, _ARMS = (
    r"\rule{.4pt}{1.3ex}",
    r"\makebox[0pt][l]{\rule{.6em}{.4pt}}\rule[1.2ex]{.6em}{.4pt}",
)
_SPELLED = (
    {character: f"\\{character}" for character in "%_&#${}"}
    | {character: f"\\ensuremath{{{command}}}" for character, command in _MATH.items()}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
        '"': r"\texttt{\char34}", "`": r"\`{}",
        # After `\\` or a rule, these three would be read as its argument.
        "[": "{[}", "]": "{]}", "*": "{*}",
        "–": "--", "—": "---", "‘": "`", "’": "'", "“": "``", "”": "''", "…": r"\dots{}",
        "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}",
        "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}",
        "\N{LATIN SMALL LETTER DOTLESS I}": r"\i{}", "¿": "?`", "¡": "!`",
        "§": r"\S{}", "£": r"\pounds{}", "€": r"\texteuro{}", "©": r"\copyright{}",
        "⊏": f"\\mbox{{{_SPINE}{_ARMS}}}", "⊐": f"\\mbox{{{_ARMS}{_SPINE}}}",
    }
)  # fmt: skip
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0323": "d",
    "\u0327": "c",
}  # fmt: skip
_NEGATIVE = re.compile(r"(?<![^\s\[(])-(?=\.?[0-9])")
_LIGATURES = {"--", "''", ",,", "-–", "–-", "-—", "––"}


def escape_latex(text: str) -> str:
    """Escape text for LaTeX. A character that the base fonts lack becomes its code: [U+72D7]."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > MAX_CHARACTERS:
        text = text[:MAX_CHARACTERS] + "…"
    text = _NEGATIVE.sub("−", text)
    escaped = "".join(
        _spelled(character) + ("{}" if text[at : at + 2] in _LIGATURES else "")
        for at, character in enumerate(text)
    )
    # A run of codes can be wider than the page, so a line may break between them.
    return escaped.replace("{]}{[}U+", r"{]}\hspace{0pt plus 4em}{[}U+")


def spelled_out(text: str) -> str:
    """Return text about as LaTeX prints it, to measure: with the codes of what the fonts lack."""
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return "".join("[U+0000]" if "U+" in _spelled(each) else each for each in characters)


def _spelled(character: str) -> str:
    if character in _SPELLED:
        return _SPELLED[character]
    if " " <= character <= "~":
        return character
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        dotless = letter == "i" and unicodedata.combining(marks[0]) == 230  # an accent above
        letter = r"\i" if dotless else letter
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
