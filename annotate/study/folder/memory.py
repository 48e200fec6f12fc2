"""What a process keeps between two looks at a study, so that its work follows the change.

All of it can be rebuilt: each result is reused only while its `basis` and its inputs are equal.
Python compares by identity first, so an unchanged object costs nothing, however large it is.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import compress
from operator import is_not
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")
K = TypeVar("K", bound=Hashable)


class Memory(threading.local):
    """Caches results by name. Each thread has its own, as each process does."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def __reduce__(self) -> tuple[type["Memory"], tuple[()]]:
        return Memory, ()

    def once(self, name: str, basis: object, make: Callable[[], R]) -> R:
        """Return `make()`, which is called again only for another basis."""
        kept = self._kept.get(name)
        result: R = kept[1] if kept and (kept[0],) == (basis,) else make()
        self._kept[name] = basis, result
        return result

    def each(
        self, name: str, basis: object, make: Callable[..., R], *columns: Sequence[object]
    ) -> list[R]:
        """Return `map(make, *columns)`, calling it only for the rows that have changed."""
        nothing: tuple[Sequence[Sequence[object]], list[Any]] = [()] * len(columns), []
        earlier, results = self.once(name, basis, lambda: nothing)
        rows = len(columns[0])
        results = results[:rows] + [None] * (rows - len(results))
        for row in sorted(set().union(*map(changed_places, columns, earlier))):
            results[row] = make(*[column[row] for column in columns])
        self._kept[name] = basis, (columns, results)
        return results

    def grouped(self, name: str, keys: Sequence[K], values: Sequence[T]) -> dict[K, list[T]]:
        """Group the values by their keys, making anew only the groups that have changed."""
        places, earlier, groups = self.once(
            name, keys, lambda: (_places(keys), list[T](), dict[K, list[T]]())
        )
        touched = {keys[place] for place in changed_places(values, earlier)}
        groups = groups | {key: [values[place] for place in places[key]] for key in touched}
        self._kept[name] = keys, (places, values, groups)
        return groups

    def total(
        self, name: str, basis: object, inputs: Sequence[T], count: Callable[[T], Mapping[K, int]]
    ) -> Counter[K]:
        """Return the sum of `count` over the inputs, counting again only the changed ones."""
        earlier, total = self.once(name, basis, lambda: (list[T](), Counter[K]()))
        changed, total = changed_places(inputs, earlier), total.copy()
        for place in changed:
            total.update(count(inputs[place]))
        for old in [*(earlier[n] for n in changed if n < len(earlier)), *earlier[len(inputs) :]]:
            for key, number in count(old).items():
                total[key] -= number
                if not total[key]:
                    del total[key]
        self._kept[name] = basis, (inputs, total)
        return total

    def forget(self) -> None:
        self._kept.clear()


def changed_places(new: Sequence[object], old: Sequence[object]) -> list[int]:
    """List the places in `new` that differ from `old`, or that it lacks."""
    others = compress(range(len(new)), map(is_not, new, old)) if new != old else ()
    return [*(place for place in others if new[place] != old[place]), *range(len(old), len(new))]


def _places(keys: Sequence[K]) -> dict[K, list[int]]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places
