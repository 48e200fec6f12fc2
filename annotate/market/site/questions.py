"""Shows a QuestionForm as plain HTML, and an ExternalQuestion in a frame that we never load."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import nh3
from markupsafe import Markup

from annotate.market.site.rendering import templates
from annotate.mturk.question_form import Form

_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {
    "*": {"dir", "lang", "title"},
    "font": {"color", "face", "size"},
    "table": {"border", "cellpadding", "cellspacing"},
}


def form_fields(form: Form, values: Mapping[str, list[str]] | None = None) -> Markup:
    """Render the inside of a <form>. `values` are what was posted, to be shown again."""
    return Markup(
        templates.get_template("question_fields.html").render(form=form, values=values or {})
    )


def form_page(
    form: Form, assignment_id: str, values: Mapping[str, list[str]] | None = None, fault: str = ""
) -> str:
    """Render the whole page of a task's frame."""
    template = templates.get_template("question_form.html")
    return template.render(fields=form_fields(form, values), assignment=assignment_id, fault=fault)


def _sanitise(html: str) -> Markup:
    return Markup(
        nh3.clean(
            html,
            tags=nh3.ALLOWED_TAGS | {"font", "big", "tfoot"},
            attributes=_ATTRIBUTES,
            url_schemes={"http", "https", "mailto"},
            url_relative="deny",
            # A link that replaced the page would take the answers with it.
            set_tag_attribute_values={"a": {"target": "_blank"}},
        )
    )


templates.filters["sanitise"] = _sanitise


@dataclass(frozen=True)
class ExternalFrame:
    url: str
    origin: str
    # Its own origin gives a page its cookies and storage; the site's would give it the account.
    keeps_origin: bool
    # Cookies ignore ports, so another server on the site's host would be sent the sign-in.
    shares_host: bool


def external_frame(url: str, query: Mapping[str, str], own_origins: Iterable[str]) -> ExternalFrame:
    """Describe the frame for a `url` that `check_question` gave."""
    parts = urlsplit(url)
    address = parts._replace(query="&".join(filter(None, [parts.query, urlencode(query)])))
    host, port = _place(url)
    own = set(map(_place, own_origins))
    return ExternalFrame(
        url=address.geturl(),
        origin=f"{parts.scheme}://{parts.netloc}",
        keeps_origin=(host, port) not in own,
        shares_host=any(host == own_host for own_host, _ in own),
    )


def _place(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    usual = 443 if parts.scheme == "https" else 80
    return (parts.hostname or "").removesuffix("."), parts.port or usual
