"""Turns a study's candidates into its items: one comparison on each row of items.csv."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from annotate.errors import InputError, StudyError
from annotate.messages import counted
from annotate.questions.comparison.question import Comparison
from annotate.questions.question import Shown
from annotate.stats.ranking.design import Design, Matchup
from annotate.study.folder.candidates import CANDIDATES_FILE, Candidate
from annotate.study.folder.items import Item
from annotate.tasks.model import TASK_FILE, Task


def comparisons_in(task: Task) -> list[Comparison]:
    return [question for question in task.questions if isinstance(question, Comparison)]


def designed_question(task: Task) -> Comparison:
    if question := next((each for each in comparisons_in(task) if each.compare), None):
        return question
    raise StudyError(
        f"No question in {TASK_FILE} has `compare`, so there are no comparisons to design. To add "
        "items of your own, use `annotate add`."
    )


def names_in(item: Item, question: Comparison) -> list[str]:
    """Name the candidate in each of the question's places."""
    columns = dict(zip(question.places, question.named_by, strict=False))
    return [
        item.cells.get(columns.get(place, ""), "").strip() or item.shown.get(place, place).strip()
        for place in question.places
    ]


class Designer:
    """Draws items that have no id yet. `columns` maps the task's fields to those of items.csv."""

    def __init__(
        self,
        task: Task,
        columns: Mapping[str, str],
        candidates: Iterable[Candidate],
        seed: int,
        earlier: Sequence[Item] = (),
    ) -> None:
        self._candidates = {candidate.key: candidate for candidate in candidates}
        available = defaultdict(list)
        for prompt, name in self._candidates:
            available[prompt].append(name)
        question = designed_question(task)
        self._prompt = [name for name in columns if name not in question.compare]
        if len(self._prompt) != any(available):
            raise StudyError(
                f"{TASK_FILE} no longer fits {CANDIDATES_FILE}. Besides the candidates, give it "
                f"{'one field, for the prompt' if any(available) else 'no field'}."
            )
        self._question, self._columns = question, columns
        self.size = len(question.compare)
        self._short = sum(len(names) < self.size for names in available.values())
        made = (Matchup(self._prompt_of(item), tuple(names_in(item, question))) for item in earlier)
        self._design = Design(available, self.size, earlier=made, seed=seed)

    def draw(self, count: int, needs: Iterable[tuple[str, str, float]] = ()) -> list[Item]:
        """Return up to `count` items: first to link the candidates, then by need, then evenly."""
        if count < 1:
            raise InputError(f"The number of comparisons is {count}. Give 1 or more.")
        links = list(self._design.connecting())
        if len(links) > count and self._design.is_connected:
            raise InputError(
                f"{counted(count, 'comparison')} cannot link all the candidates, so there would "
                f"be no ranking. Allow {len(links):,} at least, by --comparisons or the budget."
            )
        drawn = chain(links, self._design.neediest(needs), self._design.balanced())
        return [self._item(matchup) for matchup in islice(drawn, count)]

    def join(self, new: Iterable[Candidate], times: float) -> list[Item]:
        """Return items that show the new candidates so many `times` each, on average."""
        keys = {candidate.key for candidate in new}
        matchups = list(self._design.connecting())
        later = self._design.balanced({prompt for prompt, _ in keys})

        def shown(matchup: Matchup) -> int:
            return sum((matchup.prompt, name) in keys for name in matchup.candidates)

        wanted = times * len(keys) - sum(map(shown, matchups))
        while wanted > 0 and (matchup := next(later, None)):
            matchups.append(matchup)
            wanted -= shown(matchup)
        return [self._item(matchup) for matchup in matchups]

    def notes(self, drawn: int = 0, wanted: int = 0) -> Iterator[str]:
        if self._short:
            yield f"Prompts with fewer than {self.size} outputs are not compared: {self._short:,}."
        if drawn < wanted:
            yield (
                f"That is every comparison there is, so {drawn:,} and not {wanted:,}. For more "
                "votes, raise votes_per_item in study.toml."
            )
        if not self._design.is_connected:
            yield (
                "Some candidates share no prompt with the others, so there will be preferences "
                "but no ranking. For one, name each output's system, and share prompts."
            )

    def media_rows(self, candidates: Iterable[Candidate]) -> Iterator[Shown]:
        """Show each candidate in every place, so that all their files can be checked."""
        for candidate in candidates:
            yield self._item(Matchup(candidate.prompt, (candidate.name,) * self.size)).shown

    def _prompt_of(self, item: Item) -> str:
        return "".join(item.shown[field] for field in self._prompt)

    def _item(self, matchup: Matchup) -> Item:
        outputs = (self._candidates[matchup.prompt, name].output for name in matchup.candidates)
        texts = dict(zip(self._question.compare, outputs, strict=True))
        shown = {field: texts.get(field, matchup.prompt) for field in self._columns}
        cells = {self._columns[field]: text for field, text in shown.items()}
        names = zip(self._question.named_by, matchup.candidates, strict=False)
        return Item("", shown, cells | dict(names))
