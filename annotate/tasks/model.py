"""A task: what each item shows, what workers are asked, and the answers they may give."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from annotate.errors import StudyError
from annotate.files import bundled_path
from annotate.stats.directions import ENTAILMENT_LABELS
from annotate.tasks.examples import (
    EntryTest,
    EntryTestTable,
    Example,
    ExampleReader,
    ExampleTable,
    Exercise,
    PracticeTable,
    Text,
)
from annotate.tasks.parts import Field, Option, Question, _tidy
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


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Write something between the quotes.")
    if re.search("[\x00-\x1f\ufffe\uffff]", text.strip()):
        raise ValueError(f"{text!r} holds a line break or a control character. Remove it.")
    return text.strip()


def _identifier(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,49}", text):
        raise ValueError(
            f"{text!r} cannot be a name. Use up to 50 of a-z, 0-9, _ and -, starting with a letter."
        )
    return text


def _at_most(limit: int) -> pydantic.AfterValidator:
    def check(text: str) -> str:
        if len(text) > limit:
            raise ValueError(f"it has {len(text)} characters. Shorten it to {limit}.")
        return text

    return pydantic.AfterValidator(check)


_Line = Annotated[Text, pydantic.AfterValidator(_one_line)]
_Name = Annotated[str, pydantic.AfterValidator(_identifier)]


class _Named(pydantic.BaseModel):
    """A table that may be written as its name alone."""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"name": value}


class _OptionTable(_Named):
    name: _Line
    key: _Line | None = None
    text: Text = ""
    abstain: bool = False


class _FieldTable(_Named):
    name: Text = pydantic.Field(min_length=1)
    kind: Literal["text", "image"] = "text"


class _QuestionTable(pydantic.BaseModel):
    name: _Name
    prompt: str
    ordered: bool = False
    options: list[_OptionTable]


class _TaskFile(pydantic.BaseModel):
    name: _Name
    # The MTurk protocol sets these three limits.
    title: Annotated[_Line, _at_most(128)]
    description: Annotated[_Line, _at_most(2000)]
    keywords: Annotated[str, _at_most(1000)] = ""
    instructions: str = ""
    fields: list[_FieldTable]
    syntax: Literal["jinja", "mturk"] = "jinja"
    questions: list[_QuestionTable] = []
    examples: list[ExampleTable] = []
    item_text: str = ""
    practice: list[PracticeTable] = []
    entry_test: EntryTestTable | None = None
    both_orders: bool = False


@lru_cache(maxsize=16)
def _parse(toml_source: str, html_source: str, path: str) -> Task:
    file = parse_settings(toml_source, _TaskFile, name=path)
    fields = tuple(Field(field.name, field.kind) for field in file.fields)
    questions = tuple(_question(table, path) for table in file.questions)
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
        if twice := _repeated(entry.name for entry in entries):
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


def _repeated(words: Iterable[str]) -> str | None:
    return next((word for word, count in Counter(words).items() if count > 1), None)


def _question(table: _QuestionTable, path: str) -> Question:
    place = f"{path}, question {table.name!r}"
    # A name serves as its own key, which no other option's name can be mistaken for and which
    # survives reordering. Gold files join keys with "|", so that becomes a broken bar.
    options = tuple(
        Option(o.key or o.name.replace("|", "¦"), o.name, o.text.strip() or o.name, o.abstain)
        for o in table.options
    )
    if len(options) < 2:
        raise StudyError(f"{place}: there is nothing to choose between. Give two or more options.")
    if twice := _repeated(word for o in options for word in {_tidy(o.key), _tidy(o.name)}):
        raise StudyError(
            f"{place}: {twice!r} is the key or name of two options, so an answer could mean "
            "either. Give each option its own."
        )
    if twice := _repeated(option.text for option in options):
        raise StudyError(f"{place}: two options read {twice!r}. Give each its own text.")
    if barred := next((option.key for option in options if "|" in option.key), None):
        raise StudyError(
            f"{place}: the key {barred!r} holds '|', which separates answers in a gold file. "
            "Choose another key."
        )
    return Question(table.name, table.prompt.strip(), options, table.ordered)


BATCH_ID = "annotate_id"
"""The id column of a website template's input, whose own `id` may be shown, blank or repeated."""
