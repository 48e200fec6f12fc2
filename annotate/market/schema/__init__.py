"""The market's tables. Times are epoch seconds and money is cents."""

from annotate.database.formats import Format

# Each module adds its tables to `metadata` when it is imported.
from annotate.market.schema import panels, people, qualifications, questions, requesters, work  # noqa: F401
from annotate.market.schema.base import metadata
from annotate.market.schema.migrations import MIGRATIONS

FORMAT = Format("market", metadata, MIGRATIONS)
