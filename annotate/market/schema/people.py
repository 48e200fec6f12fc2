"""Workers, the projects that they take part in, and what they agree to, ask and are paid."""

import sqlalchemy as sa

from annotate.market.schema.base import metadata, requester_column

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("folded_name", sa.Text, nullable=False, unique=True),
    sa.Column("link_hash", sa.Text, nullable=False, unique=True),
    sa.Column("country", sa.Text),
    sa.Column("subdivision", sa.Text),
    sa.Column("adult", sa.Boolean),
    sa.Column("locale_from_inviter", sa.Boolean, nullable=False, default=False),
    # A closed account has no name. Its receipt stands for one, so that it can still be paid.
    sa.Column("closed_at", sa.Double),
    sa.Column("receipt", sa.Text, unique=True),
    # The requester who may renew their link. The market's operator always may.
    sa.Column("invited_by", sa.ForeignKey("requesters.id")),
)

class_links = sa.Table(
    "class_links",
    metadata,
    sa.Column("folded_name", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("link_hash", sa.Text, nullable=False, unique=True),
    sa.Column("places", sa.Integer, nullable=False),
    sa.Column("arrivals", sa.Integer, nullable=False, default=0),
    sa.Column("expires_at", sa.Double, nullable=False),
    sa.Column("locale", sa.Text),
    sa.Column("invited_by", sa.ForeignKey("requesters.id")),
)

sign_ins = sa.Table(
    "sign_ins",
    metadata,
    sa.Column("token_hash", sa.Text, primary_key=True),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, index=True),
    sa.Column("created_at", sa.Double, nullable=False),
)

projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    requester_column(),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("max_hits_per_worker", sa.Integer),
    # That of the HIT types that it is given from now on.
    sa.Column("currency", sa.Text, nullable=False),
    # The version of the consent text that is now asked for.
    sa.Column("consent", sa.Text),
    sa.UniqueConstraint("requester_id", "name"),
)

consent_texts = sa.Table(
    "consent_texts",
    metadata,
    sa.Column("project_id", sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("is_markdown", sa.Boolean),
)

project_pages = sa.Table(
    "project_pages",
    metadata,
    sa.Column("project_id", sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("content", sa.Text, nullable=False),
)

consents = sa.Table(
    "consents",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False),
    sa.Column("project_id", sa.ForeignKey("projects.id"), nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("agreed", sa.Boolean, nullable=False),
    sa.Column("answered_at", sa.Double, nullable=False),
    sa.Column("withdrawn_at", sa.Double),
    sa.UniqueConstraint("worker_id", "project_id", "version"),
)

erasures = sa.Table(
    "erasures",
    metadata,
    sa.Column("assignment_seq", sa.Integer, sa.ForeignKey("assignments.seq"), primary_key=True),
)

# One with an assignment is an appeal, and one without is a report of a broken HIT.
complaints = sa.Table(
    "complaints",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    requester_column(),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, index=True),
    sa.Column("hit_seq", sa.Integer, sa.ForeignKey("hits.seq"), nullable=False),
    sa.Column("assignment_id", sa.Text, sa.ForeignKey("assignments.id"), unique=True),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("answered_at", sa.Double),
)

# An appeal covers all of its worker's rejected work in the project that no earlier one did.
appealed = sa.Table(
    "appealed",
    metadata,
    sa.Column("assignment_id", sa.ForeignKey("assignments.id"), primary_key=True),
    sa.Column("complaint_id", sa.ForeignKey("complaints.id"), nullable=False, index=True),
)

payments = sa.Table(
    "payments",
    metadata,
    sa.Column("seq", sa.Integer, primary_key=True),
    requester_column(),
    sa.Column("worker_id", sa.ForeignKey("workers.id"), nullable=False, index=True),
    sa.Column("currency", sa.Text, nullable=False),
    sa.Column("amount", sa.BigInteger, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("reference", sa.Text),
    # Outlives the erasure of a reference, which may name its worker.
    sa.Column("reference_hash", sa.Text),
    sa.Column("paid_at", sa.Double, nullable=False),
)
