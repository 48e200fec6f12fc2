"""Words messages for users, and reports the progress of long work."""

import difflib
import html
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from annotate.errors import AnnotateError, InputError

PLACEHOLDER = re.compile(r"\{(\w+)\}")
# Control characters drive a terminal, and direction overrides reorder the figures beside them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def phrase(text: str, /, **values: object) -> str:
    """Fill in a phrase that workers read. The site knows it again, and shows it translated."""
    return PLACEHOLDER.sub(lambda name: str(values[name[1]]), text)


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, as in "1 vote" and "1,200 votes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def named(labels: Sequence[str], most: int = 8) -> str:
    """List the first few labels, for a message."""
    more = f" and {len(labels) - most:,} more" if len(labels) > most else ""
    return ", ".join(labels[:most]) + more


def listed(texts: Sequence[str], last: str = "and") -> str:
    words = [f"“{text}”" for text in texts]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if words[1:] else words[0]


def signed(value: float | None, digits: int = 2) -> str:
    """Write a coefficient as a journal prints it, with a true minus sign."""
    return "n/a" if value is None else f"{value:z.{digits}f}".replace("-", "−")


def shortened(text: str, length: int = 120) -> str:
    return text if len(text) <= length else f"{text[: length - 21]}…{text[-20:]}"


def newer_format(name: object, stored: int, known: int) -> str:
    """Say why a stored file is refused. It names the distribution: `annotate` is another."""
    return (
        f"{name} has format {stored}, which is newer than this version of annotate reads "
        f"(format {known}). Upgrade annotate-crowd."
    )


def printable(text: str) -> str:
    """Make users' text safe for a terminal: control characters are spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_lines(lines: Iterable[str]) -> str:
    return "\n".join(printable(part) for line in lines for part in line.split("\n"))


def percent_down(part: int, whole: int) -> str:
    """Round down, so that a score just under the mark never reads as the mark."""
    return f"{100 * part // whole}%" if whole else "n/a"


class Printable(ABC):
    """A result that prints as its command shows it, and displays the same in a notebook."""

    @abstractmethod
    def _lines(self) -> Iterable[str]: ...

    def __str__(self) -> str:
        return printable_lines(self._lines())

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


T = TypeVar("T")

Progress = Callable[[str, int, int], None]
"""Called with the step's name, how much is done, and the total."""


def tracked(things: Collection[T], step: str, progress: Progress | None) -> Iterator[T]:
    for done, thing in enumerate(things):
        if progress:
            progress(step, done, len(things))
        yield thing
    if progress and things:
        progress(step, len(things), len(things))


def suggestion(word: str, choices: Sequence[str]) -> str:
    """Return a sentence that offers the nearest of `choices`, or else all of them."""
    folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(word.casefold(), folded, n=1):
        return f"Did you mean {folded[close[0]]!r}?"
    return f"Choose from: {', '.join(choices)}."


_PROBLEMS_SHOWN = 10


def raise_problems(path: Path, problems: Sequence[str]) -> None:
    """Report a file's faulty rows together, so that one round of editing mends them."""
    if problems:
        lines = [f"{path}, {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
        if len(problems) > _PROBLEMS_SHOWN:
            lines.append(f"... and {len(problems) - _PROBLEMS_SHOWN:,} more.")
        raise InputError("\n".join(lines))


@contextmanager
def located(place: str, raised: type[AnnotateError] = InputError) -> Iterator[None]:
    """Begin the message of any InputError with `place`."""
    try:
        yield
    except InputError as error:
        raise raised(f"{place}: {error}") from None
