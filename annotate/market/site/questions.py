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
_OTHER_LOOPBACK_NAME = {"127.0.0.1": "localhost", "localhost": "127.0.0.1"}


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
    host, port = _place(url)
    own = set(map(_place, own_origins))
    own_hosts, own_ports = zip(*own, strict=True)
    # A frame that is denied the host's cookies also cuts its pop-ups off from their opener.
    # Under the machine's other name, the page is not sent the sign-in in the first place.
    other = _OTHER_LOOPBACK_NAME.get(host, host)
    is_movable = parts.scheme == "http" and other not in own_hosts and port not in own_ports
    if host in own_hosts and is_movable:
        parts, host = parts._replace(netloc=parts.netloc.replace(host, other)), other
    address = parts._replace(query="&".join(filter(None, [parts.query, urlencode(query)])))
    return ExternalFrame(
        url=address.geturl(),
        origin=f"{parts.scheme}://{parts.netloc}",
        keeps_origin=(host, port) not in own,
        shares_host=host in own_hosts,
    )


def _place(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    usual = 443 if parts.scheme == "https" else 80
    return (parts.hostname or "").removesuffix("."), parts.port or usual
