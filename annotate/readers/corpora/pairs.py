"""Streams phrase pairs from a table or a PPDB file of any size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from annotate.errors import InputError
from annotate.readers.corpora import ppdb
from annotate.tables.grid import Row, is_true
from annotate.tables.streaming import stream_rows

_PHRASES = ("p1", "p2")


class Pair(NamedTuple):
    p1: str
    p2: str
    syntactic: bool = False
    others: tuple[str, ...] = ()  # the cells under `PairFile.others`
    number: int = 0  # of the row or line
    rule: ppdb.Rule | None = None  # with its `scores()`


@dataclass(frozen=True)
class PairFile:
    others: tuple[str, ...]
    """The columns besides the two phrases and `syntactic`."""
    rows: Iterator[Pair]
    notes: list[str]
    """Complete once the rows have been read."""


def read_pairs(path: Path, columns: Sequence[str] | None = None) -> PairFile:
    """Open a file of pairs. The phrases are in `columns`, by default `p1` and `p2`."""
    wanted = tuple(columns or _PHRASES)
    if len(wanted) != 2 or wanted[0] == wanted[1]:
        raise InputError(f"--columns names {', '.join(wanted)}. Name two different columns.")
    if ppdb.is_ppdb(path):
        if wanted != _PHRASES:
            raise InputError(f"{path} is a PPDB file, which has no columns. Leave out --columns.")
        notes: list[str] = []
        rules = ppdb.read_rules(path, notes)
        pairs = (Pair(r.p1, r.p2, r.syntactic, r.cells()[3:], r.line, r) for r in rules)
        return PairFile(ppdb.COLUMNS[3:], pairs, notes)

    table, rows = stream_rows(path, wanted)
    fix = "Name the two phrases' columns with --columns A,B, or add a header row."
    names = table.columns
    first, second = (names.index(table.column(name, fix=fix)) for name in wanted)
    flag = names.index(column) if (column := table.find("syntactic")) else None
    others = [at for at in range(len(names)) if at not in (first, second, flag)]

    def pair(number: int, cells: Row) -> Pair:
        syntactic = flag is not None and is_true(cells[flag])
        p1, p2 = cells[first].strip(), cells[second].strip()
        # A syntactic rule may have nothing but nonterminals on one side.
        if not (syntactic or (p1 and p2)):
            raise empty_cell(path, number, names[second if p1 else first])
        return Pair(p1, p2, syntactic, tuple(cells[at] for at in others), number)

    return PairFile(tuple(names[at] for at in others), starmap(pair, rows), table.notes)


def empty_cell(path: Path, row: int, column: str) -> InputError:
    return InputError(f"{path}, row {row}: {column} is empty. Fill it in, or delete the row.")
