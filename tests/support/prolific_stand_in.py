"""Prolific's API on loopback, as its documentation describes it, with faults to order.

    with prolific_stand_in() as prolific:      # sets PROLIFIC_URL and PROLIFIC_TOKEN
        study = prolific.add_study()
        arrival = prolific.arrive(study)       # .id, .participant, .url
        prolific.complete(arrival.id)

A request that breaks the contract in prolific_contract.py is refused, and fails the test.
"""

import json
import math
import os
import re
import secrets
import threading
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

from tests.support.prolific_contract import request_violations, spec_violations

TOKEN = "stand-in-token-0123456789"
HOLDS_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")

ROUTES = {
    "GET workspaces/": "list_workspaces",
    "GET workspaces/{id}/balance/": "get_balance",
    "GET workspaces/{id}/projects/": "list_projects",
    "GET projects/{id}/": "get_project",
    "GET projects/{id}/studies/": "list_project_studies",
    "POST study-cost-calculator/": "calculate",
    "GET studies/": "list_studies",
    "POST studies/": "create_study",
    "GET studies/{id}/": "get_study",
    "PATCH studies/{id}/": "update_study",
    "DELETE studies/{id}/": "delete_study",
    "GET studies/{id}/cost/": "get_cost",
    "POST studies/{id}/transition/": "move_study",
    "GET submissions/": "list_submissions",
    "GET submissions/{id}/": "get_submission",
    "POST submissions/{id}/transition/": "move_submission",
    "POST submissions/bonus-payments/": "prepare_bonus",
    "POST bulk-bonus-payments/{id}/pay/": "pay_bonus",
    "POST participant-groups/": "create_group",
    "POST participant-groups/{id}/participants/": "add_to_group",
    "DELETE participant-groups/{id}/participants/": "remove_from_group",
}


class RefusedError(Exception):
    def __init__(self, detail, status=400):
        self.detail, self.status = detail, status


@dataclass
class Workspace:
    id: str
    title: str
    currency: str
    balance: int
    fee_rate: float
    projects: dict[str, str] = field(default_factory=dict)
    """Titles by id."""

    @property
    def project(self):
        return next(iter(self.projects))

    def add_project(self, title):
        self.projects[id_ := secrets.token_hex(12)] = title
        return id_

    def with_fees(self, cents):
        return cents + round(cents * self.fee_rate)

    def hold(self, cents):
        if cents > self.balance:
            raise RefusedError("There is not enough money in the workspace.")
        self.balance -= cents


@dataclass
class Arrival:
    id: str
    participant: str
    study: str
    url: str
    started: float
    status: str = "ACTIVE"
    completed: float | None = None
    code: str | None = None
    bonuses: list[int] = field(default_factory=list)


class StandIn:
    """`calls` counts requests, and `fail` upsets them, by the names in ROUTES."""

    def __init__(self, currency="USD", clock=time.time):
        self.clock, self.workspaces, self.group_workspaces = clock, {}, {}
        self.workspace = self.add_workspace("My workspace", currency)
        """The first one. The cost calculator and the list of studies know no other."""
        self.studies, self.submissions, self.groups, self.bonuses = {}, {}, {}, {}
        self.calls = Counter()
        self.violations = []
        self.tells_funds = True
        """The spec lets a workspace's currency and balance be null."""
        self.has_links = True
        """The spec's lists have no links."""
        self.slow_publishing = False
        """A study stays PUBLISHING until `settle`."""
        self.slow_bonuses = False
        """A bonus is charged at once, but shows on its submission only after `settle`."""
        self._charged_bonuses = 0
        self._faults, self._due = [], []
        self._lock = threading.RLock()

    # What tests do.

    def fail(self, name, fault, times=1, retry_after=None):
        """`fault` is a status, sent in place of acting, or "lost": it acts, and sends nothing."""
        assert name in ROUTES.values()
        self._faults += [(name, fault, retry_after)] * times

    def add_workspace(self, title, currency="USD", balance=10**8, fee_rate=1 / 3):
        """With one project. A third is the academic fee."""
        workspace = Workspace(secrets.token_hex(12), title, currency, balance, fee_rate)
        workspace.add_project("Project")
        self.workspaces[workspace.id] = workspace
        return workspace

    def add_study(self, **fields):
        """A published study, for tests that do not recruit. Returns its id."""
        draft = {
            "project": self.workspace.project,
            "name": "A study",
            "description": "Label things.",
            "external_study_url": "https://label.example.org/",
            "prolific_id_option": "url_parameters",
            "total_available_places": 1000,
            "estimated_completion_time": 5,
            "reward": 100,
            "completion_codes": [{"code": "DONE", "code_type": "COMPLETED", "actions": []}],
        }
        study = self._create_study(None, draft | fields)[1]
        study["status"] = "ACTIVE"
        return study["id"]

    def arrive(self, study=None, participant=None):
        """A participant takes a place. None if Prolific would not offer them one."""
        with self._lock:
            (study,) = [study] if study else self.studies
            found, participant = self.studies[study], participant or secrets.token_hex(12)
            groups = (self.groups[id_] for id_ in _blocklists(found))
            barred = {s.participant for s in self._of(study)}.union(*groups)
            if found["status"] != "ACTIVE" or not self.free_places(study) or participant in barred:
                return None
            id_, url = secrets.token_hex(12), found["external_study_url"]
            values = {"PROLIFIC_PID": participant, "STUDY_ID": study, "SESSION_ID": id_}
            url = re.sub(r"\{\{%(\w+)%\}\}", lambda name: values[name[1]], url)
            self.submissions[id_] = Arrival(id_, participant, study, url, self.clock())
            return self.submissions[id_]

    def complete(self, submission, code=None, seconds=None):
        """The participant comes back, with any code or none."""
        found = self.submissions[submission]
        found.completed = self.clock() if seconds is None else found.started + seconds
        found.code = code
        self.set_status(submission, "AWAITING REVIEW")

    def set_status(self, submission, status):
        """As the participant (RETURNED), the clock (TIMED-OUT) or a person (REJECTED) would."""
        with self._lock:
            self.submissions[submission].status = status
            self._update(self.studies[self.submissions[submission].study])

    def settle(self):
        """Some minutes pass."""
        with self._lock:
            while self._due:
                self._due.pop(0)()

    def free_places(self, study):
        taken = sum(s.status in HOLDS_PLACE for s in self._of(study))
        return self.studies[study]["total_available_places"] - taken

    def charged(self):
        """Cents that have left the account: approved submissions and bonuses, with fees."""
        approved = (s for s in self.submissions.values() if s.status == "APPROVED")
        rewards = sum(self._place_cost(self.studies[s.study]) for s in approved)
        return rewards + self._charged_bonuses

    # The API.

    def handle(self, method, target, authorization, content):
        url = urlsplit(target)
        path = url.path.removeprefix("/api/v1/")
        id_ = next(iter(re.findall("[0-9a-f]{24}", path)), None)
        route = f"{method} {path.replace(id_, '{id}') if id_ else path}"
        if route not in ROUTES:
            self.violations.append(f"There is no {route}")
            return 404, {}, None
        name, body = ROUTES[route], json.loads(content) if content else None
        query = dict(parse_qsl(url.query))
        broken = request_violations(route, query, body)
        self.violations += broken + spec_violations(route, None, body)
        with self._lock:
            self.calls[name] += 1
            fault = next((fault for fault in self._faults if fault[0] == name), None)
            if fault:
                self._faults.remove(fault)
            try:
                if authorization != f"Token {TOKEN}":
                    raise RefusedError(f"Invalid header: {authorization}", 401)
                if broken:
                    raise RefusedError(broken)
                if fault and fault[1] != "lost":
                    raise RefusedError("That cannot be done now.", fault[1])
                status, reply = getattr(self, f"_{name}")(id_, body or query)
            except RefusedError as error:
                status = error.status
                reply = {"status": status, "error_code": 1, "title": "No", "detail": error.detail}
                bare = ("calculate", "list_studies", "create_study", "get_cost", "list_submissions")
                reply = reply if name in bare else {"error": reply}
            self.violations += spec_violations(route, min(status, 400), reply)
            if fault and fault[1] == "lost":
                return None
            return status, json.loads(json.dumps(reply)), fault and fault[2]

    def _list_workspaces(self, _, query):
        return _slice([{"id": w.id, "title": w.title} for w in self.workspaces.values()], query)

    def _get_balance(self, id_, _):
        workspace = _found(self.workspaces, id_)
        funds = {"currency_code": workspace.currency, "available_balance": workspace.balance}
        return 200, funds if self.tells_funds else dict.fromkeys(funds)

    def _list_projects(self, id_, query):
        projects = _found(self.workspaces, id_).projects.items()
        return _slice([{"id": project, "title": title} for project, title in projects], query)

    def _get_project(self, id_, _):
        workspace = self._workspace_of(id_)
        return 200, {"id": id_, "title": workspace.projects[id_], "workspace": workspace.id}

    def _workspace_of(self, project):
        return _found({p: w for w in self.workspaces.values() for p in w.projects}, project)

    def _place_cost(self, study):
        return self._workspace_of(study["project"]).with_fees(study["reward"])

    def _hold_places(self, study, places):
        self._workspace_of(study["project"]).hold(places * self._place_cost(study))

    def _calculate(self, _, body):
        each = self.workspace.with_fees(body["reward"])
        return 200, {"total_cost": each * float(body["total_available_places"])}

    def _list_studies(self, _, query):
        return self._studies_in(self.workspace.projects, query)

    def _list_project_studies(self, id_, query):
        return self._studies_in([id_], query)

    def _studies_in(self, projects, query):
        shown = ("id", "name", "internal_name", "status")
        studies = (s for s in self.studies.values() if s["project"] in projects)
        return self._page([{key: s.get(key) for key in shown} for s in studies], query)

    def _create_study(self, _, body):
        self._check(body)
        id_ = secrets.token_hex(12)
        self.studies[id_] = {**body, "id": id_, "status": "UNPUBLISHED"}
        return 201, self.studies[id_]

    def _check(self, study):
        minutes, workspace = (
            study["estimated_completion_time"],
            self._workspace_of(study["project"]),
        )
        if study["reward"] * 60 < {"GBP": 600, "USD": 800}[workspace.currency] * minutes:
            raise RefusedError({"reward": ["The reward is below the hourly minimum."]})
        if study.get("maximum_allowed_time", math.inf) < 2 + 2 * minutes + 2 * math.sqrt(minutes):
            raise RefusedError({"maximum_allowed_time": ["This is too short."]})
        if any(self.group_workspaces.get(group) != workspace.id for group in _blocklists(study)):
            raise RefusedError({"filters": ["This workspace has no such group."]})

    def _delete_study(self, id_, _):
        if _found(self.studies, id_)["status"] != "UNPUBLISHED":
            raise RefusedError("Only a draft can be deleted.")
        del self.studies[id_]
        return 200, {}

    def _get_study(self, id_, _):
        return 200, _found(self.studies, id_)

    def _get_cost(self, id_, _):
        study = _found(self.studies, id_)
        places, currency = (
            study["total_available_places"],
            self._workspace_of(study["project"]).currency,
        )
        cents = {
            "rewards": study["reward"],
            "fees": self._place_cost(study) - study["reward"],
            "tax": 0,
        }
        parts = {
            name: {"amount": each * places, "currency": currency} for name, each in cents.items()
        }
        return 200, {"rewards": parts}

    def _update_study(self, id_, body):
        study = _found(self.studies, id_)
        if study["status"] == "UNPUBLISHED":
            self._check(study | body)
        else:
            if frozen := body.keys() - {"total_available_places", "internal_name"}:
                raise RefusedError({name: ["It is frozen after publishing."] for name in frozen})
            added = body["total_available_places"] - study["total_available_places"]
            if added < 0:
                raise RefusedError({"total_available_places": ["Places cannot be taken away."]})
            self._hold_places(study, added)
            if added and study["status"] in ("COMPLETED", "AWAITING REVIEW"):
                study.update(status="ACTIVE", stopped=False)
        study.update(body)
        return 200, study

    def _move_study(self, id_, body):
        study = _found(self.studies, id_)
        sources, target = {
            "PUBLISH": (["UNPUBLISHED"], "PUBLISHING" if self.slow_publishing else "ACTIVE"),
            "CANCEL_PUBLISH": (["SCHEDULED"], "UNPUBLISHED"),
            "PAUSE": (["ACTIVE"], "PAUSED"),
            "START": (["PAUSED"], "ACTIVE"),
            "STOP": (["ACTIVE", "PAUSED"], "COMPLETED"),
        }[body["action"]]
        if study["status"] not in sources:
            raise RefusedError(f"A study that is {study['status']} cannot {body['action']}.")
        if body["action"] == "PUBLISH":
            self._hold_places(study, study["total_available_places"])
        if target == "PUBLISHING":
            self._due.append(lambda: study.update(status="ACTIVE"))
        study.update(status=target, stopped=body["action"] == "STOP")
        self._update(study)
        return 200, study

    def _update(self, study):
        if study["status"] in ("ACTIVE", "AWAITING REVIEW", "COMPLETED"):
            statuses = Counter(s.status for s in self._of(study["id"]))
            done = statuses["AWAITING REVIEW"] + statuses["APPROVED"]
            ended = "AWAITING REVIEW" if statuses["AWAITING REVIEW"] else "COMPLETED"
            running = done < study["total_available_places"] and not study.get("stopped")
            study["status"] = "ACTIVE" if running else ended

    def _of(self, study):
        return [s for s in self.submissions.values() if s.study == study]

    def _list_submissions(self, _, query):
        rows = [
            _row(s, participant_id=s.participant, study_code=s.code, has_siblings=False)
            for s in self._of(_found(self.studies, query["study"])["id"])
        ]
        return self._page(rows, query)

    def _page(self, rows, query):
        page, size = int(query.get("page", 1)), int(query.get("page_size", 20))
        if page > 1 and (page - 1) * size >= len(rows):
            raise RefusedError("Invalid page.", 404)
        following = f"?page={page + 1}" if page * size < len(rows) else None
        links = {"_links": {"next": {"href": following}}} if self.has_links else {}
        return 200, {"results": rows[(page - 1) * size : page * size], **links}

    def _get_submission(self, id_, _):
        s = _found(self.submissions, id_)
        names = {"participant": s.participant, "entered_code": s.code, "study_id": s.study}
        return 200, _row(s, bonus_payments=s.bonuses, **names)

    def _move_submission(self, id_, _):
        if _found(self.submissions, id_).status not in ("AWAITING REVIEW", "APPROVED"):
            raise RefusedError(["This submission is not awaiting review."])
        self.set_status(id_, "APPROVED")
        return self._get_submission(id_, None)

    def _prepare_bonus(self, _, body):
        known = {id_: s for s in self._of(body["study_id"]) for id_ in (s.id, s.participant)}
        rows = [line.split(",") for line in body["csv_bonuses"].splitlines()]
        if any(who not in known for who, _ in rows):
            raise RefusedError({"csv_bonuses": ["Someone here did not take this study."]})
        payments = [(known[who], round(float(units) * 100)) for who, units in rows]
        amount = sum(cents for _, cents in payments)
        workspace = self._workspace_of(self.studies[body["study_id"]]["project"])
        total = sum(workspace.with_fees(cents) for _, cents in payments)
        self.bonuses[id_ := secrets.token_hex(12)] = payments, workspace, total
        money = {"amount": amount, "fees": total - amount, "vat": 0, "total_amount": total}
        return 201, {"id": id_, "study": body["study_id"], **money}

    def _pay_bonus(self, id_, _):
        payments, workspace, total = _found(self.bonuses, id_)
        workspace.hold(total)
        self._charged_bonuses += total
        self._due.append(lambda: [s.bonuses.append(cents) for s, cents in payments])
        if not self.slow_bonuses:
            self._due.pop()()
        return 202, "The request to bulk pay has been made."

    def _create_group(self, _, body):
        workspace = _found(self.workspaces, body["workspace_id"])
        self.groups[id_ := secrets.token_hex(12)] = set()
        self.group_workspaces[id_] = workspace.id
        return 201, {"id": id_, "name": body["name"]}

    def _add_to_group(self, id_, body):
        _found(self.groups, id_).update(body["participant_ids"])
        return 200, {"results": [{"participant_id": p} for p in body["participant_ids"]]}

    def _remove_from_group(self, id_, body):
        _found(self.groups, id_).difference_update(body["participant_ids"])
        return 200, {"results": [{"participant_id": p} for p in self.groups[id_]]}


def _blocklists(study):
    filters = {f["filter_id"]: f["selected_values"] for f in study.get("filters", [])}
    return filters.get("participant_group_blocklist", ())


def _slice(rows, query):
    start = int(query.get("offset", 0))
    return 200, {"results": rows[start : start + int(query.get("limit", 20))]}


def _found(things, id_):
    if id_ not in things:
        raise RefusedError("Not found.", 404)
    return things[id_]


def _row(submission, **more):
    started, completed = (
        None if at is None else datetime.fromtimestamp(at, UTC).isoformat().replace("+00:00", "Z")
        for at in (submission.started, submission.completed)
    )
    times = {"started_at": started, "completed_at": completed, "return_requested": None}
    return {"id": submission.id, "status": submission.status, **times, **more}


@contextmanager
def prolific_stand_in(**options):
    """Serve a StandIn, and point this process and its children at it. Pauses are cut short."""
    stand_in = StandIn(**options)

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            content = self.rfile.read(int(self.headers["Content-Length"] or 0))
            try:
                reply = stand_in.handle(
                    self.command, self.path, self.headers["Authorization"], content
                )
            except Exception as error:
                stand_in.violations.append(f"{self.command} {self.path}: {error!r}")
                raise
            if reply is not None:
                body = json.dumps(reply[1]).encode()
                self.send_response(reply[0])
                if reply[2] is not None:
                    self.send_header("Retry-After", reply[2])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PATCH = do_DELETE = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/api/v1/"
        try:
            with (
                mock.patch.dict(os.environ, PROLIFIC_URL=url, PROLIFIC_TOKEN=TOKEN),
                mock.patch("annotate.prolific.transport._PAUSES", (0,) * 5),
                mock.patch("annotate.prolific.transport._not_before", {}),
            ):
                yield stand_in
        finally:
            server.shutdown()
    assert not stand_in.violations, stand_in.violations
