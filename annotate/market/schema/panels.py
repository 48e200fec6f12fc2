"""Entry links, and the shifts of the participants whom a panel sends through them."""

import sqlalchemy as sa

from annotate.market.schema.base import metadata

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("link_hash", sa.Text, nullable=False, unique=True),
    sa.Column("parameter", sa.Text, nullable=False),
    sa.Column("places", sa.Integer, nullable=False),
    sa.Column("hits_per_shift", sa.Integer, nullable=False),
    sa.Column("code", sa.Text),
    sa.Column("redirect", sa.Text),
    sa.Column("prolific_study", sa.Text),
    sa.Column("paid_by_panel", sa.Boolean, nullable=False),
    sa.Column("open", sa.Boolean, nullable=False),
    sa.UniqueConstraint("project_id", "name"),
)

# Each shift has an account of its own, so that an id in a URL can open nothing else.
shifts = sa.Table(
    "shifts",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("entry_id", sa.ForeignKey("entries.id"), nullable=False),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, unique=True),
    # Closing the account erases the first, and leaves a hash in the second.
    sa.Column("participant", sa.Text),
    sa.Column("folded_participant", sa.Text),
    sa.Column("submission", sa.Text),
    # The terms at arrival, which a change to the entry does not touch.
    sa.Column("hits_wanted", sa.Integer, nullable=False),
    sa.Column("paid_by_panel", sa.Boolean, nullable=False),
    sa.Column("hits_done", sa.Integer, nullable=False, default=0),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("started_at", sa.Double, nullable=False),
    # An unfinished shift keeps its place until then.
    sa.Column("held_until", sa.Double, nullable=False),
    sa.Column("finished_at", sa.Double),
    sa.UniqueConstraint("entry_id", "folded_participant"),
    sa.UniqueConstraint("entry_id", "submission"),
)
