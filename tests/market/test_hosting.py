import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import get_args

import httpx
import pytest
import sqlalchemy as sa

from annotate.errors import MarketError, StorageError
from annotate.market import Market, serve
from annotate.market.batching import Access, batches_for
from annotate.market.schema.requesters import requesters
from annotate.market.site import gate
from annotate.market.site.app import create_app
from annotate.rehearsal.visitor import Visitor

SERVE = """
import sys
from annotate.market import Market, serve
folder, processes, base_url = sys.argv[1:]
announce = lambda url: print(url, flush=True)
serve(Market(folder), port=0, processes=int(processes), base_url=base_url, on_ready=announce)
"""


@pytest.fixture
def served(market, clock, tmp_path):
    """`with served(processes)` yields a server process, with its `url` and `log`."""
    clock.now = time.time()

    @contextmanager
    def start(processes=1, base_url=""):
        log = tmp_path / "server.log"
        command = [sys.executable, "-c", SERVE, market.folder, str(processes), base_url]
        environment = os.environ | {"ANNOTATE_DATABASE_URL": market.database}
        with (
            log.open("w") as errors,
            subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
            ) as server,
        ):
            try:
                server.url, server.log = server.stdout.readline().strip(), log
                assert server.url, log.read_text()
                yield server
            finally:
                server.terminate()

    return start


def get(url, **options):
    transport = httpx.HTTPTransport(verify=False, trust_env=False)
    with httpx.Client(transport=transport, timeout=60) as http:
        return http.get(url, **options)


@pytest.mark.slow
def test_fifty_workers_on_four_processes_fill_every_place_exactly(market, client, publish, served):
    hits = [publish(MaxAssignments=7)["HITId"] for _ in range(10)]

    def work(visitor):
        done = []
        while job := visitor.accept_next():
            visitor.submit(job, {"label": "E"})
            done.append(job.hit_id)
        return done

    with served(4) as server, ThreadPoolExecutor(50) as pool, ExitStack() as visitors:
        links = [one.url for one in market.invite([*map(str, range(50))], base_url=server.url)]
        crowd = [visitors.enter_context(visitor) for visitor in pool.map(Visitor, links)]
        done = Counter(hit for own in pool.map(work, crowd) for hit in own)

        server.kill()
        # The pipe ends only when the last of the processes that inherited it has.
        assert server.stdout.read() == ""

    assert done == dict.fromkeys(hits, 7)
    for hit in hits:
        found = client.list_assignments_for_hit(HITId=hit)["Assignments"]
        assert len({assignment["WorkerId"] for assignment in found}) == len(found) == 7
    assert not re.search(r"Traceback| 5\d\d \d+ ms", server.log.read_text())


def test_behind_a_proxy_links_are_public_and_the_log_holds_no_secret(market, publish, served):
    publish()
    with served(base_url="https://label.example.org/") as server:
        (invitation,) = market.invite(["ann"], base_url=server.url)
        cookie = get(invitation.url).headers["set-cookie"]
        with Visitor(invitation.url) as ann:
            job = ann.accept_next()
            session = {"Cookie": cookie.partition(";")[0]}
            page = get(f"{server.url}/work/{job.assignment_id}", headers=session).text
            ann.submit(job, {"label": "E"})
        get(invitation.url.replace("/join/", "/jion/"))
        get(f"{server.url}/static/site.css?v=1")
        server.send_signal(signal.SIGTERM)
        server.wait()

    assert "Secure" in cookie
    assert "turkSubmitTo=https%3A%2F%2Flabel.example.org" in page
    assert {
        line.split(" ", 1)[1].rsplit(" ", 2)[0] for line in server.log.read_text().splitlines()
    } == {
        "GET /join/{token} 303",
        "GET / 200",
        "POST /next 303",
        "GET /work/{assignment} 200",
        "GET /task/{hit} 200",
        "POST /mturk/externalSubmit 200",
        "GET (unknown) 404",
        "GET /static 200",
    }


def test_bad_options_are_refused_before_serving(market):
    with pytest.raises(MarketError, match="from 1 to"):
        serve(market, port=0, processes=0)
    with pytest.raises(MarketError, match="with no path"):
        serve(market, port=0, base_url="https://example.org/label")
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(MarketError, match="--port"),
    ):
        serve(market, port=taken.getsockname()[1])


def test_health_follows_the_database(market, site):
    assert get(f"{site}/health").json() == {"status": "ok"}
    with market.store.write() as tx:
        tx.db.exec_driver_sql("ALTER TABLE hits RENAME TO gone")
    assert get(f"{site}/health").is_server_error


def test_nul_in_a_request_is_only_a_wrong_id(site, hire):
    assert get(f"{site}/task/x?assignmentId=a%00").status_code == 404
    assert get(f"{site}/media/a%00").status_code == 404
    form = {"assignmentId": "a\0", "label": "E"}
    assert httpx.post(f"{site}/mturk/externalSubmit", data=form).status_code == 404


def test_failed_sign_ins_are_limited_but_never_lock_out_a_good_link(market, clock, monkeypatch):
    monkeypatch.setattr(gate, "PENALTY_SECONDS", 0)
    app = create_app(market)
    (invitation,) = market.invite(["ann"])

    async def status(address, url="/join/wrong", method="GET"):
        transport = httpx.ASGITransport(app, client=(address, 1))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as http:
            return (await http.request(method, url)).status_code

    async def story():
        for number in range(gate.MAX_FAILED_SIGN_INS - 1):
            assert await status(f"2001:db8::{number}") == 404
        assert await status("2001:db8::1", "/", "POST") in (400, 403)
        assert await status("2001:db8::ffff") == 429
        assert await status("2001:db8::1", "/", "POST") == 429
        assert await status("2001:db8::1", invitation.url) == 303
        assert await status("2001:db8:1::1") == 404
        clock.now += gate.WINDOW_SECONDS
        assert await status("2001:db8::1") == 404

    asyncio.run(story())


def adding(name, then=lambda tx: None):
    def handler(store):
        with store.write() as tx:
            tx.db.execute(requesters.insert(), {"id": name})
            then(tx)
        return name

    return handler


def run_together(market, *handlers, access="write one assignment"):
    async def run():
        batches = batches_for(market.store)
        runs = [batches.run(handler, access) for handler in handlers]
        return await asyncio.gather(*runs, return_exceptions=True)

    outcomes = asyncio.run(run())
    with market.store.read() as tx:
        return outcomes, set(tx.db.scalars(sa.select(requesters.c.id))) - {"local"}


@pytest.mark.parametrize("access", get_args(Access))
def test_requests_that_arrive_together_fail_alone(market, access):
    handlers = adding("a"), adding("b", lambda tx: 1 / 0), adding("c")
    outcomes, stored = run_together(market, *handlers, access=access)
    assert outcomes[::2] == ["a", "c"]
    assert isinstance(outcomes[1], ZeroDivisionError)
    assert stored == {"a", "c"}


def break_a_statement(store):
    with suppress(StorageError, sa.exc.DBAPIError), store.read() as tx:
        tx.db.exec_driver_sql("SELECT * FROM nowhere")


def test_a_failed_statement_spoils_no_other_request_even_if_it_is_caught(market):
    outcomes, stored = run_together(market, adding("a"), break_a_statement)
    assert (outcomes, stored) == (["a", None], {"a"})

    def look(store):
        with store.read() as tx:
            return tx.db.scalar(sa.select(requesters.c.id).filter_by(id="a"))

    assert run_together(market, break_a_statement, look, access="read")[0] == [None, "a"]


@pytest.mark.parametrize("access", ["write one assignment", "take a place"])
def test_a_request_that_waits_for_a_row_holds_up_no_other(postgres_url, tmp_path, access):
    def lock(tx):
        tx.db.execute(sa.select(requesters).filter_by(id="local").with_for_update())

    async def story(market):
        batches = batches_for(market.store)
        with market.store.write() as holder:
            lock(holder)
            waiting, free = (
                asyncio.create_task(batches.run(handler, access))
                for handler in (adding("a", lock), adding("b"))
            )
            assert await asyncio.wait_for(free, 30) == "b"
            assert not waiting.done()
        assert await waiting == "a"

    with Market(tmp_path, database=postgres_url) as market:
        asyncio.run(story(market))


def test_a_process_that_stalls_in_its_turn_holds_up_no_other(postgres_url, tmp_path):
    stalled, may_go_on = threading.Event(), threading.Event()

    def stall(_tx):
        stalled.set()
        assert may_go_on.wait(30)

    async def story(store):
        slow = asyncio.create_task(batches_for(store).run(adding("a", stall), "take a place"))
        await asyncio.to_thread(stalled.wait, 30)
        assert await batches_for(store).run(adding("b"), "take a place") == "b"
        may_go_on.set()
        assert await slow == "a"

    with Market(tmp_path, database=postgres_url) as market:
        asyncio.run(story(market.store))


@pytest.mark.parametrize("database", [""])
def test_on_a_full_disk_nothing_is_acknowledged_that_was_not_kept(market):
    def fill_the_disk(tx):
        tx.db.exec_driver_sql("PRAGMA max_page_count=1")
        tx.db.execute(requesters.insert(), {"id": "x" * 100_000})

    outcomes, stored = run_together(market, adding("a"), adding("b", fill_the_disk), adding("c"))
    assert isinstance(outcomes[1], StorageError)
    assert "full" in str(outcomes[1])
    assert stored == {outcome for outcome in outcomes if isinstance(outcome, str)}


def test_a_failed_commit_fails_every_request_in_it(market):
    def break_the_commit(tx):
        later = "ALTER TABLE submissions ALTER CONSTRAINT submissions_{}_fkey INITIALLY DEFERRED"
        on_postgres = "; ".join(map(later.format, ("worker_id", "type_id")))
        tx.db.exec_driver_sql(on_postgres if market.database else "PRAGMA defer_foreign_keys=ON")
        tx.db.exec_driver_sql("INSERT INTO submissions VALUES ('nobody', 'nothing', 1)")

    outcomes, stored = run_together(market, adding("a"), adding("b", break_the_commit))
    assert all(isinstance(outcome, StorageError) for outcome in outcomes)
    assert not stored
