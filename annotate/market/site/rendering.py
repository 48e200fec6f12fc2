"""Builds responses, each with the headers that keep a task and an account apart."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import jinja2
from starlette.responses import HTMLResponse, RedirectResponse, Response

from annotate.market.site.assets import asset_url
from annotate.messages import counted
from annotate.units import format_money

# No allow-same-origin: a task has an origin of its own, so it cannot reach the page around it.
SANDBOX = "allow-scripts allow-forms allow-modals allow-popups allow-popups-to-escape-sandbox"

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_ACCOUNT_HEADERS = PRIVATE_HEADERS | {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
}
_FRAME_HEADERS = PRIVATE_HEADERS | {"Content-Security-Policy": f"sandbox {SANDBOX}"}


def page(name: str, status: int = 200, /, **context: object) -> Response:
    return HTMLResponse(templates.get_template(name).render(context), status, _ACCOUNT_HEADERS)


def notice(
    title: str, message: str, status: int, *, way_back: bool = True, again: bool = False
) -> Response:
    return page("notice.html", status, title=title, message=message, way_back=way_back, again=again)


def framed(html: str, status: int = 200) -> Response:
    return HTMLResponse(html, status, _FRAME_HEADERS)


def frame_notice(title: str, message: str, status: int = 200) -> Response:
    return framed(_frame_notice_html(title, message, good=status == 200), status)


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303, PRIVATE_HEADERS)


@lru_cache(64)
def _frame_notice_html(title: str, message: str, *, good: bool) -> str:
    """Render a notice once, because it is the reply to every submission."""
    return templates.get_template("frame_notice.html").render(
        title=title, message=message, good=good
    )


def _duration(seconds: int) -> str:
    """Word a time in its two largest units, rounded down: never more than the worker has."""
    parts = []
    rest = int(seconds) if seconds < 300 else int(seconds) // 60 * 60
    for unit, size in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, rest = divmod(rest, size)
        if count:
            parts.append(counted(count, unit))
    return " ".join(parts[:2]) or "0 seconds"


def _amounts(cents: Mapping[str, int]) -> str:
    return " + ".join(format_money(cents[currency], currency) for currency in sorted(cents))


templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(static=asset_url, sandbox=SANDBOX)
templates.filters.update(
    money=format_money,
    amounts=_amounts,
    counted=counted,
    duration=_duration,
    utc=lambda seconds: datetime.fromtimestamp(seconds, UTC),
)
