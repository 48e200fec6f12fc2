"""What the report shows of an item."""

from typing import NamedTuple

from annotate.questions.source import Source
from annotate.questions.thumbnails import thumbnail

_COLUMNS_SHOWN = 4


class Cell(NamedTuple):
    column: str
    text: str
    image: str | None = None
    """A data: URL."""
    is_link: bool = False
    """It names an image on another host, which the page must not fetch unasked."""


def item_cells(source: Source, item: str) -> list[Cell]:
    if source.items is None or item not in source.items.index:
        return []
    cells = source.items.loc[[item]].iloc[0].dropna()
    names = [name for name in source.shown or cells.index if str(cells.get(name, "")).strip()]
    return [_cell(source, str(name), str(cells[name])) for name in names[:_COLUMNS_SHOWN]]


def _cell(source: Source, column: str, text: str) -> Cell:
    if column not in source.images:
        return Cell(column, text)
    text = text.strip()
    if content := source.images[column](text):
        small = thumbnail(content)
        return Cell(column, text, small.url if small else None)
    return Cell(column, text, is_link=text.lower().startswith(("http://", "https://")))
