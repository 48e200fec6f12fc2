"""What a process keeps between two looks at a study, so that its work follows the change.

All of it can be rebuilt: each result is reused only while its `basis` and its inputs are equal.
Python compares by identity first, so an unchanged object costs nothing, however large it is.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
K = TypeVar("K", bound=Hashable)


class Memory:
    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def once(self, name: str, basis: object, make: Callable[[], R]) -> R:
        """Return `make()`, which is called again only for another basis."""
        kept = self._kept.get(name)
        result: R = kept[1] if kept and (kept[0],) == (basis,) else make()
        self._kept[name] = basis, result
        return result

    def each(
        self, name: str, basis: object, inputs: Sequence[T], make: Callable[[T], R]
    ) -> list[R]:
        """Return `make` of each input, calling it only where that place's input has changed."""
        nothing: tuple[Sequence[T], list[R]] = [], []
        earlier, results = self.once(name, basis, lambda: nothing)
        results = [
            result if new is old or new == old else make(new)
            for new, old, result in zip(inputs, earlier, results, strict=False)
        ]
        results += map(make, inputs[len(results) :])
        self._kept[name] = basis, (inputs, results)
        return results

    def total(
        self, name: str, basis: object, inputs: Sequence[T], count: Callable[[T], Mapping[K, int]]
    ) -> Counter[K]:
        """Return the sum of `count` over the inputs, counting again only the changed ones."""
        earlier, total = self.once(name, basis, lambda: ((), Counter[K]()))
        if earlier != inputs:
            total = total.copy()
            for new, old in zip_longest(inputs, earlier):
                if new is not old:
                    total.update(count(new) if new is not None else ())
                    for key, number in count(old).items() if old is not None else ():
                        total[key] -= number
                        if not total[key]:
                            del total[key]
        self._kept[name] = basis, (inputs, total)
        return total

    def forget(self) -> None:
        self._kept.clear()
