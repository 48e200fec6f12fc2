"""The rule that judges a worker by control accuracy."""

import math
from fractions import Fraction

MIN_ACCURACY = 0.5
"""The mark of Pavlick et al. (2015). Exactly half passes."""


def meets_mark(correct: int, seen: int, min_accuracy: float = MIN_ACCURACY) -> bool:
    """Compare with the mark in exact fractions: as floats, 0.55 × 100 is more than 55."""
    return correct >= Fraction(str(min_accuracy)) * seen


def accuracy_text(share: float, decimals: int = 0) -> str:
    """Format a percentage rounded down, so that a score just under the mark never reads as it."""
    steps = math.floor(round(share * 10 ** (2 + decimals), 9))  # 0.29 × 100 is under 29
    return f"{steps / 10**decimals:.{decimals}f}%"
