"""Winners, agreement and the ranking from choices between two candidates."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from annotate.errors import InputError
from annotate.questions.comparison.analysis import ComparisonAnalysis, Picks, Vote
from annotate.questions.pairwise.question import TIE, Pairwise
from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.ranking.pairs import rank_pairs

_TIES = re.compile(r"(?:tie|draw|equal|same)(?: ?\(.*\))?|both[ _]?(?:bad|good)", re.IGNORECASE)


@dataclass(frozen=True)
class PairwiseAnalysis(ComparisonAnalysis):
    methods: ClassVar[Mapping[str, str]] = {
        "majority": "Each pair was labelled with its most frequent answer, or as a tie if two "
        "answers were equally frequent."
    }
    distance_name = "the nominal distance"
    meanings: ClassVar[Mapping[str, str]] = {"label": "the name of the winner, or `tie`"}
    task = "compared two candidates"

    def read(self, answer: Any) -> Picks:
        return () if answer == TIE else (str(answer),)

    def shaped(self, picks: Picks) -> str:
        return picks[0] if picks else TIE

    def canonical(self, cell: str, item: str) -> str:
        lineup, cell = self.lineup(item), cell.strip()
        if len(lineup.names) > 2:
            raise InputError(
                f"The item {item[:80]!r} names more than two candidates. Check --kind."
            )
        return TIE if cell not in lineup.names and _TIES.fullmatch(cell) else lineup.find(cell)

    def combine(self, method: str) -> pd.DataFrame:
        answers = self.ballots.answers
        return self.ballots.frame(label=[_winner(answers[part]) for part in self.ballots.by_item()])

    def similarity(self, one: Picks, other: Picks) -> float:
        return float(one == other)

    def beaten(self, picks: Picks, shown: Picks) -> Iterable[tuple[str, str]]:
        return [(winner, other) for winner in picks for other in shown if other != winner]

    def cells(self, vote: Vote, names: Mapping[str, str]) -> Mapping[str, Any] | None:
        left, right = (names[label] for label in vote.shown)
        outcome = float(vote.picks[0] == vote.shown[0]) if vote.picks else 0.5
        return None if left == right else {"left": left, "right": right, "outcome": outcome}

    def rank(self, comparisons: pd.DataFrame) -> Ranking:
        sides_known = all(vote.is_ordered for vote in self.cast)
        return rank_pairs(comparisons, sides_known=sides_known, seed=self.seed)

    def words(self, answer: Picks) -> str:
        return super().words(answer) or TIE

    def answer_sentences(self) -> Sequence[str]:
        ties = {q.ties for q in self.versions if isinstance(q, Pairwise)}
        allowed = [f"Ties were {'' if tie else 'not '}allowed." for tie in ties]
        if len(ties) > 1:
            allowed = ["Ties were allowed in only some versions of the task."]
        return [*super().answer_sentences(), *allowed]

    def implied_question(self) -> Pairwise:
        return Pairwise(name="winner", kind="pairwise", prompt="", ties=True)


def _winner(answers: Sequence[Picks]) -> str:
    (first, most), *others = Counter(answers).most_common()
    return TIE if not first or any(votes == most for _, votes in others) else first[0]
