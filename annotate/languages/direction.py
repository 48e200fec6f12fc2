"""Which way a text runs. A browser goes by the first letter, which "@user" or a URL misleads."""

import re
import unicodedata
from collections import Counter

from markupsafe import Markup

_HANDLE_OR_URL = re.compile(r"((?:https?://|www\.)[!-~]+|(?<!\w)@[A-Za-z0-9_]+)")


def direction(text: str) -> str:
    """Return "rtl" if at least half of the letters outside handles and URLs run so, else "ltr"."""
    if text.isascii():
        return "ltr"
    classes = Counter(map(unicodedata.bidirectional, _HANDLE_OR_URL.sub("", text)))
    return "rtl" if classes["R"] + classes["AL"] >= max(classes["L"], 1) else "ltr"


def isolated(text: str) -> str:
    """Keep each handle and URL in one piece, where "@user" would show as "user@"."""
    if isinstance(text, Markup) or direction(text) == "ltr":
        return text
    parts = _HANDLE_OR_URL.split(text)
    parts[1::2] = map(Markup('<bdi dir="ltr">{}</bdi>').format, parts[1::2])
    return Markup().join(parts)


def marked(text: str) -> str:
    """Do as `isolated` does, with an invisible mark, where there can be no markup."""
    return _HANDLE_OR_URL.sub("\u200e\\1", text) if direction(text) == "rtl" else text
