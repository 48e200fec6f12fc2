"""The files that tasks show, each at the address of its content's digest."""

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import Response

from annotate.market.schema.questions import media
from annotate.market.site.endpoints import Fields, open_route
from annotate.market.site.rendering import PRIVATE_HEADERS
from annotate.market.store import Store

_IMAGE = sa.select(media.c.content, media.c.content_type).where(
    media.c.digest == sa.bindparam("digest")
)
_IMAGE_HEADERS = PRIVATE_HEADERS | {
    "Cache-Control": "private, max-age=31536000, immutable",
    # An SVG opened by itself is a document, and could otherwise run a script as the site.
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    "Access-Control-Allow-Origin": "*",
}


def image(request: Request, _fields: Fields, store: Store) -> Response:
    with store.read() as tx:
        stored = tx.db.execute(_IMAGE, {"digest": request.path_params["digest"]}).first()
    if stored is None:
        return Response(status_code=404)
    return Response(stored.content, headers=_IMAGE_HEADERS, media_type=stored.content_type)


ROUTES = [open_route("GET", "/media/{digest}", image)]
