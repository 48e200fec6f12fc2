"""The report: one page with no scripts and no outside assets, for a co-author to read."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from annotate.errors import InputError
from annotate.messages import counted
from annotate.reports.agreement import Agreement
from annotate.reports.html import plots
from annotate.reports.html.disputes import most_disputed
from annotate.reports.kappa_table import agreement_table
from annotate.reports.methods import methods_paragraph, signed
from annotate.reports.methods_data import extent_sentences
from annotate.reports.pay import pay_of
from annotate.reports.pseudonyms import pseudonyms
from annotate.reports.scales import ratings
from annotate.reports.source import Screening, Source
from annotate.reports.workers import exclusions, readable_workers, voters, worker_table
from annotate.stats.aggregation.methods import aggregate
from annotate.stats.pass_mark import accuracy_text
from annotate.stats.votes import encode, spelling

# What keeps the page small however large the study. The page says so wherever one bites.
_LABELS_LISTED, _LABELS_PLOTTED, _LABELS_MAPPED = 200, 20, 12
_WORKERS_LISTED, _WORKERS_PLOTTED, _KINDS, _DISPUTES = 15, 1000, 12, 10
_VERSIONS, _OPTIONS = 3, 50

# What UTF-8 or HTML cannot hold, and what would reorder the text around it.
_UNFIT = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

Section = dict[str, Any]


def report_html(source: Source, *, method: str = "majority", level: str | None = None) -> str:
    """Return the page. It holds no date, so the same source always gives the same text.

    The source's notes are not on it: they may name workers and local paths.
    """
    votes = encode(source.votes)
    if not len(votes.label):
        raise InputError(f"{source.name} has no votes to report on.")
    agreement = agreement_table(source, level=level)
    rated = ratings(votes, source) if method == "mean" else votes
    chosen = aggregate(rated, method, random_state=source.seed)
    won = None if method == "mean" else chosen["label"].map(spelling).value_counts().to_dict()
    ties = int(chosen["tied"].sum()) if "tied" in chosen else 0
    pay = pay_of(source.payment, use_times=not source.simulated)
    screening = source.screening if source.screening and len(source.screening.answers) else None

    def outcome(position: int) -> str:
        label = chosen["label"].get(votes.items[position])
        if method == "mean":
            return signed(label)
        return spelling(label) + (" (tie)" if chosen["tied"].iloc[position] else "")

    page = _template().render(
        source=source,
        agreement=agreement,
        method=method,
        won=won,
        ties=ties,
        extent=extent_sentences(source),
        wordings=source.conduct.wordings[-_VERSIONS:],
        most_options=_OPTIONS,
        listed=_commonest(agreement, _LABELS_LISTED),
        kappa=_kappa(agreement),
        distribution=_distribution(agreement, won),
        confusion=_confusion(agreement),
        workers=_workers(source, screening) if source.workers_known else None,
        controls=_controls(screening) if screening else None,
        disputes=[(d, outcome(d.position)) for d in most_disputed(source, votes, _DISPUTES)],
        pay=pay,
        methods=methods_paragraph(
            source, agreement, votes.votes_per_item, method=method, ties=ties, pay=pay
        ),
    )
    page = re.sub(r"\n\s+", "\n", page)
    return _UNFIT.sub(lambda found: ascii(found[0])[1:-1], page)


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("annotate.reports.html", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        number="{:,}".format, percent="{:.1%}".format, signed=signed, counted=counted, cut=_cut
    )
    return environment.get_template("page.html")


def _cut(text: str, length: int = 120) -> str:
    return text if len(text) <= length else f"{text[: length - 21]}…{text[-20:]}"


def _commonest(agreement: Agreement, limit: int) -> list[str]:
    """The labels with the most votes, in the table's order."""
    labels = agreement.labels
    kept = set(sorted(labels, key=lambda name: -labels[name].votes)[:limit])
    return [name for name in labels if name in kept]


def _described(title: str, values: Mapping[str, str]) -> str:
    return f"{title}: {'; '.join(f'{_cut(name, 60)} {value}' for name, value in values.items())}."


def _kappa(agreement: Agreement) -> Section | None:
    if agreement.kappa is None:
        return None
    names = _commonest(agreement, _LABELS_PLOTTED)
    rows = [
        plots.Estimate(n, agreement.labels[n].kappa, agreement.labels[n].interval) for n in names
    ]
    overall = plots.Estimate("Overall", agreement.kappa, agreement.interval)
    alt = _described("κ per label", {row.name: signed(row.value) for row in [*rows, overall]})
    return {"plot": plots.kappa_plot(rows, overall, alt), "labels": len(names)}


def _distribution(agreement: Agreement, won: Mapping[Any, int] | None) -> Section:
    names = _commonest(agreement, _LABELS_MAPPED)
    shares = {"Votes": [agreement.labels[name].votes / agreement.votes for name in names]}
    alt = _described(
        "Share of the votes", {n: f"{s:.1%}" for n, s in zip(names, shares["Votes"], strict=True)}
    )
    if won is not None:
        shares["Items"] = [won.get(name, 0) / agreement.items for name in names]
    return {"plot": plots.distribution_plot(names, shares, alt), "labels": len(names)}


def _confusion(agreement: Agreement) -> Section | None:
    pairs = agreement.confusion
    totals = pairs.sum(axis="columns")
    names = [name for name in _commonest(agreement, _LABELS_MAPPED) if totals[name] > 0]
    if len(names) < 2:
        return None
    shares = pairs.loc[names, names].to_numpy(float) / totals[names].to_numpy(float)[:, None]
    others = shares - np.diag(np.diag(shares))
    rivals = {
        name: f"with {_cut(names[row.argmax()], 60)} {row.max():.0%}" if row.any() else "with none"
        for name, row in zip(names, others, strict=True)
    }
    alt = _described("Heat map of confusion. Each label is most often confused", rivals)
    return {"plot": plots.confusion_plot(names, shares, alt), "labels": len(names)}


def _workers(source: Source, screening: Screening | None) -> Section:
    aliases = pseudonyms(source)
    table = worker_table(source, names=aliases)
    counting = table["worker"].isin([aliases[worker] for worker in voters(source)])
    reasons = list(exclusions(source).values())
    y, y_title = "agreement", "Agreement with the others"
    percent: Callable[[float], str] = "{:.0%}".format
    if screening:
        y, y_title, percent = "control_accuracy", "Accuracy on controls", accuracy_text
    x, x_title = "votes", "Votes cast"
    if (table["seconds_per_item"] > 0).any():
        x, x_title = "seconds_per_item", "Seconds per item"

    known = table[(table[x] > 0) & table[y].notna()]
    # Pseudonyms are dealt at random, so the first of them are a fair sample.
    points = known.sort_values("worker").head(_WORKERS_PLOTTED)
    plot: Markup | None = None
    if len(points):
        plot = plots.worker_plot(
            points[x].to_numpy(float),
            points[y].to_numpy(float),
            counting[points.index].to_numpy(bool),
            x_title=f"{x_title} (log scale)",
            y_title=y_title,
            mark=screening.min_accuracy
            if screening and screening.honest_accuracy is None
            else None,
            alt=f"{y_title} against {x_title.lower()}, for {counted(len(points), 'worker')}. "
            f"It runs from {percent(points[y].min())} to {percent(points[y].max())}, "
            f"with a median of {percent(points[y].median())}.",
        )
    return {
        "plot": plot,
        "timed": x != "votes",
        "count": len(table),
        "left_out": len(reasons) - reasons.count("withdrawn"),
        "withdrawn": reasons.count("withdrawn"),
        "plotted": len(points),
        "unknown": len(table) - len(known),
        "busiest_share": table["votes"].iloc[0] / table["votes"].sum(),
        "median_votes": f"{table['votes'].median():,g}",
        "table": readable_workers(table.head(_WORKERS_LISTED), source),
    }


def _controls(screening: Screening) -> Section:
    answers = screening.answers
    marks = answers["correct"].astype(float).groupby(answers["kind"].astype(str))
    kinds = marks.agg(["mean", "size"])
    shown = kinds.nlargest(_KINDS, "size").sort_values("mean", ascending=False, kind="stable")
    names = [str(kind) or "all" for kind in shown.index]
    shares = shown["mean"].tolist()
    alt = _described(
        "Control accuracy by kind",
        {n: accuracy_text(s, 1) for n, s in zip(names, shares, strict=True)},
    )
    figures = [f"{accuracy_text(share)} of {size:,}" for _, share, size in shown.itertuples()]
    return {
        "plot": plots.control_plot(names, shares, figures, alt),
        "kinds": len(kinds),
        "shown": len(shown),
        "answers": len(answers),
        "accuracy": accuracy_text(answers["correct"].mean(), 1),
    }
