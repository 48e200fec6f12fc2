"""How to fill, start and read back each of the servers that `load.py` compares."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import sqlalchemy as sa

from analysis.speed.load_crowd import (
    QUESTIONS,
    sign_in_to_annotate,
    sign_in_to_turkle,
    work_on_annotate,
    work_on_turkle,
)
from annotate import Market
from annotate.market.schema.questions import answers
from annotate.market.schema.work import FILLS_A_PLACE, assignments
from annotate.mturk.xml import html_question, parse_answers

PLACES = 5
PAGE = "".join(
    f"<fieldset><legend>Page ${{number}}, pair {question}: how are these related?</legend>"
    + "".join(
        f'<label><input type="radio" name="q{question}" value="{label}"> {label}</label>'
        for label in ("same", "narrower", "broader", "opposite", "related", "unrelated")
    )
    + "</fieldset>"
    for question in range(QUESTIONS)
)


class Stored(NamedTuple):
    assignment: str
    hit: str
    worker: str
    answers: dict[str, str]


class Annotate:
    sign_in = staticmethod(sign_in_to_annotate)
    routine = staticmethod(work_on_annotate)

    def __init__(self, folder: Path, database: str) -> None:
        self._folder, self._database = folder, database
        self.environment = os.environ | {"ANNOTATE_DATABASE_URL": database}

    def fill(self, hits: int, workers: int) -> list[str]:
        with Market(self._folder, database=self._database) as market:
            client = market.client()
            kind = client.create_hit_type(
                Title="Load", Description="Load", Reward="0.10", AssignmentDurationInSeconds=3600
            )
            form = f'<form method="post" action="/mturk/externalSubmit">{PAGE}</form>'
            for number in range(hits):
                client.create_hit_with_hit_type(
                    HITTypeId=kind["HITTypeId"],
                    MaxAssignments=PLACES,
                    LifetimeInSeconds=86_400,
                    Question=html_question(form.replace("${number}", str(number))),
                )
            invitations = market.invite([f"worker {number}" for number in range(workers)])
        return [urlsplit(invitation.url).path for invitation in invitations]

    def command(self, port: int, processes: int) -> list[str]:
        call = f"serve(Market({str(self._folder)!r}), port={port}, processes={processes})"
        return [sys.executable, "-c", f"from annotate.market import Market, serve; {call}"]

    def read(self) -> list[Stored]:
        query = sa.select(*assignments.c["id", "hit_seq", "worker_id"], answers.c.xml)
        query = query.outerjoin(answers).where(FILLS_A_PLACE)
        with Market(self._folder, database=self._database) as market, market.store.read() as tx:
            return [
                Stored(
                    row.id,
                    str(row.hit_seq),
                    row.worker_id,
                    parse_answers(row.xml) if row.xml else {},
                )
                for row in tx.db.execute(query)
            ]


class Turkle:
    sign_in = staticmethod(sign_in_to_turkle)
    routine = staticmethod(work_on_turkle)

    def __init__(self, folder: Path, database: str, python: str) -> None:
        self._python = python
        self.environment = os.environ | {
            "PYTHONPATH": str(Path(__file__).parent / "turkle_site"),
            "DJANGO_SETTINGS_MODULE": "turkle_settings",
            "TURKLE_DATABASE": database or str(folder / "turkle.sqlite"),
            "TURKLE_SECRET": secrets.token_hex(32),
        }

    def fill(self, hits: int, workers: int) -> list[str]:
        return list(self._ask(page=PAGE, hits=hits, places=PLACES, workers=workers))

    def command(self, port: int, processes: int) -> list[str]:
        options = [f"--bind=127.0.0.1:{port}", f"--workers={processes}", "--preload"]
        return [self._python, "-m", "gunicorn", *options, "django.core.wsgi:get_wsgi_application()"]

    def read(self) -> list[Stored]:
        return [Stored(*row) for row in self._ask()]

    def _ask(self, **request: object) -> Any:
        command, text = [self._python, "-m", "turkle_data"], json.dumps(request)
        return json.loads(
            subprocess.check_output(command, input=text, text=True, env=self.environment)
        )


@contextmanager
def scratch_schema(url: str) -> Iterator[tuple[str, int | None]]:
    """Yield the URL of an empty schema and the id of a process that serves it; "" is SQLite."""
    if not url:
        yield "", None
        return
    import psycopg

    name = f"load_{secrets.token_hex(6)}"
    with psycopg.connect(url, autocommit=True) as connection:
        if connection.execute("SHOW fsync").fetchone() != ("on",):
            print("This PostgreSQL has fsync off, so its commits are not durable.", file=sys.stderr)
        connection.execute(f"CREATE SCHEMA {name}")
        try:
            separator = "&" if "?" in url else "?"
            yield f"{url}{separator}options=-csearch_path%3D{name}", connection.info.backend_pid
        finally:
            connection.execute(f"DROP SCHEMA {name} CASCADE")
