"""A task with `both_orders` shows each row of the items twice, the second time reversed.

Each order is an item of its own to the plan, the ledger, review and stopping. Only counts for
the user, and the export, speak of pairs again.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from annotate.messages import raise_problems
from annotate.stats.directions import REVERSED
from annotate.study.folder.items import Item
from annotate.tasks.model import Task


def with_reversed(task: Task, items: Sequence[Item]) -> list[Item]:
    """List all that workers are to judge, each pair followed by its other order."""
    if not task.both_orders:
        return list(items)
    return [
        order
        for item in items
        for order in (item, Item(item.id + REVERSED, swapped(item.shown), item.cells))
    ]


def swapped(shown: Mapping[str, str]) -> dict[str, str]:
    return dict(zip(shown, reversed(list(shown.values())), strict=True))


def is_reversed(task: Task, item_id: str) -> bool:
    return task.both_orders and item_id.endswith(REVERSED)


def row_id(task: Task, item_id: str) -> str:
    """Return the item's id in items.csv."""
    return item_id.removesuffix(REVERSED) if task.both_orders else item_id


def row_ids(task: Task, items: Iterable[Item]) -> set[str]:
    return {row_id(task, item.id) for item in items}


def votes_each(task: Task, votes_per_item: int) -> int:
    """Return the votes that each order needs: half of the pair's, rounded up."""
    return -(-votes_per_item // 2) if task.both_orders else votes_per_item


def check_ids(path: Path, ids: Iterable[str]) -> None:
    problems = [
        f"id {id_!r}: {REVERSED} marks a pair that is shown in reverse. Choose another id."
        for id_ in ids
        if id_.endswith(REVERSED)
    ]
    raise_problems(path, problems)
