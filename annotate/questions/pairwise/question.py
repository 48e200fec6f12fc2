"""The answers and keys of a question that asks for the better of two candidates."""

from collections.abc import Mapping, Sequence

from annotate.errors import InputError
from annotate.messages import phrase
from annotate.questions.comparison.question import Comparison
from annotate.questions.question import Answer, Key, Schema, Shown, enum_schema
from annotate.questions.tables import Field

TIE = "tie"


class Pairwise(Comparison, frozen=True):
    analysis = "annotate.questions.pairwise.analysis:PairwiseAnalysis"
    sizes = range(2, 3)

    ties: bool = False

    def check(self, fields: Sequence[Field]) -> None:
        super().check(fields)
        if barred := next((p for p in self.places if p.lower() == TIE or "|" in p), None):
            raise InputError(f"{barred!r} would not read as one candidate in a key. Rename it.")

    @property
    def branches(self) -> Mapping[str, str]:
        return {answer: answer for answer in self.constant_answers}

    @property
    def expected(self) -> str:
        return " or ".join(self.constant_answers) if self.places else "the winner's name"

    def canonical(self, text: str) -> str:
        if text.strip().lower() != TIE:
            return self.read_place(text)
        if not self.ties:
            raise InputError(f"The question has no ties. Use {self.expected}, or set ties = true.")
        return TIE

    def answer_for(self, order: Sequence[str]) -> str:
        return order[0]

    def describe(self, answer: str) -> Answer:
        text = phrase("About the same") if answer == TIE else self.text_of(answer)
        return Answer(answer, answer, text)

    def read_key(self, cell: str, item: Shown) -> list[str]:
        """Read one answer, or several joined with |."""
        return sorted({self.read_answer(part, item) for part in cell.split("|")})

    def write_key(self, key: Key) -> str:
        return "|".join(key)

    def key_kind(self, key: Key) -> str:
        return self.write_key(key)

    def guess_rate(self, key: Key) -> float:
        """A guesser may have the wit never to choose a tie."""
        return max(len(key) / (2 + (TIE in key)), 0.5)

    @property
    def constant_answers(self) -> Sequence[str]:
        return [*self.places, TIE] if self.ties else self.places

    def test_answers(self, key: Key, item: Shown) -> Sequence[str]:
        return self.constant_answers

    @property
    def reply_schema(self) -> Schema:
        return enum_schema([*self.candidate_schema["enum"], *[TIE] * self.ties])

    @property
    def reply_hint(self) -> str:
        return "the candidate that you choose" + f', or "{TIE}"' * self.ties

    def reconciled(self, answers: Sequence[str]) -> str | None:
        """A choice that changes with the order is no preference."""
        return super().reconciled(answers) or (TIE if self.ties else None)
