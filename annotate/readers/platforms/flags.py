"""Matches the columns that the user named, and spells the flags that messages suggest."""

import glob
import re
import shlex
from collections.abc import Iterable, Sequence
from copy import copy
from fnmatch import fnmatchcase

from annotate.errors import InputError
from annotate.messages import printable
from annotate.tables.grid import folded, quoted

_PREFIX = re.compile(r"(?:Answer|Input)\.|(?:INPUT|OUTPUT):", re.IGNORECASE)


class Flags:
    """What the user said about the columns, and which answers are no vote."""

    def __init__(
        self,
        item: str | None = None,
        worker: str | None = None,
        label: str | None = None,
        raters: Sequence[str] | None = None,
        missing: Sequence[str] | None = None,
        *,
        verbatim: bool = False,
        kind: str | None = None,
        starred: bool | None = None,
    ) -> None:
        """With `verbatim`, answers are not labels from a short list, so nothing tidies them."""
        if raters and (worker or label):
            raise InputError(
                "--raters names the columns of both the workers and the labels. "
                "Leave out --worker and --label."
            )
        self.item, self.worker, self.label, self.verbatim = item, worker, label, verbatim
        self.kind, self.starred = kind, starred
        self.raters = [raters] if isinstance(raters, str) else list(raters or ())
        self.missing = [missing] if isinstance(missing, str) else list(missing or ())
        self.names = [name for name in (item, worker, label, *self.raters) if name]
        by_position = all(re.fullmatch(r"column_\d+", name) for name in self.names)
        self.headerless = len(self.names) > 1 and by_position

    def with_columns(
        self, item: str | None, worker: str | None, label: str | None, raters: Sequence[str] | None
    ) -> "Flags":
        named, flags = Flags(item, worker, label, raters), copy(self)
        for name in ("item", "worker", "label", "raters", "names", "headerless"):
            setattr(flags, name, getattr(named, name))
        return flags

    def column(self, flag: str, names: Iterable[str], place: object) -> str | None:
        """Return the one column that a flag names, if the flag was given."""
        if not (pattern := getattr(self, flag)):
            return None
        if len(matched := require(flag, pattern, names, place)) > 1:
            given = flag_text(flag, pattern)
            raise InputError(f"{place}: {given} matches {quoted(matched)}. Name one of them.")
        return matched[0]


def unprefixed(name: str) -> str:
    """Return `text` for `Input.text`."""
    prefix = _PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def matching(pattern: str, names: Iterable[str]) -> list[str]:
    """Return the names that a name, a glob, or several with commas between them stand for."""
    names = list(names)
    for spell in (str, folded, lambda name: folded(unprefixed(name))):
        wanted = pattern if spell is str else folded(pattern)
        spelled = [(name, spell(name)) for name in names]
        exact = [name for name, text in spelled if text == wanted]
        if matched := exact or [name for name, text in spelled if fnmatchcase(text, wanted)]:
            return matched
    parts = [matching(part, names) for part in pattern.split(",") if part != pattern]
    return list(dict.fromkeys(name for part in parts for name in part)) if all(parts) else []


def require(flag: str, pattern: str, names: Iterable[str], place: object) -> list[str]:
    """Return the columns that a flag names, which must be at least one."""
    if matched := matching(pattern, names := list(names)):
        return matched
    raise InputError(
        f"{place} has no column that matches {flag_text(flag, pattern)}. "
        f"Its columns are {quoted(names, 60)}."
    )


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


def flag_text(flag: str, value: str) -> str:
    """Spell a flag as one types it, in double quotes where every shell takes those."""
    if not re.fullmatch(r"[\w.:,][\w.:,-]*", value):
        value = shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
    return f"--{flag} {printable(value)}"


def raters_flag(names: Iterable[str]) -> str:
    cells = ('"' + name.replace('"', '""') + '"' if "," in name else name for name in names)
    return flag_text("raters", ",".join(cells))
