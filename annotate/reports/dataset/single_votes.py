"""The single votes under pseudonyms, for other tools and for sharing."""

import numpy as np
import pandas as pd

from annotate.messages import counted
from annotate.questions.source import Source
from annotate.reports.pseudonyms import pseudonyms
from annotate.stats.directions import REVERSED
from annotate.stats.votes import encode, spelling


def vote_table(source: Source) -> pd.DataFrame:
    """Return the votes that count in crowd-kit's columns: `task`, `worker` and `label`.

    Rows are sorted by task and pseudonym, since the source's order could tell who is who.
    """
    encoded = encode(source.votes)
    aliases = pseudonyms(source)
    workers = pd.Index([aliases[spelling(worker)] for worker in encoded.workers], dtype=str)
    rank = np.argsort(workers.argsort())
    order = np.argsort(encoded.item * len(workers) + rank[encoded.worker])
    table = pd.DataFrame(
        {
            "task": encoded.items.map(spelling).astype(str).take(encoded.item[order]),
            "worker": workers.take(encoded.worker[order]),
            "label": encoded.labels.map(spelling).astype(str).take(encoded.label[order]),
        }
    )
    if source.details:
        details = source.votes[["item", "worker"]].astype(str).assign(**source.details)
        details = details.set_axis(["task", "worker", *source.details], axis="columns")
        details["worker"] = details["worker"].map(aliases)
        table = table.merge(details.drop_duplicates(["task", "worker"]), how="left")
    if source.simulated:
        table["simulated"] = True
    notes = table.attrs["notes"] = []
    if source.both_orders:
        notes.append(f"A task that ends in {REVERSED} is that pair with its sentences swapped.")
    if not source.workers_known:
        notes.append("The source does not say who voted: `worker` is a position, not a person.")
    if source.left_out is not None and len(source.left_out):
        notes.append(f"Not exported: {counted(len(source.left_out), 'vote')} that were left out.")
    return table
