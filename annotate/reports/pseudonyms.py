"""Names that stand for workers in whatever is shared."""

import json
from collections import Counter
from hashlib import blake2b

from annotate.questions.source import Source
from annotate.stats.votes import spelling


def pseudonyms(source: Source) -> dict[str, str]:
    """Map every worker, left out or not, to w001, w002 and so on. A team keeps its names.

    A seed may be public, so the order is also keyed by how many votes each real id cast:
    working it out takes the very link that it hides. More votes give a new order.
    """
    cast: Counter[str] = Counter()
    for votes in (source.votes, source.left_out):
        if votes is not None:
            counts = votes["worker"].value_counts()
            cast.update({spelling(worker): int(n) for worker, n in counts[counts > 0].items()})
    workers = set(cast)
    if source.screening:
        workers.update(map(spelling, source.screening.verdicts))
        workers.update(map(spelling, source.screening.answers["worker"].unique()))
    if source.payment:
        workers.update(map(spelling, source.payment.assignments["worker"].dropna().unique()))

    key = blake2b(json.dumps([int(source.seed), sorted(cast.items())]).encode()).digest()
    order = sorted(workers, key=lambda worker: blake2b(ascii(worker).encode(), key=key).digest())
    digits = max(3, len(str(len(order))))
    return {w: source.names.get(w, f"w{number:0{digits}}") for number, w in enumerate(order, 1)}
