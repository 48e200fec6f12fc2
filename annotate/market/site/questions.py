"""Makes a requester's own content safe: a QuestionForm's HTML, and an ExternalQuestion's frame."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from urllib.parse import urlencode, urlsplit

import nh3
from markupsafe import Markup

_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | {
    "*": {"dir", "lang", "title"},
    "font": {"color", "face", "size"},
    "table": {"border", "cellpadding", "cellspacing"},
}


def sanitise(html: str) -> Markup:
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
