"""Reads the decisions that people mark in an MTurk results file."""

from pathlib import Path

from annotate.errors import InputError
from annotate.messages import raise_problems
from annotate.readers.platforms.labels import NO_ANSWER
from annotate.study.ledger.records import Record, Rulings
from annotate.tables.grid import id_key
from annotate.tables.read import read_table

_LONGEST_FEEDBACK = 1024
# A spreadsheet saves an unticked box as FALSE in its own language.
_FALSE = ("false", "falsch", "faux", "falso", "onwaar", "falsk", "falskt", "fałsz", "ложь")
_NO_MARKS = ("", "no", "n", "0", "-", "none", *_FALSE, *NO_ANSWER)


def read_decisions(path: Path, record: Record) -> Rulings:
    """Read the marks: any under Approve approves, and text under Reject is the reason."""
    wanted = ("AssignmentId", "Approve", "Reject")
    table = read_table(path, expect=wanted)
    columns = [column for column in map(table.find, wanted) if column]
    if len(columns) < len(wanted):
        raise InputError(
            f"{path} needs the columns {', '.join(wanted)}. Mark your decisions in the file that "
            "`annotate export --format mturk` writes."
        )
    pay, reject, problems = set(), {}, []
    for row, cells in table.records():
        assignment_id, *marks = (cells[column].strip() for column in columns)
        approve, reason = ("" if id_key(mark).lower() in _NO_MARKS else mark for mark in marks)
        if not (approve or reason):
            continue
        if assignment_id not in record.assignments:
            problems.append(f"row {row}: this study has no assignment {assignment_id!r}.")
        elif (approve or assignment_id in pay) and (reason or assignment_id in reject):
            problems.append(f"row {row}: it is marked both to approve and to reject. Clear one.")
        elif approve:
            pay.add(assignment_id)
        elif not 2 <= len(reason) <= _LONGEST_FEEDBACK or id_key(reason).lower() in ("true", "1"):
            problems.append(
                f"row {row}: the worker reads what is under Reject. Give a reason, in at most "
                f"{_LONGEST_FEEDBACK:,} characters."
            )
        elif record.assignments[assignment_id].status == "Approved":
            problems.append(f"row {row}: this work is approved, which is final. Clear Reject.")
        elif not record.assignments[assignment_id].erased:
            reject[assignment_id] = reason
    raise_problems(path, problems)
    return Rulings(pay=frozenset(pay), reject=reject)
