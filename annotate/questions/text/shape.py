"""Reads a text answer, splits it into words and compares two. It must not import pandas."""

import unicodedata
from functools import lru_cache

import regex
from rapidfuzz.distance import Levenshtein

from annotate.errors import InputError

MAX_LENGTH = 20_000
"""In characters. Aligning two texts takes time in the product of their lengths."""
PASS_MARK = 0.5
"""A control passes from this similarity: at most one error for every two words of its key."""

_LETTER = r"[\p{L}\p{N}]"
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]"
_SPACED = rf"[{_LETTER}--{_UNSPACED}]"
# Marks and joiners belong to the letter before them, and an apostrophe may stand within a word.
_WORD = regex.compile(
    rf"({_SPACED}+(?:[\p{{M}}\u00ad\u200c\u200d]+{_SPACED}*|['’`]{_SPACED}+)*"
    rf"|(?=[{_LETTER}\p{{Emoji_Presentation}}])\X)",
    regex.VERSION1,
)
# Russian writers may leave the dots off \u0451.
_ALIKE = str.maketrans("’`\u02bc\u0451", "'''\u0435", "\u00ad\u200c\u200d")
_BROKEN = regex.compile(r"[\x00\p{Surrogate}]")


def read_text_answer(cell: object) -> str:
    """Return the text as it was typed, with plain line ends and no space at either end."""
    if not isinstance(cell, str):
        raise InputError(
            f"The answer {cell!r:.80} is not text. Give it as a string: with pandas, read the "
            "file with dtype=str and keep_default_na=False."
        )
    text = cell.replace("\r\n", "\n").replace("\r", "\n").strip()
    if not text:
        raise InputError("The answer is empty. Write the text, or leave the answer out.")
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The answer has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "Split the item into shorter ones."
        )
    if broken := _BROKEN.search(text):
        raise InputError(
            f"The answer holds U+{ord(broken[0]):04X}, which is not a character of any text. "
            "Remove it, or save the file again as UTF-8."
        )
    return text


def pieces(text: str) -> list[str]:
    """Split a text so that its words are at the odd places, and what surrounds them at the even."""
    parts = _WORD.split(text)
    return parts if len(parts) > 1 else regex.split(r"(\S+)", text)


@lru_cache(maxsize=2**16)
def plain(word: str) -> str:
    """Return the form in which a word is compared."""
    return unicodedata.normalize("NFKC", word).casefold().translate(_ALIKE)


@lru_cache(maxsize=2**10)
def words(text: str) -> tuple[str, ...]:
    """Return the words without case or punctuation: characters, in a script without spaces.

    In a text with no word, such as "?", the signs count, so that it equals only itself.
    """
    return tuple(map(plain, pieces(text)[1::2]))


def similarity(answer: str, key: str) -> float:
    """Return 1 − the word error rate of the answer, or 0 if that is less."""
    length = max(len(words(key)), 1)
    return max(length - Levenshtein.distance(words(answer), words(key)), 0) / length


def distance(a: str, b: str) -> float:
    """Return the edit distance in words, over the longer length."""
    return Levenshtein.normalized_distance(words(a), words(b))
