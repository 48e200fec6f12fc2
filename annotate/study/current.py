"""The present answers, for results: from the market, or else the ledger's, with a note."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from annotate.errors import AnnotateError, EndpointError, StorageError, StudyError
from annotate.mturk.client import AMAZON
from annotate.study.folder.inputs import Inputs
from annotate.study.hits.collect import fetch_answers, newly_erased
from annotate.study.hits.edits import restore_fixed
from annotate.study.hits.endpoint import Endpoint
from annotate.study.ledger.records import Record
from annotate.study.recruiting.prolific_sync import with_shifts

Connect = Callable[[Inputs, str | None], AbstractContextManager[Endpoint]]
_STALE = "These results are as of the last `annotate collect`, without later answers or withdrawals"


def current_record(
    inputs: Inputs, stored: Record, connect: Connect
) -> tuple[Inputs, Record, list[str]]:
    """Return the study's inputs, its record with what the market has since, and notes.

    It takes no lock and stores nothing, so it also works in an archived folder.
    """
    home = stored.origin.endpoint
    if home is None:
        return inputs, stored, []
    why = f"{home} was not asked"
    if home not in AMAZON:
        try:
            with connect(inputs, home) as endpoint:
                return inputs, *_fetch(stored, endpoint)
        except (EndpointError, StorageError, StudyError) as error:
            why = str(error).splitlines()[0].rstrip(".")
    inputs = Inputs(inputs.folder, inputs.memory, lambda: stored.tasks)
    return inputs, stored, [*restore_fixed(inputs, stored.origin, None), f"{_STALE}: {why}."]


def _fetch(stored: Record, endpoint: Endpoint) -> tuple[Record, list[str]]:
    notes = restore_fixed(endpoint.inputs, stored.origin, endpoint)
    snapshot = fetch_answers(stored, endpoint)
    record = snapshot.record
    if snapshot.strays:
        notes.append("These results lack some of the market's HITs: see `annotate status`.")
    if newly_erased(stored, record):
        notes.append(
            "A worker has withdrawn, and is left out. Run `annotate collect` to erase the study's "
            "own copy of their answers, and delete earlier exports."
        )
    try:
        return with_shifts(record, endpoint, None), notes
    except AnnotateError as error:
        return record, [*notes, f"Prolific's submissions are as last collected. {error}"]
