"""Actions that have a model label the study, and measure models against people."""

import math
from functools import partial

from annotate.annotators.labelling import label_with_model
from annotate.annotators.summary import ModelRun
from annotate.dashboard.clerk.desk import CHANGED_MEANWHILE, Desk, Proposal, Step
from annotate.dashboard.clerk.uploads import prepared
from annotate.dashboard.spool import Outcome
from annotate.errors import InputError, StudyError
from annotate.messages import Printable, counted
from annotate.reports.models.findings import Findings, tables_of
from annotate.reports.results import Results
from annotate.units import decimal_text, format_money


def label_by_model(desk: Desk) -> Step:
    """The server is the one in the environment: a form could send its key anywhere."""
    has_prices = desk.text("price_in") or desk.text("price_out")
    labelling = partial(
        label_with_model,
        desk.folder,
        desk.text("model"),
        prices=(_decimal(desk, "price_in"), _decimal(desk, "price_out")) if has_prices else None,
        limit=desk.number("limit"),
        retry=bool(desk.text("retry")),
        progress=desk.progress,
    )
    plan = labelling(cap=desk.text("cap") or None, confirm=lambda _: False)
    if not plan.requests:
        return _run("There is nothing new to ask", plan)

    def apply() -> Outcome:
        cap = None if plan.cap is None else decimal_text(plan.cap)
        done = labelling(cap=cap, confirm=lambda now: now.input_tokens <= plan.input_tokens)
        if done.requests and not done.applied:
            raise StudyError(CHANGED_MEANWHILE)
        return _run("Asked a model", done)

    return Proposal(_run("Ask a model", plan), "Ask it", apply)


def _run(title: str, run: ModelRun) -> Outcome:
    line = (
        f"{counted(run.requests, 'request')} to {run.model}: {format_money(math.ceil(run.cost))}."
    )
    return Outcome(title, [line], _facts(run), notes=run.notes)


def check_model(desk: Desk) -> Step:
    results, model = desk.study.results(desk.text("question") or None), desk.text("model") or None
    if sheet := desk.upload("sheet"):
        results = results.with_predictions(prepared(sheet, "predictions"), model=model)
    return Outcome("Models against people", tables=tables_of(_findings(results, desk, model)))


def _findings(results: Results, desk: Desk, model: str | None) -> Findings:
    if desk.text("what") == "estimate":
        return results.estimate(model)
    if desk.text("what") == "accuracy":
        return results.model_accuracy(model)
    return results.compare_models(model, epsilon=_decimal(desk, "epsilon"))


def mix(desk: Desk) -> Step:
    mixture = desk.study.mix(desk.text("model") or None, max_error=_decimal(desk, "errors") / 100)
    line = f"{counted(mixture.by_model, 'item')} to {mixture.model}."
    return Outcome("Left items to a model", [line], _facts(mixture))


def _facts(shown: Printable) -> list[tuple[str, str]]:
    return [(line.split()[0], line.partition(" ")[2].strip()) for line in str(shown).splitlines()]


def _decimal(desk: Desk, name: str) -> float:
    try:
        return float(desk.text(name))
    except ValueError:
        raise InputError(f"{desk.text(name)[:40]!r} is not a number. Write one like 2.5.") from None


ACTIONS = label_by_model, check_model, mix
