"""Markdown, as HTML that is safe in any page. HTML written inside it shows as text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

import nh3
from markupsafe import Markup

from annotate.languages.direction import direction

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# A list or a quotation takes its direction from text that has none of its own, so only the
# outermost blocks and the cells of a table are marked.
_CELLS = ("th_open", "td_open")
_ATTRIBUTES = {
    "*": {"dir"},
    "a": {"href", "title"},
    "img": {"src", "alt", "title"},
    "ol": {"start"},
    "td": {"style"},
    "th": {"style"},
}
_FIXED_ATTRIBUTES = {
    # A link that replaced the page would take the answers with it.
    "a": {"target": "_blank"},
    "img": {"referrerpolicy": "no-referrer"},
    # These two may scroll sideways, which a keyboard can do only if they take the focus.
    "pre": {"dir": "ltr", "tabindex": "0"},
    "table": {"tabindex": "0"},
}
_DESTINATION = re.compile(r"(\]\(\s*|\]:\s*)(<[^<>\n]*>|(?:\\.|\([^\s()]*\)|[^\s()\\])+)")


def render_markdown(text: str, *, images: bool = True) -> Markup:
    """Render CommonMark with tables. Links open in a new tab."""
    parser = _parser()
    tokens = parser.parse(text)
    for place, token in enumerate(tokens):
        if token.nesting == 1 and (token.level == 0 or token.type in _CELLS):
            words = " ".join(inner.content for inner in _inside(tokens, place))
            token.attrSet("dir", "rtl" if direction(words) == "rtl" else "auto")
    return Markup(
        nh3.clean(
            parser.renderer.render(tokens, parser.options, {}),
            tags=None if images else nh3.ALLOWED_TAGS - {"img"},
            attributes=_ATTRIBUTES,
            set_tag_attribute_values=_FIXED_ATTRIBUTES,
            filter_style_properties={"text-align"},
            url_schemes={"http", "https", "mailto", "data"},
        )
    )


def image_sources(text: str) -> list[str]:
    """List the images that a text shows, once each, as percent-encoded URLs."""
    inline = (child for token in _parser().parse(text) for child in token.children or ())
    return list(dict.fromkeys(str(t.attrs["src"]) for t in inline if t.type == "image"))


def with_image_sources(text: str, moved: Mapping[str, str]) -> str:
    """Return the Markdown with some of its `image_sources` replaced."""

    def destination(match: re.Match[str]) -> str:
        sources = image_sources(f"![]({match[2]})")
        return match[1] + (moved.get(sources[0], match[2]) if sources else match[2])

    return _DESTINATION.sub(destination, text)


def _inside(tokens: Sequence["Token"], opening: int) -> Iterator["Token"]:
    later = (tokens[place] for place in range(opening + 1, len(tokens)))
    return takewhile(lambda token: token.level > tokens[opening].level, later)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
