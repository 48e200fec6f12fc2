"""All the labelled pairs' features as one matrix, and fits on some of its rows and groups."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from annotate.messages import Progress, tracked
from annotate.models.relations.evaluation import Scores, Split, score
from annotate.models.relations.features import Group, matrix
from annotate.models.relations.regression import Fit, Integers, fit
from annotate.readers.corpora.pairs import Pair


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A feature that only test pairs have gets a column here, and no weight in that fold."""

    x: csr_array
    y: Integers
    labels: tuple[str, ...]
    names: list[str]
    owners: list[str]
    """Each column's group."""
    least_pairs: Integers

    @classmethod
    def of(
        cls,
        pairs: Sequence[Pair],
        labels: Sequence[str],
        groups: Mapping[str, Group],
        progress: Progress | None = None,
    ) -> Self:
        blocks, names, owners = [], [], []
        for group in tracked(groups, "Computing features", progress):
            rows = list(groups[group].features(pairs))
            found = sorted(set().union(*rows))
            blocks.append(matrix(rows, {name: at for at, name in enumerate(found)}))
            names += found
            owners += [group] * len(found)
        codes = {label: code for code, label in enumerate(sorted(set(labels)))}
        y = np.array([codes[label] for label in labels])
        least = np.array([max(groups[group].least_pairs, 1) for group in owners])
        return cls(hstack(blocks, format="csr"), y, tuple(codes), names, owners, least)

    def scores(
        self,
        splits: Sequence[Split],
        choices: Sequence[Collection[str]],
        weighting: str,
        step: str = "",
        progress: Progress | None = None,
    ) -> list[Scores]:
        """Score each choice of groups. Put the largest first: the others start from its fit."""
        owners, never = np.array(self.owners), len(self.y) + 1
        leasts = [np.where(np.isin(owners, list(c)), self.least_pairs, never) for c in choices]
        answers: defaultdict[int, list[Integers]] = defaultdict(list)
        for train, test in tracked(splits, step, progress):
            x, unseen = self.x[train], self.x[test]
            first: Fit | None = None
            for at, least in enumerate(leasts):
                found = fit(x, self.y[train], least, weighting, first)
                first = first or found
                answers[at].append(found.predict(unseen))
        truth = np.concatenate([self.y[test] for _, test in splits])
        return [
            score(truth, np.concatenate(parts), self.labels, len(splits))
            for parts in answers.values()
        ]
