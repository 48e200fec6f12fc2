"""What each rule for judging workers would do on a study's own pages.

A rehearsal's crowd is too small to show a rate of 1%, and the rule in force ends the record of
those whom it fails. So further simulated workers answer just the controls, with no market.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from annotate.rehearsal.habits import KINDS, Habit, Kind
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import QualitySettings, Settings
from annotate.study.quality.rules import ControlAnswer, grade_control, verdicts_so_far

RULES = ("threshold", "sequential")
_HITS, _WORKERS = 10, 400


@dataclass(frozen=True)
class RuleComparison:
    workers: int
    """Simulated, of each kind."""
    hits: int
    """That each of them does, with a review after every one."""
    in_use: str
    failed: dict[str, dict[str, float]]
    """The share who fail, by rule and kind of worker."""


def compare_rules(pages: Sequence[Page], settings: Settings, seed: int) -> RuleComparison | None:
    """Simulate each rule on these pages, or return None if they hold no controls."""
    if not any(page.controls for page in pages):
        return None
    quality = settings.quality
    hits = min(_HITS, settings.hits.max_hits_per_worker or _HITS, len(pages))
    rules = {rule: quality.model_copy(update={"rule": rule}) for rule in RULES}
    failed: Counter[tuple[str, Kind]] = Counter()
    for kind in KINDS:
        chance = Random(f"{seed} rules {kind}")
        for number in range(_WORKERS):
            answers, reviews = answer_controls(pages, Habit(kind, chance, 1, number), hits)
            for rule, under_rule in rules.items():
                failed[rule, kind] += ever_fails(answers, reviews, under_rule)
    shares: dict[str, dict[str, float]] = {
        rule: {kind: failed[rule, kind] / _WORKERS for kind in KINDS} for rule in RULES
    }
    return RuleComparison(_WORKERS, hits, quality.rule, shares)


def answer_controls(
    pages: Sequence[Page], habit: Habit, hits: int
) -> tuple[list[ControlAnswer], list[int]]:
    """Answer a run of pages that starts anywhere, and count the answers after each page."""
    start = habit.chance.randrange(len(pages))
    answers: dict[str, ControlAnswer] = {}
    reviews = []
    for page in (pages[(start + n) % len(pages)] for n in range(hits)):
        for _, slot in page.controls:
            if slot.id not in answers:
                labels = {
                    q.name: habit.answer(page.task.name, q, slot.accepts[q.name], slot.shown)
                    for q in page.task.questions
                    if q.name in slot.accepts
                }
                answers[slot.id] = grade_control(slot, labels, page.task)
        reviews.append(len(answers))
    return list(answers.values()), reviews


def ever_fails(
    answers: Sequence[ControlAnswer], reviews: Sequence[int], quality: QualitySettings
) -> bool:
    verdicts = enumerate(verdicts_so_far(answers, quality), 1)
    return any(verdict == "fail" and seen in reviews for seen, verdict in verdicts)
