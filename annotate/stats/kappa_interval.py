"""Kappa's standard error and 95% interval, treating the items as a random sample.

An item with n votes, x_k of them for label k, has the disagreement d = n − Σx_k² / n. With label
shares p_k, Q = 1 − Σp_k², T = Σn and M = Σ(n − 1), kappa is 1 − Σd / (QM). To first order, an item
moves it by −[d/Q − (1 − κ)h] / M, where

    h = n − 1 − 2M / (TQ) × Σp_k(x_k − n p_k)

is the item's part in the denominator: through its weight, and through the shares. The variance is
the sum of those moves squared, which with equal n is Gwet's (2014) linearised variance.

κ ± 1.96 SE fails where the sample happens to hold no split item, or no agreed item of a rare
label: the SE is then near 0. So, as in Wilson's interval for a proportion, each candidate κ is
judged by the variance that it would have itself. That variance comes from the observed items,
mixed with just enough unanimous items (above the estimate) or chance items (below) to reach it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotate.stats.votes import Floats, Integers


class Moments(NamedTuple):
    """Sums over the items of (d/Q)², (d/Q)h and h²; one entry for each kappa."""

    dd: Floats
    dh: Floats
    hh: Floats

    def squares(self, kappa: Floats) -> Floats:
        return np.maximum(self.dd - 2 * (1 - kappa) * self.dh + (1 - kappa) ** 2 * self.hh, 0)


@dataclass(frozen=True)
class Sample:
    """Several kappas on the same items: the overall one, or each label against the rest."""

    sizes: Integers  # each item's votes; two items or more
    kappa: Floats
    chance: Floats  # Q
    skew: Floats  # Σp³ − (Σp²)²: the variance of a random vote's label share
    seen: Moments

    def standard_errors(self) -> Floats:
        return np.sqrt(self.seen.squares(self.kappa) * self._scale())

    def intervals(self) -> tuple[Floats, Floats]:
        unanimous, by_chance = self._extremes()
        kappa, limit = self.kappa, _student_975(len(self.sizes) - 1) ** 2 * self._scale()

        def plausible(candidate: Floats, extreme: Moments, room: Floats) -> Floats:
            gap = np.abs(candidate - kappa)
            mixed = np.minimum(gap / np.maximum(room, 1e-12), 1)
            squares = (1 - mixed) * self.seen.squares(candidate)
            squares += mixed * extreme.squares(candidate)
            margin: Floats = limit * squares - gap**2
            return margin

        # No votes can disagree more than when every item splits evenly.
        floor = np.full_like(kappa, -len(self.sizes) / (self.sizes.sum() - len(self.sizes)))
        return (
            _find_end(kappa, np.minimum(floor, kappa), lambda k: plausible(k, by_chance, kappa)),
            _find_end(kappa, np.ones_like(kappa), lambda k: plausible(k, unanimous, 1 - kappa)),
        )

    def _scale(self) -> float:
        items = len(self.sizes)
        return items / (items - 1) / float(self.sizes.sum() - items) ** 2

    def _extremes(self) -> tuple[Moments, Moments]:
        """Return the expected moments of unanimous items, and of items with independent votes."""
        n = self.sizes.astype(float)
        chance, skew = self.chance, self.skew
        total, weight, squared = n.sum(), (n - 1).sum(), ((n - 1) ** 2).sum()
        pull = 2 * weight / (total * chance)
        spread = 2 * ((n - 1) / n).sum() * chance * (1 - chance)
        spread += 4 * ((n - 1) * (n - 2) / n).sum() * skew
        zero = np.zeros_like(chance)
        return (
            Moments(zero, zero, squared + pull**2 * skew * (n**2).sum()),
            Moments(
                squared + spread / chance**2,
                squared + 2 * pull * weight * skew / chance,
                squared + pull**2 * skew * total,
            ),
        )


def _find_end(inside: Floats, bound: Floats, margin: Callable[[Floats], Floats]) -> Floats:
    """Close in on the first point from `inside` to `bound` where `margin` turns negative."""
    step = bound - inside
    for _ in range(7):
        step = step / 16
        kept = margin(inside + step * np.arange(1, 16)[:, None]) >= 0
        inside = inside + step * np.logical_and.accumulate(kept).sum(axis=0)
    return np.where(np.abs(bound - inside) < 2 * np.abs(step), bound, inside)


def _student_975(freedom: int) -> float:
    """Return Student's t at 97.5%, to 0.2%. Importing scipy would double a small file's time."""
    if freedom == 1:
        return math.tan(0.475 * math.pi)
    if freedom == 2:
        return 0.95 * math.sqrt(2 / (1 - 0.95**2))
    # The Cornish–Fisher series in 1 / freedom (Abramowitz and Stegun, 26.7.5).
    terms = (1.959964, 2.372271, 2.822499, 2.555850, 1.589534)
    return sum(term / float(freedom) ** power for power, term in enumerate(terms))
