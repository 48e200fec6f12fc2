"""task.toml as the fields of a form, and back. What the form has no field for stays as it is."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

import tomlkit

from annotate.questions.question import as_text
from annotate.toml_files import plain_lines

NEW_KINDS = {
    "choice": "One option",
    "several": "Several options",
    "number": "A number",
    "text": "Free text",
    "spans": "Spans of the text",
    "boxes": "Boxes on the image",
}
_TEXTS = ("title", "description", "instructions")
_BLANK_EXAMPLES = 1


def form_values(source: str) -> dict[str, Any]:
    """Return what the form first holds. `source` is a valid task."""
    task = tomllib.loads(plain_lines(source))
    fields = [_table(field)["name"] for field in task["fields"]]
    questions, examples = task.get("questions", []), task.get("examples", [])
    values = {name: task.get(name, "").strip() for name in _TEXTS}
    for n, question in enumerate(questions):
        values[f"prompt.{n}"] = question["prompt"].strip()
        values[f"options.{n}"] = "\n".join(map(_option_line, question.get("options", ())))
    for n, example in enumerate(examples):
        values |= {f"item.{n}.{name}": str(text) for name, text in example["item"].items()}
        values |= {f"answer.{n}.{name}": as_text(a) for name, a in example["answers"].items()}
        values[f"why.{n}"] = example.get("why", "").strip()
    rows = len(examples) + _BLANK_EXAMPLES
    return {"values": values, "fields": fields, "questions": questions, "examples": rows}


def with_values(source: str, given: Callable[[str], str]) -> str:
    """Write the form's changes into the file's text."""
    form, task = form_values(source), tomlkit.parse(plain_lines(source))
    document: Any = task

    def is_changed(name: str) -> bool:
        return bool(given(name).strip() != form["values"].get(name, "").strip())

    for name in filter(is_changed, _TEXTS):
        text = given(name).strip()
        document[name] = tomlkit.string(f"\n{text}\n", multiline=True) if "\n" in text else text
    removed = [q["name"] for n, q in enumerate(form["questions"]) if given(f"remove.{n}")]
    for n, question in reversed(list(enumerate(form["questions"]))):
        if is_changed(f"prompt.{n}"):
            document["questions"][n]["prompt"] = given(f"prompt.{n}").strip()
        if "options" in question and is_changed(f"options.{n}"):
            document["questions"][n]["options"] = _options(
                given(f"options.{n}"), question["options"]
            )
        if question["name"] in removed:
            del document["questions"][n]
    if given("new.name").strip() or given("new.prompt").strip():
        new: dict[str, Any] = {
            key: given(f"new.{key}").strip() for key in ("name", "kind", "prompt")
        }
        new |= (
            {"options": _options(given("new.options"), [])} if given("new.options").strip() else {}
        )
        document["questions"].append(new)

    asked = [q["name"] for q in form["questions"] if q["name"] not in removed]
    for n in reversed(range(form["examples"])):
        item = {name: given(f"item.{n}.{name}") for name in form["fields"]}
        parts = [f"why.{n}", *(f"item.{n}.{name}" for name in item)]
        if removed or any(map(is_changed, [*parts, *(f"answer.{n}.{name}" for name in asked)])):
            answers = {name: a for name in asked if (a := given(f"answer.{n}.{name}").strip())}
            example = {"item": _inline(item), "answers": _inline(answers), "why": given(f"why.{n}")}
            _put_example(document, n, example if answers or any(item.values()) else None)
    return task.as_string()


def _put_example(document: Any, place: int, example: dict[str, Any] | None) -> None:
    examples = document.get("examples", ())
    if place < len(examples) and example:
        examples[place].update(example)
    elif place < len(examples):
        del examples[place]
    elif example:
        document.setdefault("examples", tomlkit.aot()).append(example)


def _table(entry: object) -> dict[str, Any]:
    return dict(entry) if isinstance(entry, dict) else {"name": str(entry)}


def _option_line(option: object) -> str:
    table = _table(option)
    return " = ".join(str(table[key]) for key in ("name", "text") if key in table)


def _options(lines: str, earlier: list[Any]) -> Any:
    """Read "name = what workers read" lines. An option that stays keeps its other settings."""
    by_line = {_option_line(option): _table(option) for option in earlier}
    by_name = {str(table["name"]): table for table in by_line.values()}
    options = tomlkit.array().multiline(True)
    for line in filter(None, map(str.strip, lines.splitlines())):
        name, *text = re.split(r"\s+=\s+", line, maxsplit=1)
        kept = {key: value for key, value in by_name.get(name, {}).items() if key != "text"}
        table = by_line.get(line) or kept | {"name": name} | dict(zip(["text"], text, strict=False))
        options.append(_inline(table) if len(table) > 1 else table["name"])
    return options


def _inline(values: Mapping[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(values)
    return table
