"""Makes the files that people take from the dashboard."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from annotate.dashboard.clerk.desk import Desk, Step
from annotate.dashboard.spool import Outcome
from annotate.errors import InputError
from annotate.files import write_text
from annotate.market.pay_sheet import pay_sheet
from annotate.reports.all_results import AllResults
from annotate.reports.breakdown import render_breakdown
from annotate.reports.export import Export, write_file
from annotate.reports.results import Results, TrainerFormat

_ENDINGS = {"csv": "csv", "json": "json", "latex": "tex", "markdown": "md", "text": "txt"}
_DATA_FORMATS = ("csv", "jsonl", "parquet", *get_args(TrainerFormat))


def download(desk: Desk) -> Step:
    """A viewer gets pseudonyms, and none of the notes, which can name workers."""
    is_owner, what = desk.job.by.role == "owner", desk.text("what")
    if (make := (_SHARED | (_OWNERS if is_owner else {})).get(what)) is None:
        raise InputError("There is no such file for you.")
    folder = desk.spool.download(desk.job.id)
    folder.mkdir(parents=True)
    notes = make(desk, folder)
    (made,) = folder.iterdir()
    if made.is_dir():
        made = Path(shutil.make_archive(str(made), "zip", made))
    return Outcome("Your file is ready", notes=notes if is_owner else (), download=made.name)


def _results(desk: Desk) -> Results:
    results = desk.study.results(desk.text("question") or None)
    return results if desk.job.by.role == "owner" else results.pseudonymous()


def _data(desk: Desk, folder: Path) -> list[str]:
    least, format = desk.number("min_agreement"), _chosen(desk, _DATA_FORMATS)
    method: Any = desk.text("method") or None
    request = Export(
        method,
        None if least is None else least / 100,
        bool(desk.text("drop_abstentions")),
        desk.text("split") or None,
        desk.text("group_by") or None,
        format,
        votes=desk.text("what") == "votes",
    )
    is_all = bool(desk.text("all_questions")) and not request.votes
    results: Results | AllResults = desk.study.all_results() if is_all else _results(desk)
    return [*results.notes, *request.write(results, folder / request.default_name).notes]


def _table(render: Callable[[Results, Any], str]) -> Callable[[Desk, Path], list[str]]:
    def write(desk: Desk, folder: Path) -> list[str]:
        results, format = _results(desk), _chosen(desk, tuple(_ENDINGS))
        write_text(folder / f"{desk.text('what')}.{_ENDINGS[format]}", render(results, format))
        return results.notes

    return write


def _report(desk: Desk, folder: Path) -> list[str]:
    write_text(folder / "report.html", _results(desk).report())
    return []


def _sheet(make: Callable[[Desk], pd.DataFrame]) -> Callable[[Desk, Path], list[str]]:
    def write(desk: Desk, folder: Path) -> list[str]:
        return write_file(make(desk), folder / f"{desk.text('what')}.csv", "row", False).notes

    return write


def _payouts(desk: Desk, folder: Path) -> list[str]:
    write_text(folder / "payouts.csv", pay_sheet(desk.study.payouts(), None).render("csv"))
    return []


def _consents(desk: Desk) -> pd.DataFrame:
    rows = [
        (c.name, c.worker_id, c.state, c.answered_at, c.text_version) for c in desk.study.consents()
    ]
    table = pd.DataFrame(rows, columns=["name", "worker_id", "answer", "at", "text_version"])
    return table.assign(at=pd.to_datetime(table["at"], unit="s", utc=True))


def _chosen(desk: Desk, formats: tuple[str, ...]) -> Any:
    if (format := desk.text("format") or formats[0]) not in formats:
        raise InputError(f"Choose one of the formats {', '.join(formats)}.")
    return format


_SHARED = {
    "labels": _data,
    "votes": _data,
    "agreement": _table(lambda results, format: results.agreement().render(format)),
    "pairs": _table(lambda results, format: render_breakdown(results.agreement_by("pair"), format)),
    "versions": _table(lambda r, format: render_breakdown(r.agreement_by("version"), format)),
    "workers": _table(Results.render_workers),
    "leaderboard": _table(lambda results, format: results.leaderboard().render(format)),
    "report": _report,
    "disputes": _sheet(lambda desk: desk.study.disputes(desk.text("question") or None)),
    "predictions": _sheet(lambda desk: desk.study.predictions(desk.text("question") or None)),
    "decisions": _sheet(lambda desk: desk.study.decisions()),
}
_OWNERS = {
    "mturk": _sheet(lambda desk: desk.study.mturk_results(progress=desk.progress)),
    "consents": _sheet(_consents),
    "payouts": _payouts,
}

ACTIONS = (download,)
