"""Reads WordNet's database files, whose formats are in its wndb(5), senseidx(5) and cntlist(5)."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from annotate.errors import InputError
from annotate.messages import Progress, tracked
from annotate.wordnet.garbage import collection_paused
from annotate.wordnet.lexicon import (
    ADJECTIVE,
    ADVERB,
    NOUN,
    PARTS_OF_SPEECH,
    VERB,
    Pointer,
    Synset,
    SynsetId,
    WordNet,
)

T = TypeVar("T")

_POS = {"n": NOUN, "v": VERB, "a": ADJECTIVE, "s": ADJECTIVE, "r": ADVERB}
_TYPE_NUMBER = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_SIMILAR_TO = "&"
_POSITION_MARKER = re.compile(r"\((?:a|p|ip)\)")
_TAG_FILES = {"index.sense": 4, "cntlist.rev": 3}  # Fields per line, the preferred file first.
_GET_WORDNET = (
    "On Debian or Ubuntu, install wordnet-base and wordnet-sense-index and pass "
    "/usr/share/wordnet; elsewhere, unpack Princeton's WordNet 3.0 and pass its folder."
)


class _Line(NamedTuple):
    path: Path
    number: int

    def damaged(self, problem: str) -> InputError:
        return InputError(
            f"{self.path}, line {self.number}: {problem}. The files are damaged or come from "
            "different versions; install or unpack WordNet 3.0 again."
        )


@collection_paused()
def read_wordnet(folder: Path | str, *, progress: Progress | None = None) -> WordNet:
    """Read the database in `folder` or `folder/dict`, and check every reference in it.

    Offsets serve as ids and never as places to seek to, so changed line ends do no harm.
    """
    folder = find_database(Path(folder))
    data: list[tuple[_Line, Synset]] = []
    for pos in tracked(PARTS_OF_SPEECH, "Reading WordNet", progress):
        data += _parse(folder / f"data.{pos}", partial(_synset, pos), "a synset")
    synsets: dict[SynsetId, Synset] = {}
    for line, synset in data:
        if synsets.setdefault(synset.id, synset) is not synset:
            raise line.damaged(f"synset {synset.id[1]:08} appears twice")
    for line, synset in data:
        _check_pointers(line, synset, synsets)
        if synset.sense_keys[0].rpartition("%")[2].startswith("5"):
            synsets[synset.id] = _with_head(line, synset, synsets)
    return WordNet(
        synsets=synsets,
        index={pos: _read_index(folder, pos, synsets) for pos in PARTS_OF_SPEECH},
        irregular={pos: _read_exceptions(folder / f"{pos}.exc") for pos in PARTS_OF_SPEECH},
        tag_counts=_read_tag_counts(folder),
    )


def find_database(folder: Path) -> Path:
    try:
        if folder.is_file():
            raise InputError(f"{folder} is a file, not WordNet's folder. {_GET_WORDNET}")
        if not folder.is_dir():
            raise InputError(f"There is no folder {folder}. {_GET_WORDNET}")
        for place in (folder, folder / "dict"):
            if any((place / f"data.{pos}").is_file() for pos in PARTS_OF_SPEECH):
                return place
    except OSError as error:
        raise _unreadable(folder, error) from error
    raise InputError(f"{folder} holds neither data.noun nor dict/data.noun. {_GET_WORDNET}")


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"Cannot read {path}: {error.strerror or error}. {_GET_WORDNET}")


def _parse(path: Path, parse: Callable[[str], T], expected: str) -> list[tuple[_Line, T]]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from error
    entries = []
    for number, raw in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), start=1):
        # The licence is the numbered lines that start with two spaces.
        if not raw.strip() or raw.startswith(b"  "):
            continue
        line = _Line(path, number)
        try:
            entries.append((line, parse(raw.decode())))
        except UnicodeDecodeError:
            raise line.damaged("this is not ASCII or UTF-8 text") from None
        except (ValueError, LookupError):
            raise line.damaged(
                f"expected {expected}, found {raw[:40].decode('latin-1')!a}"
            ) from None
    if not entries:
        raise _Line(path, 1).damaged("the file has no entries")
    return entries


def _synset(pos: str, text: str) -> Synset:
    head, gloss = text.split("|", 1)
    offset, file_number, kind, word_count, *fields = head.split()
    lexicographer_file, end = int(file_number), 2 * int(word_count, 16)
    words = [_POSITION_MARKER.sub("", word) for word in fields[:end:2]]
    keys = tuple(
        f"{word.lower()}%{_TYPE_NUMBER[kind]}:{lexicographer_file:02}:{int(lex_id, 16):02}::"
        for word, lex_id in zip(words, fields[1:end:2], strict=True)
    )
    after = end + 1 + 4 * int(fields[end])
    pointers = tuple(
        Pointer(
            fields[at],
            (_POS[fields[at + 2]], int(fields[at + 1])),
            *divmod(int(fields[at + 3], 16), 256),
        )
        for at in range(end + 1, after, 4)
    )
    frames = 1 + 3 * int(fields[after]) if pos == VERB and len(fields) > after else 0
    if _POS[kind] != pos or not words or len(fields) != after + frames:
        raise ValueError(text)
    spaced = tuple(word.replace("_", " ") for word in words)
    return Synset((pos, int(offset)), lexicographer_file, spaced, keys, pointers, gloss.strip())


def _check_pointers(line: _Line, synset: Synset, synsets: Mapping[SynsetId, Synset]) -> None:
    for _, target, source_word, target_word in synset.pointers:
        if target not in synsets:
            raise _missing_synset(line, target)
        if (source_word or target_word) and not (
            0 < source_word <= len(synset.words) and 0 < target_word <= len(synsets[target].words)
        ):
            raise line.damaged("a pointer names a word that its synset does not have")


def _missing_synset(line: _Line, synset_id: SynsetId) -> InputError:
    return line.damaged(f"synset {synset_id[1]:08} is not in data.{synset_id[0]}")


def _with_head(line: _Line, satellite: Synset, synsets: Mapping[SynsetId, Synset]) -> Synset:
    """Complete a satellite adjective's sense keys, which end with its head synset's first word."""
    heads = [pointer.target for pointer in satellite.pointers if pointer.symbol == _SIMILAR_TO]
    if not heads:
        raise line.damaged("a satellite adjective has no head")
    word, _, place = synsets[heads[0]].sense_keys[0].rpartition("%")
    ending = f"{word}:{place.split(':')[2]}"
    return satellite._replace(sense_keys=tuple(key[:-1] + ending for key in satellite.sense_keys))


def _read_index(
    folder: Path, pos: str, synsets: Mapping[SynsetId, Synset]
) -> dict[str, tuple[SynsetId, ...]]:
    def entry(text: str) -> tuple[str, tuple[SynsetId, ...]]:
        word, kind, sense_count, symbol_count, *fields = text.split()
        offsets = fields[int(symbol_count) + 2 :]
        if _POS[kind] != pos or not offsets or len(offsets) != int(sense_count):
            raise ValueError(text)
        return word.replace("_", " "), tuple((pos, int(offset)) for offset in offsets)

    path = folder / f"index.{pos}"
    index = {}
    for line, (word, senses) in _parse(path, entry, "a word and its synsets"):
        for synset_id in senses:
            if synset_id not in synsets:
                raise _missing_synset(line, synset_id)
        index[word] = senses
    # A file cut short at the end of a line has no damaged line to give it away.
    for synset in synsets.values():
        if synset.pos == pos and synset.words[0].lower() not in index:
            raise line.damaged(f"the file ends without an entry for {synset.words[0]!r}")
    return index


def _read_exceptions(path: Path) -> dict[str, tuple[str, ...]]:
    def entry(text: str) -> tuple[str, ...]:
        form, base, *others = (word.replace("_", " ") for word in text.split())
        return form, base, *others

    bases: dict[str, tuple[str, ...]] = {}
    for _, (form, *listed) in _parse(path, entry, "an inflected form and its base"):
        bases[form] = (*bases.get(form, ()), *listed)
    return bases


def _read_tag_counts(folder: Path) -> dict[str, int]:
    name = next((name for name in _TAG_FILES if (folder / name).is_file()), None)
    if name is None:
        raise InputError(f"{folder} holds neither index.sense nor cntlist.rev. {_GET_WORDNET}")

    def entry(text: str) -> tuple[str, int]:
        fields = text.split()
        if len(fields) != _TAG_FILES[name] or "%" not in fields[0]:
            raise ValueError(text)
        # The sense numbers in cntlist.rev are out of date, so only the key finds the sense.
        return _POSITION_MARKER.sub("", fields[0]), int(fields[-1])

    counts = _parse(folder / name, entry, "a sense key and its count")
    return {key: count for _, (key, count) in counts if count}
