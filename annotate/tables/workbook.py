"""From an xlsx workbook to the grid of the sheet that holds the table."""

import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from contextlib import closing
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.cell_values import cell_text
from annotate.tables.grid import Grid, Row, filled, is_blank, matches
from annotate.tables.header import SAMPLE_ROWS, find_header

_LAST_ROW = 1_048_576  # Excel's own limit
_FORMULA_TAG = re.compile(rb"<(?:\w{1,20}:)?f[ >/]")
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_ESCAPED_CONTROL = re.compile(r"_x(000[1-9A-F]|001[0-9A-F])_")


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def workbook_grid(data: bytes, path: Path, expect: Collection[str], notes: list[str]) -> Grid:
    """Return the visible sheet with most of the expected columns, or else the first table."""
    try:
        with warnings.catch_warnings():
            # openpyxl warns about features that it would lose on saving, which we never do.
            warnings.filterwarnings("ignore", module="openpyxl")
            return _read(data, path, expect, notes)
    except InputError:
        raise
    except Exception as error:  # a damaged file fails anywhere in zipfile, zlib, XML or openpyxl
        raise InputError(
            f"{path} is a damaged or incomplete workbook. Open it in a spreadsheet, and save it "
            "again as .xlsx or CSV."
        ) from error


def _read(data: bytes, path: Path, expect: Collection[str], notes: list[str]) -> Grid:
    from openpyxl import load_workbook

    has_formulas = _inspect(data, path)
    with closing(load_workbook(BytesIO(data), read_only=True, data_only=True)) as book:
        sheet = _choose_sheet(book.worksheets, path, expect, notes)
        if sheet is None:
            return []
        if has_formulas:
            with closing(load_workbook(BytesIO(data), read_only=True)) as sources:
                _refuse_uncomputed(sheet, sources[sheet.title], path)
        grid = _rectangular(list(_rows(sheet, path)), path)
        _fill_merged(grid, sheet, find_header(grid, expect), path, notes)
        return grid


def _fill_merged(grid: Grid, sheet: Any, header: int, path: Path, notes: list[str]) -> None:
    """A cell that is merged down several rows shows in them all, but is stored in the first."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:  # a read-only sheet does not list its merged cells
        merges = _MERGED.findall(source.read())
    numbers = [row.number for row in grid]
    changed: dict[int, list[str]] = {}
    covered = 0
    for letters, top, bottom in merges:
        column = column_index_from_string(letters.decode()) - 1
        first, end = bisect_left(numbers, int(top)), bisect_right(numbers, int(bottom))
        if not header < first < end or numbers[first] != int(top):
            continue
        covered += end - first
        if covered > limits.MAX_CELLS:
            raise limits.too_many_cells(path)
        if column < len(grid[first].cells) and (text := grid[first].cells[column]):
            for at in range(first + 1, end):
                if at not in changed:
                    changed[at] = list(grid[at].cells)
                changed[at][column] = text
    for at, cells in changed.items():
        grid[at] = Row(numbers[at], tuple(cells))
    if changed:
        notes.append("A cell that is merged down several rows was read in each of them.")


def _inspect(data: bytes, path: Path) -> bool:
    """Refuse an archive that is no workbook or unpacks too far; return whether it has formulas."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        names = archive.namelist()
        if not any(name.startswith("xl/workbook") and name.endswith(".xml") for name in names):
            raise InputError(
                f"{path} is a zip archive, but not an xlsx workbook. Unpack it, or, if it is "
                "an .ods, .xlsb or Numbers file, save it as .xlsx or CSV."
            )
        # zipfile never unpacks more than a member declares, so the sum is a true bound.
        if sum(member.file_size for member in archive.infolist()) > limits.MAX_WORKBOOK_BYTES:
            raise InputError(
                f"{path} unpacks to more than {limits.MAX_WORKBOOK_BYTES // 2**20} MB, which is "
                "the limit. Save the sheet as CSV."
            )
        sheets = (name for name in names if "worksheets/" in name)
        return any(_FORMULA_TAG.search(archive.read(name)) for name in sheets)


def _choose_sheet(sheets: list[Any], path: Path, expect: Collection[str], notes: list[str]) -> Any:
    scores = {}
    for sheet in sheets:
        if sheet.sheet_state == "visible":
            sample = list(islice(_rows(sheet, path), SAMPLE_ROWS))
            if sample:
                header = sample[find_header(sample, expect)]
                is_table = header is not sample[-1], len(filled(header)) > 1
                scores[sheet] = (matches(header.cells, expect), *is_table)
    chosen = max(scores, key=scores.__getitem__, default=None)
    if chosen is not None and len(scores) > 1:
        others = ", ".join(repr(sheet.title) for sheet in scores if sheet is not chosen)
        notes.append(
            f"The sheet {chosen.title!r} was read, and not {others}. "
            "To read another, save it as a file of its own."
        )
    return chosen


def _cells(sheet: Any, path: Path) -> Iterator[tuple[int, tuple[Any, ...]]]:
    # Some programs declare a wrong size, and openpyxl would cut the sheet to it.
    sheet.reset_dimensions()
    total = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        total += len(cells)
        if total > limits.MAX_CELLS:
            raise limits.too_many_cells(path)
        if number > _LAST_ROW:
            raise InputError(f"{path} has more rows than a sheet can hold. Save it as CSV.")
        if cells:
            yield number, cells


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    for number, cells in _cells(sheet, path):
        texts = ["" if cell.value is None else _text(cell) for cell in cells]
        while texts and not texts[-1]:
            texts.pop()
        if len(texts) > limits.MAX_COLUMNS:
            raise limits.too_wide(path, number)
        if not is_blank(texts):
            yield Row(number, tuple(texts))


def _text(cell: Any) -> str:
    if not isinstance(cell.value, str):
        return cell_text(cell.value, cell.number_format or "General")
    text = _ESCAPED_CONTROL.sub(lambda code: chr(int(code[1], 16)), cell.value)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _refuse_uncomputed(sheet: Any, source: Any, path: Path) -> None:
    for (number, values), (_, formulas) in zip(
        _cells(sheet, path), _cells(source, path), strict=True
    ):
        for value, formula in zip(values, formulas, strict=True):
            # A formula that gave "" has no value either, but is typed as text.
            if formula.data_type == "f" and value.value is None and value.data_type != "str":
                raise InputError(
                    f"{path}, row {number}: cell {formula.coordinate} holds a formula that was "
                    "never calculated. Open the file in a spreadsheet and save it; if the cell "
                    "is meant as text, start it with an apostrophe."
                )


def _rectangular(grid: Grid, path: Path) -> Grid:
    """Pad the rows: in a sheet, a cell beyond the header has not slipped out of place."""
    width = max(len(row.cells) for row in grid)
    if width * len(grid) > limits.MAX_CELLS:
        raise limits.too_many_cells(path)
    return [Row(number, cells + ("",) * (width - len(cells))) for number, cells in grid]
