"""What PPDB says of two phrases: a rule's scores, or how their lists of paraphrases meet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import repeat
from math import log1p
from pathlib import Path
from sys import intern

from annotate.models.relations.features import Features
from annotate.models.relations.matching import CachedRecords, plain, plain_pairs
from annotate.readers.corpora.pairs import Pair
from annotate.readers.corpora.ppdb import Rule, is_ppdb, read_neighbours, read_rules

_RULES_KEPT = 50_000
_LISTS_KEPT = 250_000
_NONE: Set[str] = frozenset()


class Paraphrase:
    """Each of the files may hold PPDB's rules, or lists of paraphrases."""

    def __init__(self, files: Sequence[Path]) -> None:
        rules = [path for path in files if is_ppdb(path)]
        lists = [path for path in files if path not in rules]
        self.rules = CachedRecords(read_rules, rules, _RULES_KEPT) if rules else None
        self.lists = CachedRecords(_lists, lists, _LISTS_KEPT) if lists else None

    def features(self, pairs: Sequence[Pair]) -> Iterator[Features]:
        texts = plain_pairs(pairs)
        scores = _scores(self.rules, pairs, texts) if self.rules else repeat({}, len(pairs))
        overlaps = _overlaps(self.lists, texts) if self.lists else repeat({}, len(pairs))
        return ({**one, **other} for one, other in zip(scores, overlaps, strict=True))


def _lists(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    for phrase, others in read_neighbours(path):
        yield intern(plain(phrase)), tuple(intern(plain(other)) for other in others)


def _scores(
    rules: Iterable[Rule], pairs: Sequence[Pair], texts: Sequence[tuple[str, str]]
) -> Iterator[Features]:
    """Use a pair's own rule; else its first in the files, one without nonterminals if any."""
    wanted = {text for text, pair in zip(texts, pairs, strict=True) if not pair.rule}
    wanted |= {(p2, p1) for p1, p2 in wanted}
    by_text: dict[tuple[str, str], Rule] = {}
    # Labelling PPDB itself needs no search, which would read it once for every batch of it.
    for each in rules if wanted else ():
        text = plain(each.p1), plain(each.p2)
        if text in wanted and (text not in by_text or by_text[text].syntactic > each.syntactic):
            by_text[text] = each
    for (p1, p2), pair in zip(texts, pairs, strict=True):
        if rule := pair.rule or by_text.get((p1, p2)):
            yield rule.scores() | {"has a rule": 1.0}
        else:
            yield {"has a reversed rule": 1.0} if (p2, p1) in by_text else {}


def _overlaps(
    lists: Iterable[tuple[str, tuple[str, ...]]], texts: Sequence[tuple[str, str]]
) -> Iterator[Features]:
    wanted = {part for pair in texts for phrase in pair for part in (phrase, *phrase.split())}
    near: defaultdict[str, set[str]] = defaultdict(set)
    for phrase, others in lists:
        if phrase in wanted:
            near[phrase].update(others)
    for p1, p2 in texts:
        n1, n2 = near.get(p1, _NONE), near.get(p2, _NONE)
        features = {"paraphrases 1": log1p(len(n1)), "paraphrases 2": log1p(len(n2))}
        if p2 in n1:
            features["listed by 1"] = 1.0
        if p1 in n2:
            features["listed by 2"] = 1.0
        if shared := len(n1 & n2):
            features["shared"] = log1p(shared)
            features["jaccard"] = shared / (len(n1) + len(n2) - shared)
            features["share of 1"] = shared / len(n1)
            features["share of 2"] = shared / len(n2)
        if " " in p1 or " " in p2:
            words1, words2 = set(p1.split()), set(p2.split())
            features["words of 1"] = _paraphrased(words1 - words2, words2 - words1, near)
            features["words of 2"] = _paraphrased(words2 - words1, words1 - words2, near)
        yield features


def _paraphrased(words: Set[str], others: Set[str], near: Mapping[str, Set[str]]) -> float:
    """Return the share of `words` that list one of `others`. Most lists know only words."""
    listing = sum(not near.get(word, _NONE).isdisjoint(others) for word in words)
    return listing / len(words) if words else 0.0
