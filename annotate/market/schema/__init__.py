"""The market's tables. Times are epoch seconds and money is cents."""

from annotate.database import Format
from annotate.market.schema import panels, people, qualifications, questions, requesters, work
from annotate.market.schema.base import metadata
from annotate.market.schema.migrations import MIGRATIONS

FORMAT = Format("market", metadata, MIGRATIONS)

# Each module adds its tables to `metadata` when it is imported.
__all__ = [
    "FORMAT",
    "metadata",
    "panels",
    "people",
    "qualifications",
    "questions",
    "requesters",
    "work",
]
