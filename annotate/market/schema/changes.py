"""A mark on each HIT and assignment that says when it last changed, by the database's own count.

Whatever commits after a reader took its `CURSOR` has a mark at least that high. On SQLite, which
has one writer, both are the next number. On PostgreSQL a mark is the writing transaction's id, and
the cursor is the oldest transaction that is still running.
"""

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

_NEXT_NUMBER = (
    "(1 + max(coalesce((SELECT max(changed) FROM hits), 0), "
    "coalesce((SELECT max(changed) FROM assignments), 0)))"
)


class _Mark(FunctionElement[int]):
    """Holds its expression for PostgreSQL."""

    type = sa.BigInteger()
    inherit_cache = True


@compiles(_Mark)
def _compile(mark: _Mark, compiler: SQLCompiler, **_options: object) -> str:
    if compiler.dialect.name == "sqlite":
        return _NEXT_NUMBER
    return f"{compiler.process(mark.clauses)}::text::bigint"


MARK = _Mark(sa.func.pg_current_xact_id())
CURSOR = _Mark(sa.func.pg_snapshot_xmin(sa.func.pg_current_snapshot()))


def changed_column() -> sa.Column[int]:
    return sa.Column(
        "changed",
        sa.BigInteger,
        nullable=False,
        server_default="0",
        default=MARK,
        onupdate=MARK,
        index=True,
    )
