"""Picks the answers whose kind a tool's export states, and brings them to that kind's shape.

A reader offers a column as a kind by adding it to the batch's rows as `KIND:COLUMN`. Its cells
stay as they are, for a reading as choices.
"""

from copy import copy
from dataclasses import replace

from annotate.errors import InputError
from annotate.messages import counted
from annotate.readers.platforms.batch import Batch
from annotate.readers.platforms.fields import families
from annotate.readers.platforms.flags import Flags, flag_text, matching, pattern_for
from annotate.readers.platforms.items import item_columns
from annotate.readers.platforms.labels import is_free_text, tally
from annotate.readers.platforms.questions import has_choice
from annotate.readers.platforms.tools.regions import with_boxes, with_spans

_NEVER_CHOICES = ("spans", "boxes", "ranking")


def with_stated_kind(batch: Batch, flags: Flags) -> tuple[Batch, Flags]:
    """Return the batch and the flags that read such answers, if those are the ones wanted."""
    offers: dict[str, list[str]] = {}
    for kind, colon, name in (column.partition(":") for column in batch.rows.columns):
        if colon:
            offers.setdefault(kind, []).append(name)
    if not (wanted := _wanted(batch, flags, offers)):
        return batch, flags
    questions = [
        (kind, list(family.values()))
        for kind, names in wanted.items()
        for family in families(names)
    ]
    # Only a HIT holds several items: elsewhere, q1 and q2 are two questions.
    if not batch.joiner and not flags.label:
        questions = [(kind, [name]) for kind, names in questions for name in names]
    if len(questions) > 1:
        patterns = (pattern_for(names, batch.answers) for _, names in questions)
        lines = "".join(f"\n  {flag_text('label', each)}" for each in dict.fromkeys(patterns))
        raise InputError(f"{batch.place}: several questions fit. Add one of:{lines}")

    [(kind, names)] = questions
    written = {name: batch.rows[f"{kind}:{name}"] for name in names}
    if empty := sum(int((column == "[]").sum()) for column in written.values()):
        batch.notes.append(
            f"Counted as votes that nothing applies: {counted(empty, 'empty answer')}. If those "
            f"were not done, add {flag_text('missing', '[]')}."
        )
    if kind in ("spans", "boxes"):
        batch = (with_spans if kind == "spans" else with_boxes)(batch, written)
    else:
        batch = replace(batch, cells=batch.cells.assign(**written))
    flags = copy(flags)
    flags.kind, flags.label, flags.verbatim = kind, pattern_for(names, batch.answers), True
    return replace(batch, joiner=None), flags


def _wanted(batch: Batch, flags: Flags, offers: dict[str, list[str]]) -> dict[str, list[str]]:
    label = None if batch.question else flags.label
    named = list(batch.answers)
    if label:  # A crowd element's name stands for its parts, such as x.entities.
        named = matching(label, named) or matching(f"{label}.*", named)
    kinds = [flags.kind] if flags.kind else list(_NEVER_CHOICES)
    if not flags.kind and set(named) <= set(offers.get("text", ())):
        kinds += ["text"] * all(is_free_text(tally(batch.cells[name])) for name in named)
    wanted = {kind: [name for name in offers.get(kind, ()) if name in named] for kind in kinds}
    wanted = {kind: names for kind, names in wanted.items() if names}
    if wanted and batch.mixed and not (label or batch.question):
        inputs = item_columns(batch, votes=())
        wanted = {k: [n for n in names if n not in inputs] or names for k, names in wanted.items()}
    if wanted and not (flags.kind or label):
        others = [name for name in named if not any(name in each for each in wanted.values())]
        if has_choice(batch, others):
            return {}
    return wanted
