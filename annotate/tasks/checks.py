"""Checks that a task.toml can work. A published task is never checked again."""

from collections.abc import Sequence

from annotate.errors import InputError, StudyError
from annotate.messages import located, suggestion
from annotate.questions.question import Question
from annotate.questions.tables import repeated
from annotate.tasks.candidates import check_candidates
from annotate.tasks.settings import PLACEHOLDER, Example, Exercise, Practice, TaskSettings


def check_task(task: TaskSettings, path: str) -> None:
    for number, question in enumerate(task.questions):
        with located(f"{path}, question {question.name!r}", StudyError):
            question.check(task.fields)
            check_candidates(question, task.questions[:number])
            _check_conditions(question, task.questions[:number])
    with located(path, StudyError):
        _check_parts(task)
    places: dict[tuple[str, ...], str] = {}
    tested = task.entry_test.items if task.entry_test else []
    known: dict[str, Sequence[Example | Exercise]] = {
        "example": task.examples,
        "practice item": task.practice,
        "entry test item": tested,
    }
    for noun, entries in known.items():
        for number, entry in enumerate(entries, 1):
            with located(f"{path}, {noun} {number}", StudyError):
                _check_item(task, entry)
                wording = tuple(" ".join(entry.item[field.name].split()) for field in task.fields)
                if entries is tested and wording in places:
                    raise InputError(f"workers also see it as {places[wording]}. Use another item.")
                places[wording] = f"{noun} {number}"
                _check_answers(task, entry)
    with located(path, StudyError):
        _check_item_text(task)


def _check_conditions(question: Question, earlier: Sequence[Question]) -> None:
    branches = {each.name: list(each.branches) for each in earlier}
    for name, labels in question.show_if:
        if name not in branches:
            fix = suggestion(name, list(branches)) if branches else "Move that question up."
            raise InputError(f"show_if names {name!r}, which is not an earlier question. {fix}")
        if not branches[name]:
            raise InputError(f"show_if names {name!r}, which has no options. Name one that has.")
        for label in labels or [""]:
            if label not in branches[name]:
                raise InputError(
                    f"show_if waits for {label!r}, which is not the name of an option of "
                    f"{name!r}. {suggestion(label, branches[name])}"
                )


def _check_parts(task: TaskSettings) -> None:
    if task.is_batch and task.questions:
        raise InputError('with syntax = "mturk" the template asks. Remove the questions.')
    if task.is_batch and (task.practice or task.entry_test):
        raise InputError(
            "practice and an entry test need [[questions]], which a task with "
            'syntax = "mturk" does not have. Remove them, or use the classify task.'
        )
    for key, entries in (("fields", task.fields), ("questions", task.questions)):
        if not entries and not (task.is_batch and key == "questions"):
            raise InputError(f"{key} is empty. Add at least one.")
        if twice := repeated(entry.name for entry in entries):
            raise InputError(f"two {key} are named {twice!r}. Rename or remove one.")
    kinds = [field.kind for field in task.fields]
    if task.both_orders and (len(kinds) != 2 or kinds[0] != kinds[1] or not task.questions):
        raise InputError(
            "both_orders needs [[questions]], and two fields of one kind to swap. "
            "Give it those, or remove it."
        )


def _check_item_text(task: TaskSettings) -> None:
    texts = [field.name for field in task.fields if field.kind == "text"]
    if task.item_text and task.letters:
        raise InputError("item_text cannot word a comparison, which is shuffled. Remove it.")
    if task.item_text and set(PLACEHOLDER.findall(task.item_text)) != set(texts):
        wanted = " ".join(f"{{{name}}}" for name in texts)
        raise InputError(
            f'item_text must name every text field and nothing else, such as "{wanted}". '
            "Mend it, or remove it."
        )


def _check_item(task: TaskSettings, entry: Example | Exercise) -> None:
    if isinstance(entry, Practice) and not entry.why:
        raise InputError("why is empty. Say what makes the answer right.")
    item, names = entry.item, [field.name for field in task.fields]
    if set(item) != set(names):
        raise InputError(
            f"its item has {', '.join(item) or 'no fields'}. "
            f"Give it exactly the task's fields: {', '.join(names)}."
        )


def _check_answers(task: TaskSettings, entry: Example | Exercise) -> None:
    names = [question.name for question in task.questions]
    for name in entry.answers:
        if name not in names:
            raise InputError(f"no question is named {name!r}. {suggestion(name, names)}")
    if isinstance(entry, Example):
        task.example_answers(entry)
        return
    keys = task.exercise_keys(entry)
    if not keys or not all(keys.values()):
        raise InputError("an answer is missing. Give one, or a list of several.")
    for question, key in keys.items():
        if all(question.is_right(other, key) for other in question.test_answers(key, entry.item)):
            raise InputError(f"every option of {question.name!r} is accepted. Accept fewer.")
