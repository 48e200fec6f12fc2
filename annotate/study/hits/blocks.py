"""Who is barred from the study's HITs, and which blocks are the study's own to lift."""

from dataclasses import dataclass

from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Record


@dataclass(frozen=True)
class Standing:
    blocked: frozenset[str]
    """Need no block from this study."""
    liftable: frozenset[str]
    """Blocked by this study."""
    blocked_everywhere: frozenset[str] = frozenset()
    """From all of the requester's work, by a script or by an older annotate."""
    unwilling: frozenset[str] = frozenset()
    """Withdrawn, or declining the consent text."""


def read_standing(endpoint: Endpoint, record: Record) -> Standing:
    if project := endpoint.project():
        # A block that is not on record may be a lost ledger's --drop, so only --keep lifts it.
        liftable = project.blocked & (record.blocked | record.rulings.keep)
        return Standing(project.blocked, liftable, project.blocked_everywhere, project.unwilling)
    # MTurk's blocks are the requester's, so only the ledger knows which are this study's.
    blocked = frozenset(b["WorkerId"] for b in endpoint.listed("ListWorkerBlocks", "WorkerBlocks"))
    return Standing(blocked, blocked & record.blocked)
