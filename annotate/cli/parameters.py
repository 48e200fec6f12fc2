"""A command's arguments and flags in our words: Typer's are Python's, and vary by its version."""

import inspect
import typing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PLACEHOLDERS = {bool: "", int: "N", float: "X", Path: "PATH"}


@dataclass(frozen=True)
class Parameter:
    flags: list[str]
    """Empty for an argument."""
    value: str
    """A placeholder, or the choices with a bar between them."""
    is_repeated: bool
    is_required: bool
    default: str
    help: str
    panel: str

    @property
    def written(self) -> str:
        return f"{', '.join(self.flags)} {self.value}".strip()

    def meaning(self, quote: str = "") -> str:
        shown = "the current folder" if self.default == "." else f"{quote}{self.default}{quote}"
        default = [f"Default: {shown}."] * bool(self.default)
        return " ".join([self.help, *["Required."] * self.is_required, *default])


def parameters(command: Any) -> list[Parameter]:
    hints = typing.get_type_hints(inspect.unwrap(command.callback))
    return [_described(parameter, hints[parameter.name]) for parameter in command.params]


def panel_of(thing: object) -> str | None:
    panel = getattr(thing, "rich_help_panel", None)
    return panel if isinstance(panel, str) else None


def _described(parameter: Any, hint: Any) -> Parameter:
    if type(None) in typing.get_args(hint):
        hint = typing.get_args(hint)[0]
    is_repeated = typing.get_origin(hint) is list
    is_flag = parameter.param_type_name == "option"
    if is_flag:
        value = _value(typing.get_args(hint)[0] if is_repeated else hint)
    else:
        value = parameter.metavar or parameter.name.upper() + "..." * is_repeated
    default = parameter.opts[0] if parameter.default is True else parameter.default
    return Parameter(
        flags=[*parameter.opts, *parameter.secondary_opts] if is_flag else [],
        value=value,
        is_repeated=is_repeated,
        is_required=parameter.required,
        default="" if default is None or default is False else str(default),
        help=parameter.help,
        panel=panel_of(parameter) or ("Options" if is_flag else "Arguments"),
    )


def _value(hint: Any) -> str:
    if typing.get_origin(hint) is typing.Literal:
        return "|".join(typing.get_args(hint))
    return _PLACEHOLDERS.get(hint, "TEXT")
