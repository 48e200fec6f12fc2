"""F1 between workers. Unlike κ on tokens, it gains nothing from the text that nobody marked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from annotate.questions.compared.measures import Measure
from annotate.questions.spans.shape import Spans
from annotate.questions.spans.tokens import tokens, touched
from annotate.stats.ballots import Ballots


def pairwise_f1(ballots: Ballots[Spans], texts: Sequence[str | None]) -> list[Measure]:
    """Return exact F1 and F1 by token, pooled over all pairs of votes on an item.

    Characters stand in for tokens unless every item has its text.
    """
    unit = "character" if None in texts else "token"
    exact, partial = _Pairs(), _Pairs()
    for part, text in zip(ballots.by_item(), texts, strict=True):
        answers = ballots.answers[part]
        for span, votes in Counter(span for answer in answers for span in answer).items():
            exact.add(span.label, votes, len(answers))
        for label, votes, length in _coverage(answers, text if unit == "token" else None):
            partial.add(label, votes, len(answers), length)
    return [
        exact.measure(
            "exact_f1",
            "exact F1",
            "F1 is pooled over all pairs of votes on an item. Exact F1 counts spans with the same "
            "start, end and label.",
        ),
        partial.measure(
            f"{unit}_f1", f"{unit} F1", f"{unit.title()} F1 counts {unit}s with the same label."
        ),
    ]


class _Pairs:
    """By label: how often a mark was compared with another vote, and how often that had it too."""

    def __init__(self) -> None:
        self.compared: Counter[str] = Counter()
        self.shared: Counter[str] = Counter()

    def add(self, label: str, votes: int, among: int, times: int = 1) -> None:
        self.compared[label] += times * votes * (among - 1)
        self.shared[label] += times * votes * (votes - 1)

    def measure(self, key: str, title: str, note: str) -> Measure:
        total = self.compared.total()
        by_label = {
            label: self.shared[label] / compared if compared else None
            for label, compared in sorted(self.compared.items())
        }
        return Measure(key, title, self.shared.total() / total if total else None, by_label, note)


def _coverage(answers: Sequence[Spans], text: str | None) -> Iterator[tuple[str, int, int]]:
    """Yield a label, a number of votes, and a length of text to which so many gave that label."""
    words = None if text is None else tokens(text)
    changes: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for answer in answers:
        reach: Counter[str] = Counter()
        for start, end, label in answer:
            places = range(start, end) if words is None else touched(words, start, end)
            if places.stop > (first := max(places.start, reach[label])):
                changes[label][first] += 1
                changes[label][places.stop] -= 1
                reach[label] = places.stop
    for label, steps in changes.items():
        cuts = sorted(steps)
        depths = accumulate(steps[cut] for cut in cuts)
        yield from ((label, n, b - a) for (a, b), n in zip(pairwise(cuts), depths, strict=False))
