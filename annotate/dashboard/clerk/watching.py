"""Runs `watch` for as long as an owner's leave holds, also after the server restarts."""

import logging
from collections.abc import Callable
from pathlib import Path

from annotate.dashboard.clerk.desk import Desk, Proposal, Step
from annotate.dashboard.spool import Outcome
from annotate.dashboard.views import WATCH, is_watched
from annotate.errors import AnnotateError, BusyError, StudyError
from annotate.study.folder.digest import digest
from annotate.study.journal import log
from annotate.study.journal.store import fact, store_fact
from annotate.study.review.summary import action_lines
from annotate.study.study import Study
from annotate.study.watch import Mandate, Round
from annotate.units import format_money

EVERY_SECONDS = 10
_CHANGED = "The settings or the gold have changed since you agreed. Turn it on again to go on."

_log = logging.getLogger("annotate.dashboard")


class _EnoughError(Exception):
    """Ends `watch` between two rounds."""


def watch(desk: Desk) -> Step:
    mandates: list[Mandate] = []
    choices = {name: bool(desk.text(name)) for name in ("top_up", "trust_gold")}
    terms = _terms(desk.study)

    def look(mandate: Mandate) -> bool:
        mandates.append(mandate)
        return False

    desk.study.watch(top_up=choices["top_up"], confirm=look)
    promises = [f"It will {promise}." for promise in mandates[0].promises]
    facts = [("Spend so far", str(mandates[0].status.spend))]

    def apply() -> Outcome:
        if _terms(desk.study) != terms:
            raise StudyError(_CHANGED)
        order = {"on": True, "by": desk.job.by.name, "terms": terms, **choices}
        store_fact(desk.folder, WATCH, order)
        return Outcome("Turned watch on", promises, goes_to=".")

    return Proposal(
        Outcome("Turn watch on", promises, facts), "Go ahead, with no more questions", apply
    )


def stop_watching(desk: Desk) -> Step:
    if not is_watched(desk.folder):
        return Outcome("Watch is off already")
    store_fact(desk.folder, WATCH, {"on": False})
    return Outcome("Turned watch off", ["The HITs stay on offer."], goes_to=".")


def run(folder: Path, goes_on: Callable[[], bool], open_study: Callable[[], Study]) -> None:
    """Watch until the study ends or `goes_on`, which passes the time between rounds, says no."""
    order = fact(folder, WATCH)
    by = f"Watch, for {order['by']}"

    def is_agreed(_mandate: Mandate) -> bool:
        return bool(_terms(open_study()) == order["terms"])

    def on_round(round_: Round) -> None:
        for review in round_.reviews:
            workers = [worker.worker_id for worker in review.workers if worker.actions]
            log.record(folder, by, " ".join(["Reviewed.", *action_lines(review)]), workers)
        if round_.bonuses and round_.bonuses.applied:
            cost = format_money(round_.bonuses.cost, round_.status.spend.currency)
            workers = [payment.worker_id for payment in round_.bonuses.payments]
            log.record(folder, by, f"Paid bonuses. {cost} with fees.", workers)
        if round_.state == "running" and not (goes_on() and fact(folder, WATCH) == order):
            raise _EnoughError

    try:
        choices = {name: order[name] for name in ("top_up", "trust_gold")}
        last = open_study().watch(every=0, confirm=is_agreed, on_round=on_round, **choices)
        endings = {"done": "Every published item has its votes.", "declined": _CHANGED}
        why = endings.get(last.state) or " ".join(["No more votes can be had.", *last.obstacles])
    except _EnoughError:
        return
    except BusyError:
        goes_on()
        return
    except AnnotateError as error:
        why = str(error)
    except Exception:  # The pages must not go on saying that it runs.
        _log.exception("Watching %s failed.", folder)
        why = "Something went wrong. The server's log says what."
    store_fact(folder, WATCH, {"on": False, "why": why})
    log.record(folder, by, "Watch ended.")


def _terms(study: Study) -> str:
    inputs = study._inputs()
    return digest(inputs.settings.model_dump_json(), [vars(each) for each in inputs.controls])


ACTIONS = watch, stop_watching
