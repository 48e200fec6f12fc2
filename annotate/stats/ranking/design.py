"""Chooses which candidates to compare: balanced, connected, and never the same comparison twice."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush, heapreplace
from itertools import combinations, islice, permutations
from random import Random
from typing import NamedTuple

# Partners come from this many of the least shown, so a choice takes no longer in a long list.
_POOL = 24
_ORDERS = 120


class Matchup(NamedTuple):
    prompt: str
    candidates: tuple[str, ...]


class _Queue:
    """Names by a count that only grows, the lowest first, with equal ones in random order."""

    def __init__(self, names: Iterable[str], count: Callable[[str], int], chance: Random) -> None:
        self._count, self._chance = count, chance
        self._heap = [self._entry(name) for name in names]
        heapify(self._heap)

    def _entry(self, name: str) -> tuple[int, float, str]:
        return self._count(name), self._chance.random(), name

    def first(self) -> str | None:
        while self._heap and self._heap[0][0] != self._count(self._heap[0][2]):
            heapreplace(self._heap, self._entry(self._heap[0][2]))
        return self._heap[0][2] if self._heap else None

    def drop_first(self) -> None:
        heappop(self._heap)

    def lowest(self, enough: Callable[[list[str]], bool]) -> list[str]:
        """List names in order until they are `enough`, or there are no more."""
        entries, names = [], list[str]()
        while (name := self.first()) is not None and not (names and enough(names)):
            entries.append(heappop(self._heap))
            names.append(name)
        for entry in entries:
            heappush(self._heap, entry)
        return names


class Design:
    """Draws comparisons of `size` candidates, each on a prompt that all of them have.

    `available` lists each prompt's candidates; a plain list is a single prompt. What is drawn
    makes up for any imbalance in the `earlier` comparisons, and repeats none of them.
    """

    def __init__(
        self,
        available: Mapping[str, Sequence[str]],
        size: int,
        *,
        earlier: Iterable[Matchup] = (),
        seed: int = 0,
    ) -> None:
        self._available = {p: names for p, names in available.items() if len(names) >= size}
        self._size, self._chance = size, Random(seed)
        self._made: set[tuple[str, frozenset[str]]] = set()
        self._shown, self._asked = Counter[str](), Counter[str]()
        self._met, self._placed = Counter[tuple[str, str]](), Counter[tuple[str, int]]()
        self._used = Counter[tuple[str, str]]()
        self._parents: dict[str, str] = {}
        for matchup in earlier:
            self._count(matchup)
        # Partners go by this round alone, or newcomers would meet only one another.
        self._shown_now = Counter[str]()
        self._members: dict[str, _Queue] = {}
        self._prompts: dict[str, list[str]] = defaultdict(list)
        for prompt, names in self._available.items():
            self._members[prompt] = _Queue(names, self._shown_now.__getitem__, self._chance)
            for name in names:
                self._prompts[name].append(prompt)

    @property
    def is_connected(self) -> bool:
        """Whether the comparisons so far link every candidate that can be shown to every other."""
        return len(set(map(self._root, self._prompts))) < 2

    def connecting(self) -> Iterator[Matchup]:
        """Yield few comparisons that link the candidates, as far as shared prompts can."""
        prompts = sorted(self._available, key=lambda p: (self._asked[p], self._chance.random()))
        waiting = deque(prompts)
        while waiting:
            prompt = waiting.popleft()
            if self._are_apart(pool := self._members[prompt].lowest(self._are_apart)):
                waiting.append(prompt)
                yield self._take(prompt, self._filled(prompt, [pool[0], pool[-1]]))

    def balanced(self, on: Collection[str] | None = None) -> Iterator[Matchup]:
        """Yield every comparison that is left, so that the design is even wherever it is cut.

        The least shown candidate goes next, on its least used prompt, with those it met least.
        `on` names the only prompts to use.
        """
        turns = _Queue(self._prompts, self._shown.__getitem__, self._chance)
        prompts = {name: self._prompts_for(name) for name in self._prompts}
        while (name := turns.first()) is not None:
            if (prompt := prompts[name].first()) is None:
                turns.drop_first()
            elif (on is None or prompt in on) and (names := self._filled(prompt, [name])):
                yield self._take(prompt, names)
            else:
                prompts[name].drop_first()

    def neediest(self, needs: Iterable[tuple[str, str, float]]) -> Iterator[Matchup]:
        """Yield comparisons that hold pairs in proportion to their need, while any are left."""
        turns = [(-need, 1, a, b) for a, b, need in needs if need > 0]
        heapify(turns)
        shared: dict[tuple[str, str], _Queue] = {}
        while turns:
            priority, turn, a, b = turns[0]
            if (a, b) not in shared:
                shared[a, b] = self._prompts_for(a, b)
            if (prompt := shared[a, b].first()) is None:
                heappop(turns)
            elif names := self._filled(prompt, [a, b]):
                heapreplace(turns, (priority * turn / (turn + 1), turn + 1, a, b))
                yield self._take(prompt, names)
            else:
                shared[a, b].drop_first()

    def _prompts_for(self, *names: str) -> _Queue:
        def use(prompt: str) -> int:
            return self._asked[prompt] + sum(self._used[prompt, name] for name in names)

        shared = set.intersection(*(set(self._prompts.get(name, ())) for name in names))
        return _Queue(sorted(shared), use, self._chance)

    def _filled(self, prompt: str, given: list[str]) -> list[str]:
        """Add partners to make a new comparison, or return nothing if all have been made."""
        pool = self._members[prompt].lowest(lambda names: len(names) >= _POOL + self._size)
        pool = [name for name in pool if name not in given]
        chosen = list(given)

        def cost(name: str) -> tuple[bool, int, int]:
            is_linked = self._root(name) in map(self._root, chosen)
            met = sum(self._met[name, other] ** 2 for other in chosen)
            return is_linked, self._shown_now[name], met

        while len(chosen) < self._size:
            chosen.append(min((name for name in pool if name not in chosen), key=cost))
        if (prompt, frozenset(chosen)) not in self._made:
            return chosen
        chosen, wanted = given, self._size - len(given)
        others = (name for name in self._available[prompt] if name not in given)
        for names in (sorted(pool, key=cost), others):
            for partners in combinations(names, wanted):
                if (prompt, frozenset([*given, *partners])) not in self._made:
                    return [*given, *partners]
        return []

    def _take(self, prompt: str, names: list[str]) -> Matchup:
        """Count a comparison, ordered so that its candidates get the places that they had least."""
        self._chance.shuffle(names)
        orders = islice(permutations(names), _ORDERS)
        order = min(orders, key=lambda each: sum(self._placed[n, at] for at, n in enumerate(each)))
        self._shown_now.update(names)
        self._count(matchup := Matchup(prompt, order))
        return matchup

    def _count(self, matchup: Matchup) -> None:
        prompt, names = matchup
        self._made.add((prompt, frozenset(names)))
        self._asked[prompt] += 1
        self._shown.update(names)
        self._met.update(permutations(names, 2))
        for place, name in enumerate(names):
            self._placed[name, place] += 1
            self._used[prompt, name] += 1
            self._parents[self._root(name)] = self._root(names[0])

    def _are_apart(self, names: list[str]) -> bool:
        return self._root(names[0]) != self._root(names[-1])

    def _root(self, name: str) -> str:
        while (parent := self._parents.get(name, name)) != name:
            self._parents[name] = name = self._parents.get(parent, parent)
        return name
