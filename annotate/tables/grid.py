"""What every format is reduced to before anyone asks which row is the header."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple


class Row(NamedTuple):
    number: int  # from 1, counting the empty rows that a grid leaves out
    cells: tuple[str, ...]


Grid = list[Row]


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]


def folded(name: str) -> str:
    return name.strip().casefold()


def retyped(name: str) -> str:
    """Headers get retyped, as in `Worker Id` for `WorkerId` or `worker_id`."""
    return folded(name).replace(" ", "").replace("_", "")


def find_column(columns: Collection[str], name: str) -> str | None:
    """The column that is most like `name`, if only case, spaces and underscores differ."""
    spellings: tuple[Callable[[str], str], ...] = (str, folded, retyped)
    for spelling in spellings:
        wanted = spelling(name)
        for column in columns:
            if spelling(column) == wanted:
                return column
    return None


def plain(text: str) -> str:
    """The same however accents are encoded, and whether spaces break or not."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def text_key(text: str) -> str:
    """The same for texts that a reader would take for one: `plain`, and in any case."""
    return plain(plain(text).casefold())


def matches(names: Iterable[str], expect: Collection[str]) -> int:
    """Count the expected column names among `names`."""
    return len(set(map(retyped, expect)).intersection(map(retyped, names)))
