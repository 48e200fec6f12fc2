"""The site's scripts and styles, and requesters' pages made to use them in place of Amazon's."""

import base64
import hashlib
import re
from functools import cache
from html import escape
from importlib.resources import files

# A script before the doctype would change how the page is laid out.
_DOCTYPE = re.compile(
    r"(?:[\ufeff\s]|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>", re.IGNORECASE | re.DOTALL
)
_PUBLIC = r"(?:s3[\w.-]*\.amazonaws\.com/mturk-public|mturk-public\.s3[\w.-]*\.amazonaws\.com)"
# Only as an attribute or a string: the same address in an item's text is left as it is.
_AMAZON = re.compile(
    r"""(?<=["'`=(])(?:https?:)?//(?:
        (?:www\.|workersandbox\.|worker\.)?mturk\.com(?P<submit>/mturk/externalSubmit)
      | assets\.crowd\.aws/(?P<crowd>crowd-html-elements\.js)
      | PUBLIC/(?:(?P<helper>externalHIT_v1\.js)|(?P<style>[\w./-]*bootstrap[\w.-]*\.css))
    )""".replace("PUBLIC", _PUBLIC),
    re.VERBOSE,
)
_HOSTS = ("mturk.com", "mturk-public", "assets.crowd.aws")
_SUBSTITUTES = {"crowd": "crowd.js", "helper": "external-hit.js", "style": "old-template.css"}

STATIC_PACKAGES = [
    (package, "static") for package in ("annotate.market.site", "annotate.languages")
]
# Our own tasks' widgets, which some crowd elements borrow. The base comes first.
WIDGETS = {
    f"widget-{folder.partition('/')[2]}.{ending}": files("annotate") / folder / f"widget.{ending}"
    for folder in ("tasks/pages", "questions/boxes", "questions/spans", "questions/several")
    for ending in ("css", "js")
}
_NEEDS_WIDGETS = re.compile(
    r"crowd-(?:bounding-box|entity-annotation)|classifier-multi-select|\boverlay(?:\s*=|['\"],)",
    re.IGNORECASE,
)
_STATIC = WIDGETS | {
    file.name: file
    for package, folder in STATIC_PACKAGES
    for file in (files(package) / folder).iterdir()
}
_ASSET = re.compile(r"/static/([\w-]+\.(js|css))\?v=[0-9a-f]+")
_TYPES = {"js": "text/javascript", "css": "text/css"}
_TAGS = {"js": '<script src="{}"></script>', "css": '<link rel="stylesheet" href="{}">'}


@cache
def asset_url(name: str) -> str:
    return f"/static/{name}?v={hashlib.sha256(_STATIC[name].read_bytes()).hexdigest()[:8]}"


def retarget(html: str, origin: str) -> str:
    """Return the page with our addresses in place of Amazon's."""

    def ours(address: re.Match[str]) -> str:
        name = _SUBSTITUTES.get(address.lastgroup or "")
        return escape(origin) + (asset_url(name) if name else address["submit"])

    return _AMAZON.sub(ours, html) if any(host in html for host in _HOSTS) else html


def with_task_scripts(html: str, phrases: str = "") -> str:
    doctype = _DOCTYPE.match(html)
    start = doctype.end() if doctype else 0
    names = ["phrases.js", "task.js"]
    if asset_url("crowd.js") in html and _NEEDS_WIDGETS.search(html):
        names += [*WIDGETS, "crowd-widgets.js"]
    scripts = (_TAGS[name.rpartition(".")[2]].format(asset_url(name)) for name in names)
    return "".join([html[:start], phrases, *scripts, html[start:]])


def standalone_page(html: str) -> str:
    """Return the page as the site previews it, with the site's scripts and styles inside."""

    def inlined(asset: re.Match[str]) -> str:
        if asset[1] not in _STATIC:
            return asset[0]
        content = base64.b64encode(_STATIC[asset[1]].read_bytes()).decode()
        return f"data:{_TYPES[asset[2]]};charset=utf-8;base64,{content}"

    page = with_task_scripts(retarget(html, origin=""))
    # The crowd elements look for their styles beside their script, which is now nowhere.
    if asset_url("crowd.js") in page:
        page += _TAGS["css"].format(asset_url("crowd.css"))
    return _ASSET.sub(inlined, page)
