"""Which candidates each item compares, from a study's task or from what a result file holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, repeat, starmap, takewhile

import pandas as pd

from annotate.errors import InputError
from annotate.messages import named, shortened
from annotate.questions.comparison.question import Comparison, loaded
from annotate.questions.source import Source, spelled


@dataclass(frozen=True)
class Lineup:
    """An item's candidates, in their stored order."""

    places: tuple[str, ...]
    names: tuple[str, ...]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names, numbered where one occurs twice or would read as a tie."""
        return tuple(
            f"{name} ({number})" if self.names.count(name) > 1 or name.lower() == "tie" else name
            for number, name in enumerate(self.names, 1)
        )

    @cached_property
    def name_of(self) -> dict[str, str]:
        return dict(zip(self.labels, self.names, strict=True))

    @cached_property
    def label_at(self) -> dict[str, str]:
        return dict(zip(self.places, self.labels, strict=True))

    def find(self, word: str, taken: Sequence[str] = ()) -> str:
        """Return the label of the candidate that a file means, or raise InputError."""
        if word in self.labels:
            return word
        if fitting := [label for label, name in self.name_of.items() if name == word]:
            return next((label for label in fitting if label not in taken), fitting[0])
        if word in self.label_at:
            return self.label_at[word]
        raise InputError(
            f"{word[:80]!r} is not one of this item's candidates. "
            f"Use one of {named([shortened(name, 40) for name in self.names])}."
        )


class Lineups:
    """A source's candidates, their texts and the prompts, by item id."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._items = pd.DataFrame() if source.items is None else source.items
        self._ids = spelled(self._items.index).tolist()
        self.asked = [q for q in source.versions if isinstance(q, Comparison)]

    def __getitem__(self, item: str) -> Lineup:
        """Return an item's candidates, or none if nothing lists them."""
        if (lineup := self._listed.get(item)) is None:
            words = self._ordered.get(item) or (item.split("|") if "|" in item else ())
            words = self.asked[0].places if self.asked else words
            names = tuple(filter(None, map(str.strip, words)))
            lineup = self._listed[item] = Lineup(names, names)
        return lineup

    @cached_property
    def texts(self) -> dict[str, dict[str, str]]:
        """What workers saw at each place, by item."""
        return {
            place: self._by_item(column)
            for place, (column, _) in self._columns.items()
            if column in self._items
        }

    @property
    def are_media(self) -> bool:
        media = {*self._source.images, *self._source.sounds}
        return any(column in media for column, _ in self._columns.values())

    @cached_property
    def prompts(self) -> dict[str, str]:
        """The items' prompts, but for blank ones."""
        compared = {column for column, _ in self._columns.values()}
        columns = self._source.shown if self.asked else ["prompt"]
        cells = [self._items[c].tolist() for c in columns if c in self._items and c not in compared]
        texts = ("\n\n".join(filter(str.strip, row)) for row in zip(*cells, strict=True))
        return {item: text for item, text in zip(self._ids, texts, strict=False) if text}

    @cached_property
    def _columns(self) -> dict[str, tuple[str, str]]:
        """For each place that is a field: the columns of its text and of its name."""
        if not self.asked:
            every = ((f"output_{n}", f"system_{n}") for n in count(1))
            found = takewhile(lambda pair: any(name in self._items for name in pair), every)
            return {output: (output, system) for output, system in found}
        column = self._source.columns.get
        return {
            place: (column(place, place), column(name, name))
            for question in reversed(self.asked)
            for place, name in zip(
                question.compare, question.named_by or question.compare, strict=False
            )
        }

    @cached_property
    def _listed(self) -> dict[str, Lineup]:
        options = {name: name for question in self.asked for name in question.labels}

        def names(*columns: str) -> list[str]:
            texts, given = (
                self._items[c].tolist() if c in self._items else repeat("") for c in columns
            )
            return [
                a.strip() or b.strip() for _, a, b in zip(self._ids, given, texts, strict=False)
            ]

        @cache
        def lineup(*row: str) -> Lineup:
            # A file's tuple may be short. In a study, a blank was there to be chosen.
            cells = zip(self._columns, row, strict=True)
            own = {p: name or "(blank)" for p, name in cells if name or self.asked} | options
            return Lineup(tuple(own), tuple(own.values()))

        if not (self._columns or options):
            return {}
        rows = zip(self._ids, *starmap(names, self._columns.values()), strict=True)
        return {item: lineup(*row) for item, *row in rows}

    @cached_property
    def _ordered(self) -> dict[str, list[str]]:
        """The candidates by the order that a vote was shown, as an export of votes has it."""
        votes = self._source.votes
        if "order" not in votes:
            return {}
        orders = dict(votes.loc[votes["order"].notna(), ["item", "order"]].to_numpy().tolist())
        return {item: sorted(read_order(order)) for item, order in orders.items()}

    def _by_item(self, column: str) -> dict[str, str]:
        return dict(zip(self._ids, self._items[column].tolist(), strict=True))


def read_order(cell: object) -> list[str]:
    order = loaded(cell) if isinstance(cell, str) else None
    return list(map(str, order)) if isinstance(order, list) else []


def is_sorted(names: Sequence[str]) -> bool:
    """Tell whether names are in the order of their letters, or of the numbers in them."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in names]
    return list(names) == sorted(names) or padded == sorted(padded)
