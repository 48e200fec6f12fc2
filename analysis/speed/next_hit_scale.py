"""Time to take the next HIT in a small market and in a large one, with and without a limit.

The large one has 100,000 open HITs and a million assignments, all in one project and all by the
same 50 simulated workers. The small one has a thousand of each. The commit is not timed, since
the disk's wait would hide any difference.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack

import sqlalchemy as sa

from analysis.speed.load_servers import PLACES, scratch_schema
from annotate import Market
from annotate.market.rules import offers, work
from annotate.market.schema.base import LOCAL_REQUESTER
from annotate.mturk.extension import Extension

WORKERS = 50
TURNS = 300

_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < :count) "
_HITS = """
    INSERT INTO hits (id, requester_id, type_id, created_at, expires_at, expired, deleted,
        reviewing, places, free_places)
    SELECT 'H' || i, :requester, :type, :now, :now + 86400, false, false, false, :places,
        CASE WHEN i < :finished THEN 0 ELSE :places END
    FROM n ORDER BY i"""
_ASSIGNMENTS = """
    INSERT INTO assignments (id, hit_seq, worker_id, status, accepted_at, deadline, submitted_at,
        approval_due_at)
    SELECT 'A' || i, i / :places + 1, (SELECT id FROM workers WHERE seq = i % :workers + 1),
        CASE WHEN i % 2 = 0 THEN 'Submitted' ELSE 'Approved' END, :now, :now, :now, :now + 86400
    FROM n ORDER BY i"""
_SUBMISSIONS = """
    INSERT INTO submissions SELECT worker_id, :type, count(*) FROM assignments GROUP BY worker_id"""


class Filled:
    def __init__(self, market: Market, open_hits: int, assignments: int) -> None:
        self._market = market
        self._workers = [one.worker_id for one in market.invite([*map(str, range(WORKERS))])]
        self._type = market.client().create_hit_type(
            Title="Scale", Description="Scale", Reward="0.10", AssignmentDurationInSeconds=3600
        )["HITTypeId"]
        finished = assignments // PLACES
        with market.store.write() as tx:
            values = {"requester": LOCAL_REQUESTER, "type": self._type, "now": tx.now}
            values |= {"places": PLACES, "finished": finished, "workers": WORKERS}
            tx.db.execute(sa.text(_NUMBERS + _HITS), values | {"count": finished + open_hits})
            tx.db.execute(sa.text(_NUMBERS + _ASSIGNMENTS), values | {"count": assignments})
            tx.db.execute(sa.text(_SUBMISSIONS), values)
            if market.database:  # As autovacuum would have by then.
                tx.db.exec_driver_sql("ANALYZE hits, assignments, workers, hit_types")

    def set_limit(self, limit: int | None) -> None:
        Extension(self._market.client()).put_project(
            "scale", hit_type_ids=[self._type], max_hits_per_worker=limit, currency="USD"
        )

    def time_next(self, turn: int) -> float:
        worker = self._workers[turn % WORKERS]
        start = time.perf_counter()
        with self._market.store.write() as tx:
            assignment = work.accept_next(tx, worker, offers.find_type(tx, worker, self._type))
            seconds = time.perf_counter() - start
            if assignment is None:
                sys.exit("No HIT was offered.")
            work.submit(tx, assignment, "<answers/>")
        return seconds


def compare(name: str, url: str) -> list[float]:
    ratios = []
    with ExitStack() as stack:
        markets = []
        for size in ((1000, 1000), (100_000, 1_000_000)):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            database, _ = stack.enter_context(scratch_schema(url))
            markets.append(Filled(stack.enter_context(Market(folder, database=database)), *size))
        for limit in (None, 100_000):
            for market in markets:
                market.set_limit(limit)
            turns = [[market.time_next(turn) for market in markets] for turn in range(TURNS)]
            small, large = (1000 * statistics.median(times) for times in zip(*turns, strict=True))
            ratios.append(large / small)
            print(f"| {name} | {limit or 'none'} | {small:.2f} | {large:.2f} | {ratios[-1]:.2f} |")
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", default=os.environ.get("POSTGRES_URL"))
    options = parser.parse_args()
    print("| Database | Limit per worker | Small, ms | Large, ms | Ratio |\n" + "|---" * 5 + "|")
    ratios = compare("SQLite", "")
    if options.postgres:
        ratios += compare("PostgreSQL", options.postgres)
    if max(ratios) > 2:
        sys.exit("The large market is more than twice as slow.")


if __name__ == "__main__":
    main()
