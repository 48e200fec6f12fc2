import csv
import html
import io
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from annotate.questions.choice.kappa_table import agreement_table
from annotate.tables.latex import escape_latex
from annotate.tables.tabular import Tabular
from tests.reports.sources import source_of

AWKWARD = [
    "50% a_b & #1 $2 {x}",
    r"\undefined ~ ^ <b> | \\",
    "[1em] x",
    "* _star_ **b** ~~s~~",
    "κ ≡ ⊏ ⊐ ¬ é ñ í ç Å ß ą",
    "狗 🐶",
    'a--b "q" `c` !` &amp; [l](u)',
    "=1+1",
    "1. one",
    "- two",
    "[l]: u",
    "[l] ![i](u)",
    "two\n\nlines",
    "a\\|b",
]


def awkward_table():
    return Tabular(["[a]", "*"], [[text, "-1"] for text in AWKWARD], "lr", AWKWARD[1], AWKWARD)


def test_text_aligns_wide_characters_and_cannot_drive_the_terminal():
    table = Tabular(
        ["a", "n"], [["狗", "1"]], "lr", notes=["\x1b[2J\x9b\u202e\n"], totals=[["t", "22"]]
    )
    assert table.render("text").splitlines() == [
        "a     n",
        "-------",
        "狗    1",
        "-------",
        "t    22",
        "",
        r"\x1b[2J\x9b\u202e\n",
    ]


def test_markdown_shows_text_as_typed():
    parser = MarkdownIt().enable(["table", "strikethrough"])
    page = parser.render(awkward_table().render("markdown")).replace("<br>", "\n")
    assert set(re.findall(r"<(\w+)", page)) == {"p", "table", "thead", "tbody", "tr", "th", "td"}
    for tag, expected in (("td", AWKWARD), ("p", [AWKWARD[1], *AWKWARD])):
        assert list(map(html.unescape, re.findall(f"(?s)<{tag}>(.*?)</{tag}>", page))) == expected


def test_csv_holds_text_and_no_formula():
    _, *rows = csv.reader(io.StringIO(awkward_table().render("csv")))
    assert rows == [["'" * (text[0] in "=-") + text, "-1"] for text in AWKWARD]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("a_b 5%", r"a\_b 5\%"),
        ("e\u0301 í", r"\'{e} \'{\i}"),
        ("狗", "{[}U+72D7{]}"),
        ("-0.5 a-1 a--b", r"\ensuremath{-}0.5 a-1 a-{}-b"),
    ],
)
def test_latex_spellings(text, latex):
    assert escape_latex(text) == latex


def test_latex_compiles_whatever_it_holds(tmp_path, require):
    require(shutil.which("pdflatex"), "needs pdflatex")
    codes = [*range(0x400), *range(0x1E00, 0x1F00), *range(0x2000, 0x2300), 0xD83D]
    runs = ["".join(map(chr, codes[at : at + 30])) for at in range(0, len(codes), 30)]
    tables = [
        awkward_table().render("latex"),
        Tabular(["a"], [[str(n)] for n in range(2_000)], "r", "Long").render("latex"),
        Tabular(["a"], [["狗" * 9_000]], "l", "W" * 9_000).render("latex"),
        *(Tabular([run], [[run]], "l", run, [run]).render("latex") + r"\clearpage" for run in runs),
        agreement_table(source_of(AWKWARD, AWKWARD[:2], simulated=True)).render("latex"),
    ]
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text("\n".join([start, *tables, r"\end{document}"]), "ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Missing character" not in (tmp_path / "t.log").read_text("latin-1")


def test_a_name_spelled_in_codes_stays_on_the_page(tmp_path, require):
    require(shutil.which("pdflatex"), "needs pdflatex")
    table = Tabular(["Name", "Score"], [["большаямодель", "1"]], "lr", notes=["модель" * 3])
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "t.tex").write_text("\n".join([start, table.render("latex"), r"\end{document}"]))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert "Overfull" not in (tmp_path / "t.log").read_text("latin-1")
