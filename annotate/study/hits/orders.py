"""Turns a page into an order for a HIT."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from annotate.messages import phrase
from annotate.mturk.layout import layout_question
from annotate.mturk.xml import html_question
from annotate.study.folder.digest import digest
from annotate.study.folder.pages import Page
from annotate.study.folder.settings import Settings
from annotate.study.hits.edits import hit_terms
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.entry_test import entry_requirements
from annotate.study.hits.outbox import create_hit, hit_mark
from annotate.study.hits.team import team_requirements
from annotate.study.ledger.reading import CREATE_HIT
from annotate.study.ledger.records import Hit, Intention
from annotate.study.ledger.store import Ledger
from annotate.tasks.media import ImageAddress, displayed, hosted_guide
from annotate.tasks.model import Task
from annotate.tasks.render import render_page, with_typing_counts
from annotate.tasks.template_files import hosted_template
from annotate.units import decimal_text


def page_html(page: Page, folder: Path, address: ImageAddress, *, preview: bool = False) -> str:
    rows = [displayed(page.task, slot.shown, folder, address) for slot in page.slots]
    guide = hosted_guide(page.task, folder, address, with_test=preview)
    return render_page(page.task, rows, preview=preview, guide=guide)


def page_question(
    page: Page, folder: Path, address: ImageAddress, finish: Callable[[str], str] = str
) -> str:
    """`finish` may add to a page of our own."""
    if page.task.is_batch:
        hosted = partial(hosted_template, folder=folder, address=address)
        return layout_question(page.task.html_source, page.items[0].shown, hosted)
    return html_question(finish(page_html(page, folder, address)))


def hit_type(endpoint: Endpoint, task: Task, requirements: Sequence[dict[str, Any]] = ()) -> str:
    """Create the task's HIT type. Equal terms give the same one, so this is safe to repeat."""
    settings = endpoint.settings
    reply = endpoint.call(
        "CreateHITType",
        Title=task.title,
        Description=task.description,
        Keywords=task.keywords,
        Reward=decimal_text(settings.pay.reward),
        AssignmentDurationInSeconds=settings.hits.time_allowed,
        AutoApprovalDelayInSeconds=settings.pay.auto_approve_after,
        QualificationRequirements=[
            *requirements,
            *entry_requirements(endpoint, task),
            *team_requirements(endpoint),
        ],
        **endpoint.scope,
    )
    return str(reply["HITTypeId"])


def round_type(endpoint: Endpoint, task: Task, voters: Collection[str]) -> str:
    """Create a HIT type that is closed to exactly these workers.

    It is named after them, not after a page: a killed review may be followed by another plan.
    """
    workers = sorted(voters)
    return closed_type(endpoint, task, f"voters {digest(*workers)[:16]}", workers)


def closed_type(endpoint: Endpoint, task: Task, name: str, workers: Sequence[str]) -> str:
    """Create a HIT type that is closed to these workers, by a qualification of this name."""
    why = phrase("You have already answered these questions. This is no judgement of you.")
    qualification = endpoint.own_qualification(f"{endpoint.settings.id} {name}", why)
    for worker in workers:
        endpoint.grant(qualification, worker)
    closed = {
        "QualificationTypeId": qualification,
        "Comparator": "DoesNotExist",
        "ActionsGuarded": "DiscoverPreviewAndAccept",
    }
    return hit_type(endpoint, task, [closed])


def page_token(settings: Settings, page: Page, earlier_hits: int) -> str:
    # The content is in the token: a study that has lost its ledger finds its own HITs again,
    # and never takes a HIT that shows other items for one of them.
    content = [page.task.version, [[slot.id, slot.shown] for slot in page.slots]]
    terms = [settings.pay.reward, page.number, earlier_hits]
    return hit_mark(settings.id) + digest(content, terms)[:36]


def order_hit(
    ledger: Ledger, endpoint: Endpoint, page: Page, type_id: str, places: int, earlier_hits: int = 0
) -> None:
    """Order one HIT: freeze its page and its request in the ledger, and then send it."""
    settings = endpoint.settings
    token = page_token(settings, page, earlier_hits)
    finish = with_typing_counts if settings.quality.count_typing else str
    parameters = {
        "HITTypeId": type_id,
        "Question": page_question(page, endpoint.inputs.folder, endpoint.upload_image, finish),
        "MaxAssignments": places,
        "LifetimeInSeconds": settings.hits.lifetime,
        "UniqueRequestToken": token,
        "RequesterAnnotation": token,
    }
    order = Intention(token, CREATE_HIT, str(page.number), parameters)
    hit = Hit(token, page.number, None, places, settings.pay.reward, terms=hit_terms(settings))
    ledger.store_hit(page, hit, order)
    create_hit(ledger, endpoint, order)
