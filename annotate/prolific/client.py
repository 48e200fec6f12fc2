"""Prolific's projects, studies, submissions, bonuses and groups. Money is in cents."""

import math
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from annotate.errors import UnavailableError
from annotate.network import is_loopback
from annotate.prolific.transport import ID, ProlificRefusalError, Transport
from annotate.units import decimal_text

# Prolific allows no other way to end recruiting, and none from any other status.
_STOPPED_BY = {"ACTIVE": "STOP", "PAUSED": "STOP", "SCHEDULED": "CANCEL_PUBLISH"}


@dataclass(frozen=True)
class Project:
    id: str
    title: str
    workspace: str


@dataclass(frozen=True)
class Funds:
    """A workspace's money. None where Prolific does not tell."""

    currency: str | None
    available: int | None
    """Not held for running studies."""


@dataclass(frozen=True)
class Submission:
    id: str
    participant: str
    study: str
    status: str
    """RESERVED, ACTIVE, AWAITING REVIEW, APPROVED, RETURNED, TIMED-OUT, REJECTED and others."""
    seconds: float | None
    """From start to completion."""
    bonuses: tuple[int, ...] | None
    """Those paid so far. A list of submissions does not tell."""


@dataclass(frozen=True)
class Listing:
    """What Prolific calls a study."""

    id: str
    status: str
    places: int


@dataclass(frozen=True)
class Price:
    currency: str | None
    markup: float
    """Rewards, fees and tax together, for each cent of reward."""


@dataclass(frozen=True)
class PreparedBonus:
    id: str
    amount: int
    total: int
    """With fees and tax."""


@contextmanager
def _checked_reply() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UnavailableError(
            f"Prolific's reply is not as documented ({type(error).__name__}). Try again later."
        ) from None


class Prolific(AbstractContextManager["Prolific"]):
    """Methods raise ProlificRefusalError if nothing was done, and UnavailableError if in doubt."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._call = transport.call
        self.is_local = is_loopback(transport.url)

    @classmethod
    def from_environment(cls, *, patient: bool = True) -> Self:
        """Connect with PROLIFIC_TOKEN. Unless `patient`, give up soon, as someone is waiting."""
        return cls(Transport(patient=patient))

    def __exit__(self, *_: object) -> None:
        self._transport.close()

    @_checked_reply()
    def workspaces(self) -> dict[str, str]:
        """Return the workspaces' titles by id."""
        rows = self._transport.listed("workspaces/", by_offset=True)
        return {row["id"]: row["title"] for row in rows}

    @_checked_reply()
    def projects(self, workspace: str) -> list[Project]:
        rows = self._transport.listed(f"workspaces/{workspace}/projects/", by_offset=True)
        return [Project(row["id"], row["title"], workspace) for row in rows]

    @_checked_reply()
    def project(self, project: str) -> Project | None:
        """Return the project with this id, which may be any text; None if the account sees none."""
        row = self._try("GET", f"projects/{project}/", 403, 404) if ID.fullmatch(project) else {}
        return Project(row["id"], row["title"], row["workspace"]) if row.get("workspace") else None

    @_checked_reply()
    def funds(self, workspace: str) -> Funds:
        row = self._try("GET", f"workspaces/{workspace}/balance/", 403)
        available = row.get("available_balance")
        return Funds(row.get("currency_code"), None if available is None else int(available))

    @_checked_reply()
    def cost(self, reward: int, places: int) -> int:
        """Return the cost with the account's fees and tax. `price` has a workspace's own."""
        body = {"reward": reward, "total_available_places": places}
        return _cents(self._call("POST", "study-cost-calculator/", body)["total_cost"])

    @_checked_reply()
    def create_study(self, fields: Mapping[str, Any]) -> Listing:
        """Make a draft. After a doubt it is not repeated: look with `studies_named`."""
        return _listing(self._transport.once("POST", "studies/", fields))

    @_checked_reply()
    def studies_named(self, start: str, project: str) -> list[Listing]:
        """List the studies whose internal name begins so, both the account's and the project's."""
        paths = ("studies/", f"projects/{project}/studies/")
        rows = (row for path in paths for row in self._transport.listed(path))
        names = {row["id"]: row.get("internal_name") or "" for row in rows}
        return [self.study(id_) for id_, name in names.items() if name.startswith(start)]

    @_checked_reply()
    def study(self, study: str) -> Listing:
        return _listing(self._call("GET", f"studies/{study}/"))

    @_checked_reply()
    def price(self, study: str) -> Price:
        """Return what a draft would cost in its own workspace."""
        cost = self._call("GET", f"studies/{study}/cost/", is_projected=True).get("rewards", {})
        parts = [cost.get(name, {}) for name in ("rewards", "fees", "tax")]
        amounts = [part.get("amount", 0) for part in parts]
        return Price(parts[0].get("currency"), sum(amounts) / amounts[0] if amounts[0] else 1)

    def delete_draft(self, study: str) -> None:
        self._try("DELETE", f"studies/{study}/", 404)  # It is gone already after a lost reply.

    @_checked_reply()
    def update_study(self, study: str, fields: Mapping[str, Any]) -> Listing:
        """Change a study. Once it is published, only its places can change, and only upward."""
        return _listing(self._call("PATCH", f"studies/{study}/", fields))

    def move_study(self, study: str, action: str) -> Listing:
        """Carry out an action such as PUBLISH. A repeat is refused, so a refusal is checked."""
        before = self.study(study)
        try:
            self._call("POST", f"studies/{study}/transition/", {"action": action})
        except ProlificRefusalError:
            if self.study(study).status == before.status:
                raise
        return self.study(study)

    def stop_study(self, study: str) -> Listing:
        """End recruiting, if the status allows. One that is PUBLISHING gets a little time."""
        listing = self.study(study)
        for pause in self._transport.pauses:
            if listing.status == "PUBLISHING":
                time.sleep(pause)
                listing = self.study(study)
        action = _STOPPED_BY.get(listing.status)
        return self.move_study(study, action) if action else listing

    @_checked_reply()
    def submission(self, submission: str) -> Submission | None:
        """Return the submission with this id, which may come straight from a visitor, or None."""
        row = (
            self._try("GET", f"submissions/{submission}/", 404) if ID.fullmatch(submission) else {}
        )
        if not row:
            return None
        bonuses = tuple(round(bonus) for bonus in row.get("bonus_payments") or ())
        participant = row.get("participant", "")
        return Submission(
            row["id"], participant, row["study_id"], row["status"], _seconds(row), bonuses
        )

    @_checked_reply()
    def submissions(self, study: str) -> list[Submission]:
        return [
            Submission(row["id"], row["participant_id"], study, row["status"], _seconds(row), None)
            for row in self._transport.listed("submissions/", study=study, ordering="started_at")
        ]

    def approve(self, submission: str) -> None:
        """Approve a submission. Prolific refuses until it has reached AWAITING REVIEW."""
        self._call("POST", f"submissions/{submission}/transition/", {"action": "APPROVE"})

    @_checked_reply()
    def prepare_bonus(self, study: str, cents: Mapping[str, int]) -> PreparedBonus:
        """Price bonuses, by submission. Nothing is paid yet."""
        rows = "\n".join(f"{id_},{decimal_text(amount)}" for id_, amount in cents.items())
        body = {"study_id": study, "csv_bonuses": rows}
        reply = self._call("POST", "submissions/bonus-payments/", body)
        return PreparedBonus(reply["id"], round(reply["amount"]), _cents(reply["total_amount"]))

    def pay_bonus(self, bonus: str) -> None:
        """Pay a prepared bonus. It is never repeated after a doubt: Prolific would pay again."""
        self._transport.once("POST", f"bulk-bonus-payments/{bonus}/pay/")

    @_checked_reply()
    def create_group(self, name: str, workspace: str) -> str:
        body = {"name": name, "workspace_id": workspace}
        group: str = self._transport.once("POST", "participant-groups/", body)["id"]
        return group

    def add_to_group(self, group: str, participants: Collection[str]) -> None:
        body = {"participant_ids": sorted(participants)}
        self._call("POST", f"participant-groups/{group}/participants/", body)

    def remove_from_group(self, group: str, participants: Collection[str]) -> None:
        body = {"participant_ids": sorted(participants)}
        self._call("DELETE", f"participant-groups/{group}/participants/", body)

    def _try(self, method: str, path: str, *absent: int) -> Any:
        """Call, with an empty reply for a refusal with one of the statuses in `absent`."""
        try:
            return self._call(method, path)
        except ProlificRefusalError as refusal:
            if refusal.status in absent:
                return {}
            raise


def _listing(row: Mapping[str, Any]) -> Listing:
    return Listing(row["id"], row["status"], round(row["total_available_places"]))


def _cents(amount: float) -> int:
    """Prolific's amounts are floats. Up, so that a budget is never passed by rounding."""
    return math.ceil(round(amount, 4))


def _seconds(row: Mapping[str, Any]) -> float | None:
    if not row.get("completed_at"):
        return None
    started, completed = (datetime.fromisoformat(row[at]) for at in ("started_at", "completed_at"))
    return (completed - started).total_seconds()
