"""The items on which the votes were most divided."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.reports.html.thumbnails import thumbnail
from annotate.reports.source import Source
from annotate.stats.votes import EncodedVotes, spelling

_COLUMNS_SHOWN = 4


class Cell(NamedTuple):
    column: str
    text: str
    image: str | None = None
    """A data: URL."""
    is_link: bool = False
    """It names an image on another host, which the page must not fetch unasked."""


@dataclass(frozen=True)
class Dispute:
    position: int
    """Among the encoded items."""
    item: str
    cells: list[Cell]
    votes: list[tuple[str, int]]
    """Label and count, the commonest first."""


def most_disputed(source: Source, votes: EncodedVotes, limit: int) -> list[Dispute]:
    """Rank items by how seldom two of their votes agree. Unanimous items are never listed."""
    tally, sizes = votes.tally, votes.votes_per_item
    # Pairs are drawn with replacement, or every item with two different votes would come first.
    alike = np.bincount(tally.item, weights=tally.votes**2) / sizes**2
    order = np.lexsort((-sizes, alike))[:limit]
    disputes = []
    for position in order[alike[order] < 1].tolist():
        start, stop = np.searchsorted(tally.item, [position, position + 1])
        labels = map(spelling, votes.labels.take(tally.label[start:stop]))
        counts = zip(labels, tally.votes[start:stop].tolist(), strict=True)
        item = spelling(votes.items[position])
        ranked = sorted(counts, key=lambda count: -count[1])
        disputes.append(Dispute(position, item, _cells(source, item), ranked))
    return disputes


def _cells(source: Source, item: str) -> list[Cell]:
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
        return Cell(column, text, thumbnail(content))
    return Cell(column, text, is_link=text.lower().startswith(("http://", "https://")))
