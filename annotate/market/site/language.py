"""Chooses a page's language: the worker's choice, else the study's, else the browser's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.requests import Request

from annotate.languages.language import Language, Languages
from annotate.market.rules import project_pages
from annotate.market.rules.refusals import RefusedError
from annotate.market.store import Row, Transaction

_SHIPPED = Languages()
_ACCEPTED = re.compile(r"([A-Za-z][\w-]*)\s*(?:;\s*q=([01](?:\.[0-9]*)?))?")


def use_study(request: Request, tx: Transaction, **about: str | None) -> None:
    """Let the study that a page is about, as `project_pages.languages` finds it, have its say."""
    request.state.pending_study = None
    request.state.languages = project_pages.languages(tx, **about)


def use_study_of(request: Request, tx: Transaction, row: Row | None) -> None:
    """Do `use_study` for a row that was read with `project_pages.LANGUAGES_OF_TYPE`."""
    request.state.pending_study = None
    request.state.languages = project_pages.stored_languages(tx, row)


@contextmanager
def study_if_needed(request: Request, tx: Transaction, **about: str | None) -> Iterator[None]:
    """Put off `use_study` until the block needs words or is refused. Most replies have none."""
    request.state.pending_study = tx, about
    try:
        yield
    except RefusedError:
        languages_of(request)
        raise
    finally:
        request.state.pending_study = None


def languages_of(request: Request) -> Languages:
    if pending := getattr(request.state, "pending_study", None):
        tx, about = pending
        use_study(request, tx, **about)
    return getattr(request.state, "languages", None) or _SHIPPED


def language_of(request: Request) -> Language:
    chosen = request.query_params.get("language") or request.cookies.get(language_cookie(request))
    wishes = _ACCEPTED.findall(request.headers.get("accept-language", "")[:500])
    ranked = sorted(wishes, key=lambda wish: -float(wish[1] or 1))
    return languages_of(request).choose(chosen, (code for code, q in ranked if float(q or 1)))


def language_cookie(request: Request) -> str:
    return f"{request.app.state.cookie}_language"
