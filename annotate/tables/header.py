"""From a grid to named columns: finds the header and drops what is not part of the table."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.grid import Grid, Row, filled, is_blank, matches

SAMPLE_ROWS = 200  # the header is looked for among this many rows
_TOTALS = ("total", "totals", "grand total", "sum")


def find_header(grid: Grid, expect: Collection[str]) -> int:
    """Return the header's position in a grid that is not empty."""
    sample = grid[:SAMPLE_ROWS]
    by_shape = _below_titles(sample)
    found = [matches(row.cells, expect) for row in sample]
    by_name = found.index(max(found))
    if found[by_name] <= found[by_shape]:
        return by_shape
    # One expected name further down is more likely a word in the data than a header.
    only_titles_above = by_name <= 3 and all(len(filled(row)) == 1 for row in sample[:by_name])
    return by_name if by_name < by_shape or found[by_name] > 1 or only_titles_above else by_shape


def name_columns(grid: Grid, path: Path, notes: list[str]) -> tuple[tuple[str, ...], Grid]:
    """Return the first row's names, and the rows below it with exactly one cell for each."""
    header, body = grid[0], grid[1:]
    names = [cell.strip() for cell in header.cells]
    if len(names) * len(body) > limits.MAX_CELLS:
        raise limits.too_many_cells(path)
    _refuse_duplicates(names, path, header.number)
    body = fit_rows(_without_decoration(header, body, notes), names, path, header.number)

    if body and filled(body[-1])[0].strip(" :").casefold() in _TOTALS and "" in body[-1].cells:
        notes.append(f"Row {body[-1].number} looks like a total, but was kept. If so, delete it.")

    kept = [at for at in range(len(names)) if names[at] or _holds_data(body, at, notes)]
    for at in kept:
        if not names[at]:
            name = f"column_{at + 1}"
            while name in names:
                name += "_"
            names[at] = name
            notes.append(f"Column {at + 1} has no name in row {header.number}; it is now {name!r}.")
    if len(kept) < len(names):
        body = [Row(number, tuple(cells[at] for at in kept)) for number, cells in body]
    return tuple(names[at] for at in kept), body


def is_comment(row: Row) -> bool:
    """Tell `# a remark` from a header that starts with a column named `#` or `#id`."""
    first, *others = filled(row)
    if not first.startswith(("#", "//")):
        return False
    words = first.lstrip("#/").split()
    if others:
        return len(words) > 3 or _is_prose(row)
    return len(words) > 2 or first[1:2] in "#/ "


def _below_titles(sample: Grid) -> int:
    start = next((at for at, row in enumerate(sample) if not is_comment(row)), 0)
    widths = [len(filled(row)) for row in sample]
    # Lines of description, then an empty row, then the table.
    for at in range(start + 1, min(start + 10, len(sample) - 1)):
        if sample[at].number > sample[at - 1].number + 1:
            narrower = max(widths[start:at]) < widths[at] >= max(widths[at:])
            prose = all(map(_is_prose, sample[start:at])) and _is_names(sample[at])
            if (narrower and _is_names(sample[at]) and not _is_indexed(sample, start)) or prose:
                return at
            if max(widths) == 1 and _is_set_apart(sample, start, at):
                return at
    for at in range(start, len(sample)):
        labelled_value = widths[at] == 2 and filled(sample[at])[0].rstrip().endswith(":")
        is_title = widths[at] == 1 or (labelled_value and max(widths) > 2) or is_comment(sample[at])
        if _is_group_heading(sample, at):
            return at + 1
        if not is_title or _is_indexed(sample, at):
            # One remark beside a long single column does not make its row the header.
            wide_below = sum(width > 1 for width in widths[at + 1 :])
            return at if at <= start + 2 or 2 * wide_below > len(widths) - at - 1 else start
    return start


def _is_set_apart(sample: Grid, start: int, at: int) -> bool:
    """In a single column: a few words of title, an empty row, then a one-word name."""
    first, name = filled(sample[start])[0], filled(sample[at])[0].strip()
    follows = sample[at + 1].number == sample[at].number + 1
    return at <= start + 3 and len(first.split()) > 1 and name.isidentifier() and follows


def _is_prose(row: Row) -> bool:
    first, *others = filled(row)
    words = len(" ".join(row.cells).split())
    return words > len(others) + 2 and " " in first.strip() and all(c[0] == " " for c in others)


def _is_names(row: Row) -> bool:
    return all(len(cell.split()) <= 3 and not cell.strip()[0].isdigit() for cell in filled(row))


def _is_group_heading(sample: Grid, at: int) -> bool:
    """Whether this row has merged cells that span the names in the row below it."""
    if at + 2 >= len(sample) or len(filled(sample[at])) < 2:
        return False
    heading, names, data = sample[at : at + 3]
    spans = bool(heading.cells[0]) and 2 * len(filled(heading)) <= len(filled(names))
    return spans and "" in heading.cells[:2] and _is_names(names) and not _is_names(data)


def _is_indexed(sample: Grid, at: int) -> bool:
    """Whether this row is a header over an unnamed index, as pandas and R write one."""
    below = [row.cells[0].strip() for row in sample[at + 1 : at + 3]]
    if sample[at].cells[0].strip() or not below or not all(below):
        return False
    return len(filled(sample[at + 1])) <= len(filled(sample[at])) + 1 or below[0].isdigit()


def _refuse_duplicates(names: list[str], path: Path, row: int) -> None:
    for name, times in Counter(filter(None, names)).items():
        if times > 1:
            first = names.index(name)
            raise InputError(
                f"{path}, row {row}: columns {first + 1} and {names.index(name, first + 1) + 1} "
                f"are both named {name[:60]!r}. Give every column its own name; if this row is "
                "data, add a header row above it."
            )


def _without_decoration(header: Row, body: Grid, notes: list[str]) -> Grid:
    """Drop a rule drawn under the header, and the header's repeats in joined files."""
    if len(filled(header)) < 2:
        return body
    if body and all("---" in cell and not cell.strip("-: ") for cell in filled(body[0])):
        notes.append(f"Row {body[0].number} is a rule under the header, and was skipped.")
        body = body[1:]
    repeats = [number for number, cells in body if cells == header.cells]
    if not repeats:
        return body
    others = f", as were {len(repeats) - 1:,} more like it" if len(repeats) > 1 else ""
    notes.append(f"Row {repeats[0]} repeats the header, and was skipped{others}.")
    return [row for row in body if row.cells != header.cells]


def fit_rows(body: Grid, names: list[str], path: Path, header_row: int) -> Grid:
    width = len(names)
    named = max(at for at, name in enumerate(names) if name) + 1
    fitted = []
    for row in body:
        number, cells = row
        if len(cells) > width and not is_blank(cells[named:]):
            extra = next(cell for cell in cells[named:] if cell.strip())
            raise InputError(
                f"{path}, row {number}: {len(cells)} cells, but the header in row {header_row} "
                f"has {width}, so {extra[:60]!r} has no column. Put double quotes around any "
                "cell that holds the separator, or name the extra column."
            )
        if len(cells) != width:
            row = Row(number, cells[:width] + ("",) * (width - len(cells)))
        fitted.append(row)
    return fitted


def _holds_data(body: Grid, column: int, notes: list[str]) -> bool:
    values = [cells[column].strip() for _, cells in body]
    if not any(values):
        return False
    if column == 0 and values[0] in ("0", "1"):
        first = int(values[0])
        if all(value == str(number) for number, value in enumerate(values, first)):
            notes.append("The unnamed first column only numbers the rows, and was left out.")
            return False
    return True
