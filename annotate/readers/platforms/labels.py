"""Tells labels from free text, and merges the spellings of one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Column
from annotate.readers.platforms.flags import flag_text
from annotate.tables.grid import quoted

MAX_LABELS = 2_000  # that are not numbers
# What R, pandas, databases and spreadsheets write in place of a value.
NO_ANSWER = frozenset(
    ["na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "#value!", "#ref!", "#div/0!", "#name?"]
)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*))\.(\d+)")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def tally(labels: Column) -> Counter[str]:
    counts: Counter[str] = Counter()
    for label, count in labels.value_counts(sort=False).to_dict().items():
        if count and (text := str(label).strip()):
            counts[text] += count
    return counts


def is_free_text(counts: Mapping[str, int]) -> bool:
    """Tell whether there are more labels than any scheme has, or most were used just once."""
    options: Counter[str] = Counter()  # ticked boxes count one by one
    for label, count in counts.items():
        for option in [] if is_number(label) else label.casefold().split("|"):
            options[option] += count
    once = [option for option, count in options.items() if count == 1]
    if len(options) > MAX_LABELS:
        return True
    if 2 * len(once) <= sum(counts.values()):
        return False
    return len(once) > 20 or (len(once) > 5 and sum(len(o.split()) for o in once) >= 3 * len(once))


def refuse_free_text(counts: Mapping[str, int], question: str, place: object) -> None:
    if is_free_text(counts):
        raise InputError(
            f"{place}: {question!r} holds free text or ids, not labels: {len(counts):,} different "
            f"values in {counted(sum(counts.values()), 'answer')}, such as "
            f"{quoted(list(counts)[:2])}. Name the column of labels with --label, or, if the "
            "answers are written freely, add --kind text."
        )


def note_likely_missing(
    counts: Mapping[str, int], missing: Collection[str], notes: list[str]
) -> None:
    likely = sorted(label for label in counts if label.casefold() in NO_ANSWER)
    if likely:
        notes.append(
            f"Counted as labels: {counted(sum(counts[label] for label in likely), 'vote')} of "
            f"{quoted(likely)}. If that means no answer, add "
            f"{flag_text('missing', ','.join([*missing, *likely]))}."
        )


def common_spellings(counts: Mapping[str, int], notes: list[str]) -> dict[str, str]:
    """Map each label to the commonest of those that differ from it only in spelling."""
    outlines = _outline_sections({label.strip() for label in counts})
    groups: dict[str, list[str]] = {}
    for label in counts:
        key = unicodedata.normalize("NFKC", label.strip()).casefold()
        if (decimal := _DECIMAL.fullmatch(key)) and decimal[1] not in outlines:
            key = f"{decimal[1]}.{decimal[2].rstrip('0')}".removesuffix(".")
        groups.setdefault(key, []).append(label)

    spelling: dict[str, str] = {}
    merges = []
    for group in groups.values():
        best = min(group, key=lambda label: (-counts[label], len(label), label)).strip()
        spelling |= dict.fromkeys(group, best)
        if others := sorted(label for label in group if label != best):
            merges.append(f"{quoted(others)} as {best[:60]!r}")
    if merges:
        more = f"; and {len(merges) - 8:,} more" if len(merges) > 8 else ""
        notes.append(
            "Labels that differ only in case, outer spaces, form or trailing zeros were merged: "
            f"{'; '.join(sorted(merges)[:8])}{more}."
        )
    if outlines:
        first = min(outlines)
        notes.append(
            f"'{first}.1' and '{first}.10' look like codes in a list, and were kept apart."
        )
    return spelling


def _outline_sections(labels: Collection[str]) -> set[str]:
    """Return each n where n.10 comes after n.2, as in a codebook, rather than equalling n.1."""
    sections = {label[:-3] for label in labels if label.endswith(".10") and label[:-1] in labels}
    return {
        section
        for section in sections
        if any(f"{section}.{digit}" in labels for digit in range(2, 10))
        and not any(f"{section}.0{digit}" in labels for digit in range(10))
    }
