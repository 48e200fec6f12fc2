"""What a model's run shows before it spends, and afterwards."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from annotate.messages import Printable, counted, percent_down
from annotate.units import format_money


@dataclass(frozen=True)
class ModelRun(Printable):
    """What `label_with_model` is about to ask, or has asked. Money is in cents, with fractions."""

    model: str
    server: str
    items: int
    """With both orders, each counts."""
    requests: int
    input_tokens: int
    output_tokens: int
    cost: float
    """Of these requests. Like the tokens, it is an estimate until `applied`."""
    reused: int
    """Replies that were stored already."""
    spent: float
    """On this model in this study, in all."""
    cap: int | None
    labelled: int
    """Items with an answer."""
    unlabelled: dict[str, int]
    """The others, by reason."""
    controls: int
    correct: int
    confidence: float | None
    """The mean, where the server gives one."""
    notes: list[str] = field(default_factory=list)
    applied: bool = False

    def _lines(self) -> Iterator[str]:
        is_plan = bool(self.requests) and not self.applied
        about = "about " * is_plan
        stored = f", beside {self.reused:,} replies that are stored" * bool(self.reused)
        yield f"Model     {self.model} at {self.server}"
        yield f"Requests  {self.requests:,}{stored}"
        yield f"Tokens    {about}{self.input_tokens:,} in and {self.output_tokens:,} out"
        if self.cap is None:
            yield "Cost      none, at the prices given"
        else:
            cost, spent, cap = (
                format_money(math.ceil(c)) for c in (self.cost, self.spent, self.cap)
            )
            yield f"Cost      {about}{cost}; {spent} is spent, of a cap of {cap}"
        if is_plan:
            return
        others = "".join(f"; {why}: {count:,}" for why, count in self.unlabelled.items())
        yield f"Labelled  {self.labelled:,} of {counted(self.items, 'item')}{others}"
        if self.controls:
            share = percent_down(self.correct, self.controls)
            yield f"Controls  {self.correct:,} of {self.controls:,} right ({share})"
        if self.confidence is not None:
            yield f"Sure      {self.confidence:.0%} on average, by its own probabilities"
