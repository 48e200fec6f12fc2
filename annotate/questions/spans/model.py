"""Which spans are true, given how each worker errs."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from annotate.questions.spans.shape import Span
from annotate.questions.spans.tags import Tags
from annotate.stats.votes import Floats, Integers

# On long spans, further rounds start to take a passage that lures a few workers for a true one.
_ROUNDS_IF_SHORT, _ROUNDS_IF_LONG = 20, 3
# A worker's table starts from this many tokens' worth of the whole crowd's.
_POOLED = 10
# Tokens in the mean span. On longer ones the chain takes a lone worker's run of tags for proof.
_SHORT = 2.5
# Keeping a span raises the expected F1 if its chance is above half of that F1, here 0.8.
_LIKELY = 0.4


def likely_spans(tags: Tags) -> Iterator[tuple[int, Span]]:
    """Yield the spans with their items."""
    if has_short_spans(tags):
        return _whole_spans(tags, _dawid_skene(tags, _ROUNDS_IF_SHORT))
    return tags.spans(_dawid_skene(tags, _ROUNDS_IF_LONG))


def has_short_spans(tags: Tags) -> bool:
    tokens, spans = tags.weight[tags.row] @ (tags.tag > 0), np.count_nonzero(tags.tag % 2)
    return bool(tokens <= _SHORT * spans)


def _dawid_skene(tags: Tags, rounds: int) -> Floats:
    """Return each row's chance of each true tag (Dawid and Skene 1979)."""
    belief, evidence = tags.shares(), _evidence(tags, np.zeros_like(tags.tag))
    for _ in range(rounds):
        belief = softmax(evidence(belief) + np.log(tags.weight @ belief + 1e-9), axis=1)
    belief[~tags.is_marked] = np.eye(tags.size)[0]
    return belief


def _evidence(tags: Tags, context: Integers) -> Callable[[Floats], Floats]:
    """Return a function from beliefs to each row's log likelihood under each true tag.

    It fits a table of P(tag | true tag) for each worker in each context. Only the cells that
    occur are held, so many labels and many workers do not multiply.
    """
    size = tags.size
    cells, cell = np.unique((tags.worker * size + context) * size + tags.tag, return_inverse=True)
    votes = csr_array((np.ones(len(cell)), (tags.row, cell)))
    own, crowd = _sums(cells // size), _sums(cells % size**2)
    crowd_total = _sums(cells // size % size)
    # With hardly any votes, a tag is taken to mean itself.
    prior = (cells[:, None] % size == np.arange(size)) + 0.01

    def evidence(belief: Floats) -> Floats:
        counts = votes.T @ (belief * tags.weight[:, None])
        pooled = (crowd(counts) + prior) / (crowd_total(counts) + 1 + 0.01 * size)
        logs: Floats = votes @ np.log((counts + _POOLED * pooled) / (own(counts) + _POOLED))
        return logs

    return evidence


def _sums(keys: Integers) -> Callable[[Floats], Floats]:
    """Return a function that replaces each row of a table by the sum of those with its key."""
    groups = np.unique(keys, return_inverse=True)[1]
    members = csr_array((np.ones(len(keys)), (groups, np.arange(len(keys)))))
    return lambda table: (members @ table)[groups]


def _whole_spans(tags: Tags, belief: Floats) -> Iterator[tuple[int, Span]]:
    """Weigh each span that a worker marked, by one step of Simpson and Gurevych's (2019) model.

    True tags form a Markov chain, and a worker's tag also depends on their label just before.
    Further steps would drift from what the tags mean.
    """
    logs = _evidence(tags, (np.roll(tags.tag, 1) + 1) // 2)(belief)
    logs[~tags.is_marked, 1:] = -np.inf
    moves, ahead, belief = _chain(tags, belief, softmax(logs, axis=1))
    onward = ahead @ moves.T
    begin = {label: 2 * n + 1 for n, label in enumerate(tags.labels)}
    likely = []
    for (item, span), (first, last) in tags.proposed.items():
        tag, inside = begin[span.label], begin[span.label] + 1
        chance = belief[first, tag]
        for row in range(first + 1, last + 2):
            goes_on = moves[tag, inside] * ahead[row, inside] / onward[row, tag]
            chance, tag = chance * (goes_on if row <= last else 1 - goes_on), inside
        if chance > _LIKELY:
            likely.append((-chance, first, last, item, span))
    taken = np.zeros(len(belief), bool)
    for _, first, last, item, span in sorted(likely):
        if not taken[first : last + 1].any():
            taken[first : last + 1] = True
            yield item, span


def _chain(tags: Tags, belief: Floats, likelihood: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the chances of moves between tags, the likelihood from each row on, and new beliefs.

    The chain starts afresh after each row that nobody marked, so all its parts run at once.
    """
    moves = np.roll(belief, 1, axis=0).T @ belief + 0.1
    moves += np.diag((tags.weight - 1) @ belief)
    label = (np.arange(tags.size) + 1) // 2
    moves[:, 2::2] *= label[:, None] == label[2::2]
    moves /= moves.sum(axis=1, keepdims=True)

    steps = [np.flatnonzero(~np.roll(tags.is_marked, 1))]
    while len(rows := steps[-1][tags.is_marked[steps[-1]]] + 1):
        steps.append(rows)
    ahead = likelihood + 1e-100
    for rows in steps[:0:-1]:
        ahead[rows - 1] *= ahead[rows] @ moves.T
        ahead[rows - 1] /= ahead[rows - 1].sum(axis=1, keepdims=True)
        ahead[rows - 1] += 1e-100
    belief = belief.copy()
    for rows in steps:
        belief[rows] = (belief[rows - 1] / (ahead[rows] @ moves.T)) @ moves * ahead[rows]
    return moves, ahead, belief
