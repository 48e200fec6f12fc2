"""Times the steps of a benchmark."""

import os
import platform
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self.laps: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def __call__(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.laps[step].append(time.perf_counter() - start)

    def print(self) -> None:
        print(f"\nWall time on {os.cpu_count()} cores, Python {platform.python_version()}:")
        for step, laps in self.laps.items():
            repeats = f" ({len(laps)} runs, longest {max(laps):.1f} s)" if laps[1:] else ""
            print(f"  {step:<24}{sum(laps):7.1f} s{repeats}")
