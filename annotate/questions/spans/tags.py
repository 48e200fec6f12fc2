"""Votes as BIO tags. Tag 0 is outside any span, 2n + 1 begins label n, and 2n + 2 continues it.

A text is cut wherever a vote's span starts or ends. Between two cuts, all tokens after the first
have the same votes, so one row stands for them. The work thus grows with the spans, not with the
texts, and a span need not keep to tokens.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from annotate.questions.spans.shape import Span, Spans
from annotate.questions.spans.tokens import tokens, touched
from annotate.stats.ballots import Ballots
from annotate.stats.votes import Floats, Integers

# For counting words where there is no text: an English word and its space.
_WORD_LENGTH = 6


@dataclass(frozen=True, eq=False)
class Tags:
    labels: list[str]
    """The commonest first."""
    item: Integers
    """For each row. An item's last row is the end of its text, which nobody marked."""
    start: Integers
    end: Integers
    """Of the piece between two cuts that the row is in."""
    weight: Floats
    """How many tokens the row stands for."""
    row: Integers
    """For each tag that a worker gave."""
    worker: Integers
    tag: Integers
    proposed: dict[tuple[int, Span], tuple[int, int]]
    """The first and last row of each span that was marked, by its item."""

    @property
    def size(self) -> int:
        return 2 * len(self.labels) + 1

    @cached_property
    def is_marked(self) -> NDArray[np.bool_]:
        return np.bincount(self.row, self.tag) > 0

    def shares(self) -> Floats:
        """Return, for each row, the share of its votes that each tag has."""
        counts = np.zeros((len(self.item), self.size))
        np.add.at(counts, (self.row, self.tag), 1)
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def spans(self, belief: Floats) -> Iterator[tuple[int, Span]]:
        """Give each piece its likeliest label, and yield the spans that result, with their items.

        A tie goes to a label rather than to none, and then to the commoner label. A span
        starts only where a vote's does, and ends only where a vote's does.
        """
        heads = np.flatnonzero(np.diff(self.start, prepend=-1) | np.diff(self.item, prepend=-1))
        begins, continues = belief[:, 1::2], belief[:, 2::2]
        by_label = np.column_stack([begins + continues, belief[:, 0]]) * self.weight[:, None]
        chosen = np.add.reduceat(by_label, heads).round(9).argmax(axis=1)
        firsts, lasts = map(set, zip(*self.proposed.values(), strict=True))
        pieces = pairwise([*heads.tolist(), len(belief)])
        runs: list[tuple[int, list[int]]] = []
        for (before, label), (row, after) in zip(pairwise([-1, *chosen]), pieces, strict=True):
            if label == len(self.labels):
                continue
            is_new = (
                row - 1 in lasts and row in firsts and begins[row, label] > continues[row, label]
            )
            if label != before or is_new:
                runs.append((label, []))
            runs[-1][1].extend(range(row, after))
        for label, rows in runs:
            first = [self.start[row] for row in rows if row in firsts]
            last = [self.end[row] for row in rows if row in lasts]
            if first and last and first[0] < last[-1]:
                span = Span(int(first[0]), int(last[-1]), self.labels[label])
                yield int(self.item[rows[0]]), span


def read_tags(ballots: Ballots[Spans], texts: Sequence[str | None]) -> Tags:
    """Tag votes in which no spans overlap. `texts` is in the order of the items."""
    used = Counter(span.label for answer in ballots.answers for span in answer)
    labels = sorted(used, key=lambda label: (-used[label], label))
    begin = {label: 2 * n + 1 for n, label in enumerate(labels)}
    rows: list[tuple[int, int, int, int]] = []
    given, proposed = [], {}
    for item, part in enumerate(ballots.by_item()):
        answers, offset = ballots.answers[part], len(rows)
        own = list(_rows({span for answer in answers for span in answer}, texts[item]))
        starts = [start for start, _, _ in own]
        grid = np.zeros((len(answers), len(own)), int)
        for tags, answer in zip(grid, answers, strict=True):
            for span in answer:
                first, after = bisect_left(starts, span.start), bisect_left(starts, span.end)
                tags[first:after] = begin[span.label] + 1
                tags[first] -= 1
                proposed[item, span] = offset + first, offset + after - 1
        vote, row = np.indices(grid.shape).reshape(2, -1)
        given.append([offset + row, ballots.worker[part][vote], grid.ravel()])
        rows += [(item, *each) for each in own]
    items, start, end, weight = np.array(rows).T
    row, worker, tag = np.concatenate(given, axis=1)
    return Tags(labels, items, start, end, weight.astype(float), row, worker, tag, proposed)


def _rows(spans: set[Span], text: str | None) -> Iterator[tuple[int, int, int]]:
    """Yield the start, end and weight of each of an item's rows."""
    starts, ends = {span.start for span in spans}, {span.end for span in spans}
    cuts = sorted({0, *starts, *ends})
    words = None if text is None else tokens(text)

    def count(start: int, end: int) -> int:
        if words is None:
            return max((end - start) // _WORD_LENGTH, int(end - start > 1))
        return len(touched(words, start, end))

    for start, end in pairwise(cuts):
        size = count(start, end)
        if size or start in starts or end in ends:
            yield start, end, 1
        if size > 1:
            yield start, end, size - 1
    yield cuts[-1], cuts[-1], 1 + count(cuts[-1], max(len(text or ""), cuts[-1]))
