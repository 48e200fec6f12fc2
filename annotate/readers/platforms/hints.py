"""Guesses the flags that would read an unknown table, and offers only those that do."""

import re
from collections.abc import Callable, Iterator
from itertools import permutations, product
from typing import NamedTuple

import pandas as pd

from annotate.errors import InputError
from annotate.questions import DEFAULT_KIND, KINDS
from annotate.readers.platforms.batch import Sheet
from annotate.readers.platforms.files import has_one_vote_each
from annotate.readers.platforms.flags import Flags, flag_text, matching, raters_flag, require
from annotate.readers.platforms.items import ID_NAME
from annotate.readers.platforms.layouts.long import likely_columns
from annotate.readers.platforms.layouts.wide import likely_raters
from annotate.tables.grid import quoted

_SAMPLE_ROWS = 20_000
_TRIED_ROWS = 2_000_000  # in all, since each trial reads the files again
_MOST_TRIALS = 12
_NEVER_A_VOTE = re.compile(r"gold|truth|predict|(?:^|[\W_])(?:time|date|at)$", re.IGNORECASE)


class Guess(NamedTuple):
    layout: str
    item: str | None = None
    worker: str | None = None
    label: str | None = None
    raters: list[str] | None = None

    def __str__(self) -> str:
        names = {"item": self.item, "worker": self.worker, "label": self.label}
        parts = [flag_text(flag, name) for flag, name in names.items() if name]
        parts += [raters_flag(self.raters)] if self.raters else []
        return f"With {self.layout}: {' '.join(parts)}"


class UnknownLayoutError(InputError):
    """No reader knows this table. `with_hints` adds the flags that would read it."""

    def __init__(self, sheet: Sheet, flags: Flags, alone: bool) -> None:
        for flag in ("worker", "label"):
            flags.column(flag, sheet.names, sheet.path)
        if flags.item:
            require("item", flags.item, sheet.names, sheet.path)
        super().__init__(
            f"{sheet.path}: cannot tell which columns hold the votes. "
            f"Its columns are {quoted(sheet.names, 60)}."
        )
        self._sheet, self._flags, self._alone = sheet, flags, alone

    def with_hints(self, read: Callable[[Flags], pd.DataFrame]) -> InputError:
        """Offer each layout's first guess that works. `read` returns the votes that flags give."""
        flags, cells = self._flags, self._sheet.cells
        offered: dict[str, Guess] = {}
        trials = min(_MOST_TRIALS, max(1, _TRIED_ROWS // max(len(cells), 1)))
        for guess in _guesses(cells.head(_SAMPLE_ROWS), flags, self._alone):
            is_tried = guess.layout not in offered and (trials := trials - 1) >= 0
            if is_tried and _gives_votes(read, flags.with_columns(*guess[1:])):
                offered[guess.layout] = guess
        lines = [str(self), *map(str, offered.values())]
        lines.append(
            f"{'If that is not what the columns mean, name' if offered else 'Name'} them with "
            "--item, --label and, if a column says who voted, --worker; or with --raters, if each "
            "rater has a column. Without a header row, they are column_1, column_2 and so on."
        )
        if self._alone and not offered:
            lines.append("If each rater has a file, name all the files together.")
        if not flags.verbatim:
            kinds = ", ".join(kind for kind in KINDS if kind != DEFAULT_KIND)
            lines.append(f"If answers are not choices: --kind, with one of {kinds}.")
        return InputError("\n  ".join(lines))


def _gives_votes(read: Callable[[Flags], pd.DataFrame], flags: Flags) -> bool:
    """Tell whether the files read, and votes differ somewhere, as an input's values never do."""
    try:
        votes = read(flags)
    except InputError:
        return False
    return bool((votes.groupby("item")["label"].nunique() > 1).any())


def _guesses(cells: pd.DataFrame, flags: Flags, alone: bool) -> Iterator[Guess]:
    if cells.empty:
        return
    names = list(cells.columns)
    variety = {name: cells[name].nunique() for name in names}
    if not flags.names and any((cells[name] == name).any() for name in names):  # no header
        yield from _without_header(cells)
        return
    if not (flags.worker or flags.label) and (raters := likely_raters(cells)):
        yield Guess("a column for each rater", flags.item, raters=raters)

    def candidates(flag: str, others: list[str]) -> list[str]:
        if given := getattr(flags, flag):
            return [given]
        return list(dict.fromkeys([*matching(flag, names), *likely_columns(flag, names), *others]))

    rising = sorted((name for name in names if variety[name] > 1), key=variety.__getitem__)
    workers = candidates("worker", [])
    items = candidates("item", [*filter(ID_NAME.search, names), *reversed(rising)])
    items = [item for item in items if item not in workers]
    labels = candidates("label", rising)
    labels = [x for x in labels if flags.label or not (x in workers or _NEVER_A_VOTE.search(x))]
    for worker, label, item in product([*workers[:3], None], labels[:6], items[:6]):
        columns = matching(item, names)
        if label in (item, worker) or (flags.worker and not worker) or not columns:
            continue
        units = cells.groupby(columns).ngroup()
        voters = cells[matching(worker, names)] if worker else cells[[]]
        if has_one_vote_each(units.astype("str")):
            if not alone:
                yield Guess(
                    "a row for each vote" if worker else "a file for each rater",
                    item,
                    worker,
                    label,
                )
        elif worker and voters.assign(**{"": units}).duplicated().mean() <= 0.1:
            yield Guess("a row for each vote", item, worker, label)
        elif not workers and alone and likely_columns("item", [item]):
            yield Guess("a row for each vote", item, None, label)


def _without_header(cells: pd.DataFrame) -> Iterator[Guess]:
    """Take the least varied column for labels. Items' votes are more even than workers'."""
    rows = [row[:6] for row in (list(cells.columns), *cells.to_numpy().tolist())]
    cells = pd.DataFrame(rows).rename(columns=lambda at: f"column_{at + 1}")
    counts = {name: cells[name].value_counts() for name in cells.columns}
    varied = sorted(
        (n for n in reversed(counts) if len(counts[n]) > 1), key=lambda n: len(counts[n])
    )
    ids = sorted(varied[1:], key=lambda n: (counts[n].std() / counts[n].mean(), -len(counts[n])))
    for item, worker in permutations(ids, 2):
        if not cells.duplicated([item, worker]).any():
            layout = f"no header row, and items such as {quoted(cells[item].unique()[:2])}"
            yield Guess(layout, item, worker, varied[0])
            return
