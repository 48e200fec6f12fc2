"""Finds the workers whom a user names."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from annotate.errors import StudyError
from annotate.messages import suggestion
from annotate.study.ledger.records import Record


def worker_ids(record: Record, roster: Mapping[str, str], names: Collection[str]) -> list[str]:
    """Return each worker's id once, whether they are named by name, id or receipt."""
    if not names:
        return []
    ids = {*roster, *record.shift_workers, *record.assignments.by_worker}
    called = defaultdict(list)
    for worker, name in roster.items():
        called[name].append(worker)
    called.update({worker: [worker] for worker in ids})
    names = [n.upper() if n not in called and n.upper() in called else n for n in names]
    for name in names:
        if name not in called:
            raise StudyError(f"No worker is called {name!r}. {suggestion(name, sorted(called))}")
        if called[name][1:]:
            raise StudyError(f"{name!r} is {' and '.join(called[name])}. Name one by its id.")
    return list(dict.fromkeys(called[name][0] for name in names))
