"""Latent semantic analysis: log-entropy weights, and then a truncated SVD."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.models.lemmas import lemma
from annotate.models.pairs.space import Space
from annotate.models.pairs.text import NEGATIONS, STOP_WORDS

DIMENSIONS = 300
_MIN_COUNT = 10  # for a corpus of a million words or more
_SKIPPED = STOP_WORDS | NEGATIONS


def lsa(
    documents: Iterable[Sequence[str]], name: str, *, dimensions: int = DIMENSIONS, seed: int = 0
) -> Space:
    """Give each lemma its row of UΣ. A small corpus keeps rarer lemmas, and fewer dimensions."""
    lemmas, counts, words = _counts(documents)
    least = np.clip(round(_MIN_COUNT * (words / 1e6) ** 0.5), 2, _MIN_COUNT)
    kept = np.flatnonzero(counts.sum(axis=1) >= least)
    if min(len(kept), counts.shape[1]) < 2:
        raise InputError(
            f"{name}: too little text for LSA, with {counted(counts.shape[1], 'document')} and "
            f"{counted(len(kept), 'repeated word')}. Give more text, one document to a line."
        )
    weighted = log_entropy(counts[kept])
    # With every dimension kept, nothing would be learnt about words that never meet.
    rank = min(dimensions, max(2, min(weighted.shape) // 2))
    left, values, _ = randomized_svd(weighted, rank, n_iter=4, random_state=seed)
    vectors = left * values
    # Rounding leaves noise where a word has no weight, and a cosine would blow it up.
    vectors[np.linalg.norm(vectors, axis=1) < 1e-5 * max(values[0], 1)] = 0
    return Space({lemmas[old]: new for new, old in enumerate(kept)}, vectors)


def log_entropy(counts: sparse.csr_array) -> sparse.csr_array:
    """ln(1 + count), times 1 for a lemma of one document, down to 0 for one spread evenly."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    shares = counts.data / counts.sum(axis=1)[rows]
    weights = 1 + np.bincount(rows, shares * np.log(shares)) / np.log(counts.shape[1])
    cells = (np.log1p(counts.data) * weights[rows]).astype(np.float32)
    return sparse.csr_array((cells, counts.indices, counts.indptr), shape=counts.shape)


def _counts(documents: Iterable[Sequence[str]]) -> tuple[list[str], sparse.csr_array, int]:
    codes: dict[str, int] = {}
    found, ends, words = array("i"), array("q", [0]), 0
    for document in documents:
        words += len(document)
        lemmas = (one for one in map(lemma, document) if one not in _SKIPPED)
        found.extend(codes.setdefault(one, len(codes)) for one in lemmas)
        if len(found) > ends[-1]:
            ends.append(len(found))
    cells = np.ones(len(found), dtype=np.int32), np.array(found), np.array(ends)
    counts = sparse.csc_array(cells, shape=(len(codes), len(ends) - 1)).tocsr()
    counts.sum_duplicates()
    return list(codes), counts, words
