"""A table of translations: an English phrase, a language and a translation on each row."""

from collections.abc import Iterator
from pathlib import Path

from annotate.errors import InputError
from annotate.tables.streaming import stream_rows

_COLUMNS = ("english", "language", "translation")


def read_translations(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each row's phrase, language and translation. The phrase's column may be `phrase`."""
    table, rows = stream_rows(path, [*_COLUMNS, "phrase"])
    found = [table.find("english") or table.find("phrase"), *map(table.find, _COLUMNS[1:])]
    if not all(found):
        raise InputError(
            f"{path} has the columns {', '.join(repr(name[:60]) for name in table.columns[:20])}. "
            f"A translation table needs a header row with {', '.join(_COLUMNS)}."
        )
    a, b, c = (table.columns.index(str(name)) for name in found)
    number = 0
    for number, cells in rows:
        entry = cells[a].strip(), cells[b].strip(), cells[c].strip()
        if not all(entry):
            raise InputError(
                f"{path}, row {number}: {found[entry.index('')]} is empty. "
                "Fill it in, or delete the row."
            )
        yield entry
    if not number:
        raise InputError(f"{path} has a header and no translations. Put one on each row below it.")
