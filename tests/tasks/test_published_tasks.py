"""A task that was once published stays readable, whatever later releases require."""

import sqlite3
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from annotate import InputError, StorageError, Study, StudyError
from annotate.questions.choice.question import Choice
from annotate.study.hits.orders import page_question
from annotate.study.ledger.store import ledger_path, read_record
from annotate.tasks.model import parse_published_task, parse_task
from tests.support import stored


@pytest.fixture
def lab(tmp_path):
    """A study that the first release stored."""
    recorded = stored.unpack("format-1", tmp_path)
    with ExitStack() as stack:
        yield stored.lab_at(tmp_path / "audit", stack, recorded["audit"]["now"])


def edit_published(lab, old, new):
    with closing(sqlite3.connect(ledger_path(lab.folder))) as ledger, ledger:
        changed = "UPDATE tasks SET toml = replace(toml, ?1, ?2) WHERE instr(toml, ?1)"
        assert ledger.execute(changed, (old, new)).rowcount


def test_a_later_check_stops_only_new_versions(lab, monkeypatch):
    def refuse(question, fields):
        raise InputError("a later release forbids this.")

    votes = lab.study.votes()
    monkeypatch.setattr(Choice, "check", refuse)
    parse_task.cache_clear()
    parse_published_task.cache_clear()

    study = Study(lab.folder, clock=lab.clock)
    assert study.votes().equals(votes)
    assert study.status().votes
    assert study.publish().hits == 0

    with (lab.folder / "task.toml").open("a") as file:
        file.write("# edited\n")
    with pytest.raises(StudyError, match="a later release forbids this"):
        study.publish()


def test_an_unknown_setting_in_a_published_task_is_ignored(lab):
    votes = len(lab.study.votes())
    edit_published(lab, "[[questions]]", "[[questions]]\nshuffle = true")

    assert len(Study(lab.folder, clock=lab.clock).votes()) == votes


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("format = 1", "format = 2", "format 2"),
        ("[[questions]]", '[[questions]]\nkind = "hologram"', "kind = 'hologram'"),
        ('kind = "text"', 'kind = "scent"', "kind = 'scent'"),
    ],
)
def test_a_task_from_a_later_release_is_called_newer_not_damaged(lab, old, new, reason):
    edit_published(lab, old, new)

    with pytest.raises(StorageError, match=f"a published task.toml .*{reason}.* newer .* Upgrade"):
        Study(lab.folder, clock=lab.clock).status()


def test_the_first_releases_pages_render_as_they_were_sent(lab):
    def form(page):
        return page[page.index('<form id="mturk_form"') : page.index("</form>")]

    record = read_record(lab.folder)
    assert record.hits
    for hit in record.hits:
        sent = lab.api.get_hit(HITId=hit.hit_id)["HIT"]["Question"]
        assert form(page_question(record.pages[hit.page], lab.folder, None)) == form(sent)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["audit", "panel"])
def test_the_first_releases_own_task_html_is_answered_and_sent(worker, name):
    stored = zipfile.Path(Path(__file__).parents[1] / "data/stored/format-1.zip", f"{name}/")
    task = parse_task(*((stored / f"task.{end}").read_text("utf-8") for end in ("toml", "html")))
    worker.open(task, [{field.name: text for field in task.fields} for text in "ab"])
    worker.press("1 2 Enter")
    keys = [option.key for option in task.questions[0].options]
    assert list(worker.posted().values()) == keys[:2]
