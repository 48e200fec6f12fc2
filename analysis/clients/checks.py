"""What the scripts that drive other projects' clients share. They run in those projects' venvs."""

import time
from collections.abc import Callable, Sequence
from typing import Any


def check(name: str, found: object, expected: object) -> None:
    if found != expected:
        raise SystemExit(f"FAILED {name}: {found!r}, not {expected!r}")
    print(f"passed {name}")


def first_answer(listed: Callable[[], Sequence[Any]]) -> Any:
    for _ in range(150):
        if answers := listed():
            return answers[0]
        time.sleep(0.2)
    raise SystemExit("FAILED: the simulated worker's answer never came")
