"""Which pairs a model is tested on, and how its answers are scored."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from annotate.models.relations.phrases import phrase
from annotate.models.relations.regression import Integers
from annotate.readers.corpora.pairs import Pair

Split = tuple[Integers, Integers]
"""The rows to train on, and the rows to test on."""

HELD_OUT = 0.35
_LEXICAL_SPLITS = 3


@dataclass(frozen=True)
class ClassScores:
    precision: float
    recall: float
    f1: float
    pairs: int


@dataclass(frozen=True)
class Scores:
    """Shares from 0 to 1, of the answers of all splits taken together."""

    macro_f1: float
    accuracy: float
    majority: float
    """The accuracy of always giving the commonest label."""
    pairs: int
    splits: int
    classes: dict[str, ClassScores]


def stratified_folds(pairs: Sequence[Pair], y: Integers, folds: int, seed: int) -> list[Split]:
    """Deal each class's pairs to the folds in turn, so that even a rare one is spread out.

    A repeated or reversed pair stays with its twin, which would give its label away.
    """
    twins: dict[str, list[int]] = {}
    for row, pair in enumerate(pairs):
        key = "\t".join(sorted((phrase(pair.p1).text, phrase(pair.p2).text)))
        twins.setdefault(key, []).append(row)
    folds = min(folds, len(twins))
    fold = np.zeros(len(pairs), dtype=np.intp)
    order = sorted(twins, key=lambda key: (y[twins[key]].min(), _draw(key, seed)))
    for turn, key in enumerate(order):
        fold[twins[key]] = turn % folds
    return [(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(folds)]


def lexical_splits(pairs: Sequence[Pair], y: Integers, seed: int) -> list[Split]:
    """Hold out some content lemmas, and test on the pairs that have no others.

    Pairs with lemmas of both kinds are not used. A split that leaves nothing to test on, or
    under two classes to train on, is left out.
    """
    lemmas = [{*phrase(pair.p1).content, *phrase(pair.p2).content} for pair in pairs]
    vocabulary = set().union(*lemmas)
    splits = []
    for turn in range(_LEXICAL_SPLITS):
        held = {word for word in vocabulary if _draw(f"{turn} {word}", seed) < HELD_OUT}
        train = np.flatnonzero([held.isdisjoint(words) for words in lemmas])
        test = np.flatnonzero([bool(words) and words <= held for words in lemmas])
        if len(test) and len(set(y[train])) > 1:
            splits.append((train, test))
    return splits


def _draw(text: str, seed: int) -> float:
    """From 0 to 1, and the same whatever the order of the rows."""
    digest = hashlib.sha256(f"{seed} {text}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:6]) / 2**48


def score(truth: Integers, answers: Integers, labels: Sequence[str], splits: int) -> Scores:
    """Macro-F1 is the mean over the classes that were tested or given as an answer."""
    codes = np.union1d(truth, answers)
    precision, recall, f1, sizes = precision_recall_fscore_support(
        truth, answers, labels=codes, average=None, zero_division=0
    )
    return Scores(
        macro_f1=float(f1.mean()),
        accuracy=float(np.mean(truth == answers)),
        majority=float(sizes.max() / len(truth)),
        pairs=len(truth),
        splits=splits,
        classes={
            labels[code]: ClassScores(float(p), float(r), float(f), int(size))
            for code, p, r, f, size in zip(codes, precision, recall, f1, sizes, strict=True)
        },
    )
