"""Which items and controls share a HIT, and in what order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from annotate.study.folder.both_orders import is_reversed, row_id, swapped
from annotate.study.folder.controls import Control, shown_key
from annotate.study.folder.digest import digest
from annotate.study.folder.items import Item
from annotate.study.folder.settings import Settings
from annotate.tasks.model import Task

# Reversed pages draw their controls this many pages on, so that they start with other ones.
_REVERSED_LEAD = 7


@dataclass(frozen=True)
class Page:
    """What one HIT shows. A follow-on HIT shows the same page again."""

    number: int
    task: Task
    slots: tuple[Item | Control, ...]

    @cached_property
    def items(self) -> list[Item]:
        return [slot for slot in self.slots if isinstance(slot, Item)]

    @cached_property
    def item_ids(self) -> dict[int, str]:
        """The items' ids by position, counted from 0."""
        return {n: slot.id for n, slot in enumerate(self.slots) if isinstance(slot, Item)}

    @cached_property
    def shown(self) -> list[dict[str, str]]:
        return [slot.shown for slot in self.slots]

    @cached_property
    def controls(self) -> list[tuple[int, Control]]:
        """Each control with its position, counted from 0."""
        return [(n, slot) for n, slot in enumerate(self.slots) if isinstance(slot, Control)]

    @property
    def is_reversed(self) -> bool:
        """Whether the page shows its pairs reversed. No page shows both orders."""
        return any(is_reversed(self.task, item.id) for item in self.items)


def controls_on(pages: Iterable[Page]) -> list[Control]:
    return [control for page in pages for _, control in page.controls]


def plan_pages(
    items: Sequence[Item],
    controls: Sequence[Control],
    task: Task,
    settings: Settings,
    *,
    first_number: int = 1,
) -> Iterator[Page]:
    """Spread `items` evenly over pages, each with its controls at seeded random positions.

    Planning what is left after any number of these pages gives the rest of the same plan.
    """
    kinds = control_kinds(controls, settings.seed)
    for number, lot in enumerate(page_items(items, task, settings), first_number):
        yield page_of(number, lot, kinds, task, settings)


def place_in_plan(seed: int, id_: str) -> str:
    """Return the key by which a row of the items waits for its turn."""
    return digest(seed, "item", id_)


def page_items(items: Sequence[Item], task: Task, settings: Settings) -> Iterator[list[Item]]:
    """Yield each page's items. Pairs are followed by their reverse, so that a pilot gets both."""
    size = settings.hits.items_per_hit
    waiting = sorted(items, key=lambda item: place_in_plan(settings.seed, row_id(task, item.id)))
    if not task.both_orders:
        yield from _spread(waiting, size)
        return
    orders = Counter(row_id(task, item.id) for item in waiting)

    def spread(left: int, *, backward: bool) -> Iterator[list[Item]]:
        fitting = (item for item in waiting if is_reversed(task, item.id) == backward)
        return _spread([item for item in fitting if orders[row_id(task, item.id)] == left], size)

    # First the pairs whose other order is already out.
    yield from spread(1, backward=False)
    yield from spread(1, backward=True)
    for twins in zip(spread(2, backward=False), spread(2, backward=True), strict=True):
        yield from twins


def _spread(items: list[Item], most: int) -> Iterator[list[Item]]:
    count, start = page_count(len(items), most), 0
    for index in range(count):
        size = len(items) // count + (index < len(items) % count)
        yield items[start : start + size]
        start += size


def page_of(
    number: int,
    items: Sequence[Item],
    kinds: Sequence[Sequence[Control]],
    task: Task,
    settings: Settings,
) -> Page:
    place = number
    if task.both_orders:
        # Workers meet one order's pages in a row, and those have every other number.
        place = (number + 1) // 2 + _REVERSED_LEAD * is_reversed(task, items[0].id)
    drawn = _draw(kinds, place, settings.quality.controls_per_hit, items, task)
    slots: list[Item | Control] = [*items, *drawn]
    order = sorted(range(len(slots)), key=lambda n: digest(settings.seed, "slot", number, n))
    return Page(number, task, tuple(slots[n] for n in order))


def page_count(items: int, items_per_hit: int) -> int:
    return -(-items // items_per_hit)


def control_kinds(controls: Sequence[Control], seed: int) -> list[list[Control]]:
    kinds: dict[str, list[Control]] = {}
    for control in sorted(controls, key=lambda control: digest(seed, "control", control.id)):
        kinds.setdefault(control.kind, []).append(control)
    return list(kinds.values())


def _draw(
    kinds: Sequence[Sequence[Control]], page: int, wanted: int, items: Sequence[Item], task: Task
) -> list[Control]:
    """Draw a page's controls. Kinds take turns, and each is used up before a control repeats."""
    on_page = {text for item in items for text in _text_keys(item, task)}
    drawn: list[Control] = []
    for turn in range((page - 1) * wanted, page * wanted) if kinds else ():
        lap, kind = divmod(turn, len(kinds))
        own = kinds[kind]
        candidates = chain((own[(lap + n) % len(own)] for n in range(len(own))), *kinds)
        control = next((c for c in candidates if shown_key(c.shown) not in on_page), None)
        if control:
            on_page.update(_text_keys(control, task))
            drawn.append(control)
    return drawn


def _text_keys(slot: Item | Control, task: Task) -> list[tuple[str, ...]]:
    return [shown_key(slot.shown), *([shown_key(swapped(slot.shown))] if task.both_orders else [])]
