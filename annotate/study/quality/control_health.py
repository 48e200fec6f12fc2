"""How each control has fared, and which ones look like bad questions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb
from typing import NamedTuple

from annotate.errors import StudyError
from annotate.messages import shortened
from annotate.study.folder.controls import Control
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.pages import controls_on
from annotate.study.folder.settings import QualitySettings
from annotate.study.ledger.records import Record
from annotate.study.quality.rules import ControlAnswer, honest_accuracy
from annotate.study.quality.scoring import Scores, WorkerScore, score, with_current_gold
from annotate.study.quality.wrong_key import SHORT_ID, suspect_controls
from annotate.tables.tabular import text_table

_FEWEST_MISSES = 3
# Three of five honest workers miss a sound antonym a quarter of the time, so "most" is not enough.
_BY_CHANCE = 0.05
_SHORTEST_ID = 4
_TEXT_SHOWN = 50


@dataclass(frozen=True)
class ControlReview:
    id: str
    kind: str
    text: str
    accepts: str
    answers: int = 0
    correct: int = 0
    passing_answers: int = 0
    passing_correct: int = 0
    commonest_miss: str | None = None
    flagged: bool = False
    """Passing workers mostly miss it, or it is among the suspects of a mass failure."""
    retired: bool = False
    """Its answers are no longer marked, so its counts are 0."""


def controls_table(controls: Sequence[ControlReview]) -> str:
    def cells(control: ControlReview) -> list[str]:
        text = " ".join(control.text.split())
        return [
            control.id[:SHORT_ID],
            text if len(text) <= _TEXT_SHOWN else f"{text[: _TEXT_SHOWN - 3]}...",
            shortened(control.accepts, _TEXT_SHOWN),
            "" if control.retired else f"{control.correct}/{control.answers}",
            "" if control.retired else f"{control.passing_correct}/{control.passing_answers}",
            shortened(control.commonest_miss or "", _TEXT_SHOWN),
            "retired" if control.retired else "flagged" if control.flagged else "",
        ]

    header = ["Id", "Control", "Accepts", "Right", "Of passing", "Commonest miss", "State"]
    return text_table(header, map(cells, controls), "lllrrll")


def list_controls(inputs: Inputs, record: Record) -> list[ControlReview]:
    """List every control by the answers collected so far, the most missed first."""
    quality, record = inputs.settings.quality, with_current_gold(record, inputs)
    answered = {row.id: row for row in _answered(score(record, quality), quality)}
    others = [
        ControlReview(c.id, c.kind, c.text, c.key, retired=c.id in record.rulings.retire)
        for c in _known(inputs, record).values()
        if c.id not in answered
    ]
    return [*answered.values(), *sorted(others, key=lambda row: not row.retired)]


def flagged_controls(scores: Scores, quality: QualitySettings) -> list[ControlReview]:
    return [row for row in _answered(scores, quality) if row.flagged]


def named_controls(names: Collection[str], inputs: Inputs, record: Record) -> frozenset[str]:
    """Return the ids of the controls that `names` give by the start of their id."""
    known = _known(inputs, record) if names else {}
    ids = set()
    for name in names:
        fits = [id_ for id_ in known if id_.startswith(name.strip().lower())]
        if len(fits) != 1 or len(name.strip()) < _SHORTEST_ID:
            problem = "is too short to name one control" if fits else "is not a control's id"
            raise StudyError(f"{name!r} {problem}. `annotate gold list` shows the ids.")
        ids.update(fits)
    return frozenset(ids)


def _known(inputs: Inputs, record: Record) -> dict[str, Control]:
    shown = {c.id: c for c in controls_on(record.pages.values()) if c.accepts}
    return shown | {control.id: control for control in inputs.controls}


class _Given(NamedTuple):
    control: str
    labels: tuple[str | None, ...]
    right: bool
    by_passing: bool


def _answered(scores: Scores, quality: QualitySettings) -> list[ControlReview]:
    record = scores.record
    examples = record.memory.once("control examples", record.pages, dict[str, ControlAnswer])

    def count(worker: WorkerScore) -> dict[_Given, int]:
        examples.update((answer.control.id, answer) for answer in worker.answers)
        return {_Given(a.control.id, a.given, a.right, worker.counts): 1 for a in worker.answers}

    by_control: dict[str, dict[_Given, int]] = defaultdict(dict)
    workers = list(scores.workers.values())
    tally = record.memory.total("controls given", record.pages, workers, count)
    for given, number in tally.items():
        by_control[given.control][given] = number
    suspects = {suspect.control.id for suspect in suspect_controls(scores, quality)}

    def review(id_: str, answers: dict[_Given, int]) -> ControlReview:
        control = examples[id_].control
        good = {given: number for given, number in answers.items() if given.by_passing}
        misses = Counter[str]()
        for given, number in (good or answers).items():
            if not given.right:
                misses[", ".join(label or "nothing" for label in given.labels)] += number
        seen, correct = sum(good.values()), sum(n for given, n in good.items() if given.right)
        return ControlReview(
            id=id_,
            kind=control.kind,
            text=control.text,
            accepts=control.key,
            answers=sum(answers.values()),
            correct=sum(number for given, number in answers.items() if given.right),
            passing_answers=seen,
            passing_correct=correct,
            commonest_miss=min(misses, key=lambda miss: (-misses[miss], miss), default=None),
            flagged=id_ in suspects or _mostly_missed(correct, seen, examples[id_], quality),
        )

    basis = quality, record.pages, suspects
    columns = list(by_control), list(by_control.values())
    rows = record.memory.each("control rows", basis, review, *columns)
    return sorted(rows, key=lambda row: (not row.flagged, row.correct / row.answers, row.text))


def _mostly_missed(
    correct: int, seen: int, example: ControlAnswer, quality: QualitySettings
) -> bool:
    if seen - correct < _FEWEST_MISSES or 2 * correct >= seen:
        return False
    # In fractions: with a thousand answers, the terms overflow a float.
    honest = Fraction(f"{honest_accuracy(example.control, example.task, quality):.4f}")
    as_few = sum(comb(seen, n) * honest**n * (1 - honest) ** (seen - n) for n in range(correct + 1))
    return as_few < _BY_CHANCE
