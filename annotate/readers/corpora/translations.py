"""Reads translations: an English phrase, a language and a translation on each row."""

from collections.abc import Iterator
from pathlib import Path

from annotate.errors import InputError
from annotate.readers.corpora.pairs import empty_cell
from annotate.tables.streaming import stream_rows

_COLUMNS = ("english", "language", "translation")


def read_translations(path: Path) -> Iterator[tuple[str, str, str]]:
    """Yield each row's phrase, language and translation. The phrase's column may be `phrase`."""
    table, rows = stream_rows(path, [*_COLUMNS, "phrase"])
    fix = f"A translation table needs a header row with {', '.join(_COLUMNS)}."
    names = [table.column("english", "phrase", fix=fix)]
    names += [table.column(name, fix=fix) for name in _COLUMNS[1:]]
    a, b, c = map(table.columns.index, names)
    number = 0
    for number, cells in rows:
        entry = cells[a].strip(), cells[b].strip(), cells[c].strip()
        if not all(entry):
            raise empty_cell(path, number, names[entry.index("")])
        yield entry
    if not number:
        raise InputError(f"{path} has a header and no translations. Put one on each row below it.")
