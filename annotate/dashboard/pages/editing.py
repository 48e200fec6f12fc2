"""The pages that make a study and edit it. A faulty form comes back with all that was typed."""

import time
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.responses import Response

from annotate.dashboard.lab import OWN
from annotate.dashboard.pages import settings_form, task_form
from annotate.dashboard.pages.jobs import submit
from annotate.dashboard.pages.rendering import frame, frame_notice
from annotate.dashboard.pages.visit import OWNER, Visit, study_route
from annotate.errors import AnnotateError
from annotate.study.folder import editing
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.tables.text import read_text
from annotate.tasks.media import displayed, hosted_guide, inline_address
from annotate.tasks.model import TASK_FILE, bundled_tasks, load_task
from annotate.tasks.render import render_page, sample_rows
from annotate.tasks.scaffold import new_task

_PATIENCE_SECONDS = 15


def new_study(visit: Visit) -> Response:
    if visit.key != OWN:
        raise HTTPException(404)
    tasks = sorted(map(new_task, bundled_tasks()), key=lambda task: task.name != "classify")
    return visit.page("new.html", tasks=tasks)


def task_page(visit: Visit, problem: str = "") -> Response:
    """Show the form, or the file's own text if that is asked for or has a fault."""
    source, form = read_text(visit.folder / TASK_FILE), None
    if not visit.asked("text"):
        with suppress(AnnotateError):
            form = None if load_task(visit.folder).is_batch else task_form.form_values(source)
    values = {"source": source, "version": editing.file_version(visit.folder, TASK_FILE)}
    values |= form["values"] if form else {}
    values |= {name: visit.text(name) for name in visit.form}
    context = {"form": form, "values": values, "kinds": task_form.NEW_KINDS, "problem": problem}
    return visit.page("task.html", 409 if problem else 200, **context)


def _edited_task(visit: Visit) -> str:
    editing.check_unchanged(visit.folder, TASK_FILE, visit.text("version"))
    if "source" in visit.form:
        return visit.text("source")
    return task_form.with_values(load_task(visit.folder).toml_source, visit.text)


def save_task(visit: Visit) -> Response:
    try:
        editing.checked_task(visit.folder, source := _edited_task(visit))
    except AnnotateError as error:
        return task_page(visit, str(error))
    return submit(visit, "save_task", {"source": source, "version": visit.text("version")})


def preview(visit: Visit) -> Response:
    """Show the study's first items in the task as the form has it. Nothing is saved."""
    try:
        task = editing.checked_task(visit.folder, _edited_task(visit))
        if task.is_batch:
            return frame_notice("A template from MTurk's website has no preview here.")
        (blank,), folder = sample_rows(task, 1), visit.folder
        rows = [displayed(task, blank | row, folder, inline_address) for row in _sample(visit)]
        guide = hosted_guide(task, folder, inline_address, with_test=True)
        return frame(render_page(task, rows or [blank], preview=True, guide=guide))
    except AnnotateError as error:
        return frame_notice(str(error))


def _sample(visit: Visit) -> list[dict[str, str]]:
    """Wait a little for a clerk that has only just started."""
    give_up = time.monotonic() + _PATIENCE_SECONDS
    while not visit.spool.overview.exists() and time.monotonic() < give_up:
        time.sleep(0.05)
    return list(visit.overview.sample)


def settings_page(visit: Visit, problem: str = "") -> Response:
    folder, consent = visit.folder, editing.consent_name(visit.folder)
    values = settings_form.form_values(read_text(folder / SETTINGS_FILE))
    values["version"] = editing.file_version(folder, SETTINGS_FILE)
    return visit.page(
        "settings.html",
        409 if problem else 200,
        settings=settings_form.SETTINGS,
        values=values | {name: visit.text(name) for name in visit.form},
        consent=read_text(folder / consent) if (folder / consent).exists() else "",
        consent_version=editing.file_version(folder, consent),
        problem=problem,
    )


def save_settings(visit: Visit) -> Response:
    try:
        editing.check_unchanged(visit.folder, SETTINGS_FILE, visit.text("version"))
        source, changed = settings_form.with_values(
            read_text(visit.folder / SETTINGS_FILE), visit.text
        )
        editing.checked_settings(source)
    except AnnotateError as error:
        return settings_page(visit, str(error))
    form = {"source": source, "version": visit.text("version"), "changed": ", ".join(changed)}
    return submit(visit, "save_settings", form)


ROUTES = [
    study_route("GET", "new", new_study, OWNER, also_for_lab=True),
    study_route("GET", "task", task_page, OWNER),
    study_route("POST", "task", save_task, OWNER),
    study_route("POST", "task/preview", preview, OWNER),
    study_route("GET", "settings", settings_page, OWNER),
    study_route("POST", "settings", save_settings, OWNER),
]
