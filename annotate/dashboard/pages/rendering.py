"""Turns the dashboard's templates into responses, under a policy that runs only our own script."""

import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from annotate.dashboard.views import PAGE_SIZE
from annotate.market.site.rendering import PRIVATE_HEADERS
from annotate.messages import counted, percent_down, shortened, signed
from annotate.study.review.summary import VERDICTS
from annotate.units import format_money

ROOT = "/dashboard"
STATIC = Path(__file__).with_name("static")
# No allow-same-origin, so a task's page cannot reach ours; and nothing that leaves the frame.
SANDBOX = "allow-scripts allow-forms"

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_FRAME_POLICY = f"sandbox {SANDBOX}; frame-ancestors 'self'; form-action 'none'"
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def page(name: str, status: int = 200, /, **context: object) -> Response:
    html = _TEMPLATES.get_template(name).render(context).encode(errors="replace")
    return HTMLResponse(html, status, PRIVATE_HEADERS | {"Content-Security-Policy": _POLICY})


def frame(html: str) -> Response:
    headers = PRIVATE_HEADERS | {"Content-Security-Policy": _FRAME_POLICY}
    return HTMLResponse(html.encode(errors="replace"), headers=headers)


def frame_notice(text: str) -> Response:
    return frame(_TEMPLATES.get_template("frame_notice.html").render(text=text))


@cache
def _static(name: str) -> str:
    return f"{ROOT}/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:8]}"


def _moment(seconds: float) -> Markup:
    at = datetime.fromtimestamp(seconds, UTC)
    return Markup('<time datetime="{}">{} UTC</time>').format(
        at.isoformat(), f"{at:%Y-%m-%d %H:%M}"
    )


def _without_commands(note: str) -> str:
    """Drop a note's advice for a terminal. The page's next step says the same in its own way."""
    return " ".join(part for part in re.split(r"(?<=\.) ", note) if "`annotate " not in part)


def _duration(seconds: float) -> str:
    unit, size = next((unit for unit in _UNITS if seconds >= 2 * unit[1]), _UNITS[-1])
    return counted(max(round(seconds / size), 1), unit)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    root=ROOT,
    static=_static,
    sandbox=SANDBOX,
    page_size=PAGE_SIZE,
    verdicts={**VERDICTS, "withdrawn": "withdrew"},
    percent_down=percent_down,
)
_TEMPLATES.filters.update(
    number="{:,}".format,
    percent=lambda share: "" if share is None else f"{share:.0%}",
    counted=counted,
    cut=shortened,
    without_commands=_without_commands,
    signed=signed,
    money=format_money,
    moment=_moment,
    duration=_duration,
)
