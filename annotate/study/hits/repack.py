"""Packs the items in doubt into new pages, so that someone is left who may answer each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from annotate.study.folder.items import Item
from annotate.tasks.model import Task

# The groups looked at for each place in a pack, which keeps a large crowd's packing quick.
_SEARCHED = 200


@dataclass(frozen=True)
class Doubt:
    item: Item
    task: Task
    """The version that the item was published under."""
    needed: int
    voters: frozenset[str]
    """Everyone who has submitted a page with the item, whether or not their votes count."""
    is_reversed: bool = False

    @property
    def sort(self) -> tuple[Task, bool]:
        """What items must share to be on one page, which keeps a pair's two orders apart."""
        return self.task, self.is_reversed


@dataclass(frozen=True)
class Pack:
    doubts: tuple[Doubt, ...]
    voters: frozenset[str]
    """The page is closed to them all."""


def repack(doubts: Iterable[Doubt], active: frozenset[str], size: int) -> list[Pack]:
    """Make packs of at most `size`, the fullest first. Items with the same voters go together.

    A pack leaves two of the `active` workers free to take it, or one if its items have at most
    two. Items that none of them can take are packed for newcomers.
    """
    lots: dict[tuple[tuple[Task, bool], int], list[Doubt]] = defaultdict(list)
    for doubt in doubts:
        free = len(active) - len(active & doubt.voters)
        lots[doubt.sort, min((free + 1) // 2, 2)].append(doubt)
    packs = []
    for (_, spare), lot in lots.items():
        packs += _packs(lot, active, len(active) - spare, size)
    return sorted(_joined(packs, active, size), key=lambda pack: -len(pack.doubts))


def _packs(doubts: Sequence[Doubt], active: frozenset[str], most: int, size: int) -> list[Pack]:
    """Fill one pack after another, none closed to more than `most` of the active workers."""
    groups: dict[frozenset[str], list[Doubt]] = defaultdict(list)
    for doubt in sorted(doubts, key=lambda doubt: doubt.needed):
        groups[doubt.voters & active].append(doubt)
    # Sorted, so that groups with voters in common are near one another.
    waiting = sorted(groups, key=lambda voters: (len(voters), sorted(voters)))
    packs = []
    while waiting:
        taken: list[Doubt] = []
        closed_to = waiting[-1]
        while waiting and len(taken) < size:
            near = range(max(len(waiting) - _SEARCHED, 0), len(waiting))
            _, back = min((len(waiting[n] - closed_to), -n) for n in near)
            nearest = waiting[-back]
            if len(closed_to | nearest) > most:
                break
            closed_to |= nearest
            group = groups[nearest]
            while group and len(taken) < size:
                taken.append(group.pop())
            if not group:
                del waiting[-back]
        packs.append(Pack(tuple(taken), frozenset().union(*(doubt.voters for doubt in taken))))
    return packs


def _joined(packs: Sequence[Pack], active: frozenset[str], size: int) -> list[Pack]:
    """Join the remnants, as each would cost a whole reward. One free worker is enough for that."""
    joined = [pack for pack in packs if len(pack.doubts) == size]
    remnants: list[Pack] = []
    for pack in sorted(packs, key=lambda pack: -len(pack.doubts))[len(joined) :]:
        for index, other in enumerate(remnants):
            both = Pack(other.doubts + pack.doubts, other.voters | pack.voters)
            fits = len(both.doubts) <= size and pack.doubts[0].sort == other.doubts[0].sort
            if fits and not active <= both.voters:
                remnants[index] = both
                break
        else:
            remnants.append(pack)
    return joined + remnants
