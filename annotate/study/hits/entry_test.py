"""A task's entry test on the market: one qualification for the study, which its HITs require.

The qualification's value says only passed or not, and the pass mark is in the answer key. So the
HITs' requirement never changes: an edit reaches all of them, and takes away nobody's pass.
"""

from collections.abc import Iterable, Sequence
from time import sleep
from typing import Any

from annotate.errors import StudyError, UnavailableError
from annotate.mturk.client import AMAZON_QUESTION_BYTES, RefusalError
from annotate.mturk.extension import ENTRY_TEST, INTRODUCTION
from annotate.study.hits.endpoint import Endpoint
from annotate.tasks import entry_test_form as forms
from annotate.tasks.entry_test_form import PASSED
from annotate.tasks.introduction import render_introduction
from annotate.tasks.media import ImageAddress, hosted_guide
from annotate.tasks.model import TASK_FILE, Task
from annotate.tasks.render import render_test
from annotate.tasks.settings import EntryTest

# Seconds. On Amazon a new qualification takes a while to be listed.
_LISTING_WAITS = (0, 0.5, 1, 2, 4, 8)

_Json = dict[str, Any]


def entry_requirements(endpoint: Endpoint, task: Task) -> list[_Json]:
    """Return what a HIT of this task asks of its workers. Safe to repeat.

    It never edits the test: a replacement HIT carries an older version of the task.
    """
    test = _test_of(endpoint, task)
    if test is None:
        return []
    qualification = _find(endpoint) or _create(
        endpoint, _definition(endpoint, task, test, endpoint.upload_image)
    )
    requirement = {
        "QualificationTypeId": qualification["QualificationTypeId"],
        "Comparator": "GreaterThanOrEqualTo",
        "IntegerValues": [PASSED],
        "ActionsGuarded": "Accept",
    }
    return [requirement]


def update_introduction(endpoint: Endpoint, task: Task) -> None:
    """Pass on the instructions and practice that come before the test."""
    if _test_of(endpoint, task) and endpoint.roster is not None:
        page = render_introduction(task, endpoint.inputs.folder, endpoint.upload_image)
        endpoint.put_page(INTRODUCTION, page)


def update_entry_test(endpoint: Endpoint, task: Task) -> None:
    """Pass on the introduction, and any edit of the test."""
    update_introduction(endpoint, task)
    test = _test_of(endpoint, task)
    if test is None or (qualification := _find(endpoint)) is None:
        return
    wanted = _definition(endpoint, task, test, endpoint.upload_image)
    if any(qualification.get(name) != value for name, value in wanted.items()):
        id_ = qualification["QualificationTypeId"]
        endpoint.call("UpdateQualificationType", QualificationTypeId=id_, **wanted)


def entry_test_notes(endpoint: Endpoint, task: Task, published: Sequence[Task]) -> list[str]:
    """List what to know before publishing. Raise StudyError for a test that cannot be sent."""
    test, notes = _test_of(endpoint, task), []
    if test is None:
        if any(_test_of(endpoint, earlier) for earlier in published):
            notes.append("HITs that were published with the entry test still require it.")
        return notes
    if endpoint.roster is None and (files := forms.local_files(task, test)):
        raise StudyError(
            f"{TASK_FILE}: the entry test shows {files[0][:60]!r}, but a test on "
            f"{endpoint.endpoint} cannot carry a file. Give an http(s) URL. Nothing was published."
        )
    wanted = _definition(endpoint, task, test, endpoint.image_address)
    size = max(len(wanted["Test"]), len(wanted["AnswerKey"]))
    if size > (limit := AMAZON_QUESTION_BYTES if endpoint.is_amazon else 2**20):
        raise StudyError(
            f"{TASK_FILE}: the entry test takes {size:,} bytes, and {endpoint.endpoint} allows "
            f"{limit:,}. Give it fewer or shorter items. Nothing was published."
        )
    notes.append(
        f"Workers take an unpaid entry test, and need {test.needed} of {test.questions} right."
    )
    if endpoint.roster is None and forms.needs_page(task, test):
        notes.append(
            f"{endpoint.endpoint} can only mark a selection, so the entry test offers a few "
            "answers to choose from, in place of the task's own controls."
        )
    if any(earlier.entry_test is None for earlier in published):
        notes.append("HITs that were published before the entry test stay open without it.")
    qualification = _find(endpoint) if published else None
    if qualification and test.retry_after is None and "RetryDelayInSeconds" in qualification:
        notes.append(
            "The entry test can still be retaken: a published retry_after cannot be removed."
        )
    if (lazy := _best_constant_score(task, test)) >= test.needed:
        notes.append(
            f"Giving the same answer throughout would pass the entry test, with {lazy} right. "
            "Raise pass_mark, or vary the items' answers."
        )
    return notes


def failed_entry_test(endpoint: Endpoint, tasks: Iterable[Task]) -> set[str]:
    """Return the workers whose latest try failed. Asks the endpoint only if a task has a test."""
    qualification = _find(endpoint) if any(_test_of(endpoint, task) for task in tasks) else None
    if qualification is None:
        return set()
    scores = endpoint.listed(
        "ListWorkersWithQualificationType",
        "Qualifications",
        QualificationTypeId=qualification["QualificationTypeId"],
        Status="Granted",
    )
    return {score["WorkerId"] for score in scores if score["IntegerValue"] < PASSED}


def _test_of(endpoint: Endpoint, task: Task) -> EntryTest | None:
    return None if endpoint.simulated else task.entry_test


def _definition(endpoint: Endpoint, task: Task, test: EntryTest, address: ImageAddress) -> _Json:
    if endpoint.roster is not None and forms.needs_page(task, test):
        guide = hosted_guide(task, endpoint.inputs.folder, address, with_test=True)
        form, key = (
            forms.page_form(task, test, render_test(task, guide)),
            forms.page_key(task, test),
        )
    else:
        form, key = forms.question_form(task, test), forms.answer_key(task, test)
    retries = {} if test.retry_after is None else {"RetryDelayInSeconds": test.retry_after}
    return retries | {
        "Description": forms.description(task, test),
        "Test": form,
        "AnswerKey": key,
        "TestDurationInSeconds": test.time_allowed,
    }


def _name(endpoint: Endpoint) -> str:
    """Name the qualification. Names are unique for a requester, so a repeat is known by it."""
    return ENTRY_TEST.format(study=endpoint.settings.id)


def _find(endpoint: Endpoint) -> _Json | None:
    return endpoint.qualification(_name(endpoint), query=endpoint.settings.id)


def _create(endpoint: Endpoint, definition: _Json) -> _Json:
    try:
        reply = endpoint.call(
            "CreateQualificationType",
            Name=_name(endpoint),
            QualificationTypeStatus="Active",
            **definition,
        )
    except RefusalError as refusal:
        if not refusal.mentions("QualificationTypeAlreadyExists", "already created"):
            raise
        for seconds in _LISTING_WAITS:
            sleep(seconds)
            if qualification := _find(endpoint):
                return qualification
        raise UnavailableError(
            f"{endpoint.endpoint} has the entry test but does not list it yet. Nothing is lost: "
            "run the same command again in a minute."
        ) from refusal
    return dict(reply["QualificationType"])


def _best_constant_score(task: Task, test: EntryTest) -> int:
    keys = [task.exercise_keys(exercise) for exercise in test.items]
    return sum(
        max(sum(q in key and q.is_right(a, key[q]) for key in keys) for a in q.constant_answers)
        for q in task.questions
    )
