"""Reads a cell that holds a conversation: a JSON list of messages with `role` and `content`."""

import json
from typing import NamedTuple

from annotate.messages import phrase

_USER, _ASSISTANT = phrase("User"), phrase("Assistant")
_SPEAKERS = {
    "system": phrase("Instructions"),
    **dict.fromkeys(["user", "human"], _USER),
    **dict.fromkeys(["assistant", "model", "gpt", "bot"], _ASSISTANT),
}


class Turn(NamedTuple):
    speaker: str
    is_phrase: bool
    """The speaker is one of our phrases, which a page translates."""
    text: str


def turns(cell: str) -> list[Turn]:
    """Return nothing for any other cell. A message's other keys may name a system, and are left."""
    try:
        messages = json.loads(cell) if cell.lstrip().startswith("[") else []
        return [_turn(message["role"], message["content"]) for message in messages]
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return []


def _turn(role: str, content: object) -> Turn:
    parts = content if isinstance(content, list) else [content or ""]
    text = "\n\n".join(map(_part, parts)).encode(errors="replace").decode()
    return Turn(_SPEAKERS.get(role.lower(), role), role.lower() in _SPEAKERS, text)


def _part(part: object) -> str:
    """Show what is not text, such as a tool's result, as code."""
    text = part.get("text") if isinstance(part, dict) else part
    return text if isinstance(text, str) else f"    {json.dumps(part, ensure_ascii=False)}"
