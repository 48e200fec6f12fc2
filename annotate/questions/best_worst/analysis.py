"""Labels, agreement and the ranking from choices of a best and a worst."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from annotate.errors import InputError
from annotate.questions.best_worst.question import ENDS, BestWorst
from annotate.questions.comparison.analysis import ComparisonAnalysis, Picks, Vote
from annotate.questions.comparison.question import loaded
from annotate.questions.comparison.texts import written
from annotate.questions.question import as_text
from annotate.stats.ranking.best_worst import rank_best_worst
from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.votes import hash_ids

_ANY = BestWorst(name="ends", kind="best-worst", prompt="")


@dataclass(frozen=True)
class BestWorstAnalysis(ComparisonAnalysis):
    methods: ClassVar[Mapping[str, str]] = {
        "majority": "Each tuple's best and worst are the candidates with the highest and the "
        "lowest count of votes as best less votes as worst; equal counts were drawn at random."
    }
    distance_name = "the share of the two choices that differ"
    meanings: ClassVar[Mapping[str, str]] = {"label": "the names of the `best` and the `worst`"}
    task = "chose the best and the worst of an item's candidates"

    def read(self, answer: Any) -> Picks:
        table = loaded(answer) if isinstance(answer, str) else answer
        return tuple(table[end] for end in ENDS)

    def shaped(self, picks: Picks) -> dict[str, str]:
        return dict(zip(ENDS, picks, strict=True))

    def canonical(self, cell: str, item: str) -> str:
        lineup, table = self.lineup(item), written(cell)
        if not isinstance(table, dict) or table.keys() != set(ENDS):
            raise InputError(f"{cell[:80]!r} is not an answer. Use {_ANY.expected}.")
        best = lineup.find(str(table["best"]).strip())
        if best == (worst := lineup.find(str(table["worst"]).strip(), [best])):
            raise InputError(f"{best[:80]!r} is both the best and the worst. Change one of them.")
        return as_text(self.shaped((best, worst)))

    def combine(self, method: str) -> pd.DataFrame:
        ballots = self.ballots
        parts = zip(ballots.items, ballots.by_item(), strict=True)
        return ballots.frame(
            label=[self._ends(item, ballots.answers[part]) for item, part in parts]
        )

    def similarity(self, one: Picks, other: Picks) -> float:
        return ((one[0] == other[0]) + (one[1] == other[1])) / 2

    def beaten(self, picks: Picks, shown: Picks) -> Iterable[tuple[str, str]]:
        best, worst = picks
        between = [label for label in shown if label not in picks]
        return [(best, worst), *((best, b) for b in between), *((b, worst) for b in between)]

    def cells(self, vote: Vote, names: Mapping[str, str]) -> Mapping[str, Any]:
        best, worst = (names[label] for label in vote.picks)
        return {"shown": [names[label] for label in vote.shown], "best": best, "worst": worst}

    def rank(self, comparisons: pd.DataFrame) -> Ranking:
        return rank_best_worst(comparisons, seed=self.seed)

    def words(self, answer: Picks) -> str:
        return super().words((answer[0], "…", answer[1]))

    def implied_question(self) -> BestWorst:
        return _ANY

    def _ends(self, item: str, answers: Sequence[Picks]) -> dict[str, str]:
        net = Counter(best for best, _ in answers)
        net.subtract(worst for _, worst in answers)
        draws = hash_ids(net, salt=f"ends:{self.seed}:{item}").tolist()
        ordered = [label for *_, label in sorted(zip(net.values(), draws, net, strict=True))]
        return self.shaped((ordered[-1], ordered[0]))
