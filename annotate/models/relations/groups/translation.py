"""How many translations two phrases share, in each language and over all of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from sys import intern

from annotate.models.lemmas import lemma
from annotate.models.relations.features import Features
from annotate.models.relations.matching import CachedRecords, plain, plain_pairs
from annotate.readers.corpora.pairs import Pair
from annotate.readers.corpora.translations import read_translations

_ROWS_KEPT = 500_000

Translations = set[tuple[str, str]]  # each with its language first
Entry = tuple[str, tuple[str, str]]  # a phrase, and one such translation


def translation_features(entries: Iterable[Entry], pairs: Sequence[Pair]) -> Iterator[Features]:
    texts = plain_pairs(pairs)
    # A dictionary lists "dog" and not "dogs".
    bases = {p: " ".join(map(lemma, p.split())) for p in {p for pair in texts for p in pair}}
    wanted = {*bases, *bases.values()}
    languages: set[str] = set()
    known: defaultdict[str, Translations] = defaultdict(set)
    for phrase, translation in entries:
        languages.add(translation[0])
        if phrase in wanted:
            known[phrase].add(translation)
    sizes = {p: Counter(language for language, _ in own) for p, own in known.items()}
    for pair in texts:
        p1, p2 = (phrase if phrase in known else bases[phrase] for phrase in pair)
        if p1 in known and p2 in known and (both := known[p1] & known[p2]):
            shared = Counter(sorted(language for language, _ in both))
            yield {
                f"{name} {side}": value
                for side, phrase in enumerate((p1, p2), 1)
                for name, value in _shares(shared, sizes[phrase], len(languages)).items()
            }
        else:
            yield {}


def read_entries(files: Sequence[Path]) -> Iterable[Entry]:
    return CachedRecords(_entries, files, _ROWS_KEPT)


def _entries(path: Path) -> Iterator[Entry]:
    for phrase, language, translation in read_translations(path):
        yield intern(plain(phrase)), (intern(language.lower()), translation.lower())


def _shares(shared: Counter[str], own: Counter[str], languages: int) -> dict[str, float]:
    """Return the share of a phrase's translations that the other has, by language and in all."""
    each = {f"in {language}": count / own[language] for language, count in shared.items()}
    return each | {
        "pooled": shared.total() / own.total(),
        "mean": sum(each.values()) / languages,
        "min": min(each.values()) if len(each) == languages else 0.0,
        "max": max(each.values()),
    }
