"""Gives the pages that are already published an edit of the instructions or the examples."""

import json
from collections.abc import Sequence
from contextlib import suppress

from annotate.errors import AnnotateError
from annotate.mturk.client import RefusalError
from annotate.mturk.extension import GUIDELINES
from annotate.study.hits.endpoint import Endpoint
from annotate.study.hits.entry_test import update_introduction
from annotate.study.ledger.records import Revision
from annotate.study.ledger.store import Ledger
from annotate.tasks.media import hosted_guide
from annotate.tasks.model import Task
from annotate.tasks.render import render_guidelines

CHANGE = "The instructions or examples have changed, for open pages too; workers are told."


def revised_task(
    endpoint: Endpoint, published: Sequence[Task], revisions: Sequence[Revision]
) -> Task | None:
    """Return the study's task if some pages show other guidelines, and the market can help."""
    with suppress(AnnotateError):  # A half-edited task must not stand in the way of collecting.
        task, shown = endpoint.inputs.task, [revisions[-1].task] if revisions else published
        is_new = any(each.guidelines != task.guidelines for each in shown)
        is_usable = not (task.is_batch or any(map(task.forbidden_edit, published)))
        if is_new and is_usable and endpoint.roster is not None:
            return task
    return None


def revise(endpoint: Endpoint, ledger: Ledger) -> list[str]:
    """Put new guidelines in force, and record from when. Return what to tell the user."""
    if (task := revised_task(endpoint, *ledger.versions())) is None:
        return []
    guide = hosted_guide(task, endpoint.inputs.folder, endpoint.upload_image)
    page = {"version": task.guidelines, "html": render_guidelines(task, guide)}
    update_introduction(endpoint, task)
    try:
        endpoint.put_page(GUIDELINES, json.dumps(page))
    except RefusalError as refusal:
        return [f"Published pages keep their instructions: the market refuses new ones. {refusal}"]
    ledger.store_revision(Revision(endpoint.clock(), task))
    return [f"{CHANGE} That is now in force."]
