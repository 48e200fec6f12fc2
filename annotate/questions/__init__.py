"""The kinds of question. Each is a folder here, and nothing outside asks which one it has."""

from pkgutil import resolve_name

from annotate.questions.question import Question

DEFAULT_KIND = "choice"
KINDS = {
    "choice": "annotate.questions.choice.question:Choice",
}


def question_class(kind: str) -> type[Question]:
    """Import a registered kind."""
    named: type[Question] = resolve_name(KINDS[kind])
    return named
