"""Draws a pool of controls from the recipe's pairs, with each kind as like the others as can be."""

import csv
import hashlib
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from annotate.errors import AnnotateError, InputError
from annotate.files import AnyPath, bundled_path
from annotate.messages import Progress, tracked
from annotate.wordnet import recipe
from annotate.wordnet.lexicon import ADJECTIVE, NOUN, VERB, WordNet
from annotate.wordnet.reader import read_wordnet
from annotate.wordnet.recipe import Candidate

_ACCEPTED = {"synonym": "E|S|G", "antonym": "O", "independent": "N"}
_SIZES = {"synonym": 160, "antonym": 112, "independent": 320}
# Every kind has this mix, which is as many nouns as the antonyms can supply.
_EIGHTHS = {ADJECTIVE: 3, VERB: 3, NOUN: 2}
_MAX_INDEPENDENT_USES = 2


class GoldPair(NamedTuple):
    p1: str
    p2: str
    kind: str


@dataclass(frozen=True)
class GoldPool:
    """Controls for the relations task. `unscreened` are those that the shipped pool lacks."""

    pairs: tuple[GoldPair, ...]
    unscreened: tuple[GoldPair, ...]

    @property
    def counts(self) -> dict[str, int]:
        return {kind: sum(pair.kind == kind for pair in self.pairs) for kind in _ACCEPTED}

    def to_csv(self) -> str:
        """Return the pool as the text of a gold file.

        >>> pool = annotate.types.GoldPool((annotate.types.GoldPair("hot", "cold", "antonym"),), ())
        >>> pool.to_csv().splitlines()
        ['p1,p2,label,kind', 'hot,cold,O,antonym']
        """
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["p1", "p2", "label", "kind"])
        writer.writerows([p1, p2, _ACCEPTED[kind], kind] for p1, p2, kind in self.pairs)
        return text.getvalue()


def build_gold(wordnet: AnyPath, *, seed: int = 0, progress: Progress | None = None) -> GoldPool:
    """Build the controls from the WordNet in a folder; seed 0 on 3.0 gives the shipped pool.

    Other seeds draw pairs that nobody has read: go through `unscreened` before using them.

    >>> annotate.build_gold("WordNet-3.0").counts
    {'synonym': 160, 'antonym': 112, 'independent': 320}
    """
    zipf = _word_frequency()
    return draw_pool(read_wordnet(Path(wordnet), progress=progress), zipf, seed, progress)


def draw_pool(
    wordnet: WordNet, zipf: Callable[[str], float], seed: int, progress: Progress | None = None
) -> GoldPool:
    screened_out = {(min(p1, p2), max(p1, p2)) for p1, p2, _ in _read_bundled("screened-out.csv")}

    def in_order(pairs: Iterable[Candidate], pos: str) -> list[Candidate]:
        left = [pair for pair in pairs if pair.pos == pos and pair[:2] not in screened_out]
        return sorted(left, key=lambda pair: _random_key(seed, "rank", pair))

    usable = recipe.usable_words(wordnet, zipf)
    synonyms, antonyms = recipe.synonyms(wordnet, usable), recipe.antonyms(wordnet, usable)
    drawn: dict[str, list[Candidate]] = {kind: [] for kind in _ACCEPTED}
    seen: set[str] = set()
    for pos in tracked(_EIGHTHS, "Drawing controls", progress):
        same = _take(in_order(synonyms, pos), "synonym", pos)
        # Spelling gives an affixed antonym away, so these only fill what the others leave.
        plain_first = sorted(in_order(antonyms, pos), key=lambda pair: recipe.affixed(*pair[:2]))
        opposite = _take(plain_first, "antonym", pos)
        words = sorted({word for pair in same + opposite for word in pair[:2]} - seen)
        seen.update(words)
        any_two = (Candidate(first, second, pos) for first, second in combinations(words, 2))
        unrelated = _independent(wordnet, words, pos, in_order(any_two, pos))
        drawn["synonym"] += same
        drawn["antonym"] += opposite
        drawn["independent"] += _take(unrelated, "independent", pos)

    pairs = tuple(
        pair for kind in drawn for pair in sorted(_shuffle_sides(drawn[kind], kind, seed))
    )
    shipped = {(frozenset((p1, p2)), kind) for p1, p2, kind in _read_bundled("wordnet.csv")}
    unscreened = (pair for pair in pairs if (frozenset(pair[:2]), pair.kind) not in shipped)
    return GoldPool(pairs, tuple(unscreened))


def _word_frequency() -> Callable[[str], float]:
    try:
        from wordfreq import zipf_frequency
    except ImportError as error:
        raise AnnotateError(
            "Building controls needs the wordfreq package. Install it with "
            'pip install ".[gold]" in the checkout, or with pip install wordfreq. '
            "The bundled controls work without it."
        ) from error
    return lambda word: zipf_frequency(word, "en")


def _read_bundled(name: str) -> list[GoldPair]:
    with bundled_path("gold", name).open(encoding="utf-8-sig", newline="") as file:
        return [GoldPair(row["p1"], row["p2"], row["kind"]) for row in csv.DictReader(file)]


def _random_key(seed: int, purpose: str, pair: Candidate) -> bytes:
    # A pair's key depends on no other pair, so screening one out leaves the rest where they are.
    return hashlib.sha256(f"{seed} {purpose} {pair.first} {pair.second}".encode()).digest()


def _take(pairs: Iterable[Candidate], kind: str, pos: str) -> list[Candidate]:
    wanted = _SIZES[kind] * _EIGHTHS[pos] // 8
    taken = list(islice(pairs, wanted))
    if len(taken) < wanted:
        raise InputError(
            f"This WordNet gives {len(taken)} {kind} pairs from data.{pos}, and the pool needs "
            f"{wanted}. Use the whole of WordNet 3.0, with its tag counts."
        )
    return taken


def _independent(
    wordnet: WordNet, words: Collection[str], pos: str, pairs: Iterable[Candidate]
) -> Iterator[Candidate]:
    around = {word: recipe.neighbourhood(wordnet, word, pos) for word in words}
    uses: Counter[str] = Counter()
    for pair in pairs:
        free = max(uses[pair.first], uses[pair.second]) < _MAX_INDEPENDENT_USES
        if free and recipe.independent(around[pair.first], around[pair.second]):
            uses.update(pair[:2])
            yield pair


def _shuffle_sides(pairs: Iterable[Candidate], kind: str, seed: int) -> Iterator[GoldPair]:
    for pair in pairs:
        swap = _random_key(seed, "order", pair)[0] % 2
        yield GoldPair(*((pair.second, pair.first) if swap else (pair.first, pair.second)), kind)
