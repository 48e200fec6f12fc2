"""What a study needs and the MTurk protocol lacks: a few more operations on the same client.

They are described in `model/`. An endpoint that does not know them raises botocore's ClientError.
"""

import hashlib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

NO_TIME_LIMIT = 365 * 86_400
"""The longest time that the protocol allows for a HIT. The site shows no clock for it."""
INTRODUCTION, LANGUAGES, GUIDELINES = "Introduction", "Languages", "Guidelines"
"""The names of a project's pages."""
ENTRY_TEST = "Entry test ({study})"
"""The name of a study's own qualification, whose value says only passed or failed."""


def present(**members: object) -> dict[str, Any]:
    """Leave out what is None: the protocol has absent members, and no nulls."""
    return {name: value for name, value in members.items() if value is not None}


def media_url(content: bytes) -> str:
    """Return where the worker site serves an image once it has been put."""
    return f"/media/{hashlib.sha256(content).hexdigest()}"


def consent_version(text: str, *, is_markdown: bool = False) -> str:
    """Return the digest that names a consent page's wording, whatever its spacing in a line."""
    lines = unicodedata.normalize("NFC", text).strip().splitlines()
    wording = "\n".join(" ".join(line.split()) for line in lines)
    return hashlib.sha256(wording.encode() + (b"\0" if is_markdown else b"")).hexdigest()[:12]


def page_version(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:16] if content else ""


@dataclass(frozen=True)
class Roster:
    """Workers' names by id. Unless it is `complete`, others can work on the market too."""

    names: dict[str, str]
    complete: bool
    receipts: dict[str, str] = field(default_factory=dict)
    """What stands for the name of each worker who has closed their account."""


@dataclass(frozen=True)
class Project:
    """A study's HITs on the market: the terms that are in force, and who is out."""

    name: str
    currency: str
    has_work: bool
    """Someone holds or has submitted one of its HITs, so its currency is fixed."""
    max_hits_per_worker: int | None
    consent_version: str | None
    blocked: frozenset[str]
    blocked_everywhere: frozenset[str]
    """From all of the requester's work, as MTurk's own blocks are."""
    unwilling: frozenset[str]
    """Those who have withdrawn, or declined the present consent text."""
    languages_version: str = ""
    """The `page_version` of its languages, if it has any of its own."""


@dataclass(frozen=True)
class Consent:
    """A worker's answer to one version of the consent text."""

    worker_id: str
    agreed: bool
    answered_at: float
    withdrawn_at: float | None
    text_version: str
    name: str = field(default="", compare=False)
    """A receipt, once the worker has closed their account."""

    @property
    def state(self) -> str:
        """One of "agreed", "declined" and "withdrew"."""
        return "withdrew" if self.withdrawn_at else "agreed" if self.agreed else "declined"


@dataclass(frozen=True)
class Complaint:
    """An appeal of a rejection, or a report of a broken HIT. A withdrawal empties its text."""

    id: str
    kind: Literal["appeal", "broken"]
    worker_id: str
    hit_id: str
    assignment_id: str | None
    text: str
    created_at: float
    name: str = ""
    """A receipt, once the worker has closed their account."""
    account_closed: bool = False
    """No reply can reach the worker."""
    assignment_ids: tuple[str, ...] = ()
    """All the rejected work that an appeal is about."""


@dataclass(frozen=True)
class Entry:
    """A link by which each of a panel's participants does one shift of a project's HITs.

    A shift ends in the `code`, the `redirect` or both. In a redirect, `{participant}` stands for
    the participant's id. With `prolific_study` the server asks Prolific about each arrival, and
    Prolific alone counts the places.
    """

    name: str
    token: str = field(repr=False)
    """20 to 128 letters, digits, `-` or `_`. The market keeps only its hash."""
    parameter: str
    places: int
    hits_per_shift: int
    code: str | None = field(default=None, repr=False)
    redirect: str | None = field(default=None, repr=False)
    prolific_study: str | None = None
    paid_by_panel: bool = True
    open: bool = True
    """Closing stops arrivals, but for those that Prolific calls active. Shifts go on."""

    @property
    def path(self) -> str:
        return f"/enter/{self.token}"


ShiftState = Literal[
    "working", "done", "no work", "blocked", "withdrew", "declined", "not qualified", "left"
]


@dataclass(frozen=True)
class MarketShift:
    """One participant's stay. `finished_at` is set once they have earned the completion code.

    They earn it in the states "done", "no work", "blocked" and "withdrew". `participant` is a
    receipt once the worker has closed their account.
    """

    entry: str
    participant: str
    submission: str | None
    worker_id: str
    started_at: float
    finished_at: float | None
    hits_done: int
    state: ShiftState = "working"
    paid_by_panel: bool = field(default=True, compare=False)


@dataclass(frozen=True)
class Extension:
    """The extra operations, on a client made from `new_session`."""

    client: Any
    _hosted: set[str] = field(default_factory=set, init=False, compare=False)

    def workers(self) -> Roster:
        pages = list(_pages(self.client.list_workers, IncludeClosed=True, MaxResults=10_000))
        roster = Roster({}, complete=pages[0].get("Complete", True))
        for worker in (worker for page in pages for worker in page["Workers"]):
            names = roster.receipts if worker.get("Closed") else roster.names
            names[worker["WorkerId"]] = worker["Name"]
        return roster

    def project(self, name: str, *, hit_id: str | None = None) -> Project | None:
        """Return the project that holds this HIT, or else the one of this name."""
        project = self.client.get_project(**present(Name=name, HITId=hit_id)).get("Project")
        return project and Project(
            project["Name"],
            project["Currency"],
            project["HasWork"],
            project.get("MaxHITsPerWorker"),
            project.get("ConsentVersion"),
            frozenset(project["Blocked"]),
            frozenset(project["BlockedEverywhere"]),
            frozenset(project["Unwilling"]),
            languages_version=project.get("LanguagesVersion", ""),
        )

    def put_project(
        self,
        name: str,
        *,
        hit_type_ids: Sequence[str],
        max_hits_per_worker: int | None,
        currency: str,
        consent: str | None = None,
        consent_is_markdown: bool = False,
        former_hit_ids: Sequence[str] = (),
    ) -> None:
        """Add HIT types to a project, and set its currency and its limit on one worker's HITs.

        `consent` is the text of a page that comes before any work. A new text asks again.
        The projects that hold `former_hit_ids` were this one under another name, and join it.
        """
        optional = present(
            MaxHITsPerWorker=max_hits_per_worker,
            Consent=consent,
            ConsentIsMarkdown=consent_is_markdown or None,
            FormerHITIds=list(former_hit_ids) or None,
        )
        self.client.put_project(
            Name=name, HITTypeIds=list(hit_type_ids), Currency=currency, **optional
        )

    def put_page(self, project: str, name: str, content: str) -> None:
        """Set a project's introduction, languages or guidelines. Empty content removes the page."""
        self.client.put_page(ProjectName=project, Name=name, Content=content)

    def put_entry(self, project: str, entry: Entry) -> None:
        """Make an entry link, or change the one of that name. The project must have been put."""
        self.client.put_entry(
            ProjectName=project,
            Name=entry.name,
            Token=entry.token,
            Parameter=entry.parameter,
            Places=entry.places,
            HITsPerShift=entry.hits_per_shift,
            PaidByPanel=entry.paid_by_panel,
            Open=entry.open,
            **present(Code=entry.code, Redirect=entry.redirect, ProlificStudy=entry.prolific_study),
        )

    def shifts(self, project: str) -> list[MarketShift]:
        """List the shifts of all the project's entry links, oldest first."""
        return [
            MarketShift(
                shift["EntryName"],
                shift["Participant"],
                shift.get("Submission"),
                shift["WorkerId"],
                shift["StartTime"].timestamp(),
                shift["FinishTime"].timestamp() if "FinishTime" in shift else None,
                shift["HITsDone"],
                shift["State"],
                shift["PaidByPanel"],
            )
            for page in _pages(self.client.list_shifts, ProjectName=project)
            for shift in page["Shifts"]
        ]

    def put_media(self, content: bytes, content_type: str) -> None:
        """Have the worker site serve a file at `media_url(content)`. Each is sent only once."""
        if (url := media_url(content)) not in self._hosted:
            self.client.put_media(Content=content, ContentType=content_type)
            self._hosted.add(url)

    def consents(self, project: str) -> list[Consent]:
        """List one answer per worker and version of the text, oldest first."""
        return [
            Consent(
                answer["WorkerId"],
                answer["Agreed"],
                answer["AnswerTime"].timestamp(),
                answer["WithdrawalTime"].timestamp() if "WithdrawalTime" in answer else None,
                answer["TextVersion"],
                answer["Name"],
            )
            for page in _pages(self.client.list_consents, ProjectName=project)
            for answer in page["Consents"]
        ]

    def complaints(self, project: str | None = None) -> list[Complaint]:
        """List the open complaints, oldest first. Reversing a rejection closes its appeal."""
        return [
            Complaint(
                complaint["ComplaintId"],
                complaint["Kind"],
                complaint["WorkerId"],
                complaint["HITId"],
                complaint.get("AssignmentId"),
                complaint["Text"],
                complaint["CreationTime"].timestamp(),
                complaint["Name"],
                complaint["Closed"],
                tuple(complaint["AssignmentIds"]),
            )
            for page in _pages(self.client.list_complaints, **present(ProjectName=project))
            for complaint in page["Complaints"]
        ]

    def answer_complaint(self, complaint_id: str, reply: str, project: str | None = None) -> None:
        """Close a complaint, and send the reply to the worker's inbox unless it is there."""
        request = present(ComplaintId=complaint_id, Reply=reply, ProjectName=project)
        self.client.answer_complaint(**request)


def _pages(operation: Callable[..., dict[str, Any]], **request: object) -> Iterator[dict[str, Any]]:
    request.setdefault("MaxResults", 100)
    while True:
        page = operation(**request)
        yield page
        if "NextToken" not in page or page["NumResults"] < request["MaxResults"]:
            return
        request["NextToken"] = page["NextToken"]
