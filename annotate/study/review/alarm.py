"""Notices a failure rate that no unattended run should act on."""

from annotate.study.ledger.records import Record
from annotate.study.review.summary import Review

# As workers arrive, a crowd that is a fifth careless ever reaches this lead with a chance of
# (1/4)³, under 2%. A crowd of which most fail is sure to.
_LEAD = 3
_RECENT_WORKERS = 20


def failure_alarm(review: Review, record: Record) -> str | None:
    """Say why not to carry out this review, if it acts on the failure of most workers.

    The latest workers are also taken alone: a new batch may be at fault after a good start.
    """
    if not (review.total("reject") or review.total("block") or review.places):
        return None
    work = record.assignments.by_worker
    judged = [w for w in review.workers if w.controls and w.verdict != "dropped"]
    judged.sort(key=lambda worker: max(a.submitted_at for a in work[worker.worker_id]))
    for which, some in (("", judged), ("the latest ", judged[-_RECENT_WORKERS:])):
        below = sum(worker.verdict in ("wait", "fail") for worker in some)
        if below - (len(some) - below) >= _LEAD:
            return (
                f"{below} of {which}{len(some)} workers are below the pass mark, so the gold or "
                "the instructions may be at fault. Stopped before rejecting or ordering anything "
                "more; the HITs are still on offer. `annotate review` shows the scores, "
                "`annotate gold list` the controls, and `annotate close` ends the HITs. If the "
                "workers really are careless, run `annotate watch --trust-gold`."
            )
    return None
