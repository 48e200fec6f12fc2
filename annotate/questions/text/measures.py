"""How far the texts on one item agree."""

from statistics import fmean

from annotate.questions.compared.measures import Measure
from annotate.questions.text.shape import distance
from annotate.stats.ballots import Ballots
from annotate.stats.distance_alpha import compared_pairs


def text_measures(ballots: Ballots[str]) -> list[Measure]:
    """Average over each item's pairs of texts, and then over the items that have a pair."""
    groups = (ballots.answers[part] for part in ballots.by_item())
    items = [
        [distance(group[a], group[b]) for a, b in compared_pairs(len(group))]
        for group in groups
        if len(group) > 1
    ]
    return [
        Measure(
            "word_agreement",
            "word agreement",
            1 - fmean(map(fmean, items)) if items else None,
            note="Word agreement: 1 minus that distance, between two texts on one item.",
        ),
        Measure(
            "exact_agreement",
            "exact agreement",
            fmean(apart.count(0) / len(apart) for apart in items) if items else None,
            note="Exact agreement: how often two such texts differ only in case or punctuation.",
        ),
    ]
