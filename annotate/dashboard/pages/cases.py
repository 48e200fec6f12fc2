"""One question on one item, as the index has it: its votes in words, and in a frame."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.responses import Response

from annotate.dashboard.pages.rendering import frame, frame_notice
from annotate.dashboard.pages.visit import Visit
from annotate.dashboard.views import Vote
from annotate.errors import AnnotateError
from annotate.messages import counted
from annotate.questions.question import Question
from annotate.study.journal import decisions
from annotate.study.journal.store import Row
from annotate.tasks.case import Drawing, render_case
from annotate.tasks.media import displayed, hosted_guide, inline_address
from annotate.tasks.model import Task, parse_published_task

MOST_DRAWN = 12


@dataclass(frozen=True)
class Case:
    visit: Visit
    row: sqlite3.Row

    @classmethod
    def find(cls, visit: Visit, item: str, question: str) -> Self:
        if (row := visit.index.outcome(item, question)) is None:
            raise HTTPException(404)
        return cls(visit, row)

    @classmethod
    def asked(cls, visit: Visit) -> Self:
        return cls.find(visit, visit.asked("item"), chosen_question(visit))

    @property
    def query(self) -> str:
        return urlencode({"item": self.row["id"], "question": self.row["question"]})

    @cached_property
    def task(self) -> Task:
        return parse_published_task(*self.visit.index.fact("task"))

    @property
    def question(self) -> Question | None:
        """None if the task no longer asks it, or is a website template."""
        return next((q for q in self.task.questions if q.name == self.row["question"]), None)

    @cached_property
    def shown(self) -> dict[str, str]:
        return {**{field.name: "" for field in self.task.fields}, **json.loads(self.row["shown"])}

    @cached_property
    def votes(self) -> list[Vote]:
        return [Vote(*vote) for vote in json.loads(self.row["votes"])]

    def history(self) -> Sequence[Row]:
        """List the decisions on it, of which the last stands."""
        return decisions.history(self.visit.folder, (self.row["id"], self.row["question"]))

    def tally(self) -> list[tuple[str, int]]:
        """Count the votes that count, by the words that workers read."""
        texts = self.question.labels if self.question else {}
        counting = (vote for vote in self.votes if vote.counts)
        return Counter(
            texts.get(vote.words, vote.words) + " (in reverse)" * vote.is_reversed
            for vote in counting
        ).most_common()

    def words(self, answer: str) -> str:
        """Word a decision, which may be from another version of the question."""
        question = self.question
        if not question or answer in question.labels or not question.parse(answer, self.shown):
            return answer
        return question.describe(answer).text

    def alike(self) -> list[tuple[str, str | None]]:
        """Caption each distinct answer that counts with its number of votes."""
        given = Counter(vote.posted for vote in self.votes if vote.counts).most_common()
        return [(counted(number, "vote"), posted) for posted, number in given]

    def frame(self, answers: list[tuple[str, str | None]], start: str | None = None) -> Response:
        """Show the item, with the captioned answers on it if its kind draws them."""
        question, drawings, is_asked = self.question, [], start is not None
        for caption, posted in answers if question and question.is_drawn else ():
            if question and posted and (answer := question.parse(posted, self.shown)):
                drawings.append(Drawing(caption, question.describe(answer)))
        try:
            row = displayed(self.task, self.shown, self.visit.folder, inline_address)
            guide = hosted_guide(self.task, self.visit.folder, inline_address) if is_asked else None
        except AnnotateError:
            return frame_notice("The item's image or recording cannot be read.")
        return frame(render_case(self.task, question, row, drawings[:MOST_DRAWN], start, guide))


def chosen_question(visit: Visit) -> str:
    """Return the question that the address names, or else the first."""
    names = list(visit.index.fact("questions")) or [""]
    return visit.asked("question") if visit.asked("question") in names else str(names[0])
