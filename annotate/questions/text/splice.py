"""Builds one text from several, by a weighted vote on each word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from annotate.questions.text.shape import pieces, words

Words = tuple[str, ...]
Slot = tuple[int, int]
"""(n, 0) is the pivot's word n, and (n, k) the kth word put in after it."""


def voted(pivot: Words, answers: Sequence[Words], weights: Sequence[float]) -> Words:
    """Align the answers to the pivot, and vote on each word and gap where one differs from it."""
    changes: dict[Slot, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for answer, weight in zip(answers, weights, strict=True):
        for slot, word in _changes(pivot, answer) if answer != pivot else ():
            changes[slot][word] += weight
    chosen, total = {(place, 0): word for place, word in enumerate(pivot)}, sum(weights)
    for slot, rivals in changes.items():
        word = max(rivals, key=rivals.__getitem__)
        lead = round(rivals[word] - (total - sum(rivals.values())), 9)
        # People miss words more often than they invent them, so a word wins a tie with a gap.
        if lead > 0 or (lead == 0 and slot not in chosen):
            chosen[slot] = word
    return tuple(chosen[slot] for slot in sorted(chosen) if chosen[slot])


def _changes(pivot: Words, answer: Words) -> Iterator[tuple[Slot, str]]:
    """Match as many words as can be, and pair off the rest in order. "" is a word left out."""
    start = own_start = 0
    for stop, own_stop, matched in LCSseq.editops(pivot, answer).as_matching_blocks():
        for place, word in enumerate(answer[own_start:own_stop], start):
            yield (place, 0) if place < stop else (stop - 1, place - stop + 1), word
        for place in range(start + own_stop - own_start, stop):
            yield (place, 0), ""
        start, own_start = stop + matched, own_stop + matched


def written(chosen: Words, answers: Sequence[str], weights: Sequence[float]) -> str:
    """Give each word the capitals, and each gap the punctuation, that the answers favour."""
    spellings: list[dict[str, float]] = [defaultdict(float) for _ in chosen]
    gaps: list[dict[str, float]] = [defaultdict(float) for _ in range(len(chosen) + 1)]
    for answer, weight in zip(answers, weights, strict=True):
        parts, own = pieces(answer), words(answer)
        for start, own_start, size in LCSseq.editops(chosen, own).as_matching_blocks()[:-1]:
            shift, stop = own_start - start, start + size
            for place in range(start, stop):
                spellings[place][parts[2 * (place + shift) + 1]] += weight
            is_first, is_last = start == own_start == 0, stop == len(chosen) == len(own) - shift
            for place in range(start + 1 - is_first, stop + is_last):
                gaps[place][parts[2 * (place + shift)]] += weight
    spelled = [_heaviest(each, word) for each, word in zip(spellings, chosen, strict=True)]
    return "".join(
        (_heaviest(gap, "") if gap else _space(before, word)) + word
        for gap, (before, word) in zip(gaps, pairwise(["", *spelled, ""]), strict=True)
    )


def _space(before: str, word: str) -> str:
    """Join two words that no answer has side by side: with nothing, in Chinese or Thai."""
    return "" if words(before + word) == words(before) + words(word) else " "


def _heaviest(weights: dict[str, float], default: str) -> str:
    return max(weights, key=weights.__getitem__, default=default)
