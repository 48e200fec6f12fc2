"""A study's prompts for one model: which are still to be sent, and what the replies come to."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple, TypeVar

from annotate.annotators.buying import Buyer
from annotate.annotators.prompts import Prompt, Prompter
from annotate.annotators.reading import Reading, joined, read_reply
from annotate.annotators.summary import ModelRun
from annotate.messages import Progress, counted, tracked
from annotate.questions.question import Question
from annotate.study import replies
from annotate.study.folder.controls import Control
from annotate.study.folder.digest import digest
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.quality.rules import grade_control

NOT_ASKED = "no reply yet"
_SHORT_ANSWER_TOKENS, _LONG_ANSWER_TOKENS = 15, 100

Slot = TypeVar("Slot", Item, Control)


class _Ask(NamedTuple):
    """What is kept of a prompt, which can hold images."""

    digest: str
    questions: Sequence[Question]
    tokens: int
    most: float


class _Case(NamedTuple):
    slot: Item | Control
    asks: Sequence[_Ask]


Wanted = dict[str, tuple[_Case, int]]


class Run:
    def __init__(
        self,
        inputs: Inputs,
        prompter: Prompter,
        buyer: Buyer,
        slots: Sequence[Item | Control],
        progress: Progress | None,
    ) -> None:
        self._task, self._prompter, self._buyer = inputs.task, prompter, buyer
        self._cases = [
            _Case(
                slot,
                [
                    _Ask(p.digest, p.questions, p.tokens(), buyer.most(p))
                    for p in prompter.prompts(slot.shown)
                ],
            )
            for slot in tracked(slots, "Writing prompts", progress)
        ]

    def wanted(self, within: int | None, *, retry: bool) -> Wanted:
        """Return the prompts to send, by digest, each as its case and its place there."""
        return {
            ask.digest: (case, place)
            for case in self._cases[:within]
            for place, ask in enumerate(case.asks)
            if ask.digest not in self._buyer.stored or (retry and self._read(case, ask).fault)
        }

    def prompts(self, wanted: Wanted, progress: Progress | None) -> Iterator[Prompt]:
        for case, place in tracked(wanted.values(), "Asking the model", progress):
            yield self._prompter.prompts(case.slot.shown)[place]

    def plan(self, url: str, wanted: Wanted, cap: int | None, parallel: int) -> ModelRun:
        buyer, asks = self._buyer, [case.asks[place] for case, place in wanted.values()]
        each = sum(
            _SHORT_ANSWER_TOKENS if q.has_kappa else _LONG_ANSWER_TOKENS
            for q in self._task.questions
        )
        tokens = sum(ask.tokens for ask in asks), len(asks) * min(each, buyer.max_tokens)
        cost, notes = buyer.prices.cents(*tokens), []
        if cap is None and any(buyer.prices):
            held = parallel * max((ask.most for ask in asks), default=0)
            cap = math.ceil(buyer.spent + 2 * cost + held)
        if cap is not None and buyer.spent + cost > cap:
            notes.append("That is over the cap, so the run will stop before the last item.")
        known = {ask.digest for case in self._cases for ask in case.asks} & buyer.stored.keys()
        items = sum(isinstance(case.slot, Item) for case in self._cases)
        asked = buyer.model, url, items, len(asks), *tokens, cost, len(known - wanted.keys())
        return self._counted(ModelRun(*asked, buyer.spent, cap, 0, {}, 0, 0, None, notes))

    def outcome(self, plan: ModelRun) -> ModelRun:
        buyer, bought = self._buyer, self._buyer.bought
        notes = [
            f"{counted(len(buyer.failures), 'request')} failed. {f}" for f in buyer.failures[-1:]
        ]
        if left := plan.requests - len(bought) - len(buyer.failures):
            notes.append(f"The cap left {counted(left, 'request')} unsent. Raise it to go on.")
        if others := {reply.served_by for reply in bought} - {None, buyer.model}:
            notes.append(f"The server calls the model {', '.join(sorted(map(str, others)))}.")
        done = replace(
            plan,
            requests=len(bought),
            input_tokens=sum(reply.input_tokens for reply in bought),
            output_tokens=sum(reply.output_tokens for reply in bought),
            cost=buyer.spent - plan.spent,
            spent=buyer.spent,
            notes=notes,
            applied=bool(plan.requests),
        )
        return self._counted(done)

    def store_answers(self) -> None:
        model, marks = self._buyer.model, self._marks()
        rows = [
            (model, question, item.id, digest(item.shown), answer, reading.confidence[question])
            for item, reading in self._readings(Item)
            for question, answer in reading.answers.items()
        ]
        with self._buyer.database.write() as db:
            db.execute(replies.runs.delete().filter_by(model=model))
            db.execute(
                replies.runs.insert().values((model, self._task.version, len(marks), sum(marks)))
            )
            if rows:
                names = replies.answers.columns.keys()
                db.execute(
                    replies.answers.insert(), [dict(zip(names, r, strict=True)) for r in rows]
                )

    def _counted(self, run: ModelRun) -> ModelRun:
        readings, marks = [reading for _, reading in self._readings(Item)], self._marks()
        faults = Counter(reading.fault for reading in readings if reading.fault)
        sure = [c for reading in readings for c in reading.confidence.values() if c is not None]
        return replace(
            run,
            labelled=len(readings) - faults.total(),
            unlabelled=dict(faults.most_common()),
            controls=len(marks),
            correct=sum(marks),
            confidence=fmean(sure) if sure else None,
        )

    def _marks(self) -> list[bool]:
        """A control with a reply but no answer is wrong, as a worker's blank would be."""
        asked = (each for each in self._readings(Control) if each[1].fault != NOT_ASKED)
        graded = ((grade_control(c, r.answers, self._task), r.fault) for c, r in asked)
        return [mark.right and bool(mark.given) for mark, fault in graded if mark.given or fault]

    def _readings(self, kind: type[Slot]) -> Iterator[tuple[Slot, Reading]]:
        for case in self._cases:
            if isinstance(case.slot, kind):
                yield case.slot, joined(self._task, [self._read(case, ask) for ask in case.asks])

    def _read(self, case: _Case, ask: _Ask) -> Reading:
        if (reply := self._buyer.stored.get(ask.digest)) is None:
            return Reading({}, {}, NOT_ASKED)
        return read_reply(self._task, ask.questions, case.slot.shown, reply)
