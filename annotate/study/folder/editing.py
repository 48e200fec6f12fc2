"""Edits of a study's own files by a front end. Each is checked whole before it is written."""

from collections.abc import Iterable
from pathlib import Path

from annotate.errors import StudyError
from annotate.files import write_text
from annotate.study.folder.digest import digest
from annotate.study.folder.settings import SETTINGS_FILE, Settings
from annotate.study.folder.wording import CONSENT_FILES, consent_path
from annotate.tables.text import read_text
from annotate.tasks.media import hosted_guide, inline_address
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task, parse_task
from annotate.tasks.sample_pages import check_template
from annotate.toml_files import parse_settings


def file_version(folder: Path, name: str) -> str:
    """Name a file's present text, so that an edit that began from another can be refused."""
    return digest(read_text(folder / name) if (folder / name).exists() else "")[:16]


def consent_name(folder: Path) -> str:
    return path.name if (path := consent_path(folder)) else CONSENT_FILES[1]


def checked_task(folder: Path, source: str, published: Iterable[Task] = ()) -> Task:
    task = parse_task(source, read_text(folder / TEMPLATE_FILE))
    if edit := next(filter(None, map(task.forbidden_edit, published)), None):
        raise StudyError(f"{TASK_FILE}: {edit} cannot change once HITs are published. Restore it.")
    if not task.is_batch:
        check_template(task)
        hosted_guide(task, folder, inline_address)
    return task


def checked_settings(source: str) -> Settings:
    return parse_settings(source, Settings, name=SETTINGS_FILE)


def check_unchanged(folder: Path, name: str, version: str) -> None:
    if file_version(folder, name) != version:
        raise StudyError(
            f"Someone has changed {name} since you opened it, so yours was not saved. Copy what "
            "you wrote, and load the page again."
        )


def save(folder: Path, name: str, text: str, version: str) -> None:
    """Replace the file that had this version. No text deletes it."""
    check_unchanged(folder, name, version)
    if text.strip():
        write_text(folder / name, text)
    else:
        (folder / name).unlink(missing_ok=True)
