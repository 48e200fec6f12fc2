"""A task: what each item shows, what workers are asked, and the answers they may give."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from operator import attrgetter
from pathlib import Path

from annotate.errors import StudyError
from annotate.files import bundled_path
from annotate.messages import located
from annotate.questions.question import Key, Shown
from annotate.tables.text import read_text
from annotate.tasks.candidates import expanded, lettered
from annotate.tasks.checks import check_task
from annotate.tasks.settings import TaskSettings
from annotate.toml_files import parse_settings, plain_lines

TASK_FILE = "task.toml"
TEMPLATE_FILE = "task.html"
BATCH_ID = "annotate_id"
"""The id column of a website template's input, whose own `id` may be shown, blank or repeated."""


class Task(TaskSettings, frozen=True):
    """Everything here follows from the two sources, so tasks of one version are equal."""

    toml_source: str
    html_source: str

    @cached_property
    def version(self) -> str:
        sources = "\0".join([self.toml_source, self.html_source])
        return hashlib.sha256(sources.encode(errors="replace")).hexdigest()[:12]

    @cached_property
    def guidelines(self) -> str:
        """Names the instructions and the examples, whose edits also reach published pages."""
        taught = self.model_dump_json(include={"instructions", "instructions_format", "examples"})
        return hashlib.sha256(taught.encode()).hexdigest()[:8]

    def asks_as(self, other: "Task") -> bool:
        """Return whether the two versions differ in nothing on a page but their guidelines."""
        parts = attrgetter("title", "fields", "questions", "practice", "html_source")
        return other is self or parts(self) == parts(other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and other.version == self.version

    def __hash__(self) -> int:
        return hash(self.version)

    @cached_property
    def counted_questions(self) -> list[str]:
        """The questions on which an item needs its votes. "" stands for having been shown it."""
        return [question.name for question in self.questions if question.is_always_answered] or [""]

    @property
    def why_no_early_stop(self) -> str | None:
        if self.is_batch:
            return "an MTurk template's answers are not read until the export"
        if not (counted := [each for each in self.questions if each.is_always_answered]):
            return "no question is required of every worker"
        reasons = ((question.name, question.why_no_early_stop) for question in counted)
        return next((f"the question {name!r} {why}" for name, why in reasons if why), None)

    def offers(self, keys: Mapping[str, Key], item: Shown) -> bool:
        """Return whether this version lets a worker give each of these answers, by question."""
        asked = {question.name: question for question in self.questions}
        return all(name in asked and asked[name].offers(key, item) for name, key in keys.items())

    def forbidden_edit(self, published: "Task") -> str | None:
        """Name a change from a published version that would make their votes incomparable."""
        if self.both_orders != published.both_orders:
            return "both_orders"
        kinds = {question.name: question.kind for question in published.questions}
        changed = (q.name for q in self.questions if kinds.get(q.name, q.kind) != q.kind)
        return next((f"the kind of the question {name!r}" for name in changed), None)


def answer_field(question: str, position: int) -> str:
    """Name the form field that answers `question` for the item at `position`, counted from 1."""
    return f"{question}_{position}"


@cache
def answer_fields(question: str, size: int) -> list[str]:
    return [answer_field(question, position) for position in range(1, size + 1)]


def bundled_tasks() -> list[str]:
    return sorted(path.parent.name for path in bundled_path("templates").glob(f"*/{TASK_FILE}"))


def load_task(folder: Path, published: Callable[[], Iterable[Task]] = tuple) -> Task:
    """Read a study's task. One that is `published` stands, even if it fails a later check."""
    paths = [folder / TASK_FILE, folder / TEMPLATE_FILE]
    for path in paths:
        if not path.exists():
            raise StudyError(
                f"{path} is missing. Restore it, or copy it from a study made by `annotate init`."
            )
    sources = read_text(paths[0]), read_text(paths[1])
    try:
        return parse_task(*sources, str(paths[0]))
    except StudyError:
        for task in published():
            if (task.toml_source, task.html_source) == sources:
                return task
        raise


@lru_cache(maxsize=16)
def parse_task(toml_source: str, html_source: str, path: str = TASK_FILE) -> Task:
    """Read a task that is yet to be published, and raise StudyError for any fault in it."""
    task = _read(toml_source, html_source, path, lenient=False)
    check_task(task, path)
    return task


@lru_cache(maxsize=16)
def parse_published_task(toml_source: str, html_source: str) -> Task:
    """Read a published task, ignoring unknown keys and making no checks."""
    return _read(toml_source, html_source, TASK_FILE, lenient=True)


def _read(toml_source: str, html_source: str, path: str, *, lenient: bool) -> Task:
    settings = dict(parse_settings(toml_source, TaskSettings, name=path, lenient=lenient))
    settings["fields"] = lettered(settings["fields"], settings["questions"])
    settings["questions"] = tuple(expanded(settings["questions"], settings["fields"]))
    if settings["both_orders"]:
        with located(path, StudyError):
            settings["questions"] = tuple(q.in_both_orders() for q in settings["questions"])
    toml_source, html_source = plain_lines(toml_source), plain_lines(html_source)
    return Task.model_construct(**settings, toml_source=toml_source, html_source=html_source)
