"""The worker site's routes."""

import hashlib
import mimetypes
import os
from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from annotate.errors import StorageError
from annotate.market.batching import batches_for
from annotate.market.core import Market
from annotate.market.rules import outages
from annotate.market.site import account, frame, media, way_in, working
from annotate.market.site.assets import STATIC_PACKAGES, WIDGETS
from annotate.market.site.endpoints import Fields, http_error, open_route, storage_error
from annotate.market.site.gate import RequestLog, SignInLimit
from annotate.market.site.rendering import PRIVATE_HEADERS
from annotate.market.store import Store
from annotate.market.wire import http

# Windows takes these from its registry, which can be wrong; browsers then refuse the files.
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


class _Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(packages=[*STATIC_PACKAGES])

    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        if path not in WIDGETS:
            return super().lookup_path(path)
        file = str(WIDGETS[path])
        return file, Path(file).stat()


def create_app(
    market: Market, base_url: str | None = None, *, log_requests: bool = False
) -> Starlette:
    for ending, content_type in _STATIC_TYPES.items():
        mimetypes.add_type(content_type, ending)
    # A market that cannot be written to can still be shown.
    with suppress(StorageError):
        market.store.run(outages.restore_places, write=True)
    routes: list[Route | Mount] = [
        # The busiest first, since they are tried in turn.
        *frame.ROUTES,
        *working.ROUTES,
        *media.ROUTES,
        *way_in.ROUTES,
        *account.ROUTES,
        *http.ROUTES,
        open_route("GET", "/health", _health),
        Mount("/static", _Assets()),
    ]
    log = [Middleware(RequestLog)] if log_requests else []
    app = Starlette(
        routes=routes,
        middleware=[*log, Middleware(SignInLimit, market.store.clock)],
        exception_handlers={HTTPException: http_error, StorageError: storage_error},
    )
    app.state.base_url = base_url
    app.state.store = market.store
    app.state.batches = batches_for(market.store)
    # Browsers share cookies between the ports of a host, so each market has its own name for one.
    # Machines that serve one address must agree on it, wherever their folders are.
    identity = base_url.encode() if base_url else bytes(market.folder.resolve())
    app.state.cookie = f"annotate_{hashlib.sha256(identity).hexdigest()[:12]}"
    return app


def _health(_request: Request, _fields: Fields, store: Store) -> Response:
    """Reply 200 while the database answers, and otherwise 503, as any page does."""
    with store.read():
        return JSONResponse({"status": "ok"}, headers=PRIVATE_HEADERS)
