"""Notices when the gold key, and not the crowd, is the likelier fault."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from annotate.messages import shortened
from annotate.study.folder.controls import Control, own_gold
from annotate.study.folder.settings import QualitySettings
from annotate.study.quality.rules import ControlAnswer, current_verdict
from annotate.study.quality.scoring import Scores

SHORT_ID = 8
"""The digits of a control's id that are shown."""

_SHOWN = 10
# If most answers are alike, one of so many is among them.
_CANDIDATES = 20


@dataclass(frozen=True)
class Suspect:
    """A control on which most workers gave much the same answer, which it does not accept."""

    control: Control
    answered: str
    agreeing: int
    workers: int


def suspect_controls(scores: Scores, quality: QualitySettings) -> list[Suspect]:
    """Return the controls that explain a mass failure, if there is one and they do.

    Careless workers scatter their wrong answers. Careful ones, marked by a wrong key, agree.
    """
    judged = [w for w in scores.workers.values() if w.answers and w.verdict != "dropped"]
    below = [worker for worker in judged if not worker.counts]
    if len(below) < 2 or 2 * len(below) <= len(judged):
        return []
    answers: dict[str, list[ControlAnswer]] = defaultdict(list)
    for worker in judged:
        for answer in worker.answers:
            answers[answer.control.id].append(answer)
    suspects = {id_: suspect for id_, given in answers.items() if (suspect := _suspect(given))}
    cleared = 0
    for worker in below:
        trusted = [answer for answer in worker.answers if answer.control.id not in suspects]
        cleared += current_verdict(trusted, quality) == "pass"
    if 2 * cleared < len(below):
        return []
    return sorted(suspects.values(), key=lambda suspect: (-suspect.agreeing, suspect.control.text))


def wrong_key(scores: Scores, quality: QualitySettings) -> str | None:
    """Say why nothing should be held against anyone yet, if the gold key looks wrong."""
    suspects = suspect_controls(scores, quality)
    if not suspects:
        return None
    below = sum(worker.verdict in ("wait", "fail") for worker in scores.workers.values())
    lines = [
        f"  {s.control.id[:SHORT_ID]}  {shortened(s.control.text)}: "
        f"accepts {shortened(s.control.key)}; "
        f"{s.agreeing} of {s.workers} answered {shortened(s.answered)}"
        for s in suspects[:_SHOWN]
    ]
    if more := len(suspects[_SHOWN:]):
        lines.append(f"  ... and {more} more")
    mend = "Correct these rows of your gold file"
    if own_gold(quality.gold) is None:
        mend = "Check the instructions"
    return (
        f"{below} of {len(scores.workers)} workers are below the pass mark, and they agree with "
        "one another, so the gold key or the instructions may be wrong. Nobody was rejected and "
        "nothing was ordered. Suspect controls:\n" + "\n".join(lines) + f"\n{mend}, or retire "
        "the controls with `annotate gold retire --flagged`, which rescores everyone. If the "
        "controls are right, run the command again with --trust-gold."
    )


def _suspect(answers: list[ControlAnswer]) -> Suspect | None:
    wrong = [a for a in answers if not a.right and not a.abstained]
    for given, _ in Counter(a.given for a in wrong).most_common(_CANDIDATES):
        agreeing = sum(_is_like(answer, given) for answer in wrong)
        if 2 * agreeing > len(answers):
            return Suspect(answers[0].control, ", ".join(map(str, given)), agreeing, len(answers))
    return None


def _is_like(answer: ControlAnswer, given: tuple[str | None, ...]) -> bool:
    """Return whether it would pass if `given` were the key: no two workers draw the same box."""
    asked = {question.name: question for question in answer.task.questions}
    keyed = [asked.get(name) for name in answer.control.accepts]
    if not len(keyed) == len(given) == len(answer.given):
        return answer.given == given
    return all(
        own == other or (question and own and other and question.is_right(own, [other]))
        for question, own, other in zip(keyed, answer.given, given, strict=True)
    )
