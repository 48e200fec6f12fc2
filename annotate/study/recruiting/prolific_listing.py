"""The study as Prolific shows it, and the checks that its link will work."""

import html
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import httpx

from annotate.errors import InputError, StudyError
from annotate.messages import counted
from annotate.mturk.extension import Entry
from annotate.network import is_loopback
from annotate.study.folder.inputs import Inputs
from annotate.study.ledger.prolific_terms import DEVICES, PANEL, Terms

_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_WARNINGS = ("sensitive", "explicit", "none")
_COMPLETION = "https://app.prolific.com/submissions/complete?cc="


def entry_of(terms: Terms, *, is_open: bool = True) -> Entry:
    return Entry(
        PANEL,
        terms.token,
        _PARAMETERS[0],
        terms.places,
        terms.hits_per_shift,
        code=terms.code,
        redirect=_COMPLETION + terms.code,
        prolific_study=terms.study,
        open=is_open,
    )


def with_devices(terms: Terms, devices: Sequence[str]) -> Terms:
    if not devices:
        return terms
    chosen = _among(devices, DEVICES, "--devices")
    return replace(terms, devices=[device for device in DEVICES if device in chosen])


def with_warning(terms: Terms, warnings: Sequence[str], details: str | None) -> Terms:
    """Set the content warning. A draft keeps its own unless told "none", so a rerun has it."""
    chosen = _among(warnings, _WARNINGS, "--content-warning")
    if len(chosen) > 1:
        raise InputError("Prolific shows only one content warning. Give the stronger one.")
    if chosen == {"none"}:
        terms = replace(terms, content_warnings=[], content_warning_details="")
    elif chosen:
        terms = replace(terms, content_warnings=list(chosen))
    if details and not terms.content_warnings:
        raise InputError("--content-warning-details needs --content-warning sensitive or explicit.")
    return terms if details is None else replace(terms, content_warning_details=details.strip())


def _among(given: Sequence[str], allowed: Sequence[str], flag: str) -> set[str]:
    chosen = {word.strip().lower() for word in ([given] if isinstance(given, str) else given)}
    if unknown := sorted(chosen.difference(allowed)):
        raise InputError(f"{flag} cannot be {unknown[0]!r}. Choose from {', '.join(allowed)}.")
    return chosen


def listing_fields(
    inputs: Inputs, terms: Terms, filters: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    site, minutes = terms.site, terms.minutes
    query = "&".join(f"{name}={{{{%{name}%}}}}" for name in _PARAMETERS)
    selected = {name: list(values) for name, values in filters.items()}
    if terms.group:
        selected.setdefault("participant_group_blocklist", []).append(terms.group)
    # Reviewed by us: everyone gets the same code, so it must approve nobody.
    code = {
        "code": terms.code,
        "code_type": "COMPLETED",
        "actions": [{"action": "MANUALLY_REVIEW"}],
    }
    details = terms.content_warning_details
    return {
        "project": terms.project,
        "name": inputs.task.title,
        "internal_name": terms.internal_name,
        "description": (
            f"<p>{html.escape(inputs.task.description)}</p><p>You will answer up to "
            f"{counted(terms.hits_per_shift, 'page')} of questions on our site. If the pages run "
            "out sooner, you are still paid in full.</p>"
        ),
        "external_study_url": f"{site}{entry_of(terms).path}?{query}",
        "prolific_id_option": "url_parameters",
        "total_available_places": terms.places,
        "estimated_completion_time": minutes,
        # Twice the least that Prolific allows: a careful participant must not be timed out.
        "maximum_allowed_time": 2 * math.ceil(2 + 2 * minutes + 2 * math.sqrt(minutes)),
        "reward": terms.reward,
        "completion_codes": [code],
        "filters": [{"filter_id": id_, "selected_values": v} for id_, v in selected.items()],
        "device_compatibility": terms.devices,
        "content_warnings": terms.content_warnings,
        **({"content_warning_details": details} if details else {}),
        "study_labels": ["annotation"],
        "submissions_config": {"max_submissions_per_participant": 1},
    }


def check_public(site: str, *, prolific_is_local: bool) -> None:
    local = is_loopback(site)
    if not (prolific_is_local if local else site.startswith("https:")):
        raise StudyError(
            f"Prolific's participants cannot use {site}. Serve the site at a public https "
            "address, and give that as --base-url."
        )


def check_link(terms: Terms) -> None:
    """Try the entry link, which is frozen once published. A sound, bare one answers 400."""
    site = terms.site
    try:
        link = site + entry_of(terms).path
        status = httpx.get(link, timeout=20, trust_env=not is_loopback(site)).status_code
    except httpx.HTTPError as error:
        problem = f"did not answer ({type(error).__name__}). Start `annotate serve`"
    else:
        if status == 400:
            return
        problem = f"does not know the entry link (HTTP {status}). Check --base-url"
        if status >= 500:
            problem = "cannot check arrivals. Serve it with PROLIFIC_TOKEN set"
    raise StudyError(f"Nothing was published: the site at {site} {problem}, then try again.")
