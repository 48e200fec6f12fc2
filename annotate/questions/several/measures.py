"""How far workers agree on which options apply."""

from typing import NamedTuple

from annotate.questions.several.shape import Tags, jaccard
from annotate.questions.several.ticks import tabulate
from annotate.stats.ballots import Ballots


class OptionKappas(NamedTuple):
    """A κ is None where no two votes on an item could have differed."""

    pooled: float | None
    by_option: dict[str, float | None]


def masi_distance(one: Tags, other: Tags) -> float:
    """Return Passonneau's (2006) distance. An empty answer is as far as can be from any other."""
    weight = 1 if one == other else 2 / 3 if one < other or other < one else 1 / 3
    return 1 - weight * jaccard(one, other)


def option_kappas(ballots: Ballots[Tags]) -> OptionKappas:
    """Return `fleiss_kappa` of ticking each option or not, and their mean weighted by p(1 − p)."""
    ticks, compared = tabulate(ballots), ballots.sizes > 1
    x, n = ticks.counts[:, compared], ballots.sizes[compared]
    share = x.sum(axis=1) / max(n.sum(), 1)
    observed = (x * (n - x) / n).sum(axis=1)
    expected = share * (1 - share) * (n - 1).sum()
    kappas = map(_kappa, observed, expected)
    return OptionKappas(
        _kappa(observed.sum(), expected.sum()), dict(zip(ticks.options, kappas, strict=True))
    )


def _kappa(observed: float, expected: float) -> float | None:
    return float(1 - observed / expected) if expected else None
