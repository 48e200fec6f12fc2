"""What the user said about the columns, and how to tell them what else to say."""

import glob
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from annotate.errors import InputError
from annotate.messages import printable
from annotate.tables.grid import folded

_PREFIX = re.compile(r"(?:Answer|Input)\.|(?:INPUT|OUTPUT):", re.IGNORECASE)


@dataclass(frozen=True)
class Flags:
    item: str | None = None
    worker: str | None = None
    label: str | None = None
    raters: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [name for name in (self.item, self.worker, self.label, *self.raters) if name]

    @property
    def headerless(self) -> bool:
        """Whether every column is named by its position, as `column_2`."""
        names = self.names
        return len(names) > 1 and all(re.fullmatch(r"column_\d+", name) for name in names)


def unprefixed(name: str) -> str:
    """`text` for `Input.text`."""
    prefix = _PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """Return the names that a name, a glob, or several with commas between them stand for."""
    names = list(names)
    if pattern in names:
        return [pattern]
    for spell in (str, folded, lambda name: folded(unprefixed(name))):
        wanted = pattern if spell is str else folded(pattern)
        spelled = [(name, spell(name)) for name in names]
        found = [name for name, text in spelled if text == wanted]
        if found := found or [name for name, text in spelled if fnmatchcase(text, wanted)]:
            return found
    if "," in pattern:
        parts = [matching(part, names) for part in pattern.split(",")]
        if all(parts):
            return list(dict.fromkeys(name for part in parts for name in part))
    return []


def required(flag: str, pattern: str, names: Iterable[str], place: object) -> list[str]:
    names = list(names)
    if found := matching(pattern, names):
        return found
    raise InputError(
        f"{place} has no column that matches {typed(flag, pattern)}. "
        f"Its columns are {listed(names, 60)}."
    )


def just_one(flag: str, pattern: str, names: Iterable[str], place: object) -> str:
    first, *others = required(flag, pattern, names, place)
    if others:
        raise InputError(
            f"{place}: {typed(flag, pattern)} matches {listed([first, *others])}. Name one of them."
        )
    return first


def pattern_for(chosen: Sequence[str], names: Iterable[str]) -> str:
    """Return a short pattern that matches the chosen names and no others."""
    if len(chosen) == 1:
        return chosen[0]
    names = list(names)
    first = glob.escape(chosen[0])
    numbers = list(re.finditer(r"\d+", first))
    attempts = [f"{first[: each.start()]}[0-9]*{first[each.end() :]}" for each in numbers]
    attempts.append(re.sub(r"\d+", "[0-9]*", first))
    # The star also takes letters, as in q_1_other; a last digit rules those out.
    attempts += [each.replace("[0-9]*", "*[0-9]") for each in attempts]
    exact = (each for each in attempts if set(matching(each, names)) == set(chosen))
    return next(exact, ",".join(chosen))


def typed(flag: str, value: str) -> str:
    """Spell a flag as one types it, in double quotes where every shell takes those."""
    if not re.fullmatch(r"[\w.:,][\w.:,-]*", value):
        value = shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
    return f"--{flag} {printable(value)}"


def raters_flag(names: Iterable[str]) -> str:
    quoted = ('"' + name.replace('"', '""') + '"' if "," in name else name for name in names)
    return typed("raters", ",".join(quoted))


def listed(names: Iterable[str], most: int = 6) -> str:
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name[:60]) for name in names[:most]) + more
