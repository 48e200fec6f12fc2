"""A trained classifier: a weight for each label and named feature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import softmax

from annotate.errors import InputError
from annotate.models.embeddings import MINILM
from annotate.models.relations.features import Group, matrix
from annotate.models.relations.regression import Floats
from annotate.models.relations.resources import (
    Fingerprint,
    Resources,
    fingerprint,
    flag,
    open_groups,
)
from annotate.readers.corpora.pairs import Pair

# The groups take turns of this many pairs, so each finds the phrases still in the shared caches.
_TURN = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class RelationModel:
    """A trained classifier of phrase relations: a weight for each label and named feature."""

    labels: tuple[str, ...]
    intercepts: Floats
    columns: Mapping[str, Mapping[str, int]]
    """For each group, the row of `weights[group]` that each feature has."""
    weights: Mapping[str, Floats]
    needs: Mapping[str, Fingerprint]
    weighting: str
    simulated: bool = False

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def open(self, resources: Resources) -> dict[str, Group]:
        """Return the model's groups, unless a resource is missing or not the one it learnt from."""
        # The user must name any other network: a file may not choose what is fetched and run.
        if "embeddings" in self.needs and self.needs["embeddings"].name == MINILM:
            resources = replace(resources, embeddings=resources.embeddings or MINILM)
        missing = [need for need in self.needs if not getattr(resources, need)]
        if missing:
            listed = "; ".join(f"{flag(need)} ({self.needs[need].name})" for need in missing)
            raise InputError(f"The model needs what it was trained with. Add {listed}.")
        for need, wanted in self.needs.items():
            given = fingerprint(resources, need)
            if given.sha256 != wanted.sha256:
                raise InputError(
                    f"{flag(need)} {given.name} differs in content from what the model was "
                    f"trained with ({wanted.name}). Give that, or train again with this."
                )
        return open_groups(self.groups, resources)

    def probabilities(self, pairs: Sequence[Pair], groups: Mapping[str, Group]) -> Floats:
        """Return a row for each pair, and a column for each of `labels`."""
        scores = np.tile(self.intercepts, (len(pairs), 1))
        streams = {name: iter(groups[name].features(pairs)) for name in self.columns}
        for start in range(0, len(pairs), _TURN):
            for name, columns in self.columns.items():
                rows = matrix(islice(streams[name], _TURN), columns)
                scores[start : start + _TURN] += rows @ self.weights[name]
        return np.asarray(softmax(scores, axis=1))

    def predict(
        self, pairs: Sequence[Pair], groups: Mapping[str, Group]
    ) -> tuple[list[str], Floats]:
        """Return each pair's likeliest label, and its probability."""
        table = self.probabilities(pairs, groups)
        return [self.labels[code] for code in table.argmax(axis=1)], table.max(axis=1)
