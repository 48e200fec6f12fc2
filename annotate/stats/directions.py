"""A pair that is judged in both orders: the second order's id, and SICK's rule for entailment."""

REVERSED = ":BA"
"""After a pair's id, it names the same pair with its second sentence shown first."""

ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")


def pair_label(
    forward: str | None,
    backward: str | None,
    *,
    neutral: str = "neutral",
    contradiction: str = "contradiction",
) -> str | None:
    """Return the label of A to B, but neutral for a contradiction that holds only one way.

    This is the rule behind SICK (Marelli et al. 2014). None stands for a direction without
    votes, and is returned if the label depends on one.
    """
    if forward != contradiction:
        return forward
    if backward is None:
        return None
    return contradiction if backward == contradiction else neutral
