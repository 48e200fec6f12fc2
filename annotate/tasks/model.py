"""A task: what each item shows, what workers are asked, and the answers they may give."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal

import pydantic

from annotate.errors import InputError, StudyError
from annotate.files import bundled_path
from annotate.questions.choice.question import Choice as Question
from annotate.questions.question import Key, Shown
from annotate.questions.tables import Field, Line, Name, repeated
from annotate.stats.directions import ENTAILMENT_LABELS
from annotate.tasks.examples import (
    EntryTest,
    EntryTestTable,
    Example,
    ExampleReader,
    ExampleTable,
    Exercise,
    PracticeTable,
)
from annotate.toml_files import parse_settings, plain_lines, read_source

TASK_FILE = "task.toml"
TEMPLATE_FILE = "task.html"


@dataclass(frozen=True, eq=False)
class Task:
    """Everything here follows from the two sources, so tasks of one version are equal."""

    name: str
    title: str
    description: str
    keywords: str
    instructions: str
    fields: tuple[Field, ...]
    questions: tuple[Question, ...]
    examples: tuple[Example, ...]
    toml_source: str
    html_source: str
    is_batch: bool = False
    """The template is one from MTurk's website: `${name}` placeholders, and its own questions."""
    item_text: str = ""
    """How practice and the entry test word an item, with `{field}` for each value."""
    practice: tuple[Exercise, ...] = ()
    entry_test: EntryTest | None = None
    both_orders: bool = False
    """Each item is a pair, and is also shown with its two fields swapped."""

    @cached_property
    def version(self) -> str:
        sources = "\0".join([self.toml_source, self.html_source])
        return hashlib.sha256(sources.encode(errors="replace")).hexdigest()[:12]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Task) and other.version == self.version

    def __hash__(self) -> int:
        return hash(self.version)

    @cached_property
    def question_names(self) -> list[str]:
        """What votes are filed under. An MTurk template's whole assignment is one vote."""
        return [question.name for question in self.questions] or [""]

    @property
    def why_no_early_stop(self) -> str | None:
        if self.is_batch:
            return "an MTurk template's answers are not read until the export"
        reasons = ((question.name, question.why_no_early_stop) for question in self.questions)
        return next((f"the question {name!r} {why}" for name, why in reasons if why), None)

    def read_answers(self, posted: Mapping[str, str], position: int, item: Shown) -> dict[str, str]:
        """Return the valid answers, by question, that a form holds for the item at `position`."""
        if self.is_batch:
            return {"": "answered"}
        answers = {}
        for question in self.questions:
            answer = question.parse(posted.get(answer_field(question.name, position), ""), item)
            if answer is not None:
                answers[question.name] = answer
        return answers

    def offers(self, keys: Mapping[str, Key], item: Shown) -> bool:
        """Whether a worker could give each of these answers, by question, to this version."""
        asked = {question.name: question for question in self.questions}
        return all(
            name in asked and asked[name].parse(answer, item) == answer
            for name, key in keys.items()
            for answer in key
        )

    def forbidden_edit(self, published: "Task") -> str | None:
        """Name a change from a published version that would make their votes incomparable."""
        if self.both_orders != published.both_orders:
            return "both_orders"
        kinds = {question.name: type(question) for question in published.questions}
        changed = (q.name for q in self.questions if kinds.get(q.name, type(q)) is not type(q))
        return next((f"the kind of the question {name!r}" for name in changed), None)


def answer_field(question: str, position: int) -> str:
    """Name the form field that answers `question` for the item at `position`, counted from 1."""
    return f"{question}_{position}"


def bundled_tasks() -> list[str]:
    return sorted(path.parent.name for path in bundled_path("templates").glob(f"*/{TASK_FILE}"))


def load_task(folder: Path) -> Task:
    paths = [folder / TASK_FILE, folder / TEMPLATE_FILE]
    for path in paths:
        if not path.exists():
            raise StudyError(
                f"{path} is missing. Restore it, or copy it from a study made by `annotate init`."
            )
    return _parse(read_source(paths[0]), read_source(paths[1]), str(paths[0]))


def parse_task(toml_source: str, html_source: str) -> Task:
    return _parse(plain_lines(toml_source), plain_lines(html_source), TASK_FILE)


def _at_most(limit: int) -> pydantic.AfterValidator:
    def check(text: str) -> str:
        if len(text) > limit:
            raise ValueError(f"it has {len(text)} characters. Shorten it to {limit}.")
        return text

    return pydantic.AfterValidator(check)


class _TaskFile(pydantic.BaseModel):
    name: Name
    # The MTurk protocol sets these three limits.
    title: Annotated[Line, _at_most(128)]
    description: Annotated[Line, _at_most(2000)]
    keywords: Annotated[str, _at_most(1000)] = ""
    instructions: str = ""
    fields: list[Field]
    syntax: Literal["jinja", "mturk"] = "jinja"
    questions: list[Question] = []
    examples: list[ExampleTable] = []
    item_text: str = ""
    practice: list[PracticeTable] = []
    entry_test: EntryTestTable | None = None
    both_orders: bool = False


@lru_cache(maxsize=16)
def _parse(toml_source: str, html_source: str, path: str) -> Task:
    file = parse_settings(toml_source, _TaskFile, name=path)
    fields = tuple(file.fields)
    questions = tuple(file.questions)
    for question in questions:
        try:
            question.check(fields)
        except InputError as error:
            raise StudyError(f"{path}, question {question.name!r}: {error}") from None
    is_batch = file.syntax == "mturk"
    if is_batch and questions:
        raise StudyError(f'{path}: with syntax = "mturk" the template asks. Remove the questions.')
    if is_batch and (file.practice or file.entry_test):
        raise StudyError(
            f"{path}: practice and an entry test need [[questions]], which a task with "
            'syntax = "mturk" does not have. Remove them, or use the classify task.'
        )
    for key, entries in (("fields", fields), ("questions", questions)):
        if not entries and not (is_batch and key == "questions"):
            raise StudyError(f"{path}: {key} is empty. Add at least one.")
        if twice := repeated(entry.name for entry in entries):
            raise StudyError(f"{path}: two {key} are named {twice!r}. Rename or remove one.")
    if file.both_orders:
        _check_both_orders(fields, questions, path)
    reader, test = ExampleReader(path, fields, questions), file.entry_test
    examples, practice = reader.examples(file.examples), reader.practice(file.practice)
    return Task(
        name=file.name,
        title=file.title,
        description=file.description,
        keywords=file.keywords,
        instructions=file.instructions.strip(),
        fields=fields,
        questions=questions,
        examples=examples,
        toml_source=toml_source,
        html_source=html_source,
        is_batch=is_batch,
        item_text=reader.item_text(file.item_text),
        practice=practice,
        entry_test=reader.entry_test(test, examples, practice) if test else None,
        both_orders=file.both_orders,
    )


def _check_both_orders(fields: Sequence[Field], questions: Sequence[Question], path: str) -> None:
    if len(fields) != 2 or fields[0].kind != fields[1].kind or not questions:
        raise StudyError(
            f"{path}: both_orders needs [[questions]], and two fields of one kind to swap. "
            "Give it those, or remove it."
        )
    for question in questions:
        names = {option.name for option in question.options if not option.abstain}
        if not question.ordered and names != set(ENTAILMENT_LABELS):
            raise StudyError(
                f"{path}, question {question.name!r}: both_orders can combine only a scale, or "
                f"options named {', '.join(ENTAILMENT_LABELS)}. Use those names (their text is "
                "free), or remove both_orders."
            )


BATCH_ID = "annotate_id"
"""The id column of a website template's input, whose own `id` may be shown, blank or repeated."""
