"""PostgreSQL crashes and comes back while workers submit and a requester reviews."""

import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from annotate.errors import EndpointError, StorageError
from tests.support.lab import annotate

WORKERS, HITS = 4, 15


@pytest.fixture
def server(require):
    """A server of the test's own: its URL, and a block during which it is down."""
    script = Path(__file__).parents[2] / ".ci" / "postgres"
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib").glob("postgresql/*/bin/pg_ctl"), default=""
    )
    require(found, "needs PostgreSQL's programs")
    import psycopg

    words = [script, "sh", "-c", 'echo "$POSTGRES_URL"; cat']
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(words, text=True, **pipes) as keeper:
        url = keeper.stdout.readline().strip()
        with psycopg.connect(url) as connection:
            data = Path(connection.execute("SHOW data_directory").fetchone()[0])
        owner = {"user": data.stat().st_uid} if os.geteuid() == 0 else {}

        def control(*words):
            subprocess.run([found, "-sD", data, *words], cwd=data, check=True, **owner)

        @contextmanager
        def down(mode):
            control("stop", "-m", mode)
            try:
                yield
            finally:
                control("start", "-l", data.parent / "log")

        yield url, down


@pytest.mark.slow
def test_no_acknowledged_answer_or_payment_is_lost_or_repeated(
    server, new_lab, monkeypatch, caplog
):
    url, down = server
    monkeypatch.setenv("ANNOTATE_DATABASE_URL", url)
    lab = new_lab(HITS, items_per_hit=1, votes_per_item=WORKERS, reward="0.10", budget="20.00")
    lab.study.publish()
    visitors = [lab.visitor(f"worker {number}") for number in range(WORKERS)]
    acknowledged, failures, over = [], [], threading.Event()

    def patiently(step, *given):
        while not over.is_set():
            try:
                return step(*given)
            except EndpointError as error:
                failures.append(str(error))
                time.sleep(0.1)
        return None

    def work(visitor):
        with visitor:
            while job := patiently(visitor.accept_next):
                patiently(visitor.submit, job, lab.answers(job))
                acknowledged.append(job.assignment_id)

    def review():
        while not over.wait(0.1):
            with suppress(StorageError):
                lab.study.review()

    def wait_until(is_so):
        give_up = time.monotonic() + 60
        while not is_so():
            assert time.monotonic() < give_up, failures[-1:]
            time.sleep(0.01)

    with ThreadPoolExecutor(WORKERS + 1) as pool:
        reviewer, crowd = pool.submit(review), [pool.submit(work, v) for v in visitors]
        try:
            for mode, done in (("immediate", 8), ("fast", 24)):
                wait_until(lambda done=done: len(acknowledged) >= done)
                failures.clear()
                with down(mode):
                    wait_until(lambda: failures)
                    refused = annotate("status", cwd=lab.folder)
                assert refused.returncode == 1
                assert "Check that PostgreSQL is running" in refused.stderr
            for worker in crowd:
                worker.result(120)
        finally:
            over.set()
        reviewer.result()
    lab.study.review()

    assert sorted(acknowledged) == sorted(each["AssignmentId"] for each in lab.assignments())
    assert lab.statuses() == {"Approved": WORKERS * HITS}
    assert lab.places() == WORKERS * HITS
    assert lab.study.status().spend.approved == WORKERS * HITS * 10
    assert [account.owed for account in lab.market.payouts()] == [HITS * 10] * WORKERS
    assert not [record for record in caplog.records if record.exc_info]
