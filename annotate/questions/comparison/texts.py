"""A prompt or an output, which is either plain text or a conversation in JSON."""

import ast
from contextlib import suppress
from typing import Any

from annotate.questions.comparison.question import loaded

Message = dict[str, Any]


def conversation(text: str) -> list[Message] | None:
    """Return the messages of a JSON list of `role` and `content`, or None for any other text."""
    turns = loaded(text) if text.lstrip().startswith("[") else None
    if not (turns and all(isinstance(t, dict) and {"role", "content"} <= t.keys() for t in turns)):
        return None
    return [{"role": turn["role"], "content": turn["content"]} for turn in turns]


def length(text: str) -> int:
    """Count an output's characters. In a conversation, only the system's replies count."""
    if (turns := conversation(text)) is None:
        return len(text.strip())
    replies = (t["content"] for t in turns if t["role"] not in ("user", "human", "system"))
    parts = (part for reply in replies for part in (reply if isinstance(reply, list) else [reply]))
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return sum(len(each.strip()) for each in texts if isinstance(each, str))


def written(cell: str) -> object:
    """Return a file's list or table, in JSON or as pandas saves one, or else None."""
    if (cell := cell.strip()).startswith(("[", "{")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return loaded(cell) or ast.literal_eval(cell)
    return None
