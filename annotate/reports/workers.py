"""A row for each worker: how much they did, how well and how fast."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.messages import shortened
from annotate.provenance import Screening
from annotate.questions.source import Source
from annotate.reports.flags import Flag, flag_table
from annotate.stats.pass_mark import accuracy_text
from annotate.tables.tabular import Tabular, records_of

# Each column's type, heading, and format for people.
_COLUMNS: dict[str, tuple[str, str, Callable[[Any], str]]] = {
    "worker": ("str", "Worker", str),
    "votes": ("int64", "Votes", "{:,}".format),
    "controls": ("Int64", "Controls", "{:,}".format),
    "control_accuracy": ("float64", "Right", accuracy_text),
    "agreement": ("float64", "Agrees", "{:.0%}".format),
    "seconds_per_item": ("float64", "s/item", "{:,.1f}".format),
    "commonest": ("str", "Commonest", lambda answer: shortened(answer, 40)),
    "commonest_share": ("float64", "Share", "{:.0%}".format),
    "verdict": ("str", "Verdict", str),
}
_NOTES = {
    "control_accuracy": "Right: accuracy on the gold controls, rounded down.",
    "agreement": "Agrees: how far the other counted votes on an item match the worker's.",
    "seconds_per_item": "s/item: median seconds; a HIT's time runs from accepting to submitting.",
    "commonest_share": "Share: how much of the worker's votes their commonest answer makes up.",
}


def worker_table(source: Source, *, names: Mapping[str, str] | None = None) -> pd.DataFrame:
    """List every worker, those left out too, with the most votes first.

    What the source does not know is missing, never zero. `names` replaces worker ids.
    """
    if not source.workers_known:
        raise InputError(
            f"{source.name} does not say who cast each vote, only in which position it stands, "
            "so there are no workers to describe. Use a file with worker ids, named by --worker, "
            "or by --raters if each column is one person."
        )
    votes = source.votes
    if source.left_out is not None and not source.left_out.empty:
        votes = pd.concat([votes, source.left_out], ignore_index=True)
    table = source.worker_statistics(votes)
    if "seconds" in votes:
        seconds = votes["seconds"].astype(float).groupby(votes["worker"], observed=True).median()
        table = table.assign(seconds_per_item=seconds)
    table = table.set_axis(table.index.astype(str).rename(None))
    if source.screening:
        table = _with_controls(table, source.screening)
    absent = source.conduct.absent
    table = table.reindex(list(dict.fromkeys([*table.index, *absent])))

    table = table.assign(worker=[(names or {}).get(worker, worker) for worker in table.index])
    table = table.reindex(columns=list(_COLUMNS)).fillna({"votes": 0})
    table = table.astype({name: dtype for name, (dtype, _, _) in _COLUMNS.items()})
    if absent:
        table = table.assign(left_out=pd.Series(dict(absent), dtype=str))
    table = table.sort_values(["votes", "worker"], ascending=[False, True], ignore_index=True)
    return table.assign(simulated=True) if source.simulated else table


def voters(source: Source) -> set[str]:
    """Return the workers who have a vote that counts."""
    return set(map(str, source.votes["worker"].unique()))


def exclusions(source: Source) -> dict[str, str]:
    """Say why each worker has no vote that counts: a verdict, an absence, or "no votes"."""
    verdicts, counting = source.screening.verdicts if source.screening else {}, voters(source)
    reasons = {
        worker: "no votes" if verdict in ("pass", "kept") else verdict
        for worker, verdict in verdicts.items()
    }
    reasons.update(source.conduct.absent)
    return {worker: why for worker, why in reasons.items() if worker not in counting}


def _with_controls(table: pd.DataFrame, screening: Screening) -> pd.DataFrame:
    answers = screening.answers
    marks = answers["correct"].astype(float).groupby(answers["worker"].astype(str))
    # Someone whose work was all rejected may have a verdict and no votes.
    table = table.reindex(list(dict.fromkeys([*table.index, *screening.verdicts])))
    controls = marks.size().reindex(table.index, fill_value=0)
    verdict = pd.Series(dict(screening.verdicts), dtype=str).reindex(table.index)
    return table.assign(
        controls=controls,
        control_accuracy=marks.mean(),
        verdict=verdict.mask((verdict == "pass") & (controls == 0), "unchecked"),
    )


def render_workers(
    table: pd.DataFrame, source: Source, format: str, flags: Sequence[Flag] = ()
) -> str:
    """Render the workers' table. JSON and CSV are unrounded; the others drop empty columns."""
    if format == "json":
        whole = {"question": source.question, "simulated": source.simulated}
        listed = {"workers": records_of(table), "flags": [flag._asdict() for flag in flags]}
        return json.dumps(whole | listed, indent=2)
    if format == "csv":
        rows = [["" if v is None else str(v) for v in row.values()] for row in records_of(table)]
        return Tabular(list(table.columns), rows, "l" * table.shape[1]).render(format)
    tables = [readable_workers(table, source), *[flag_table(flags)] * bool(flags)]
    return "\n\n".join(each.render(format) for each in tables)


def readable_workers(table: pd.DataFrame, source: Source) -> Tabular:
    if "left_out" in table:
        table = table.assign(verdict=table["left_out"].fillna(table["verdict"]))
    known = [name for name in _COLUMNS if table[name].notna().any()]
    notes = [_NOTES[name] for name in known if name in _NOTES]
    if source.screening and source.screening.honest_accuracy is not None:
        notes.append(
            "Verdict: by the sequential test, which weighs how many and which were missed."
        )
    return Tabular(
        [_COLUMNS[name][1] for name in known],
        [
            ["" if row[name] is None else _COLUMNS[name][2](row[name]) for name in known]
            for row in records_of(table)
        ],
        "".join("l" if _COLUMNS[name][0] == "str" else "r" for name in known),
        notes=notes,
        simulated=source.simulated,
    )
