"""Labelled pairs, from an export or any other table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from annotate.errors import InputError
from annotate.messages import counted, named
from annotate.questions.choice.labels import means_cannot_tell
from annotate.readers.corpora import relations
from annotate.readers.corpora.pairs import Pair, empty_cell
from annotate.tables.grid import is_true
from annotate.tables.read import Table, read_table

MAX_LABELS = 100
MAX_PHRASE_CHARACTERS = 2_000

_LABEL_COLUMNS = ("label", "relation", "majority_label")
_MARKS = ("tied", "cannot_tell", "simulated")
_EXCLUSIONS = {relations.ANTONYM, relations.ALTERNATION, relations.EXCLUSION}
_KEYS_THAT_TELL = 4  # Fewer single letters, such as E and N, may be another task's.


@dataclass(frozen=True, repr=False)
class Labelled:
    pairs: list[Pair]
    labels: list[str]
    simulated: bool
    notes: list[str]


def read_labelled(
    path: Path,
    *,
    columns: Sequence[str] | None = None,
    label: str | None = None,
    drop_ties: bool = False,
    split_exclusion: bool = False,
) -> Labelled:
    """Read the pairs that have a label other than "I cannot tell"."""
    table = read_table(path, expect=[*(columns or ("p1", "p2")), label or "label"])
    first, second, target = _columns(table, columns, label)
    notes = list(table.notes)
    if (columns is None and first.lower() != "p1") or (label is None and target != "label"):
        notes.append(f"Took {first!r} and {second!r} as the phrases, and {target!r} as the label.")
    # An export's marks are about its own labels, not about a column that rode along.
    mark_columns = set(_MARKS).intersection(table.columns) if target == "label" else set()
    pairs, labels, ties, simulated = [], [], 0, False
    left_out: Counter[str] = Counter()
    for number, row in table.records():
        name = normalize("NFC", row[target].strip())
        marks = {mark for mark in mark_columns if is_true(row[mark])}
        if not name:
            left_out["with no label"] += 1
        elif means_cannot_tell(name) or "cannot_tell" in marks:
            left_out['as "I cannot tell"'] += 1
        elif "tied" in marks and drop_ties:
            left_out["as tied"] += 1
        else:
            p1, p2 = (_phrase(path, number, column, row[column]) for column in (first, second))
            pairs.append(Pair(p1, p2, number=number))
            labels.append(name)
            ties += "tied" in marks
            simulated |= "simulated" in marks

    names = _class_names(set(labels), split_exclusion, notes)
    kept = [at for at, name in enumerate(labels) if names[name] != relations.CANNOT_TELL]
    left_out['as "I cannot tell"'] += len(labels) - len(kept)
    pairs, labels = [pairs[at] for at in kept], [names[labels[at]] for at in kept]
    dropped = [f"Left out, {why}: {counted(n, 'pair')}." for why, n in left_out.items() if n]
    _check_classes(Counter(labels), f"{path}, column {target!r}", dropped)
    if ties:
        notes.append(f"Tied, with a label drawn at random: {ties:,}. --drop-ties leaves them out.")
    return Labelled(pairs, labels, simulated, notes + dropped)


def _columns(table: Table, columns: Sequence[str] | None, label: str | None) -> list[str]:
    if columns is not None and len(columns) != 2:
        raise InputError(f"--columns names {named(columns) or 'nothing'}. Name two: A,B.")
    usual = table.find(*_LABEL_COLUMNS) or "label"
    fix = "Name the labels' column with --label NAME, or add a header row."
    target = table.column(label or usual, fix=fix)
    if columns is None and not table.find("p1", "p2"):
        # An export has the items' own columns between `item` and `label`.
        before = table.columns[: table.columns.index(target)]
        for among in (table.columns, before):
            others = [name for name in among if name != target and name not in ("item", "id")]
            if len(others) == 2:
                columns = others
    fix = "Name the phrases with --columns A,B, or add a header row."
    phrases = [table.column(name, fix=fix) for name in columns or ("p1", "p2")]
    if len({*phrases, target}) < 3:
        raise InputError(
            f"{table.path}: the phrases ({', '.join(phrases)}) and the label ({target}) need three "
            "different columns. Check --columns and --label."
        )
    return [*phrases, target]


def _phrase(path: Path, number: int, column: str, cell: str) -> str:
    if not cell.strip():
        raise empty_cell(path, number, column)
    if len(cell) > MAX_PHRASE_CHARACTERS:
        raise InputError(
            f"{path}, row {number}: {column} has more than {MAX_PHRASE_CHARACTERS:,} characters, "
            "the limit for a phrase. Shorten it, or delete the row."
        )
    return cell.strip()


def _class_names(labels: set[str], split_exclusion: bool, notes: list[str]) -> dict[str, str]:
    """Return each label's class: itself, unless all the labels are the relations task's."""
    names = {label: name for label in labels if (name := relations.relation(label))}
    few_letters = len(set(names.values())) < _KEYS_THAT_TELL and all(
        len(label) == 1 for label in labels
    )
    if len(names) < len(labels) or few_letters:
        # "Part" and "part" are one class, under the spelling that sorts last.
        spellings = {label.casefold(): label for label in sorted(labels)}
        return {label: spellings[label.casefold()] for label in labels}
    if split_exclusion or len(_EXCLUSIONS.intersection(names.values())) < 2:
        return names
    notes.append("Antonym and alternation count as exclusion. --split-exclusion keeps them apart.")
    return {label: relations.merged(name) for label, name in names.items()}


def _check_classes(sizes: Counter[str], place: str, dropped: list[str]) -> None:
    if len(sizes) < 2:
        state = f"every pair is {next(iter(sizes))[:60]!r}" if sizes else "no pair has a label"
        problem = f"{state}. A classifier needs pairs of two labels or more."
    elif len(sizes) > MAX_LABELS:
        problem = (
            f"{len(sizes):,} different labels, and the limit is {MAX_LABELS}. "
            "Name a column of classes with --label."
        )
    elif max(sizes.values()) < 2:
        problem = "no label has two pairs, so nothing learnt can be tested. Label more pairs."
    else:
        return
    raise InputError(" ".join([f"{place}: {problem}", *dropped]))
