"""The Prolific project that a study goes in, and whether its workspace can pay."""

from dataclasses import dataclass
from functools import partial

from annotate.errors import StudyError
from annotate.messages import printable
from annotate.prolific.client import Funds, Project, Prolific
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.ledger.prolific_terms import MINIMUM_HOURLY
from annotate.units import format_money


@dataclass(frozen=True)
class Destination:
    project: Project
    name: str
    """As in "Workspace / Project"."""
    funds: Funds

    def check_currency(self, paid_in: str | None, currency: str) -> None:
        if currency in MINIMUM_HOURLY and paid_in in (None, currency):
            return
        theirs = paid_in or "GBP or USD"
        another = ", or give a --project in another workspace" if currency in MINIMUM_HOURLY else ""
        raise StudyError(
            f"This study counts its money in {currency}, and Prolific pays for "
            f'"{self.name}" in {theirs}. Nothing was published. If no work has been done yet, set '
            f"`currency` in {SETTINGS_FILE} to {theirs}, and check `reward` and `budget`. Once "
            f"there is work, a study's currency is fixed: make a new study{another}."
        )

    def check_balance(self, cost: int, currency: str) -> None:
        available = self.funds.available
        if available is not None and cost > available:
            money = partial(format_money, currency=currency)
            raise StudyError(
                f"The places would cost {money(cost)} with fees, and the workspace of "
                f'"{self.name}" has {money(available)}. Nothing was published. Add '
                f"{money(cost - available)} on Prolific, and more to leave room for replacements, "
                "or give another --project."
            )


def choose_destination(prolific: Prolific, wanted: str | None) -> Destination:
    """Find the project and its workspace. Never guess between two that could pay."""
    titles = prolific.workspaces()

    def destination(project: Project, funds: Funds) -> Destination:
        name = f"{titles.get(project.workspace, project.workspace)} / {project.title}"
        return Destination(project, printable(name), funds)

    if wanted is not None and (project := prolific.project(wanted.strip())):
        return destination(project, prolific.funds(project.workspace))
    funds = {workspace: prolific.funds(workspace) for workspace in titles}
    choices = [destination(p, funds[w]) for w in titles for p in prolific.projects(w)]
    if not choices:
        raise StudyError("PROLIFIC_TOKEN's account has no project. Make one on Prolific first.")
    funded = [choice for choice in choices if choice.funds.available != 0] or choices
    if wanted is not None:
        problem = f"PROLIFIC_TOKEN's account has no project with the id {wanted!r}"
    elif len({choice.project.workspace for choice in funded}) > 1:
        problem = "Your Prolific account has several workspaces, each with its own money"
    else:
        return funded[0]
    listed = "\n".join(f"  {c.project.id}  {c.name}{_money(c.funds)}" for c in choices)
    raise StudyError(f"{problem}. Nothing was published. Give one of these as --project:\n{listed}")


def _money(funds: Funds) -> str:
    if funds.available is None or funds.currency is None:
        return ""
    return f" ({format_money(funds.available, funds.currency)} available)"
