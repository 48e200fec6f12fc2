"""The journal's database. Changing its tables needs a migration."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from annotate.database.formats import Format
from annotate.database.transactions import Database
from annotate.files import PRIVATE, private_folder

SCHEMA = sa.MetaData()
FORMAT = Format("journal", SCHEMA)

Row = sa.Row[*tuple[Any, ...]]

# Rows are only ever added. The last for an item and a question stands.
decisions = sa.Table(
    "decisions",
    SCHEMA,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("question", sa.Text, nullable=False),
    # Canonical, as a page posts it. None takes the earlier decision back.
    sa.Column("answer", sa.Text),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("saw_votes", sa.Boolean),
    sa.Column("at", sa.Double, nullable=False),
    sa.Index("decisions_by_item", "item", "question"),
    sa.Index("decisions_by_author", "by"),
)

claims = sa.Table(
    "claims",
    SCHEMA,
    sa.Column("by", sa.Text, primary_key=True),
    sa.Column("item", sa.Text, nullable=False),
    sa.Column("question", sa.Text, nullable=False),
    sa.Column("until", sa.Double, nullable=False),
)

staff = sa.Table(
    "staff",
    SCHEMA,
    sa.Column("folded_name", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("link_hash", sa.Text, nullable=False, unique=True),
    sa.Column("link_ends_at", sa.Double),
)

sign_ins = sa.Table(
    "sign_ins",
    SCHEMA,
    sa.Column("token_hash", sa.Text, primary_key=True),
    sa.Column("member", sa.ForeignKey("staff.folded_name", ondelete="CASCADE"), nullable=False),
)

log = sa.Table(
    "log",
    SCHEMA,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("what", sa.Text, nullable=False),
    # Ids, never names: a worker can have their name erased.
    sa.Column("workers", sa.JSON, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
)

facts = sa.Table(
    "facts",
    SCHEMA,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)


def journal_path(folder: Path) -> Path:
    return folder / PRIVATE / "journal.sqlite"


def read(folder: Path, query: sa.Select[*tuple[Any, ...]]) -> Sequence[Row]:
    """Run a query. A folder without a journal has no rows, and is left as it is."""
    if not journal_path(folder).exists():
        return []
    with closing(Database(journal_path(folder), FORMAT)) as database, database.read() as db:
        return db.execute(query).all()


@contextmanager
def writing(folder: Path) -> Iterator[sa.Connection]:
    private_folder(folder)
    with closing(Database(journal_path(folder), FORMAT)) as database, database.write() as db:
        yield db


def fact(folder: Path, name: str) -> Any:
    rows = read(folder, sa.select(facts.c.value).filter_by(name=name))
    return rows[0].value if rows else None


def store_fact(folder: Path, name: str, value: object) -> None:
    with writing(folder) as db:
        db.execute(facts.insert().prefix_with("OR REPLACE"), {"name": name, "value": value})
