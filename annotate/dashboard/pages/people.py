"""Who comes to a study: workers' invitations, and the links to the dashboard itself."""

from typing import cast

from starlette.responses import Response

from annotate.dashboard.lab import Dashboard
from annotate.dashboard.pages.visit import OWNER, Visit, study_route
from annotate.errors import InputError, StudyError
from annotate.home import is_study, team_of
from annotate.market.site.rendering import origin
from annotate.study.journal import log
from annotate.study.journal.staff import Role


def people(visit: Visit, links: dict[str, str] | None = None, problem: str = "") -> Response:
    return visit.page(
        "people.html",
        409 if problem else 200,
        members=Dashboard(visit.folder).members(),
        team=team_of(visit.folder) if is_study(visit.folder) else [],
        links=links or {},
        problem=problem,
    )


def change_staff(visit: Visit) -> Response:
    """Done here and at once, since an ended link must not wait for a busy clerk."""
    dashboard, name = Dashboard(visit.folder), visit.text("name")
    try:
        if visit.text("revoke"):
            dashboard.revoke([name])
            log.record(visit.folder, visit.member.name, f"Ended the link of {name}.")
            return visit.redirect("people")
        role, renew = cast("Role", visit.text("role")), bool(visit.text("renew"))
        links = dashboard.invite([name], role, base_url=origin(visit.request), renew=renew)
    except (InputError, StudyError) as error:
        return people(visit, problem=str(error))
    log.record(visit.folder, visit.member.name, f"Made a link for {name}, as {role}.")
    return people(visit, links)


ROUTES = [
    study_route("GET", "people", people, OWNER, also_for_lab=True),
    study_route("POST", "people", change_staff, OWNER, also_for_lab=True),
]
