"""What a comparison of an item's fields means for the task's other questions and fields."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from annotate.errors import InputError
from annotate.questions.question import Question
from annotate.questions.tables import Field


def letters_of(questions: Sequence[Question]) -> dict[str, str]:
    """Map each compared field to its letter on a page that is not shuffled."""
    compared = next((q.candidate_fields for q in questions if q.candidate_fields), ())
    return dict(zip(compared, ascii_uppercase, strict=False))


def lettered(fields: Sequence[Field], questions: Sequence[Question]) -> tuple[Field, ...]:
    """Caption each candidate with its letter, for wherever no widget shows it."""
    letters = letters_of(questions)
    return tuple(f.model_copy(update={"caption": letters.get(f.name, f.caption)}) for f in fields)


def expanded(questions: Sequence[Question], fields: Sequence[Field]) -> Iterator[Question]:
    """Bind each question to the fields. One that is `for_each` becomes one for each candidate."""
    candidates = letters_of(questions)
    repeated = {question.name for question in questions if question.for_each}
    for question in questions:
        if not (question.for_each and candidates) or question.candidate_fields:
            yield question.bound(fields)
            continue
        for number, about in enumerate(candidates, 1):
            show_if = tuple(
                (f"{name}_{number}" if name in repeated else name, labels)
                for name, labels in question.show_if
            )
            own = {"name": f"{question.name}_{number}", "about": about, "show_if": show_if}
            # A kind that answers on a field takes the first that suits it.
            own_first = sorted(fields, key=lambda field: field.name != about)
            yield question.model_copy(update=own).bound(own_first)


def check_candidates(question: Question, earlier: Sequence[Question]) -> None:
    candidates = list(letters_of(earlier))
    if question.candidate_fields and question.show_if and not candidates:
        raise InputError("the first comparison shows the candidates to everyone. Remove show_if.")
    if candidates and list(question.candidate_fields) not in ([], candidates):
        raise InputError(
            "the comparisons of a task share their letters. Give each the same compare."
        )
    if question.for_each and not candidates:
        raise InputError("for_each needs an earlier question with compare. Put one first.")
    if question.about and question.about not in candidates:
        raise InputError(
            f"{question.about!r} is not compared by an earlier question. Use for_each."
        )
    if question.about and question.drawn_field not in (None, question.about):
        raise InputError(
            f"it is about {question.about!r}, but is answered on {question.drawn_field!r}. "
            "Remove field, and give the candidates a kind that this question can be answered on."
        )
