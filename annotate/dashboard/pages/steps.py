"""A study's next steps, worded for the dashboard, each with the way to take it."""

from collections.abc import Iterator
from typing import NamedTuple

from annotate.dashboard.views import Overview
from annotate.messages import counted
from annotate.study.steps import StepName
from annotate.units import format_money


class Advice(NamedTuple):
    text: str
    button: str = ""
    page: str = ""
    action: str = ""


_RAISE = "Raise the budget", "settings"
# `{count}` is the step's count with the noun.
_ADVICE: dict[StepName, tuple[str, Advice]] = {
    "settle_bonuses": ("", Advice("Some bonuses are not known to be paid.", "See pay", "pay")),
    "erase_copies": ("", Advice("A worker has withdrawn.", "Erase your copy", action="collect")),
    "answer_complaints": ("message", Advice("Workers have sent {count}.", "Answer", "pay")),
    "publish_pilot": ("", Advice("Check the task, then publish a pilot.", "Get ready", "publish")),
    "finish_publishing": ("", Advice("An order was interrupted.", "Finish it", "publish")),
    "review": ("", Advice("There is work to decide or replace.", "Review", action="review")),
    "collect": ("assignment", Advice("To collect: {count}.", "Collect", action="collect")),
    "raise_budget": ("place", Advice("The budget is {money} short of {count}.", *_RAISE)),
    "over_budget": ("", Advice("{money} more is ordered than the budget now allows.", *_RAISE)),
    "invite": ("more worker", Advice("The study needs {count}.", "Invite", "people")),
    "enlarge_link": (
        "more shift",
        Advice("The panel's link lacks {count}.", "Add places", "people"),
    ),
    "reopen_link": ("more shift", Advice("The closed link lacks {count}.", "Reopen it", "people")),
    "raise_prolific_budget": ("place", Advice("The budget is {money} short of {count}.", *_RAISE)),
    "finish_recruiting": ("", Advice("Recruiting was interrupted.", "Recruit again", "people")),
    "resume_on_prolific": ("", Advice("The study is paused on Prolific. Start it again there.")),
    "stopped_on_prolific": (
        "",
        Advice("The study was stopped on Prolific.", "Close", action="close"),
    ),
    "check_site": (
        "participant",
        Advice("{count} did no HIT. Check that the site can be reached."),
    ),
    "wait": ("place", Advice("Waiting for workers to fill {count}.")),
    "wait_on_prolific": ("place", Advice("Waiting for workers to fill {count} on Prolific.")),
    "publish_rest": ("item", Advice("Still to publish: {count}.", "Publish", "publish")),
    "export": ("", Advice("The study is finished.", "Take the results", "results")),
    "close": ("", Advice("Nothing more is on offer.", "Close the study", action="close")),
}


def next_steps(overview: Overview, is_owner: bool) -> Iterator[Advice]:
    if (status := overview.status) is None:
        return
    for step in status.steps:
        noun, advice = _ADVICE[step.name]
        money = format_money(step.cents, status.spend.currency)
        text = advice.text.format(count=counted(step.count, noun), money=money)
        yield advice._replace(text=text) if is_owner else Advice(text)
