"""Requesters, and what they grant and send to workers."""

import sqlalchemy as sa

from annotate.market.schema.base import metadata, requester_column

requesters = sa.Table(
    "requesters",
    metadata,
    # Also the requester's name.
    sa.Column("id", sa.Text, primary_key=True),
    # What is left of the allowance after `holds` and bonuses. Null is no limit.
    sa.Column("balance", sa.BigInteger),
)

access_keys = sa.Table(
    "access_keys",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    requester_column(),
    # A signature can be checked only with the secret itself. Revoking erases it.
    sa.Column("secret", sa.Text),
    sa.Column("created_at", sa.Double, nullable=False),
    # Set only for a lease: a key that stops working unless it is renewed.
    sa.Column("expires_at", sa.Double),
)

holds = sa.Table(
    "holds",
    metadata,
    sa.Column("hit_seq", sa.Integer, sa.ForeignKey("hits.seq"), primary_key=True),
    requester_column(),
    sa.Column("amount", sa.BigInteger, nullable=False),
    # From when the HIT may cost less than `amount` with no act of the requester's; null is never.
    sa.Column("lapses_at", sa.Double),
    sa.Index("holds_lapsing", "requester_id", "lapses_at"),
)

request_tokens = sa.Table(
    "request_tokens",
    metadata,
    requester_column(primary_key=True),
    sa.Column("purpose", sa.Text, primary_key=True),
    sa.Column("token", sa.Text, primary_key=True),
    sa.Column("subject", sa.Text, nullable=False),
)

blocks = sa.Table(
    "blocks",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    requester_column(),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    # Null bars the worker from all of the requester's work.
    sa.Column("project_id", sa.ForeignKey("projects.id")),
    sa.UniqueConstraint("requester_id", "worker_id", "project_id"),
)

bonuses = sa.Table(
    "bonuses",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    requester_column(),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, index=True),
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), nullable=False, index=True),
    sa.Column("amount", sa.BigInteger, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("granted_at", sa.Double, nullable=False),
)

messages = sa.Table(
    "messages",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    requester_column(),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, index=True),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("sent_at", sa.Double, nullable=False),
    sa.Column("read_at", sa.Double),
)
