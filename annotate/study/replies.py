"""The database of what models have replied. Changing its tables needs a migration."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock
import sqlalchemy as sa

from annotate.database.formats import Format
from annotate.database.transactions import Database
from annotate.errors import BusyError
from annotate.files import PRIVATE, private_folder

SCHEMA = sa.MetaData()
FORMAT = Format("store of replies", SCHEMA)

# Rows are only ever added, since each was paid for. The last for a prompt stands.
replies = sa.Table(
    "replies",
    SCHEMA,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("prompt", sa.Text, nullable=False),  # a digest
    sa.Column("reply", sa.JSON, nullable=False),
    sa.Column("cents", sa.Double, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
)

# The other tables hold what the replies to one version of the task come to.
runs = sa.Table(
    "runs",
    SCHEMA,
    sa.Column("model", sa.Text, primary_key=True),
    sa.Column("task_version", sa.Text, nullable=False),
    sa.Column("controls", sa.Integer, nullable=False),
    sa.Column("correct", sa.Integer, nullable=False),
)

answers = sa.Table(
    "answers",
    SCHEMA,
    sa.Column("model", sa.ForeignKey("runs.model", ondelete="CASCADE"), primary_key=True),
    sa.Column("question", sa.Text, primary_key=True),
    sa.Column("item", sa.Text, primary_key=True),
    sa.Column("shown", sa.Text, nullable=False),  # a digest
    sa.Column("answer", sa.Text, nullable=False),  # canonical, as a page posts it
    sa.Column("confidence", sa.Double),
)


def replies_path(folder: Path) -> Path:
    return folder / PRIVATE / "replies.sqlite"


@contextmanager
def locked_replies(folder: Path) -> Iterator[Database]:
    """Open the database for one run at a time: two would buy the same replies."""
    lock = filelock.FileLock(private_folder(folder) / "replies.lock", timeout=0)
    try:
        with lock, closing(Database(replies_path(folder), FORMAT)) as database:
            yield database
    except filelock.Timeout:
        raise BusyError(f"A model is labelling {folder} already. Wait until it is done.") from None
