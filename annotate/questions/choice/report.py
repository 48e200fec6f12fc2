"""The plots and tables of a choice's sections in the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from annotate import plots
from annotate.messages import shortened, signed
from annotate.questions.choice.agreement import Agreement

# What keeps the page small however many labels there are. The page says so wherever one bites.
_LABELS_LISTED, _LABELS_PLOTTED, _LABELS_MAPPED = 200, 20, 12

Section = dict[str, Any]


def sections(agreement: Agreement, won: Mapping[Any, int] | None) -> Section:
    """Return the variables of report.html. `won` counts the items that each label won."""
    return {
        "won": won,
        "listed": _commonest(agreement, _LABELS_LISTED),
        "kappa": _kappa(agreement),
        "distribution": _distribution(agreement, won),
        "confusion": _confusion(agreement),
    }


def _commonest(agreement: Agreement, limit: int) -> list[str]:
    """Return the labels with the most votes, in the table's order."""
    labels = agreement.labels
    kept = set(sorted(labels, key=lambda name: -labels[name].votes)[:limit])
    return [name for name in labels if name in kept]


def _kappa(agreement: Agreement) -> Section | None:
    if agreement.kappa is None:
        return None
    names = _commonest(agreement, _LABELS_PLOTTED)
    rows = [
        plots.Estimate(n, agreement.labels[n].kappa, agreement.labels[n].interval) for n in names
    ]
    overall = plots.Estimate("Overall", agreement.kappa, agreement.interval)
    alt = plots.alt_text("κ per label", {row.name: signed(row.value) for row in [*rows, overall]})
    return {"plot": plots.kappa_plot(rows, overall, alt), "labels": len(names)}


def _distribution(agreement: Agreement, won: Mapping[Any, int] | None) -> Section:
    names = _commonest(agreement, _LABELS_MAPPED)
    shares = {"Votes": [agreement.labels[name].votes / agreement.votes for name in names]}
    alt = plots.alt_text(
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
        name: f"with {shortened(names[row.argmax()], 60)} {row.max():.0%}"
        if row.any()
        else "with none"
        for name, row in zip(names, others, strict=True)
    }
    alt = plots.alt_text("Heat map of confusion. Each label is most often confused", rivals)
    return {"plot": plots.confusion_plot(names, shares, alt), "labels": len(names)}
