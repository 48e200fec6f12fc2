"""What a study needs next, as data that each front end words for itself."""

from dataclasses import dataclass
from typing import Literal

from annotate.messages import counted
from annotate.units import format_money

StepName = Literal[
    "settle_bonuses",
    "erase_copies",
    "answer_complaints",
    "publish_pilot",
    "finish_publishing",
    "review",
    "collect",
    "raise_budget",
    "over_budget",
    "invite",
    "enlarge_link",
    "reopen_link",
    "raise_prolific_budget",
    "finish_recruiting",
    "resume_on_prolific",
    "stopped_on_prolific",
    "check_site",
    "wait",
    "wait_on_prolific",
    "publish_rest",
    "export",
    "close",
]
# For a terminal. `{count:place}` is the step's count with that noun, as in "3 places".
_SENTENCES: dict[StepName, str] = {
    "settle_bonuses": (
        "{count:bonus payment} {be} not known to be paid: run the same `annotate bonus` command "
        "again."
    ),
    "erase_copies": "A worker has withdrawn: run `annotate collect` to erase your copy too.",
    "answer_complaints": "Workers are waiting for an answer: see `annotate complaints`.",
    "publish_pilot": "Look at a HIT with `annotate preview`, then `annotate publish --limit 5`.",
    "finish_publishing": "An order was interrupted. Run `annotate publish` again to finish it.",
    "review": "There is work to decide or replace: run `annotate review`.",
    "collect": "New answers are in: run `annotate collect`.",
    "raise_budget": (
        "The budget cannot pay for {count:place} still needed. Raise `budget` in study.toml by "
        "{money}, or close the study short."
    ),
    "over_budget": (
        "More is ordered than `budget` in study.toml now allows. Places that are on offer stay so, "
        "and are paid, until `annotate close` ends them."
    ),
    "invite": (
        "{count:more worker} {be} needed: too few of those invited can still take some HITs. Use "
        "`annotate invite`, or lower `votes_per_item` in study.toml."
    ),
    "enlarge_link": (
        "The entry link is full, and the open HITs need about {count:more shift}. Run `annotate "
        "recruit{places}`, and offer the places on the panel."
    ),
    "reopen_link": (
        "The entry link is closed, and the open HITs need about {count:more shift}. Run `annotate "
        "recruit --reopen{places}`, and offer the places on the panel."
    ),
    "raise_prolific_budget": (
        "The budget cannot pay for {count:Prolific place} still needed. Raise `budget` in "
        "study.toml by {money}, or close the study short."
    ),
    "finish_recruiting": "Recruiting was interrupted. Run `annotate recruit --prolific` again.",
    "resume_on_prolific": "The study is paused on Prolific. Start it again there.",
    "stopped_on_prolific": (
        "The study was stopped on Prolific. Run `annotate close`; `annotate review --reopen` then "
        "starts it again."
    ),
    "check_site": (
        "{number:,} of {total:,} Prolific participants did no HIT, so no places are added. Check "
        "that the site can be reached, then add places on Prolific yourself."
    ),
    "wait": "Waiting for workers to fill {count:place}.{serve}",
    "wait_on_prolific": "Waiting for workers to fill {count:place} on Prolific.{serve}",
    "publish_rest": "{count:item} to go: run `annotate publish` when ready.",
    "export": "{finished}. Run `annotate export` and `annotate agreement`.",
    "close": "{finished}. Run `annotate export` and `annotate agreement`, and `annotate close`.",
}


@dataclass(frozen=True)
class Step:
    """One thing to do or to wait for."""

    name: StepName
    count: int = 0
    """Of the places, workers, shifts, bonuses or items that it is about."""
    total: int = 0
    """The places that an entry link should have in all, or all of Prolific's participants."""
    cents: int = 0
    """By how much the budget falls short."""


class _Count(int):
    def __format__(self, noun: str) -> str:
        return counted(int(self), noun)


def in_words(step: Step, currency: str, endpoint: str) -> str:
    """Word a step for someone at a terminal."""
    short = counted(step.count, "item")
    return _SENTENCES[step.name].format(
        count=_Count(step.count),
        number=step.count,
        total=step.total,
        be="is" if step.count == 1 else "are",
        money=format_money(step.cents, currency),
        places=f" --places {step.total}" if step.total else "",
        serve=" Keep `annotate serve` running." if endpoint in ("local", "lab") else "",
        finished=f"Finished, with {short} short" if step.count else "Every item is done",
    )
