"""Sets a table as plain text, Markdown, LaTeX or CSV, and keeps users' text as text in each."""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from annotate.errors import InputError
from annotate.messages import printable
from annotate.tables.latex import escape_latex, spelled_out
from annotate.tables.write import delimited_line, inert

if TYPE_CHECKING:
    import pandas as pd

SIMULATED = "Simulated workers: these are not real answers."

# A float cannot break across pages, and a cell does not wrap unless its column has a width.
_LATEX_ROWS = 36
_LATEX_WIDTH = 36

# `not_related` and `[0.1, 0.2]` are no markup, and some viewers take `\[` to open a formula.
_MARKUP = re.compile(r"[\\`*|~$#]|\[(?=[\[^@])|\](?=[(\[:{])|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(?=[-+])|^[0-9]+(?=[.)](?: |$))")


@dataclass(frozen=True)
class Tabular:
    """Every string is plain text, not yet escaped. CSV has no place for the caption or notes."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: Sequence[str]
    """`l` or `r` for each column, as in "lrr"."""
    caption: str = ""
    notes: Sequence[str] = ()
    totals: Sequence[Sequence[str]] = ()
    """Last rows, under a rule of their own."""
    simulated: bool = False
    """Says so above the table, or in a column of the CSV."""

    def render(self, format: str) -> str:
        """Return the table with no final line end. The text format is not Rich markup."""
        renderers = {
            "text": self._text,
            "markdown": self._markdown,
            "latex": self._latex,
            "csv": self._csv,
        }
        if format not in renderers:
            raise InputError(
                f"No table has the format {format!r}. Use {', '.join(renderers)}, json."
            )
        return "\n".join(renderers[format]())

    def _text(self) -> list[str]:
        cells = [list(map(printable, row)) for row in (self.columns, *self.rows, *self.totals)]
        header, *body = padded = ["   ".join(row) for row in _padded(cells, self.align)]
        rule = "-" * max(map(_width, padded))
        lines = [header, rule, *body[: len(self.rows)]]
        if self.totals:
            lines += [rule, *body[len(self.rows) :]]
        above = [*map(printable, self._headings()), ""] if self._headings() else []
        below = ["", *map(printable, self.notes)] if self.notes else []
        return [*above, *(line.rstrip() for line in lines), *below]

    def _markdown(self) -> list[str]:
        rows = (self.columns, *self.rows, *self.totals)
        header, *body = _padded([[escape_markdown(c) for c in row] for row in rows], self.align, 3)
        rule = [
            "-" * (_width(name) - 1) + (":" if side == "r" else "-")
            for name, side in zip(header, self.align, strict=True)
        ]
        return [
            *(line for heading in self._headings() for line in (_paragraph(heading), "")),
            *(f"| {' | '.join(row)} |" for row in (header, rule, *body)),
            *(line for note in self.notes for line in ("", _paragraph(note))),
        ]

    def _latex(self) -> list[str]:
        lines = [r"% Needs \usepackage{booktabs}."]
        starts = range(0, max(len(self.rows), 1), _LATEX_ROWS)
        for start in starts:
            last = start == starts[-1]
            caption = " ".join(self._headings()) + (" (Continued.)" if start else "")
            if start:
                lines.append(r"\clearpage")  # LaTeX holds only so many floats in waiting
            lines += [r"\begin{table}[htbp]", r"\centering"]
            if caption:
                lines += [f"\\caption{{{escape_latex(caption)}}}", r"\smallskip"]
            lines += [f"\\begin{{tabular}}{{{self._latex_columns()}}}", r"\toprule"]
            lines += [_latex_row(self.columns), r"\midrule"]
            lines += map(_latex_row, self.rows[start : start + _LATEX_ROWS])
            if last and self.totals:
                lines += [r"\midrule", *map(_latex_row, self.totals)]
            lines += [r"\bottomrule", r"\end{tabular}"]
            if last and self.notes:
                lines += [r"\par\smallskip", r"\parbox{\linewidth}{\footnotesize"]
                lines += [*map(escape_latex, self.notes), "}"]
            lines.append(r"\end{table}")
        return lines

    def _latex_columns(self) -> str:
        columns = zip(self.columns, *self.rows, *self.totals, strict=True)
        return "".join(
            r"p{0.4\linewidth}"
            if side == "l" and any(len(spelled_out(cell)) > _LATEX_WIDTH for cell in cells)
            else side
            for side, cells in zip(self.align, columns, strict=True)
        )

    def _csv(self) -> list[str]:
        mark = self.simulated and "simulated" not in self.columns
        rows = [[*self.columns, *["simulated"] * mark]]
        rows += ([*row, *["True"] * mark] for row in (*self.rows, *self.totals))
        return [delimited_line(map(inert, row), ",") for row in rows]

    def _headings(self) -> list[str]:
        return [line for line in (SIMULATED if self.simulated else "", self.caption) if line]


class Rendered(ABC):
    """A result that prints as its table, and displays as one in a notebook."""

    @abstractmethod
    def render(self, format: str = "text") -> str: ...

    def __str__(self) -> str:
        return self.render()

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


def text_table(header: Sequence[str], rows: Iterable[Sequence[str]], align: str) -> str:
    """Render plain columns that are never cut short; `align` has an l or an r for each."""
    return Tabular(header, list(rows), align).render("text")


def records_of(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    """Return the rows as plain values, with None in the gaps."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def csv_table(records: Sequence[Mapping[str, object]], *, simulated: bool) -> str:
    """Write records for a program, under the last one's keys, with floats to six places."""
    columns = list(records[-1])
    rows = [
        ["" if v is None else f"{v:z.6f}" if isinstance(v, float) else str(v) for v in values]
        for values in (map(record.get, columns) for record in records)
    ]
    return Tabular(columns, rows, "l" * len(columns), simulated=simulated).render("csv")


def escape_markdown(text: str) -> str:
    """Make text safe inside a line or a table cell."""
    lines = re.split(r"\r\n|[\r\n]", text)
    # Entities, since some dialects of Markdown let no backslash escape a tag.
    escaped = (html.escape(_MARKUP.sub(r"\\\g<0>", printable(line)), quote=False) for line in lines)
    return "<br>".join(escaped)


def _width(text: str) -> int:
    from rich.cells import cell_len  # Not at the top, where it would slow down `--help`.

    return cell_len(text)


def _paragraph(text: str) -> str:
    return _LIST_MARKER.sub(r"\g<0>\\", escape_markdown(text.strip()))


def _padded(rows: list[list[str]], align: Sequence[str], least: int = 0) -> list[list[str]]:
    widths = [max(least, *map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(cell: str, width: int, side: str) -> str:
        space = " " * (width - _width(cell))
        return space + cell if side == "r" else cell + space

    return [[pad(*cell) for cell in zip(row, widths, align, strict=True)] for row in rows]


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape_latex, cells)) + r" \\"
