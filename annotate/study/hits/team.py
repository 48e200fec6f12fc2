"""Keeps a team's HITs to the team, by a qualification that only its members hold."""

from typing import Any

from annotate.messages import phrase
from annotate.mturk.accounts import invite
from annotate.study.hits.endpoint import Endpoint


def team_requirements(endpoint: Endpoint) -> list[dict[str, Any]]:
    if not (qualification := admit_team(endpoint)):
        return []
    guard = {"Comparator": "Exists", "ActionsGuarded": "DiscoverPreviewAndAccept"}
    return [{"QualificationTypeId": qualification, **guard}]


def admit_team(endpoint: Endpoint) -> str | None:
    """Make the qualification's holders those in study.toml, and return its id. Safe to repeat."""
    team = endpoint.settings.team.annotators
    if not team or endpoint.simulated or endpoint.roster is None:
        return None
    ids = {name.casefold(): worker for worker, name in endpoint.roster.items()}
    members = {ids[name.casefold()] for name in team if name.casefold() in ids}
    # A newcomer gets an account now, and a link from `annotate invite`.
    if new := [name for name in team if name.casefold() not in ids]:
        invited = invite(endpoint, "", new, renew=False, locale=None)
        endpoint.roster.update((each.worker_id, each.name) for each in invited)
        members.update(each.worker_id for each in invited)
    why = phrase("You are on the team of this study.")
    qualification = endpoint.own_qualification(f"{endpoint.settings.id} team", why)
    which = {"QualificationTypeId": qualification}
    held = endpoint.listed("ListWorkersWithQualificationType", "Qualifications", **which)
    holders = {each["WorkerId"] for each in held if each["Status"] == "Granted"}
    for worker in members - holders:
        endpoint.grant(qualification, worker)
    for worker in holders - members:
        endpoint.call("DisassociateQualificationFromWorker", WorkerId=worker, **which)
    return qualification
