"""The files that tasks show, each at the address of its content's digest."""

import re

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import Response

from annotate.market.schema.questions import media
from annotate.market.site.endpoints import Fields, open_route
from annotate.market.site.rendering import PRIVATE_HEADERS
from annotate.market.store import Store

_NAMED = media.c.digest == sa.bindparam("digest")
_ABOUT = sa.select(media.c.content_type, sa.func.length(media.c.content)).where(_NAMED).limit(1)
_PART = (
    sa.select(sa.func.substr(media.c.content, sa.bindparam("first"), sa.bindparam("count")))
    .where(_NAMED)
    .limit(1)
)
_ONE_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_HEADERS = PRIVATE_HEADERS | {
    "Accept-Ranges": "bytes",
    "Cache-Control": "private, max-age=31536000, immutable",
    # An SVG opened by itself is a document, and could otherwise run a script as the site.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "Access-Control-Allow-Origin": "*",
}


def media_file(request: Request, _fields: Fields, store: Store) -> Response:
    """Send a file, or the range that a player asks for in order to seek."""
    named = {"digest": request.path_params["digest"]}
    with store.read() as tx:
        about = tx.db.execute(_ABOUT, named).first()
        if about is None:
            return Response(status_code=404)
        content_type, size = about
        asked = _asked_range(request.headers.get("range", ""), size)
        if asked is not None and not asked:
            return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
        part = asked or range(size)
        place = {"first": part.start + 1, "count": len(part)}
        content = tx.db.execute(_PART, named | place).scalar_one()
    if asked is None:
        return Response(content, 200, _HEADERS, content_type)
    headers = _HEADERS | {"Content-Range": f"bytes {part[0]}-{part[-1]}/{size}"}
    return Response(content, 206, headers, content_type)


def _asked_range(header: str, size: int) -> range | None:
    """Read a Range header. HTTP lets a server ignore one, as we do unless it is a single range."""
    match = _ONE_RANGE.fullmatch(header)
    first, last = match.groups() if match else ("", "")
    if first:
        return range(int(first), min(int(last) + 1, size) if last else size)
    return range(max(size - int(last), 0), size) if last else None


ROUTES = [open_route("GET", "/media/{digest}", media_file)]
