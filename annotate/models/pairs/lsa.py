"""Word vectors by latent semantic analysis: log-entropy weights, and then a truncated SVD."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.models.lemmas import lemma, tokens
from annotate.models.pairs.splits import Floats
from annotate.models.pairs.text import NEGATIONS, STOP_WORDS
from annotate.tables.source import read_bytes
from annotate.tables.text import decode
from annotate.wordnet.lexicon import WordNet

SEGMENT = 250  # words, as in the paper

DIMENSIONS = 300
_MIN_COUNT = 10  # for a corpus of a million words or more
_SKIPPED = STOP_WORDS | NEGATIONS


@dataclass(frozen=True, repr=False, eq=False)
class Space:
    """A vector for each of some words."""

    rows: Mapping[str, int]
    matrix: NDArray[np.float32]

    def vectors(self, words: Sequence[str]) -> Floats:
        """Return a row for each word; zeros for an unknown one."""
        vectors = np.zeros((len(words), self.matrix.shape[1]))
        for at, word in enumerate(words):
            if word in self.rows:
                vectors[at] = self.matrix[self.rows[word]]
        return vectors

    def cosines(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """Return each word's cosine with each. An unknown word has 1 with itself, else 0."""
        same = np.array([[a == b for b in second] for a in first], dtype=bool)
        cosines = normalise(self.vectors(first)) @ normalise(self.vectors(second)).T
        return np.where(same.reshape(cosines.shape), 1.0, cosines)


EXACT = Space({}, np.zeros((0, 1), dtype=np.float32))
"""Knows no word, so that only the same lemma matches."""


def normalise(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def gloss_documents(wordnet: WordNet) -> Iterator[list[str]]:
    """Yield a document for each synset: its words, its definition and its examples."""
    for synset in wordnet.synsets.values():
        yield tokens(" ".join([*synset.words, synset.gloss]))


def text_documents(paths: Sequence[Path], notes: list[str]) -> Iterator[list[str]]:
    """Yield each line of the files or folders as a document, cut after every 250 words."""
    for path in [file for given in paths for file in _files(given)]:
        guesses: list[str] = []
        for line in "".join(decode([read_bytes(path)], path, guesses)).split("\n"):
            words = tokens(line)
            yield from (words[start : start + SEGMENT] for start in range(0, len(words), SEGMENT))
        notes += [f"{path}: {guess}" for guess in guesses]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := sorted([*path.rglob("*.txt"), *path.rglob("*.txt.gz")]):
        return files
    raise InputError(f"{path} holds no .txt or .txt.gz file. Give --corpus a file of plain text.")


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
    """Weight ln(1 + count) by 1 for a lemma of one document, down to 0 for an even spread."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    shares = counts.data / counts.sum(axis=1)[rows]
    weights = 1 + np.bincount(rows, shares * np.log(shares)) / np.log(counts.shape[1])
    cells = (np.log1p(counts.data) * weights[rows]).astype(np.float32)
    return sparse.csr_array((cells, counts.indices, counts.indptr), shape=counts.shape)


def _counts(documents: Iterable[Sequence[str]]) -> tuple[list[str], sparse.csr_array, int]:
    codes: dict[str, int] = {}
    rows, ends, words = array("i"), array("q", [0]), 0
    for document in documents:
        words += len(document)
        lemmas = (one for one in map(lemma, document) if one not in _SKIPPED)
        rows.extend(codes.setdefault(one, len(codes)) for one in lemmas)
        if len(rows) > ends[-1]:
            ends.append(len(rows))
    cells = np.ones(len(rows), dtype=np.int32), np.array(rows), np.array(ends)
    counts = sparse.csc_array(cells, shape=(len(codes), len(ends) - 1)).tocsr()
    counts.sum_duplicates()
    return list(codes), counts, words
