"""Kills the commands and the server with SIGKILL while simulated workers work, and audits.

    python -m analysis.faults.kills --kills 200

Four studies, side by side, share the kills: fixed and lossless stopping, each on the folder's
own market and over HTTP. After a kill, the next command is often another one. Needs Unix.
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from itertools import count, product
from pathlib import Path

from analysis.faults.kills_crowd import Crowd
from analysis.faults.kills_processes import Command, Server
from annotate import Market, Study
from annotate.units import decimal_text
from tests.support.invariants import (
    ALWAYS,
    EXCUSES,
    Books,
    Diary,
    configure,
    create_study,
    ledger_agrees,
    read_books,
    require,
)

TARGETS = ("publish", "server", "collect", "review", "bonus", "watch", "close")
ITEMS_PER_HIT, VOTES, HITS_PER_TURN, CENTS_PER_TURN = 3, 3, 4, 250
TARGET_HOURLY = 180_000  # A simulated worker takes a fraction of a second over a HIT.
ACCURACIES = {"Ana": 1, "Bo": 1, "Cy": 1, "Di": 1, "Ed": 1, "Fay": 0.5, "Gus": 0}
RUN_AGAIN = {"publish": 0.7, "review": 0.4, "bonus": 0.4, "close": 0.3}


@dataclass
class Tally:
    kills: Counter[str] = field(default_factory=Counter)
    """Of a command between its first request and its end, or of a server that owed a reply."""
    mid_change: Counter[str] = field(default_factory=Counter)
    """Those whose latest request was one that changes something, or a worker's submission."""
    idle: Counter[str] = field(default_factory=Counter)
    """Kills that interrupted nothing, and so do not count."""
    audited: Counter[str] = field(default_factory=Counter)


@dataclass
class Trial:
    folder: Path
    market: Market
    server: Server
    crowd: Crowd
    diary: Diary
    chance: random.Random
    tally: Tally

    def turn(self, number: int) -> Iterator[tuple[str, list[str]]]:
        """The budget grows a little each turn, so that it often refuses something."""
        self.set_budget(self.diary.budget + CENTS_PER_TURN)
        yield "publish", ["publish", "--limit", str(number * HITS_PER_TURN), "--yes"]
        yield "server", ["review", "--reopen", "--trust-gold", "--yes"]
        yield "collect", ["collect"]
        yield "review", ["review", "--reopen", "--trust-gold", "--yes"]
        workers = {a.worker_id for a in read_books(self.market).work if a.submitted_at}
        if number % 2 and workers:
            reason = f"Turn {number}"
            self.diary.bonuses |= {(worker, reason): 3 for worker in workers}
            yield "bonus", ["bonus", *workers, "--amount", "0.03", "--reason", reason, "--yes"]
        else:
            yield "bonus", ["bonus", "--top-up", "--yes"]
        yield "watch", ["watch", "--every", "1s", "--trust-gold", "--yes"]
        yield "close", ["close", "--trust-gold", "--yes"]

    def upset(self, until: int) -> None:
        """Kill until the tally has that many, with each target taking its share."""
        for number in count(1):
            for target, words in self.turn(number):
                if self.tally.kills.total() >= until:
                    return
                # A little over its share, or the last kills would wait for the rarest target.
                if self.tally.kills[target] <= until / len(TARGETS) + 1:
                    self.kill_during(words, target)
                    self.check()
                if self.chance.random() < RUN_AGAIN.get(target, 0):
                    self.run(words)
            print(f"{self.folder.name}: {self.tally.kills.total()} of {until}", file=sys.stderr)

    def kill_during(self, words: list[str], target: str) -> None:
        command = Command(self.folder, words)
        if target == "server":
            self.crowd.await_request(self.chance)
            cut = self.crowd.cut_by(self.server.kill)
            self.count(target, mid_work=bool(cut), mid_change="submit" in cut)
            self.server.start()
            command.finish((*EXCUSES, "did not answer"))
            return
        # Most requests only read, so those that change something get the greater chance.
        reading = 0.2 if target == "collect" else 0.03
        for operation in command.requests():
            if self.chance.random() < (0.25 if _changes(operation) else reading):
                time.sleep(self.chance.uniform(0, 0.02))
                if last := command.kill():
                    self.count(target, mid_work=last != Command.DONE, mid_change=_changes(last))
                    return
        command.finish(EXCUSES)

    def count(self, target: str, *, mid_work: bool, mid_change: bool) -> None:
        (self.tally.kills if mid_work else self.tally.idle)[target] += 1
        self.tally.mid_change[target] += mid_work and mid_change

    def run(self, words: list[str], excuses: tuple[str, ...] = EXCUSES) -> None:
        Command(self.folder, words).finish(excuses)
        self.check()

    def set_budget(self, cents: int) -> None:
        self.diary.budget = cents
        configure(self.folder, budget=decimal_text(cents))

    def check(self) -> Books:
        # Copied first, as workers go on answering.
        diary = replace(self.diary, answers=dict(self.diary.answers))
        books = read_books(self.market)
        diary.rejected.update(assignment.id for assignment in books.with_status("Rejected"))
        for invariant in ALWAYS:
            require(invariant.__name__, invariant(books, diary))
        return books

    def finish(self) -> None:
        """With no more kills, the same commands must bring the study to its end."""
        self.set_budget(1_000_000)
        self.run(["publish", "--yes"], ())
        self.run(["review", "--reopen", "--trust-gold", "--yes"], ())
        self.run(["watch", "--every", "1s", "--top-up", "--trust-gold", "--yes"], ())
        self.crowd.stop()
        books, study = self.check(), Study(self.folder)
        require("ledger_agrees", ledger_agrees(books, self.diary, study))
        status = study.status()
        require("finished", [str(status)] * (status.complete_items < status.items))
        self.tally.audited.update(
            {
                "items complete": status.complete_items,
                "HITs": len(books.hits),
                "acknowledged assignments": len(self.diary.answers),
                "rejections": len(self.diary.rejected),
                "bonuses": len(books.bonuses),
                "cents": status.spend.approved,
            }
        )


def run_trial(folder: Path, stopping: str, remote: bool, kills: int, seed: int) -> Tally:
    create_study(
        folder,
        items=ITEMS_PER_HIT * HITS_PER_TURN * (kills // len(TARGETS) + 2),
        items_per_hit=ITEMS_PER_HIT,
        votes_per_item=VOTES,
        stopping=stopping,
        min_controls=6,
        reward="0.05",
        target_hourly=decimal_text(TARGET_HOURLY),
    )
    diary, tally = Diary(VOTES, 0, TARGET_HOURLY), Tally()
    with Market(folder, database="") as market, Server(market) as server:
        if remote:
            key = market.create_key()
            os.environ["ANNOTATE_ACCESS_KEY_ID"] = key.access_key_id
            os.environ["ANNOTATE_SECRET_ACCESS_KEY"] = key.secret_access_key
            configure(folder, endpoint=server.url)
        with Crowd(market, ACCURACIES, diary, seed) as crowd:
            trial = Trial(folder, market, server, crowd, diary, random.Random(seed), tally)
            trial.upset(kills)
            trial.finish()
    print(f"{stopping}, {'HTTP' if remote else 'local'}: all holds", flush=True)
    return tally


def _changes(operation: str) -> bool:
    """PutProject and the like only repeat a setting, at the start of most commands."""
    return not operation.startswith(("List", "Get", "Put"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options, tally = parser.parse_args(), Tally()
    os.environ.pop("ANNOTATE_DATABASE_URL", None)
    kinds = list(product(("fixed", "lossless"), (False, True)))
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(len(kinds), multiprocessing.get_context("fork")) as pool,
    ):
        trials = []
        for n, kind in enumerate(kinds):
            kills, seed = (options.kills + n) // len(kinds), options.seed * len(kinds) + n
            trials.append(pool.submit(run_trial, Path(scratch) / f"study-{n}", *kind, kills, seed))
        for trial in as_completed(trials):
            for name, counts in vars(trial.result()).items():
                getattr(tally, name).update(counts)
    columns = (tally.kills, tally.mid_change, tally.idle)
    print(f"\n{'':<8}{'kills':>12}{'in a change':>12}{'not counted':>12}")
    for target in TARGETS:
        print(f"{target:<8}" + "".join(f"{column[target]:>12}" for column in columns))
    print(f"{'all':<8}" + "".join(f"{column.total():>12}" for column in columns))
    print("\nAudited: " + ", ".join(f"{n:,} {what}" for what, n in tally.audited.items()))


if __name__ == "__main__":
    main()
