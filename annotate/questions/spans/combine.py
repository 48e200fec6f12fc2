"""One set of spans for each item, from its workers' spans."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from annotate.errors import InputError
from annotate.questions.spans.model import has_short_spans, likely_spans
from annotate.questions.spans.shape import Span, Spans, check_bounds, first_overlap, read_spans
from annotate.questions.spans.tags import Tags, read_tags
from annotate.stats.ballots import Ballots, read_ballots
from annotate.stats.votes import spelling

_BY_TAGS = "Spans were combined as BIO tags with a Dawid–Skene model of each worker's errors"
_BY_CHAIN = (
    "whole spans were then chosen with a Markov chain over the tags (after Simpson and Gurevych, "
    "2019)"
)
METHODS = {
    "sequence": f"{_BY_TAGS}; if they averaged at most 2.5 tokens, {_BY_CHAIN}.",
    "majority": (
        "Each token took the label that most of its votes gave it, with a tie going to a label "
        "rather than to none, and then to the commoner label."
    ),
}

Rule: TypeAlias = Callable[[Tags], Iterator[tuple[int, Span]]]
_RULES: dict[str, Rule] = {
    "sequence": likely_spans,
    "majority": lambda tags: tags.spans(tags.shares()),
}


def combine_spans(
    votes: pd.DataFrame,
    texts: "Mapping[Any, str] | pd.Series[str] | None" = None,
    *,
    method: str = "sequence",
) -> pd.DataFrame:
    """Return each item's spans as `label`, and its number of `votes`, indexed by item.

    `votes` has the columns item, worker and answer. An answer is a list of [start, end, label],
    or that as JSON, in code points and without the end. `texts`, by item, lets offsets be checked
    and tokens be counted. The method "sequence" learns how each worker errs; "majority" counts.
    An item's spans can overlap only if those in one of its votes do.

    >>> answers = [[[0, 12, "PER"]], [[0, 3, "PER"]], [[0, 12, "PER"], [16, 22, "LOC"]]]
    >>> votes = pd.DataFrame({"item": "a", "worker": ["x", "y", "z"], "answer": answers})
    >>> texts = {"a": "Ada Lovelace of London"}
    >>> annotate.combine_spans(votes, texts, method="majority").loc["a", "label"]
    [[0, 12, 'PER']]
    """
    ballots = read_ballots(votes, read_spans)
    return combine_ballots(ballots, texts_of(ballots, texts), method)


def texts_of(
    ballots: Ballots[Spans], texts: "Mapping[Any, str] | pd.Series[str] | None"
) -> list[str | None]:
    """Return each item's text, or None if there is none. Raise if a vote does not fit it."""
    if not isinstance(texts, Mapping | pd.Series | None):
        raise InputError('texts must map items to their texts, such as items["text"].')
    given = {} if texts is None else texts
    known = {spelling(item): text for item, text in given.items() if isinstance(text, str)}
    ordered = [known.get(spelling(item)) for item in ballots.items.tolist()]
    for item, answer in zip(ballots.item.tolist(), ballots.answers, strict=True):
        if (text := ordered[item]) is not None:
            try:
                check_bounds(answer, text)
            except InputError as error:
                raise InputError(f"Item {ballots.items[item]}: {error}") from None
    return ordered


def combine_ballots(
    ballots: Ballots[Spans], texts: Sequence[str | None], method: str
) -> pd.DataFrame:
    if method not in METHODS:
        raise InputError(f"Spans cannot be combined by {method!r}. Use {' or '.join(METHODS)}.")
    groups = [ballots.answers[part] for part in ballots.by_item()]
    combined: list[set[Span]] = [set() for _ in groups]
    for item, span in _combined(ballots, texts, _RULES[method]):
        combined[item].add(span)
    labels = [g[0] if len(set(g)) == 1 else c for g, c in zip(groups, combined, strict=True)]
    return ballots.frame(label=[[list(span) for span in sorted(spans)] for spans in labels])


def method_used(ballots: Ballots[Spans], texts: Sequence[str | None], method: str) -> str:
    """Say, for a paper, which way the method took with these votes."""
    if any(map(first_overlap, ballots.answers)):
        alone = "On an item where a vote had overlaps, each label was combined alone."
        return f"{METHODS[method]} {alone}"
    if method != "sequence" or not any(ballots.answers):
        return METHODS[method]
    is_short = has_short_spans(read_tags(ballots, texts))
    return f"{_BY_TAGS}; {_BY_CHAIN}." if is_short else f"{_BY_TAGS}."


def _combined(
    ballots: Ballots[Spans], texts: Sequence[str | None], rule: Rule
) -> Iterator[tuple[int, Span]]:
    """Tags cannot overlap. On an item where a vote's spans do, each label is combined alone."""
    votes = list(zip(ballots.item.tolist(), ballots.answers, strict=True))
    tangled = {item for item, answer in votes if first_overlap(answer)}

    def among(is_wanted: Callable[[int, Span], bool]) -> Iterator[tuple[int, Span]]:
        answers = [tuple(s for s in answer if is_wanted(item, s)) for item, answer in votes]
        if any(answers):
            yield from rule(read_tags(replace(ballots, answers=answers), texts))

    yield from among(lambda item, span: item not in tangled)
    nested = {(item, span) for item, answer in votes if item in tangled for span in _inner(answer)}

    def alone(label: str) -> Iterator[tuple[int, Span]]:
        return among(lambda item, span: span.label == label and (item, span) not in nested)

    for label in {span.label for item, answer in votes if item in tangled for span in answer}:
        yield from ((item, span) for item, span in alone(label) if item in tangled)
    counts = Counter((item, s) for item, answer in votes for s in answer if (item, s) in nested)
    yield from ((item, s) for (item, s), n in counts.items() if 2 * n >= ballots.sizes[item])


def _inner(answer: Spans) -> Iterator[Span]:
    """Yield each span that starts inside another of its own label."""
    reach: dict[str, int] = {}
    for span in sorted(answer, key=lambda span: (span.start, -span.end)):
        if span.start < reach.get(span.label, 0):
            yield span
        else:
            reach[span.label] = span.end
