"""Documents for LSA: WordNet's glosses, or the lines of text files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from annotate.errors import InputError
from annotate.models.lemmas import tokens
from annotate.tables.source import read_bytes
from annotate.tables.text import decode
from annotate.wordnet.lexicon import WordNet

SEGMENT = 250  # words, as in the paper


def gloss_documents(wordnet: WordNet) -> Iterator[list[str]]:
    """One for each synset: its words, its definition and its examples."""
    for synset in wordnet.synsets.values():
        yield tokens(" ".join([*synset.words, synset.gloss]))


def text_documents(paths: Sequence[Path], notes: list[str]) -> Iterator[list[str]]:
    """One for each line, or for each 250 words of a longer one. A folder gives its text files."""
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
