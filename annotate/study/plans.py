"""Plan, then apply: the two steps of anything that spends money or rejects a worker.

A front end shows the plan, and holds no lock while its user decides.
"""

import hashlib
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from annotate.files import PRIVATE
from annotate.study.folder.digest import digest
from annotate.study.folder.inputs import Inputs, input_paths

R = TypeVar("R")
# What a preview says of the study as it stands, and not of what is to be done.
_BACKGROUND = {
    *("notes", "warnings", "obstacles", "spend", "applied"),
    *("workers", "kinds", "flagged", "unproven_votes", "votes", "unanimous"),
}


@dataclass(frozen=True)
class Plan(Generic[R]):
    """What a method of `Study` would do. `Study.apply` does it."""

    preview: R
    """What the method returns, but not yet `applied`."""
    digest: str | None
    """Names what is to be done, and the files that say so. None if there is nothing to do."""
    _method: str = field(repr=False)
    _arguments: tuple[tuple[Any, ...], Mapping[str, Any]] = field(repr=False)
    _submitted: frozenset[str] = field(repr=False)
    """The work that awaited a decision. What comes in later is left for another plan."""
    _id: str = field(default_factory=lambda: secrets.token_hex(8), repr=False)


def digest_of(preview: Any, inputs: Inputs) -> str:
    doings = {name: repr(value) for name, value in vars(preview).items() if name not in _BACKGROUND}
    for worker in getattr(preview, "workers", ()):
        if actions := {action: n for action, n in worker.actions.items() if action != "wait"}:
            doings[worker.worker_id] = repr(actions)
    paths = (path for path in input_paths(inputs.folder) if path.is_file())
    return digest(doings, {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in paths})[:24]


def apply_once(plan: Plan[R], inputs: Inputs, method: Callable[..., R]) -> R:
    """Call the method again, and let it go ahead only if it is about to do the same."""
    log = inputs.folder / PRIVATE / "applied-plans"

    def is_the_plan(preview: R) -> bool:
        # Keep, drop and keep again look the same, so a used plan is known by its id.
        is_used = log.exists() and plan._id in log.read_text(encoding="ascii").split()
        return not is_used and digest_of(preview, inputs) == plan.digest

    arguments, keywords = plan._arguments
    done = method(*arguments, **keywords, confirm=is_the_plan)
    if getattr(done, "applied", False):
        with log.open("a", encoding="ascii") as applied:
            applied.write(f"{plan._id}\n")
    return done
