"""What a clerk keeps ready for the pages, so that none takes longer in a larger study."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from annotate.study.journal.store import fact
from annotate.study.status import Status

PAGE_SIZE = 50
WATCH = "watch"
"""The journal's fact that says whether `watch` is on and for whom, or else why it ended."""
SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE items (place INTEGER PRIMARY KEY, id TEXT UNIQUE, text TEXT, shown TEXT, published);
CREATE VIRTUAL TABLE search USING fts5(text, tokenize = trigram);
CREATE TABLE outcomes (
    question TEXT, place INTEGER, label TEXT, words TEXT, agreement REAL, short, dispute INTEGER,
    decided, counted INTEGER, votes TEXT, PRIMARY KEY (question, place)
);
CREATE INDEX by_label ON outcomes (question, words, place);
CREATE INDEX disputed ON outcomes (question, dispute) WHERE dispute IS NOT NULL;
CREATE INDEX queue ON outcomes (question, dispute) WHERE dispute IS NOT NULL AND NOT decided;
CREATE INDEX short ON outcomes (question, place) WHERE short;
CREATE INDEX decided ON outcomes (question, place) WHERE decided;
CREATE TABLE workers (
    number INTEGER PRIMARY KEY, id TEXT UNIQUE, name TEXT, verdict TEXT, seconds REAL,
    agreement REAL, controls INTEGER, correct INTEGER, hits INTEGER, rejected INTEGER
);
CREATE TABLE marks (
    worker INTEGER, place INTEGER, control TEXT, given TEXT, key TEXT, is_right, verdict TEXT,
    accuracy REAL, PRIMARY KEY (worker, place)
);
CREATE TABLE work (
    worker INTEGER, place INTEGER, id TEXT, status TEXT, at REAL, seconds REAL,
    PRIMARY KEY (worker, place)
);
CREATE TABLE controls (place INTEGER PRIMARY KEY, control TEXT);
CREATE TABLE accounts (place INTEGER PRIMARY KEY, worker INTEGER, account TEXT);
"""
FILTERS = {
    "": "1",
    "disputed": "dispute IS NOT NULL",
    "undecided": "dispute IS NOT NULL AND NOT decided",
    "short": "short",
    "decided": "decided",
}
_OUTCOMES = "items JOIN outcomes USING (place)"
_SHORTEST_INDEXED = 3


@dataclass(frozen=True)
class Overview:
    """A study's status, or why it cannot be had."""

    status: Status | None
    error: str = ""
    sample: Sequence[dict[str, str]] = ()
    """A few items, for a preview."""


class Vote(NamedTuple):
    """A vote in the index. Its worker is a number, which is also their pseudonym."""

    worker: int
    words: str
    posted: str | None
    counts: bool
    seconds: float | None
    is_reversed: bool


class Index:
    """A study's items, workers and figures. Lists come a page at a time, and one row more."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def fact(self, name: str) -> Any:
        return json.loads(self._all("SELECT value FROM facts WHERE name = ?", name)[0]["value"])

    def items(
        self, question: str, *, only: str = "", label: str = "", text: str = "", after: int = 0
    ) -> list[sqlite3.Row]:
        """List items in the file's order, or by dispute. Each has the `key` to go on `after`."""
        source, key = "outcomes CROSS JOIN items USING (place)", "outcomes.place"
        conditions, values = ["question = ?", FILTERS[only]], [question]
        if label:
            conditions.append("words = ?")
            values.append(label)
        if text:
            source = f"search CROSS JOIN {_OUTCOMES}"
            is_indexed, key = len(text) >= _SHORTEST_INDEXED, "search.rowid"
            match = "search MATCH ?" if is_indexed else "instr(lower(search.text), lower(?))"
            conditions += ["items.place = search.rowid", match]
            values.append('"{}"'.format(text.replace('"', '""')) if is_indexed else text)
        elif "dispute" in FILTERS[only]:
            key = "dispute"
        query = f"SELECT {key} AS key, items.*, outcomes.* FROM {source} WHERE "
        return self._page(
            f"{query}{' AND '.join(conditions)} AND {key} > ? ORDER BY {key}", *values, after
        )

    def outcome(self, item: str, question: str) -> sqlite3.Row | None:
        query = f"SELECT * FROM {_OUTCOMES} WHERE id = ? AND question = ?"
        return next(iter(self._all(query, item, question)), None)

    def queue(self, question: str, after: int) -> Iterator[str]:
        """Yield the ids of the items that were undecided, from a rank of dispute on."""
        while rows := self.items(question, only="undecided", after=after):
            yield from (row["id"] for row in rows)
            after = rows[-1]["key"]

    def workers(self, verdict: str, name: str, after: int) -> list[sqlite3.Row]:
        fits = "? IN ('', verdict) AND instr(lower(name), lower(?)) AND number > ?"
        query = f"SELECT number AS key, * FROM workers WHERE {fits} ORDER BY number"
        return self._page(query, verdict, name, after)

    def worker(self, number_or_id: int | str) -> sqlite3.Row | None:
        column = "id" if isinstance(number_or_id, str) else "number"
        return next(
            iter(self._all(f"SELECT * FROM workers WHERE {column} = ?", number_or_id)), None
        )

    def marks(self, worker: int, most: int) -> list[sqlite3.Row]:
        """List a worker's latest answers to controls, the last first."""
        return self._all(
            "SELECT * FROM marks WHERE worker = ? ORDER BY place DESC LIMIT ?", worker, most
        )

    def work(self, worker: int, after: int) -> list[sqlite3.Row]:
        query = "SELECT place AS key, * FROM work WHERE worker = ? AND place > ? ORDER BY place"
        return self._page(query, worker, after)

    def controls(self, after: int) -> list[sqlite3.Row]:
        return self._page(
            "SELECT place AS key, * FROM controls WHERE place > ? ORDER BY place", after
        )

    def accounts(self, after: int) -> list[sqlite3.Row]:
        return self._page(
            "SELECT place AS key, * FROM accounts WHERE place > ? ORDER BY place", after
        )

    def _page(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._all(f"{query} LIMIT {PAGE_SIZE + 1}", *values)

    def _all(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._db.execute(query, values).fetchall()


def is_watched(folder: Path) -> bool:
    return bool((fact(folder, WATCH) or {}).get("on"))


@contextmanager
def open_index(path: Path) -> Iterator[Index | None]:
    """Yield None while there is none. An index is never changed, only replaced."""
    try:
        db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True)
    except sqlite3.OperationalError:
        yield None
        return
    with closing(db):
        db.row_factory = sqlite3.Row
        yield Index(db)
