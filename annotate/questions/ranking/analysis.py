"""Combined lists, agreement and the ranking from lists of candidates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from statistics import fmean
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from annotate.questions.compared.measures import Measure
from annotate.questions.comparison.analysis import ComparisonAnalysis, Picks, Vote
from annotate.questions.comparison.question import loaded
from annotate.questions.comparison.texts import written
from annotate.questions.question import as_text
from annotate.questions.ranking.combine import METHODS, combine_ballots
from annotate.questions.ranking.question import RankingQuestion
from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.ranking.lists import rank_lists

_ANY = RankingQuestion(name="ranking", kind="ranking", prompt="")


@dataclass(frozen=True)
class RankingAnalysis(ComparisonAnalysis):
    methods: ClassVar[Mapping[str, str]] = METHODS
    distance_name = "the share of pairs in opposite order"
    meanings: ClassVar[Mapping[str, str]] = {"label": "the candidates' names, the best first"}
    task = "put an item's candidates in order"

    def read(self, answer: Any) -> Picks:
        return tuple(loaded(answer) if isinstance(answer, str) else answer)

    def shaped(self, picks: Picks) -> list[str]:
        return list(picks)

    def canonical(self, cell: str, item: str) -> str:
        names, lineup = (
            self.read(_ANY.canonical(as_text(written(cell) or cell))),
            self.lineups[item],
        )
        return as_text(list(map(lineup.find, names)) if lineup.names else names)

    @property
    def default_method(self) -> str:
        return super().default_method if self.workers_known else "borda"

    def combine(self, method: str) -> pd.DataFrame:
        return combine_ballots(self.ballots, method)

    def similarity(self, one: Picks, other: Picks) -> float:
        """Return the share of their common pairs that two lists have the same way round."""
        common = len(set(one).intersection(other))
        pairs = common * (common - 1) // 2
        return len(_pairs(one) & _pairs(other)) / pairs if pairs else 0.5

    def measures(self) -> Sequence[Measure]:
        each = (_concordance(self.ballots.answers[part]) for part in self.ballots.by_item())
        known = [w for w in each if w is not None]
        note = "Kendall's W: the mean over the items with several lists of the same candidates."
        own = Measure("kendall_w", "Kendall's W", fmean(known) if known else None, note=note)
        return [own, *super().measures()]

    def beaten(self, picks: Picks, shown: Picks) -> Iterable[tuple[str, str]]:
        return combinations(picks, 2)

    def cells(self, vote: Vote, names: Mapping[str, str]) -> Mapping[str, Any] | None:
        # Of two outputs of one system, the better would flatter it, so neither counts.
        listed = [names.get(label, label) for label in vote.picks]
        order = [name for name in listed if listed.count(name) == 1]
        return {"order": order} if order[1:] else None

    def rank(self, comparisons: pd.DataFrame) -> Ranking:
        return rank_lists(comparisons, seed=self.seed)

    def implied_question(self) -> RankingQuestion:
        return _ANY


@lru_cache(maxsize=2048)
def _pairs(order: Picks) -> frozenset[tuple[str, str]]:
    return frozenset(combinations(order, 2))


def _concordance(lists: Sequence[Picks]) -> float | None:
    if len(lists) < 2 or len(set(map(frozenset, lists))) > 1:
        return None
    ranks = np.argsort(np.array(lists), axis=1)
    return float(ranks.mean(axis=0).var() / ranks[0].var())
