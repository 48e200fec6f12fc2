"""Reads answers that are lists of labels, so that the way a list is written does not count."""

import json
from collections import Counter
from collections.abc import Collection, Mapping

from annotate.readers.platforms.labels import is_number
from annotate.tables.grid import as_text, folded, quoted
from annotate.tables.literals import OPENS_A_LIST, parse_literal

Lists = dict[str, list[str]]
"""The entries of each answer that is a list, by the answer as it is written."""

_SEPARATORS = "|\n#;,+"


def list_labels(answers: Collection[str], joiner: str | None, notes: list[str]) -> dict[str, str]:
    """Return one label for each answer that is a list, which is blank for an empty one."""
    written = _written(answers)
    others = [answer for answer in answers if answer not in written]
    separator = joiner or _separator(others)
    lists = written | (_split(others, separator) if separator else {})
    several = [answer for answer, entries in lists.items() if len(entries) > 1]
    if several and (written or not joiner) and _is_positional(lists, others):
        notes.append(
            f"In answers such as {quoted(several[:1])} the order seems to matter, so each counts "
            "whole, as one label. If they are tags in any order, add --kind several."
        )
        return {answer: _in_order(entries) for answer, entries in written.items()}
    if several:
        notes.append(
            f"An answer with several options, such as {quoted(several[:1])}, counts as one label "
            "in any order. To measure each option by itself, add --kind several."
        )
    if not (joiner or written or _has_reorderings(lists)):
        return {}  # Such as "Yes, partly", which may be one option after all.
    return {
        answer: "|".join(sorted(set(e), key=lambda x: (folded(x), x)))
        for answer, e in lists.items()
    }


def list_tags(answers: Collection[str], joiner: str | None, notes: list[str]) -> dict[str, str]:
    """Return a JSON list for each answer that joins its options in some other way."""
    lists = _written(answers)
    others = [answer for answer in answers if not OPENS_A_LIST.match(answer.strip())]
    if separator := joiner or _separator(others) or _unmistakable_separator(others):
        lists |= _split(others, separator)
        if separator not in (joiner, "|"):
            notes.append(f"Options are taken to be joined by {separator!r}.")
    elif joined := [answer for answer in others if "," in answer and "|" not in answer]:
        notes.append(
            f"Answers such as {quoted(joined[:1])} count as one option. If they are several, "
            "join them with |."
        )
    # Those that parse are left to the kind, which names any entry that is no option.
    return {
        answer: json.dumps(entries, ensure_ascii=False)
        for answer, entries in lists.items()
        if not OPENS_A_LIST.match(answer.strip()) or parse_literal(answer.strip()) is None
    }


def _written(answers: Collection[str]) -> Lists:
    """Parse the flat lists in brackets."""
    lists, bare = {}, []
    for answer in answers:
        if not OPENS_A_LIST.match(text := answer.strip()):
            continue
        value = parse_literal(text)
        if isinstance(value, list | tuple | set):
            if not any(isinstance(entry, list | tuple | set | dict) for entry in value):
                lists[answer] = _entries([as_text(entry) for entry in value])
        elif value is None and text[0] + text[-1] == "[]" and not set('[{"') & set(text[1:]):
            bare.append(answer)
    # [a, b] has no quotes, but "[unclear]" among plain labels is one of them.
    all_bracketed = len(lists) + len(bare) == sum(bool(answer.strip()) for answer in answers)
    if all_bracketed and (lists or any("," in answer for answer in bare)):
        lists |= {answer: _entries(answer.strip()[1:-1].split(",")) for answer in bare}
    return lists


def _entries(parts: Collection[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]


def _in_order(entries: list[str]) -> str:
    parts = (e if is_number(e) else json.dumps(e, ensure_ascii=False) for e in entries)
    return f"[{', '.join(parts)}]" if entries else ""


def _split(answers: Collection[str], separator: str) -> Lists:
    return {answer: _entries(answer.split(separator)) for answer in answers if separator in answer}


def _separator(answers: Collection[str]) -> str | None:
    """Return the mark that joins options: they recur in other orders, or alone and combined."""
    texts = [answer for answer in answers if not OPENS_A_LIST.match(answer.strip())]
    for mark in _SEPARATORS:
        lists = {answer: e for answer, e in _split(texts, mark).items() if len(e) > 1}
        if all(is_number(answer.strip()) for answer in lists):  # none, or decimal commas
            continue
        alone = {folded(answer) for answer in texts}
        uses = Counter(entry for e in lists.values() for entry in set(map(folded, e)))
        recur = (
            alone.intersection(map(folded, entries))
            and all(entry in alone or uses[entry] > 1 for entry in map(folded, entries))
            for entries in lists.values()
        )
        if _has_reorderings(lists) or any(recur):
            return mark
    return None


def _unmistakable_separator(answers: Collection[str]) -> str | None:
    """Return a mark between words, of those that an option's own name seldom holds."""
    for mark in "|#;":
        if any(all(parts := answer.split(mark)) and parts[1:] for answer in answers):
            return mark
    return None


def _has_reorderings(lists: Mapping[str, list[str]]) -> bool:
    orders = {tuple(map(folded, entries)) for entries in lists.values()}
    return len({tuple(sorted(order)) for order in orders}) < len(orders)


def _is_positional(lists: Lists, others: Collection[str]) -> bool:
    """Tell rankings, which all hold the same entries, and vectors, which repeat some, from sets."""
    several = [entries for entries in lists.values() if len(entries) > 1]
    if 4 * sum(len(set(entries)) < len(entries) for entries in several) > len(several):
        return True
    sets = {frozenset(entries) for entries in lists.values() if entries}
    plain = any(answer.strip() and answer not in lists for answer in others)
    return len(sets) == 1 and not plain and _has_reorderings(lists)
