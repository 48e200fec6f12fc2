"""Reads and edits the TOML files that people edit by hand, and explains what is wrong with them."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ValidationError

from annotate.errors import InputError, StudyError
from annotate.messages import newer_format, suggestion
from annotate.units import parse_seconds

FORMAT = 1

M = TypeVar("M", bound=BaseModel)
_Place = tuple[str | int, ...]

_MOST_PROBLEMS_SHOWN = 5
_DEEPEST = 50
# tomllib's time and memory grow with the square of the number of parts in a key such as a.b.c.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_DEEPEST}}}"""
)
_EXPECTED = {
    "string": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false, without quotes",
    "list": "a list in square brackets",
    "tuple": "a list in square brackets",
    "dict": "a table of settings",
    "model": "a table of settings",
}


class NewerFormatError(StudyError):
    """A later version of annotate wrote the file."""


def plain_lines(source: str) -> str:
    return re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))


def parse_settings(source: str, model: type[M], *, name: str, lenient: bool = False) -> M:
    """Return TOML `source` as a `model`, or raise a StudyError that begins with `name`.

    A `lenient` reading ignores unknown keys, and takes an unknown choice for a later version's.
    """
    source = plain_lines(source)
    too_much = f"{name}: a value is too long or too deeply nested to read."
    if _LONG_KEY.search(source):
        raise StudyError(too_much)
    try:
        data = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise StudyError(_syntax_problem(name, source, error)) from error
    except (RecursionError, ValueError) as error:
        raise StudyError(too_much) from error
    if not _is_modest(data):
        raise StudyError(too_much)
    _check_format(data.get("format", FORMAT), name)
    if "format" not in model.model_fields:
        data.pop("format", None)

    # A misspelt key also counts as a missing one, so report the spelling alone.
    unknown = () if lenient else _unknown_keys(data, model, (), model)
    problems = list(islice(unknown, _MOST_PROBLEMS_SHOWN))
    if not problems:
        try:
            return model.model_validate(data)
        except ValidationError as error:
            problems = [_value_problem(detail) for detail in error.errors()]
            if lenient and (novel := [e for e in error.errors() if e["type"] == "literal_error"]):
                raise NewerFormatError(
                    f"{name} has {_dotted(novel[0]['loc'])} = {novel[0]['input']!r}, which is "
                    "newer than this version of annotate. Upgrade annotate-crowd."
                ) from error
    shown = problems[:_MOST_PROBLEMS_SHOWN]
    raise StudyError("\n".join(f"{name}{_line_of(at, source)}: {text}" for at, text in shown))


def edited(source: str, values: Mapping[_Place, object]) -> str:
    """Return TOML `source` with the values other than None set, keeping its comments and layout."""
    import tomlkit

    document = tomlkit.parse(source)
    for (*tables, key), value in values.items():
        if value is None:
            continue
        table: Any = document
        for name in tables:
            table = table[name] if isinstance(name, int) else table.setdefault(name, {})
        if isinstance(value, list):
            array = tomlkit.array().multiline(key in table and "\n" in table[key].as_string())
            for entry in value:
                if isinstance(entry, dict):  # or no space would follow its commas
                    array.append(tomlkit.inline_table())
                    array[-1].update(entry)
                else:
                    array.append(entry)
            value = array
        table[key] = value
    if broken := re.search(".*[\ud800-\udfff].*", text := document.as_string()):
        raise InputError(
            f"{broken[0].strip()!r} is not valid Unicode. Set your terminal's encoding to UTF-8."
        )
    return text


def _is_modest(value: object, depth: int = 0) -> bool:
    """Return False for the numbers and depths that tomllib reads and Python cannot print."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return depth < _DEEPEST and all(_is_modest(each, depth + 1) for each in inner)
    return not isinstance(value, int) or value.bit_length() <= 1024


def _check_format(stamp: object, name: str) -> None:
    if type(stamp) is not int or stamp < 1:
        raise StudyError(f"{name}: format is {stamp!r}. Write: format = {FORMAT}")
    if stamp > FORMAT:
        raise NewerFormatError(newer_format(name, stamp, FORMAT))


def _syntax_problem(name: str, source: str, error: tomllib.TOMLDecodeError) -> str:
    lines = source.rstrip("\n").split("\n")
    problem, _, position = str(error).partition(" (at ")
    numbered = re.match(r"line (\d+)", position)
    number = min(int(numbered[1]), len(lines)) if numbered else len(lines)
    line = lines[number - 1].strip()
    if "overwrite" in problem or "twice" in problem:
        fix = "It is set twice: keep one."
    elif odd := re.search("[\xa0\u2000-\u200f\u202f\u3000]", lines[number - 1]):
        fix = f"It holds an invisible character (U+{ord(odd[0]):04X}). Retype the line."
    elif re.search(r"[=\[,]\s*[“”„‘’«]", line):
        fix = 'Use straight quotes ("), not curly ones.'
    elif "\\" in line:
        fix = "Write a backslash twice, or put the text in 'single quotes'."
    elif "array" in problem or not numbered:
        fix = "Look here and above for a missing comma, closing bracket or closing quote."
    else:
        fix = 'Write settings as name = "text", name = 0.5 or name = true.'
    return f"{name}, line {number}: not valid TOML ({problem}): {line[:80]}\n{fix}"


def _section(annotation: Any) -> type[BaseModel] | None:
    """Return the model inside an annotation such as `Pay | None` or `list[Question]`."""
    if get_origin(annotation) in (dict, Mapping):
        return None
    if get_origin(annotation) is None and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_section, get_args(annotation))), None)


def _keys(model: type[BaseModel], table: Mapping[str, object]) -> dict[str, type[BaseModel] | None]:
    """Map each key that `table` may have to its own model. A `variant` method picks a subclass."""
    if not (chosen := model.variant(table) if hasattr(model, "variant") else model):
        return dict.fromkeys(table)  # Validation will name the fault.
    return {f.alias or key: _section(f.annotation) for key, f in chosen.model_fields.items()}


def _unknown_keys(
    data: object, model: type[BaseModel], place: _Place, root: type[BaseModel]
) -> Iterator[tuple[_Place, str]]:
    if isinstance(data, list):
        for index, entry in enumerate(data):
            yield from _unknown_keys(entry, model, (*place, index), root)
    elif isinstance(data, dict):
        known = _keys(model, data)
        for key, value in data.items():
            here = (*place, key)
            if key not in known:
                fix = _right_section(key, root) or suggestion(key, list(known))
                yield here, f"{_dotted(here)} is not a setting. {fix}"
            elif section := known[key]:
                yield from _unknown_keys(value, section, here, root)


def _right_section(key: str, root: type[BaseModel]) -> str | None:
    sections = _keys(root, {})
    if key in sections:
        return "Move it above the first [section]."
    for name, section in sections.items():
        if section and key in _keys(section, {}):
            return f"It belongs under [{name}]."
    return None


def _value_problem(detail: Mapping[str, Any]) -> tuple[_Place, str]:
    place, kind = tuple(detail["loc"]), detail["type"]
    key = _dotted(place)
    if kind == "missing":
        return (), f"{key} is missing. Add it."
    if kind == "value_error":
        message = str(detail["ctx"]["error"]).rstrip(".") + "."
        return place, f"{key}: {message}" if key else message
    expected = _EXPECTED.get(re.sub("_(type|parsing|from_float)$", "", kind))
    rule = f"It should be {expected}" if expected else re.sub("^Input", "It", detail["msg"])
    return place, f"{key} is {repr(detail['input'])[:60]}. {rule}."


def _dotted(place: _Place) -> str:
    """Return `questions[2].prompt` for the second question's prompt."""
    parts = (f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)
    return "".join(parts).removeprefix(".")


def _line_of(place: _Place, source: str) -> str:
    """Return ", line N" where exactly one line sets this key; tomllib keeps no positions."""
    keys = [part for part in place if isinstance(part, str)]
    if not keys:
        return ""
    sets_key = re.compile(rf"(^\s*\[*|[{{,]\s*){re.escape(keys[-1])}\s*[=\]]")
    numbers = [
        number
        for number, line in enumerate(source.split("\n"), 1)
        if not line.lstrip().startswith("#") and sets_key.search(line)
    ]
    return f", line {numbers[0]}" if len(numbers) == 1 else ""


def duration(shortest: str, longest: str = "365d") -> BeforeValidator:
    def check(value: object) -> int:
        seconds = parse_seconds(str(value))
        if not parse_seconds(shortest) <= seconds <= parse_seconds(longest):
            raise ValueError(f'must be between "{shortest}" and "{longest}"')
        return seconds

    return BeforeValidator(check)
