"""Actions that start a study, and get it ready for workers."""

import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from annotate.audit.any_task import draw_sample
from annotate.dashboard.clerk.desk import Desk, Step
from annotate.dashboard.clerk.uploads import prepared
from annotate.dashboard.spool import Outcome
from annotate.errors import AnnotateError, InputError, StudyError
from annotate.files import write_text
from annotate.messages import counted, signed
from annotate.rehearsal import rehearse as rehearsal
from annotate.study.folder import editing
from annotate.study.folder.create import DEFAULT_REWARD
from annotate.study.folder.settings import SETTINGS_FILE
from annotate.study.journal import log
from annotate.study.publish import Publication
from annotate.study.quality.promotion import Promotion
from annotate.study.review.summary import workers_tabular
from annotate.study.study import Study
from annotate.tables.tabular import SIMULATED, Tabular
from annotate.tables.text import read_text
from annotate.tasks.model import TASK_FILE
from annotate.toml_files import edited
from annotate.units import format_money

_REHEARSED_HITS = 20


def create(desk: Desk) -> Step:
    name = re.sub(r"\W+", "-", desk.text("name").lower()).strip("-")[:60]
    if not name or (folder := desk.folder / name).exists():
        raise InputError("Give the study a name that no other study or folder here has.")
    team, gold = desk.lines("annotators"), desk.upload("gold")
    share = desk.number("overlap")
    items = prepared(desk.upload("items"), "items")
    task: dict[str, Any] = {
        "task": desk.text("task"),
        "votes": desk.number("votes"),
        "columns": desk.lines("columns") or None,
        "options": desk.lines("options") or None,
        "prompt": desk.text("prompt") or None,
        "gold": gold and prepared(gold, "controls"),
        "budget": desk.text("budget") or None,
    }
    if (total := desk.number("total")) is None:
        reward, overlap = (
            desk.text("reward") or DEFAULT_REWARD,
            share / 100 if team and share is not None else 1,
        )
        study = Study.create(folder, items, **task, reward=reward, annotators=team, overlap=overlap)
    elif team:
        raise InputError("Make the audit first, and then name your colleagues in its settings.")
    else:
        study = _audit(folder, items, total=total, reward=desk.text("reward") or None, **task)
    _join_lab(study)
    made = f"It has {counted(len(study._inputs().items), 'item')}."
    log.record(folder, desk.job.by.name, f"Made the study. {made}")
    notes = [note.replace(str(desk.upload("items")), desk.text("items")) for note in study.notes]
    return Outcome(f"Made {name}", [made], notes=notes, goes_to=f"../{name}/task")


def _audit(folder: Path, predictions: Path, **design: Any) -> Study:
    """Keep the upload in the study: a mix will need the media that the sample does not."""
    kept = shutil.copytree(predictions.parent, folder / "upload")
    try:
        return draw_sample(folder, kept / predictions.name, **design)
    except AnnotateError:
        shutil.rmtree(folder)
        raise


def join_lab(desk: Desk) -> Step:
    if desk.study._record().hits:
        raise StudyError("This study has HITs on its own market, so it must stay there.")
    _join_lab(desk.study)
    return Outcome("Moved to this server", ["Its workers now use this site."])


def _join_lab(study: Study) -> None:
    path = study.folder / SETTINGS_FILE
    write_text(path, edited(read_text(path), {("market", "endpoint"): "lab"}))


def save_task(desk: Desk) -> Step:
    published = desk.study._record().tasks
    editing.checked_task(desk.folder, desk.text("source"), published)
    editing.save(desk.folder, TASK_FILE, desk.job.form["source"], desk.text("version"))
    notes = desk.study.apply_settings() if published else []
    return Outcome("Saved the task", [f"Wrote {TASK_FILE}."], notes=notes, goes_to="task")


def save_settings(desk: Desk) -> Step:
    editing.checked_settings(desk.text("source"))
    editing.save(desk.folder, SETTINGS_FILE, desk.job.form["source"], desk.text("version"))
    changed = [f"Changed {desk.text('changed') or 'nothing'}."]
    return Outcome("Saved the settings", changed, notes=_put_in_force(desk), goes_to="settings")


def save_consent(desk: Desk) -> Step:
    name = editing.consent_name(desk.folder)
    editing.save(desk.folder, name, desk.text("consent"), desk.text("version"))
    notes = _put_in_force(desk)
    return Outcome("Saved the consent page", [f"Wrote {name}."], notes=notes, goes_to="settings")


def _put_in_force(desk: Desk) -> list[str]:
    return desk.study.apply_settings() if desk.study._record().hits else []


def add_items(desk: Desk) -> Step:
    added = desk.study.add_items(prepared(desk.upload("items"), "items"))
    line = f"{counted(added.added, 'item')} are new, and {added.skipped:,} were there."
    return Outcome("Added items", [line], notes=added.notes)


def design(desk: Desk) -> Step:
    study, number = desk.study, desk.number("comparisons") or 1
    added = study.design(number, adaptive=bool(desk.text("adaptive")))
    return Outcome("Added comparisons", [f"{added.added:,} are new."], notes=added.notes)


def add_gold(desk: Desk) -> Step:
    adding = partial(desk.study.add_gold, prepared(desk.upload("gold"), "controls"))
    return desk.propose(adding, _promotion, "Add them")


def promote(desk: Desk) -> Step:
    return desk.propose(partial(desk.study.promote_gold), _promotion, "Add them")


def promote_decisions(desk: Desk) -> Step:
    items = [desk.job.form["item"]] if desk.text("item") else None
    return desk.propose(partial(desk.study.promote_decisions, items), _promotion, "Add to the gold")


def _promotion(promotion: Promotion) -> Outcome:
    rows = [[label, f"{number:,}"] for label, number in promotion.promoted.items()]
    return Outcome(
        "Added controls" if promotion.applied else "Add controls",
        [f"{counted(sum(promotion.promoted.values()), 'control')}, for the HITs that come later."],
        tables=[Tabular(["Label", "New controls"], rows, "lr")],
        notes=promotion.notes,
    )


def rehearse(desk: Desk) -> Step:
    done = rehearsal.rehearse(desk.folder, limit=_REHEARSED_HITS, progress=desk.progress)
    agreement, failed = done.agreement, done.outcomes.items()
    facts = [
        ("HITs", f"{done.hits:,}, with {counted(agreement.votes, 'good vote')}"),
        ("Would cost", format_money(done.cost, done.currency)),
        ("Krippendorff's α", signed(agreement.alpha)),
        ("Would fail", ", ".join(f"{o.failed} of {o.workers} {kind}" for kind, o in failed)),
        ("Would end short", counted(done.short_items, "item")),
    ]
    table = workers_tabular(done.review.workers)
    return Outcome(
        "A rehearsal", [SIMULATED, "Nobody was paid."], facts, [table], done.review.obstacles
    )


def publish(desk: Desk) -> Step:
    def describe(order: Publication) -> Outcome:
        money = partial(format_money, currency=order.spend.currency)
        facts = [
            ("Votes", f"{order.votes:,}"),
            ("Assignments", f"{order.assignments:,} at {money(order.reward)}"),
            *[("Fees", money(order.fees))] * bool(order.fees),
            ("Budget left afterwards", money(order.spend.left - order.cost)),
            ("Still unpublished", counted(order.items_left, "item")),
        ]
        hits = f"{counted(order.hits, 'HIT')} with {counted(order.items, 'item')}"
        title = "Published" if order.applied else "Publish"
        return Outcome(title, [f"{hits}, for {money(order.cost)}."], facts, notes=order.notes)

    publishing = partial(desk.study.publish, desk.number("limit"), progress=desk.progress)
    return desk.propose(publishing, describe, "Publish")


ACTIONS = (
    *(create, join_lab, save_task, save_settings, save_consent, add_items, design),
    *(add_gold, promote, promote_decisions, rehearse, publish),
)
