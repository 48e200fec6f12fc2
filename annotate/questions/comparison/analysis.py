"""What the results of every comparison share: candidates' names, α, biases and the leaderboard."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from statistics import fmean
from typing import Any, ClassVar, NamedTuple, Self
from unicodedata import normalize

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted, listed, shortened, signed
from annotate.questions.compared.analysis import Compared
from annotate.questions.compared.measures import Measure, Measures
from annotate.questions.comparison.lineups import Lineup, Lineups, is_sorted, read_order
from annotate.questions.comparison.question import ADAPTIVE, ROUND
from annotate.questions.comparison.texts import length
from annotate.questions.leaderboard import Leaderboard, plotted, score_table
from annotate.questions.question import Question, as_text
from annotate.questions.source import Description
from annotate.stats.ballots import Ballots
from annotate.stats.ranking.leaderboard import Ranking
from annotate.stats.shares import Share, clustered_share
from annotate.tables.grid import text_key

Picks = tuple[str, ...]
"""The candidates that an answer names, the better first. A tie names none."""

# Ids that are sorted this often were not written in the order that workers saw.
_SORTED = 0.95


class Vote(NamedTuple):
    item: str
    picks: Picks
    shown: Picks
    is_ordered: bool
    """`shown` is in the order that the worker saw."""


class ComparisonAnalysis(Compared[Picks]):
    ranks = True
    layouts: ClassVar[Mapping[str, str]] = {
        "preferences": "annotate.questions.comparison.preferences:preferences"
    }
    task: ClassVar[str]
    """What a worker did, after "Each vote"."""

    @abstractmethod
    def shaped(self, picks: Picks) -> Any:
        """Return an answer as a label holds it."""

    @abstractmethod
    def beaten(self, picks: Picks, shown: Picks) -> Iterable[tuple[str, str]]:
        """Yield the winner and the loser of each pair that an answer decides."""

    @abstractmethod
    def cells(self, vote: Vote, names: Mapping[str, str]) -> Mapping[str, Any] | None:
        """Return a vote's row for the statistics, or None if it sets no two names apart."""

    @abstractmethod
    def rank(self, comparisons: pd.DataFrame) -> Ranking: ...

    @cached_property
    def lineups(self) -> Lineups:
        return Lineups(self)

    def declared(self, answered: Sequence[Question], current: Sequence[Question]) -> Self:
        """Put the candidates' names where the answers and their orders have places."""
        source = super().declared(answered, current)

        def named(votes: pd.DataFrame) -> pd.DataFrame:
            labels, orders = [], []
            for item, answer, order in votes.reindex(columns=["item", "label", "order"]).to_numpy():
                labels.append(source.as_vote(answer, item))
                shown = [source.lineups[item].label_at[place] for place in read_order(order)]
                orders.append(as_text(shown) if shown else None)
            return votes.assign(label=pd.array(labels, "str"), order=pd.array(orders, "str"))

        left_out = None if self.left_out is None else named(self.left_out)
        return replace(source, votes=named(self.votes), left_out=left_out)

    def as_vote(self, answer: str, item: str) -> str:
        return self._renamed(answer, self.lineups[item].label_at)

    def as_posted(self, cell: str, item: str) -> str:
        places = {label: place for place, label in self.lineups[item].label_at.items()}
        return self._renamed(self.canonical(cell, item), places)

    def _renamed(self, answer: str, names: Mapping[str, str]) -> str:
        return as_text(self.shaped(tuple(names[pick] for pick in self.read(answer))))

    def lineup(self, item: str) -> Lineup:
        """Return the candidates of a result file's item, which must list them."""
        if len((lineup := self.lineups[item]).names) < 2:
            raise InputError(
                f"The item {item[:80]!r} does not name two candidates. "
                "Fill in any blank name. In an id, join their names with |, as in a|b."
            )
        return lineup

    # Agreement

    def exchangeable(self) -> Ballots[Picks]:
        """Number the candidates, or votes on different items could not agree by chance."""
        ballots, answers = self.ballots, []
        for item, part in zip(ballots.items, ballots.by_item(), strict=True):
            given = ballots.answers[part]
            labels = self.lineups[item].labels or sorted(set().union(*given))
            numbers = {label: str(number) for number, label in enumerate(labels)}
            answers += [tuple(map(numbers.__getitem__, picks)) for picks in given]
        return replace(ballots, answers=answers)

    def measures(self) -> Sequence[Measure]:
        ranking = self._ranking
        halves = None if isinstance(ranking, InputError) else ranking.split_half
        note = (
            "Split-half reliability: Spearman's correlation between the candidates' scores from "
            "random halves of the votes, uncorrected."
        )
        biases = [
            Measure(f"{key}_share", f"the {who}'s win rate", bias.share)
            for key, who, bias in zip(
                ("left", "longer"), ("left side", "longer text"), self._biases, strict=True
            )
            if bias
        ]
        reliability = None if pd.isna(halves) else halves
        return [Measure("split_half", "split-half reliability", reliability, note=note), *biases]

    def parts(self, answer: Picks) -> Iterable[str]:
        return answer[:1] or [self.words(answer)]

    def words(self, answer: Picks) -> str:
        return " > ".join(shortened(name, 40) for name in answer)

    # The leaderboard

    @cached_property
    def cast(self) -> list[Vote]:
        """A vote for each row of `votes`."""
        read, votes = cache(self.read), self.votes
        orders = votes["order"].tolist() if "order" in votes else [None] * len(votes)

        @cache
        def shown(lineup: Lineup, order: object) -> Picks:
            labels = lineup.label_at | {label: label for label in lineup.labels}
            return tuple(labels[word] for word in read_order(order) if word in labels)

        cast = []
        for item, label, order in zip(
            *(votes[c].tolist() for c in ("item", "label")), orders, strict=True
        ):
            picks, lineup = read(label), self.lineups[item]
            seen = shown(lineup, order)
            if len(seen) > 1 and set(picks) <= set(seen):
                cast.append(Vote(item, picks, seen, True))
            else:
                cast.append(Vote(item, picks, self._offered(lineup, picks), self._ids_have_sides))
        return cast

    @property
    def details(self) -> Mapping[str, Sequence[str | None]]:
        orders = [as_text(vote.shown) if vote.is_ordered else None for vote in self.cast]
        return {"order": orders} if any(orders) else {}

    @property
    def prompts(self) -> Mapping[str, str]:
        return self._prompts

    def comparisons(self) -> pd.DataFrame:
        rows = {
            at: row
            for at, vote in enumerate(self.cast)
            if (row := self.cells(vote, self.lineups[vote.item].name_of))
        }
        return pd.concat(
            [self._groups.iloc[list(rows)], pd.DataFrame(list(rows.values()), list(rows))], axis=1
        )

    def leaderboard(self) -> Leaderboard:
        if isinstance(self._ranking, InputError):
            raise self._ranking
        used, notes = self._comparisons, []
        if alone := len(self.votes) - len(used):
            notes.append(f"Left out: {counted(alone, 'vote')} on a candidate against itself.")
        notes += _lookalikes(self._ranking.table["candidate"])
        left, longer = self._biases
        if self._ids_have_sides:
            notes.append("Each id is taken to list its candidates in the order they were shown.")
        elif not any(vote.is_ordered for vote in self.cast):
            notes.append("The votes do not record which candidate was on the left.")
        workers, prompts = (used[c].nunique() if c in used else None for c in ("worker", "prompt"))
        return Leaderboard(
            self.question,
            self._ranking,
            len(used),
            workers,
            prompts,
            left,
            longer,
            notes,
            self.simulated,
        )

    # Words

    def answer_sentences(self) -> Sequence[str]:
        sentences = [f"Each vote {self.task}."]
        if self.versions and all(vote.is_ordered for vote in self.cast):
            sentences.append("The candidates' order was drawn at random for each worker and item.")
        if self.versions and all(question.named_by for question in self.lineups.asked):
            sentences.append("The candidates were not labelled with their names.")
        if self.items is not None and ROUND in self.items:
            rounds = self.items[ROUND].reindex(self.votes["item"].unique())
            if later := int((rounds == ADAPTIVE).sum()):
                sentences.append(
                    f"Of the items, {later:,} came from adaptive rounds, which favoured the "
                    "comparisons that the ranking so far was least sure of."
                )
        return sentences

    def describe(self, agreement: Measures, method: str) -> Description:
        described = super().describe(agreement, method)
        if isinstance(ranking := self._ranking, InputError):
            return described
        return described._replace(analysis=[*described.analysis, ranking.method, ranking.intervals])

    def report_values(self, agreement: Measures, method: str) -> Mapping[str, Any]:
        from annotate import plots  # matplotlib is slow to import

        if isinstance(self._ranking, InputError):
            return {"scores": None, "why_no_scores": str(self._ranking)}
        rows, title = plotted(board := self.leaderboard())
        alt = plots.alt_text("Scores", {row.name: signed(row.value) for row in rows})
        plot = plots.score_plot(rows, title, alt)
        return {"scores": score_table(board), "plot": plot, "plotted": len(rows)}

    def _offered(self, lineup: Lineup, picks: Picks) -> Picks:
        """Return the candidates of a vote with no order. A task's versions may differ in them."""
        versions = (tuple(lineup.label_at[p] for p in q.places) for q in self.lineups.asked)
        return next((v for v in versions if set(picks) <= set(v)), lineup.labels or picks)

    @cached_property
    def _ids_have_sides(self) -> bool:
        if self.versions or "order" in self.votes:
            return False
        lineups = [self.lineups[item] for item in self.votes["item"].unique()]
        if not all(each.names and each.names == each.places for each in lineups):
            return False
        return fmean(is_sorted(each.names) for each in lineups) < _SORTED

    @cached_property
    def _prompts(self) -> Mapping[str, str]:
        """One prompt for all items is an instruction, and no sample of prompts."""
        prompts = self.lineups.prompts
        return prompts if len(set(prompts.values())) > 1 else {}

    @cached_property
    def _groups(self) -> pd.DataFrame:
        """What votes can have in common: `item`, and `worker` and `prompt` where known."""
        groups = self.votes[["item", "worker"][: 1 + self.workers_known]].reset_index(drop=True)
        if not self.prompts:
            return groups
        return groups.assign(
            prompt=[self.prompts.get(item, item) for item in groups["item"].tolist()]
        )

    @cached_property
    def _comparisons(self) -> pd.DataFrame:
        return self.comparisons()

    @cached_property
    def _ranking(self) -> Ranking | InputError:
        """The ranking, or why there is none: labels and agreement need no connected design."""
        if self._comparisons.empty:
            return InputError(f"No vote of {self.name} compares two different candidates.")
        try:
            return self.rank(self._comparisons)
        except InputError as error:
            return error

    @cached_property
    def _biases(self) -> tuple[Share | None, Share | None]:
        """How often the earlier of two candidates won, and how often the longer."""
        texts, measured = {} if self.lineups.are_media else self.lineups.texts, cache(length)
        earlier, longer = [], []
        for at, (item, picks, shown, is_ordered) in enumerate(self.cast):
            labels = self.lineups[item].label_at
            sizes = {labels[p]: measured(texts[p][item]) for p in texts if p in labels}
            for winner, loser in self.beaten(picks, shown) if is_ordered or sizes else ():
                if is_ordered:
                    earlier.append((at, shown.index(winner) < shown.index(loser)))
                if 0 < sizes.get(winner, 0) != sizes.get(loser, 0) > 0:
                    longer.append((at, sizes[winner] > sizes[loser]))
        return self._share(earlier), self._share(longer)

    def _share(self, pairs: Sequence[tuple[int, bool]]) -> Share | None:
        rows, hits = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        groups = (pd.factorize(column)[0][rows] for _, column in self._groups.items())
        return clustered_share(hits.astype(float), [rows, *groups])


def _lookalikes(names: Iterable[str]) -> list[str]:
    """Point out names that may be one candidate's. Words can differ so, and are never merged."""
    spellings = defaultdict(list)
    for name in names:
        spellings[text_key(normalize("NFKC", name)).rstrip(".")].append(shortened(name, 40))
    alike = [each for each in spellings.values() if each[1:]]
    return [
        f"Ranked as different candidates: {listed(each)} ({counted(len(alike), 'such set')}). "
        "If they are one, spell them alike."
        for each in alike[:1]
    ]
