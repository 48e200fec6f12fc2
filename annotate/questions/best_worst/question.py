"""The answers and keys of a question that asks for the best and the worst of a few candidates."""

import json
from collections.abc import Sequence

from pydantic import Field as Setting

from annotate.errors import InputError
from annotate.questions.comparison.question import Comparison, loaded
from annotate.questions.question import Answer, Key, Schema, Shown, as_text, record_schema
from annotate.questions.tables import Field, Line

ENDS = ("best", "worst")


class BestWorst(Comparison, frozen=True):
    analysis = "annotate.questions.best_worst.analysis:BestWorstAnalysis"
    is_compound = True
    sizes = range(3, 27)

    ends: tuple[Line, ...] = ()
    """What workers read in place of "Best" and "Worst"."""
    pass_mark: float = Setting(default=0.5, gt=0, le=1)
    """The share of a control's two ends that must be right."""

    def check(self, fields: Sequence[Field]) -> None:
        super().check(fields)
        if self.ends and not len(self.ends) == len(set(self.ends)) == 2:
            raise InputError('ends needs two different texts, as in ["Most", "Least"].')

    @property
    def expected(self) -> str:
        return f"a best and a worst, such as {self.answer_for(self.places or 'ab')}"

    def canonical(self, text: str) -> str:
        table = loaded(text)
        if not isinstance(table, dict) or table.keys() != set(ENDS):
            raise InputError(f"{text[:80]!r} is not an answer. Use {self.expected}.")
        best, worst = (self.read_place(table[end]) for end in ENDS)
        if best == worst:
            raise InputError(f"{best[:80]!r} is both the best and the worst. Change one of them.")
        return self.answer_for([best, worst])

    def answer_for(self, order: Sequence[str]) -> str:
        return as_text({"best": order[0], "worst": order[-1]})

    def describe(self, answer: str) -> Answer:
        return Answer(answer, answer, " > … > ".join(map(self.text_of, _ends(answer))))

    def is_right(self, answer: str, key: Key) -> bool:
        best, worst = _ends(answer)
        return any(((best == b) + (worst == w)) / 2 >= self.pass_mark for b, w in map(_ends, key))

    @property
    def close_enough(self) -> str:
        if self.pass_mark <= 0.5:
            return "its best or its worst was the key's"
        return "both its best and its worst were the key's"

    def guess_rate(self, key: Key) -> float:
        size = len(self.places) or self.sizes[0]
        return (2 * size - 3 if self.pass_mark <= 0.5 else 1) / (size * (size - 1))

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        wrong = (a for a in super().test_answers(key, item) if not self.is_right(a, key))
        return sorted({*key, self.answer_for(_ends(key[0])[::-1]), *wrong})

    @property
    def reply_schema(self) -> Schema:
        return record_schema(**dict.fromkeys(ENDS, self.candidate_schema))

    @property
    def reply_hint(self) -> str:
        best, worst = (f" ({end})" for end in self.ends) if self.ends else ("", "")
        return f"the best candidate{best}, and another as the worst{worst}"


def _ends(answer: str) -> list[str]:
    table = json.loads(answer)
    return [table[end] for end in ENDS]
