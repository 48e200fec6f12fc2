"""Reads from a rendered template what a worker would see and could answer."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

_NEVER_DRAWN = {"script", "style", "template", "title", "noscript"}
_WITHOUT_END_TAG = {"area", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
_LINKS = ("src", "srcset", "href", "poster", "style")


@dataclass
class Outline:
    text: str = ""
    links: str = ""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """Each input by name, with the values that it offers if it is a radio group or a list."""
    fault: str | None = None
    """Something in the markup that would spoil the answers, with its remedy."""


def outline(html: str) -> Outline:
    reader = _Reader()
    # To a browser "<![" begins a comment, where Python's parser raises on most such sections.
    reader.feed(html.replace("<![", "<!x["))
    reader.close()
    return reader.page


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.page = Outline()
        self._open: list[tuple[str, bool]] = []  # each enclosing tag, and whether it is hidden
        self._select = ""

    @property
    def _hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        hidden = self._hidden or tag in _NEVER_DRAWN
        if tag not in _WITHOUT_END_TAG:
            self._open.append((tag, hidden))
        if hidden:
            return
        self.page.links += "".join(f"{given[name]}\n" for name in _LINKS if name in given)
        name, kind = given.get("name", ""), given.get("type", "text").lower()
        if tag in ("input", "textarea", "select") and kind not in ("submit", "button", "reset"):
            self.page.choices.setdefault(name, [])
        if tag == "form" or name == "assignmentId":
            self.page.fault = (
                "the page already has its <form> and its assignmentId. Remove the template's own."
            )
        elif tag == "select":
            self._select = name
        elif tag == "option" and given.get("value"):
            self._offer(self._select, given)
        elif tag == "input" and kind == "radio":
            self._offer(name, given)
        elif tag == "input" and kind == "text":
            self.page.text += given.get("value", "")

    def handle_endtag(self, tag: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == tag:
                del self._open[depth:]
                break

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.page.text += data

    def _offer(self, name: str, given: dict[str, str]) -> None:
        if "checked" in given or "selected" in given:
            self.page.fault = (
                f"the input {name} starts with an answer chosen, so a skipped item would count "
                "as a vote. Remove `checked` or `selected`."
            )
        if "disabled" not in given:
            self.page.choices.setdefault(name, []).append(given.get("value", "on"))
