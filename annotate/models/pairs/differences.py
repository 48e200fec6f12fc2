"""The table of pairs by the lemmas in which they differ, and its correspondence analysis."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from annotate.models.pairs.splits import Floats
from annotate.models.pairs.text import Pair

MAX_COLUMNS = 2_000  # Correspondence analysis takes time with the cube of this.
_MAX_SWAPS = 100  # Sentences that differ more say nothing about any one swap.

_NO_INERTIA = 1e-10


def difference_table(pairs: Sequence[Pair]) -> sparse.csr_array:
    """Tabulate each lemma's count in the first sentence less that in the second."""
    return _table(map(_differences, pairs))


def swap_table(pairs: Sequence[Pair]) -> sparse.csr_array:
    """Tabulate every two content lemmas of which one may have replaced the other."""
    return _table(map(_swaps, pairs))


def frequent_columns(table: sparse.csr_array, threshold: int) -> sparse.csr_array:
    """Keep the columns whose absolute values add up to `threshold`, 2,000 at most."""
    totals = abs(table).sum(axis=0)
    largest = np.argsort(-totals, kind="stable")[:MAX_COLUMNS]
    return table[:, np.sort(largest[totals[largest] >= threshold])]


def scaled_threshold(threshold: int, pairs: int) -> int:
    """Scale a threshold meant for SICK's 10,000 pairs to a table of another size."""
    return max(2, round(threshold * float(np.sqrt(pairs / 10_000))))


def _differences(pair: Pair) -> Mapping[str, float]:
    counts = Counter(pair[0].lemmas)
    counts.subtract(pair[1].lemmas)
    return {lemma: count for lemma, count in counts.items() if count}


def _swaps(pair: Pair) -> Mapping[str, float]:
    first, second = (set(side.content) for side in pair)
    count = len(first - second) * len(second - first)
    if count > _MAX_SWAPS:
        return {}
    swaps = sorted(" ".join(sorted(two)) for two in product(first - second, second - first))
    return dict.fromkeys(swaps, 2 / max(count, 1) ** 0.5)


def _table(rows: Iterable[Mapping[str, float]]) -> sparse.csr_array:
    return sparse.csr_array(DictVectorizer(sort=False).fit_transform(rows))


def row_coordinates(table: sparse.csr_array, dimensions: int) -> Floats:
    """Return the rows' principal coordinates on the first axes. Every column needs a count.

    An empty row takes no part, and lies at the origin. A table may have fewer axes than asked for.
    """
    if table.shape[1] < 2:
        return np.zeros((table.shape[0], 0))
    sums, total = table.sum(axis=1), table.sum()
    profiles = sparse.diags_array(1 / np.where(sums > 0, sums, 1)) @ table
    roots = np.sqrt(table.sum(axis=0) / total)
    # The residuals' cross-product has their right singular vectors, and needs no dense rows.
    cross = (table.T @ profiles).toarray() / total / np.outer(roots, roots) - np.outer(roots, roots)
    inertias, axes = np.linalg.eigh(cross)
    axes = axes[:, inertias > _NO_INERTIA][:, ::-1][:, :dimensions]
    return np.asarray(profiles @ (axes / roots[:, None]))
