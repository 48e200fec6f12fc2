"""Finds a grid's header, names its columns, and drops what is not part of the table."""

from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.grid import Grid, Row, filled, is_blank, matches

SAMPLE_ROWS = 200  # the header is looked for among this many rows
_TOTALS = ("total", "totals", "grand total", "sum")


def find_header(grid: Grid, expect: Collection[str]) -> int:
    """Return the number of the row with the expected names, or else the first below any titles."""
    numbers = list(islice(grid, SAMPLE_ROWS))
    rows = [grid[number] for number in numbers]
    by_shape = _count_titles(rows, [number - 1 not in grid for number in numbers])
    hits = [matches(row, expect) for row in rows]
    by_name = hits.index(max(hits))
    # One expected name further down is more likely a word in the data than a header.
    only_titles_above = by_name <= 3 and all(len(filled(row)) == 1 for row in rows[:by_name])
    credible = by_name < by_shape or hits[by_name] > 1 or only_titles_above
    return numbers[by_name if credible and hits[by_name] > hits[by_shape] else by_shape]


def note_titles(title: str, header: int, notes: list[str]) -> None:
    notes.append(
        f"Row {header} was taken as the header; what is above it was skipped, "
        f"starting with {title[:60]!r}."
    )


def name_columns(
    grid: Grid, has_header: bool, path: Path, notes: list[str]
) -> tuple[dict[str, int], Grid]:
    """Return the place of each column by its name, and the rows below the header."""
    number = next(iter(grid))
    if len(grid[number]) * (len(grid) - has_header) > limits.MAX_CELLS:
        raise limits.too_many_cells(path)
    header = grid.pop(number) if has_header else tuple(map(_unnamed, range(len(grid[number]))))
    names = [cell.strip() for cell in header]
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            first = names.index(name)
            raise InputError(
                f"{path}, row {number}: columns {first + 1} and {names.index(name, first + 1) + 1} "
                f"are both named {name[:60]!r}. Give every column its own name; if this row is "
                "data, add a header row above it."
            )
    fit_rows(grid, header, number, path, notes)
    last = grid[max(grid)] if grid else ()
    if "" in last and filled(last)[0].strip(" :").casefold() in _TOTALS:
        notes.append(f"Row {max(grid)} looks like a total, but was kept. If so, delete it.")

    places = {}
    for at, name in enumerate(names):
        if not name and _holds_data(grid, at, notes):
            name = _unnamed(at)
            while name in names:
                name += "_"
            notes.append(f"Column {at + 1} has no name in row {number}; it is now {name!r}.")
        if name:
            places[name] = at
    return places, grid


def fit_rows(body: Grid, header: Row, header_row: int, path: Path, notes: list[str]) -> None:
    """Give each row one cell for each column, and drop a rule under the header and its repeats."""
    if len(filled(header)) > 1:
        first = filled(body.get(header_row + 1, ()))
        if first and all("---" in cell and not cell.strip("-: ") for cell in first):
            notes.append(f"Row {header_row + 1} is a rule under the header, and was skipped.")
            del body[header_row + 1]
        if repeats := [number for number, row in body.items() if row == header]:  # joined files
            others = f", as were {len(repeats) - 1:,} more like it" if len(repeats) > 1 else ""
            notes.append(f"Row {repeats[0]} repeats the header, and was skipped{others}.")
        for number in repeats:
            del body[number]
    width, named = len(header), max(at for at, name in enumerate(header) if name.strip()) + 1
    for number, row in body.items():
        if len(row) > width and not is_blank(row[named:]):
            raise InputError(
                f"{path}, row {number}: {len(row)} cells, but the header in row {header_row} "
                f"has {width}, so {filled(row[named:])[0][:60]!r} has no column. Put double quotes "
                "around any cell that holds the separator, or name the extra column."
            )
        if len(row) != width:
            body[number] = row[:width] + ("",) * (width - len(row))


def is_comment(row: Row) -> bool:
    """Tell `# a remark` from a header that starts with a column named `#` or `#id`."""
    first, *others = filled(row)
    if not first.startswith(("#", "//")):
        return False
    words = len(first.lstrip("#/").split())
    return (words > 3 or _is_prose(row)) if others else (words > 2 or first[1:2] in "#/ ")


def _count_titles(rows: list[Row], after_gap: list[bool]) -> int:
    start = next((at for at, row in enumerate(rows) if not is_comment(row)), 0)
    widths = [len(filled(row)) for row in rows]
    # Lines of description, then an empty row, then the table.
    for at in range(start + 1, min(start + 10, len(rows) - 1)):
        if after_gap[at] and _is_names(rows[at]):
            narrower = max(widths[start:at]) < widths[at] >= max(widths[at:])
            if (narrower and not _is_indexed(rows, start)) or all(map(_is_prose, rows[start:at])):
                return at
            # In a single column: a few words of title, then a one-word name.
            title, name = filled(rows[start])[0].strip(), filled(rows[at])[0].strip()
            lone = max(widths) == 1 and at <= start + 3 and not after_gap[at + 1]
            if lone and " " in title and name.isidentifier():
                return at
    for at in range(start, len(rows)):
        labelled_value = widths[at] == 2 < max(widths) and filled(rows[at])[0].rstrip()[-1] == ":"
        if _is_group_heading(rows, at):
            return at + 1
        if _is_indexed(rows, at) or not (widths[at] == 1 or labelled_value or is_comment(rows[at])):
            # One remark beside a long single column does not make its row the header.
            wide_below = sum(width > 1 for width in widths[at + 1 :])
            return at if at <= start + 2 or 2 * wide_below > len(widths) - at - 1 else start
    return start


def _is_prose(row: Row) -> bool:
    first, *others = filled(row)
    words = len(" ".join(row).split())
    return words > len(others) + 2 and " " in first.strip() and all(c[0] == " " for c in others)


def _is_names(row: Row) -> bool:
    return all(len(cell.split()) <= 3 and not cell.strip()[0].isdigit() for cell in filled(row))


def _is_group_heading(rows: list[Row], at: int) -> bool:
    """Whether this row has merged cells that span the names in the row below it."""
    if at + 2 >= len(rows) or not rows[at][0] or "" not in rows[at][:2]:
        return False
    heading, names, data = rows[at : at + 3]
    spans = 4 <= 2 * len(filled(heading)) <= len(filled(names))
    return spans and _is_names(names) and not _is_names(data)


def _is_indexed(rows: list[Row], at: int) -> bool:
    """Whether this row is a header over an unnamed index, as pandas and R write one."""
    below = [row[0].strip() for row in rows[at + 1 : at + 3]]
    if rows[at][0].strip() or not below or not all(below):
        return False
    return len(filled(rows[at + 1])) <= len(filled(rows[at])) + 1 or below[0].isdigit()


def _unnamed(place: int) -> str:
    return f"column_{place + 1}"


def _holds_data(body: Grid, column: int, notes: list[str]) -> bool:
    values = [row[column].strip() for row in body.values()]
    counts = (list(map(str, range(first, first + len(values)))) for first in (0, 1))
    if values and column == 0 and values in counts:
        notes.append("The unnamed first column only numbers the rows, and was left out.")
        return False
    return any(values)
