"""Sends prompts side by side, never past a cap, and stores each reply as it comes."""

import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from annotate.annotators.prompts import Prompt
from annotate.annotators.server import ItemError, ModelServer, Reply
from annotate.database.transactions import Database
from annotate.errors import EndpointError
from annotate.study.replies import replies

_FAILURES_IN_A_ROW = 3


class Prices(NamedTuple):
    """In dollars for a million tokens."""

    input: float = 0
    output: float = 0

    def cents(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 10_000


@dataclass
class Buyer:
    """One model's replies in one study, by their prompts' digests, and all that they have cost."""

    database: Database
    model: str
    prices: Prices
    max_tokens: int
    stored: dict[str, Reply] = field(init=False)
    spent: float = field(init=False)
    bought: list[Reply] = field(default_factory=list)
    failures: list[EndpointError] = field(default_factory=list)
    _longest = 0
    _in_a_row = 0

    def __post_init__(self) -> None:
        with self.database.read() as db:
            rows = db.execute(sa.select(replies).filter_by(model=self.model).order_by("seq")).all()
        self.stored = {row.prompt: Reply.model_validate(row.reply) for row in rows}
        self.spent = sum(row.cents for row in rows)

    @property
    def has_given_up(self) -> bool:
        is_fatal = not all(isinstance(failure, ItemError) for failure in self.failures)
        return is_fatal or self._in_a_row >= _FAILURES_IN_A_ROW

    def most(self, prompt: Prompt) -> float:
        """Return the most that a prompt can cost. Only a reply shows what images come to."""
        tokens = max(prompt.tokens(at_most=True), self._longest * bool(prompt.parts[1:]))
        return self.prices.cents(tokens, self.max_tokens)

    def buy(
        self, server: ModelServer, prompts: Iterable[Prompt], cap: float, parallel: int
    ) -> None:
        """Each request under way holds the most that it can cost. The first goes alone."""
        held: dict[Future[Reply], tuple[str, float]] = {}

        def has_room(prompt: Prompt) -> bool:
            is_affordable = self.spent + sum(h for _, h in held.values()) + self.most(prompt) <= cap
            return is_affordable and len(held) < (parallel if self.bought else 1)

        def settle() -> None:
            for future in wait(held, return_when=FIRST_COMPLETED).done:
                self._take(held.pop(future)[0], future)

        # On Ctrl-C, leaving the pool waits for the replies that are under way, and stores them.
        with ThreadPoolExecutor(parallel) as pool:
            for prompt in prompts:
                while held and not has_room(prompt):
                    settle()
                if self.has_given_up or not has_room(prompt):
                    break
                held[pool.submit(self._ask, server, prompt)] = prompt.digest, self.most(prompt)
            while held:
                settle()

    def _ask(self, server: ModelServer, prompt: Prompt) -> Reply:
        reply = server.ask(prompt)
        row = {"model": self.model, "prompt": prompt.digest, "reply": reply.model_dump()}
        with self.database.write() as db:
            db.execute(replies.insert(), row | {"cents": self._cents(reply), "at": time.time()})
        return reply

    def _take(self, digest: str, future: "Future[Reply]") -> None:
        try:
            reply = future.result()
        except EndpointError as failure:
            self.failures.append(failure)
            self._in_a_row += 1
            return
        self.stored[digest], self._in_a_row = reply, 0
        self.bought.append(reply)
        self.spent += self._cents(reply)
        self._longest = max(self._longest, reply.input_tokens)

    def _cents(self, reply: Reply) -> float:
        return self.prices.cents(reply.input_tokens, reply.output_tokens)
