"""Which elements a requester's HTML holds, leaving out comments and the text of scripts."""

import re
from html import unescape

from annotate.mturk.elements import UnsupportedQuestionError

# These make a <crowd-form> for themselves on a page that has none.
CROWD_WIDGETS = frozenset(
    f"crowd-{name}"
    for name in (
        *("bounding-box", "entity-annotation"),
        *("classifier-multi-select", "image-classifier-multi-select"),
    )
)
CROWD_ELEMENTS = CROWD_WIDGETS | frozenset(
    f"crowd-{name}"
    for name in (
        *("form", "input", "text-area", "checkbox", "radio-group", "radio-button", "slider"),
        *("button", "instructions", "classifier", "image-classifier"),
    )
)

# Every branch that starts also matches, so that unclosed markup cannot make the scan quadratic.
_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<raw>script|style|textarea|title)(?=[\s/>]).*?(?:</(?P=raw)|\Z)
      | <(?P<tag>[a-z][^\s/>]*+)(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_OVERLAY = re.compile(r"""\soverlay\s*=[\s"']*+\{[\s"']*+(\w+)""", re.IGNORECASE)
_OVERLAYS = ("boundingBox", "semanticSegmentation")
_CROWD = re.compile("<crowd-", re.IGNORECASE)


def element_names(html: str) -> set[str]:
    return {token["tag"].lower() for token in _TOKEN.finditer(html) if token["tag"]}


def check_crowd_elements(html: str) -> None:
    if not _CROWD.search(html):
        return
    used = {name for name in element_names(html) if name.startswith("crowd-")}
    if unknown := sorted(used - CROWD_ELEMENTS):
        raise UnsupportedQuestionError(
            f"The worker site does not have {', '.join(f'<{name}>' for name in unknown)}. "
            f"Use plain HTML, or {', '.join(sorted(CROWD_ELEMENTS))}."
        )
    for token in _TOKEN.finditer(html):
        overlay = _CROWD.match(token[0]) and _OVERLAY.search(unescape(token[0]))
        if overlay and overlay[1] not in _OVERLAYS:
            raise UnsupportedQuestionError(
                f"The worker site cannot draw the {overlay[1]} overlay of <{token['tag']}>. "
                f"Draw it into the image, or use {' or '.join(_OVERLAYS)}."
            )
