"""Labels, agreement and disputed items of a text question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from markupsafe import Markup

from annotate.questions.compared.analysis import Compared
from annotate.questions.compared.measures import Measure, Measures
from annotate.questions.question import Question
from annotate.questions.source import Description
from annotate.questions.text import shape
from annotate.questions.text.combine import METHODS, combine_ballots
from annotate.questions.text.copies import copied_texts
from annotate.questions.text.measures import text_measures
from annotate.questions.text.picture import compared_texts
from annotate.questions.text.question import FreeText


@dataclass(frozen=True)
class TextAnalysis(Compared[str]):
    methods: ClassVar = {**METHODS, "none": "The texts were not combined: every one was kept."}
    distance_name = "the edit distance in words, over the longer length"
    meanings: ClassVar = {"label": "the item's text"}
    layouts: ClassVar = {"hf-audio": "annotate.questions.text.formats:hf_audio"}

    @property
    def _asked(self) -> list[FreeText]:
        return [version for version in self.versions if isinstance(version, FreeText)]

    def declared(self, answered: Sequence[Question], current: Sequence[Question]) -> "TextAnalysis":
        """Combine as task.toml now says, since workers never see that setting."""
        now = current[0].model_dump(include={"combine"}) if current else {}
        return super().declared([q.model_copy(update=now) for q in answered], current)

    @property
    def default_method(self) -> str:
        return self._asked[0].combine if self._asked else "words"

    def implied_question(self) -> Question:
        return FreeText(name="text", kind="text", prompt="", max_length=shape.MAX_LENGTH)

    def canonical(self, cell: str, item: str) -> str:
        return shape.read_text_answer(cell)

    def read(self, answer: Any) -> str:
        # Votes are checked by now, and a label joined from them may exceed the limit on one.
        return str(answer)

    def combine(self, method: str) -> pd.DataFrame:
        ballots = self.ballots
        if method != "none":
            return combine_ballots(ballots, method)
        texts = [sorted(ballots.answers[part]) for part in ballots.by_item()]
        return ballots.frame(label=texts, agreement=np.full(len(texts), np.nan))

    def decided_cells(self, answer: str, method: str) -> dict[str, Any]:
        return {"label": [answer] if method == "none" else answer}

    def parts(self, answer: str) -> Iterable[str]:
        return ()

    def copies(self, votes: pd.DataFrame) -> Mapping[str, str]:
        return copied_texts(votes, should_differ=self.default_method == "none")

    def similarity(self, one: str, other: str) -> float:
        return 1 - shape.distance(one, other)

    def measures(self) -> Sequence[Measure]:
        return text_measures(self.ballots)

    def answer_sentences(self) -> Sequence[str]:
        limits = {version.expected for version in self._asked}
        return [f"Each vote was {limits.pop() if len(limits) == 1 else 'a free text'}."]

    def describe(self, agreement: Measures, method: str) -> Description:
        description = super().describe(agreement, method)
        if method != "none":
            return description
        columns = {"label": "a list of all the item's texts", "agreement": "empty"}
        return description._replace(
            analysis=[description.rule], columns={**description.columns, **columns}
        )

    def picture(self, item: str, answers: Sequence[str], label: str | None) -> Markup:
        cells: list[str] = []
        if self.items is not None and item in self.items.index:
            columns = [c for c in self.shown or self.items.columns if c in self.items]
            cells = [str(self.items.at[item, column]) for column in columns]
        return compared_texts(cells, answers, label)
