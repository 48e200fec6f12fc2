"""The ledger's tables. Changing them needs a migration."""

import sqlalchemy as sa

from annotate.database.formats import Format
from annotate.study.ledger.migrations import MIGRATIONS

SCHEMA = sa.MetaData()
FORMAT = Format("ledger", SCHEMA, MIGRATIONS)

facts = sa.Table(
    "facts",
    SCHEMA,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

tasks = sa.Table(
    "tasks",
    SCHEMA,
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("toml", sa.Text, nullable=False),
    sa.Column("html", sa.Text, nullable=False),
)

pages = sa.Table(
    "pages",
    SCHEMA,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("task", sa.ForeignKey("tasks.version"), nullable=False),
    # For each position, an item's id or a whole control. A control's key is kept with each page,
    # because it is written in the options of that page's version of the task.
    sa.Column("slots", sa.JSON, nullable=False),
)

items = sa.Table(
    "items",
    SCHEMA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("shown", sa.JSON, nullable=False),
    sa.Column("cells", sa.JSON, nullable=False),
)

hits = sa.Table(
    "hits",
    SCHEMA,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("token", sa.Text, nullable=False, unique=True),
    sa.Column("page", sa.ForeignKey("pages.number"), nullable=False),
    sa.Column("hit_id", sa.Text, unique=True),
    sa.Column("places", sa.Integer, nullable=False),
    sa.Column("reward", sa.Integer, nullable=False),
    sa.Column("closed", sa.Boolean, nullable=False),
    sa.Column("withdrawn", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("terms", sa.JSON, nullable=False, server_default="{}"),
)

assignments = sa.Table(
    "assignments",
    SCHEMA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("hit_id", sa.ForeignKey("hits.hit_id"), nullable=False, index=True),
    sa.Column("worker", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("accepted_at", sa.Float, nullable=False),
    sa.Column("submitted_at", sa.Float, nullable=False),
    sa.Column("answer", sa.Text, nullable=False),
    sa.Column("erased", sa.Boolean, nullable=False),
    sa.Column("paid_by_panel", sa.Boolean, nullable=False, server_default=sa.false()),
)

outbox = sa.Table(
    "outbox",
    SCHEMA,
    sa.Column("token", sa.Text, primary_key=True),
    sa.Column("operation", sa.Text, nullable=False, index=True),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("parameters", sa.JSON, nullable=False),
    sa.Column("done", sa.Boolean, nullable=False),
)

rulings = sa.Table(
    "rulings",
    SCHEMA,
    sa.Column("ruling", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("reason", sa.Text),
)

bonuses = sa.Table(
    "bonuses",
    SCHEMA,
    sa.Column("token", sa.Text, primary_key=True),
    sa.Column("worker", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("amount", sa.Integer, nullable=False),
    sa.Column("fees", sa.Integer, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("recorded_at", sa.Float, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
)

panels = sa.Table(
    "panels",
    SCHEMA,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("terms", sa.JSON, nullable=False),
)

shifts = sa.Table(
    "shifts",
    SCHEMA,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("worker", sa.Text),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("reward", sa.Integer, nullable=False),
    sa.Column("fees", sa.Integer, nullable=False),
    sa.Column("seconds", sa.Float),
    sa.Column("earned", sa.Boolean, nullable=False),
)

verdicts = sa.Table(
    "verdicts",
    SCHEMA,
    sa.Column("worker", sa.Text, primary_key=True),
    sa.Column("verdict", sa.Text, primary_key=True),
    sa.Column("correct", sa.Integer, primary_key=True),
    sa.Column("controls", sa.Integer, primary_key=True),
    # control id -> whether it was answered right
    sa.Column("evidence", sa.JSON, nullable=False),
    sa.Column("reached_at", sa.Float, nullable=False),
)
