"""What the pages under the navigation bar share. The work page has none, and pays for none."""

import re
from collections.abc import Mapping

from starlette.responses import Response

from annotate.market.rules import inbox
from annotate.market.site.endpoints import Visit


def account_page(visit: Visit, name: str, status: int = 200, /, **context: object) -> Response:
    return visit.page(name, status, inbox=inbox.counts(visit.tx, visit.worker.id), **context)


def position(values: Mapping[str, str], name: str) -> int | None:
    """A place in a list, if the request gives a usable one."""
    return int(values[name]) if re.fullmatch("[0-9]{1,9}", values.get(name, "")) else None
