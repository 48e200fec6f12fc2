"""Reads doccano's exports: a file per person, or the early ones with everyone's annotations."""

from dataclasses import replace
from typing import Any

from annotate.readers.platforms.batch import Batch, Column, Sheet, map_distinct, parse_nested
from annotate.readers.platforms.flags import Flags
from annotate.readers.platforms.layouts.long import LongColumns, likely_columns, read_long
from annotate.tables.grid import as_text

HEADER = ("entities", "bbox", "annotation_approver")
_CONTENT = ("text", "data", "filename")
_ANSWERS = ("entities", "bbox", "label", "labels", "cats")
_BOOKKEEPING = ("Comments", "annotation_approver", "relations")


def read_doccano(sheet: Sheet, flags: Flags) -> Batch | None:
    """Read an export, unless it holds only lists of labels, as any table may."""
    if flags.item or flags.worker or flags.raters or likely_columns("worker", sheet.names):
        return None
    if not (sheet.find(*_CONTENT) and (item := sheet.find("id", *_CONTENT))):
        return None
    worker = None
    if {"annotations", "annotation_approver"} <= set(sheet.names):
        sheet, worker = _row_per_person(sheet), "user"
    names = [name for name in _ANSWERS if name in sheet.names]
    if "label" in names:  # doccano never writes it beside another, so those are inputs
        names = ["label"]
    kinds = {name: _kind(name, sheet.cells[name]) for name in names}
    if flags.label:
        names = [name for name in names if name == flags.label]
    elif flags.kind:
        is_drawn = flags.kind in ("spans", "boxes")
        names = [name for name in names if kinds[name] == (flags.kind if is_drawn else None)]
    if not names or (worker and worker not in sheet.names):
        return None
    name, is_marked = names[0], any(name in sheet.names for name in _BOOKKEEPING)
    answers, kind = sheet.cells[name], kinds[name]
    is_listed = answers.str.startswith("[").all()
    if not kind and flags.kind == "text" and is_listed:
        kind, answers = "text", map_distinct(answers, _texts)
    elif not kind and flags.kind == "several" and "Comments" in sheet.names and not is_listed:
        # A CSV joins labels with #, and a label may end in one.
        kind, answers = (
            "several",
            answers.str.replace(r"#(?=[^#])", "|", regex=True).replace("", "[]"),
        )
    elif not kind and not worker and not (is_listed and (is_marked or name == "cats")):
        return None
    unread = [other for other in (*kinds, *_BOOKKEEPING) if other != name]
    kept = Sheet(sheet.path, sheet.cells.drop(columns=unread, errors="ignore"))
    batch = read_long(kept, LongColumns([item], worker, name))
    if item in _CONTENT:
        batch = replace(batch, cells=batch.cells.assign(**{item: sheet.cells[item]}))
        batch = replace(batch, inputs=[*batch.inputs, item])
    if others := [other for other in kinds if other != name]:
        batch.notes.append(f"Not read as votes: {others[0]!r}. --label names another question.")
    if kind:
        # Every member of a project gets a file, with every example in it.
        is_idle = answers.isin(["[]", ""]).all()
        batch.rows[f"{kind}:label"] = "" if is_idle else answers
    return replace(batch, local_ids=True)


def _kind(name: str, answers: Column) -> str | None:
    if name == "bbox":
        return "boxes" if answers.str.match(r'\[\]|\[\{.*"width"').all() else None
    if name == "entities" and (answers == "[]").all():
        return "spans"
    is_span = answers.str.match(r"""\[\s*(?:\[\s*\d+,\s*\d+,\s*["']|\{.*"start_offset")""")
    return "spans" if is_span.any() else None


def _texts(cell: str) -> str:
    texts = parse_nested(cell)
    return "\n".join(map(as_text, texts)) if isinstance(texts, list) else cell


def _row_per_person(sheet: Sheet) -> Sheet:
    records = []
    for row, example in sheet.cells.to_dict("index").items():
        own: dict[str, list[Any]] = {}
        for each in parse_nested(example.pop("annotations")) or ():
            if isinstance(each, dict):
                answer = each if "start_offset" in each else each.get("label", each.get("text"))
                own.setdefault(as_text(each.get("user")), []).append(answer)
        shared = {str(key): cell for key, cell in example.items()}
        records += [(row, shared | {"user": user, "label": as_text(own[user])}) for user in own]
    return sheet.replaced(records) if records else sheet
