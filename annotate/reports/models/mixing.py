"""A data set in which a model labels the items that it is sure of, and people the others."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.provenance import Mix
from annotate.questions.source import Source, spelled
from annotate.reports.models.answers import Pairing, joined_items
from annotate.stats.assisted import confidence_threshold, fewest_to_guarantee
from annotate.stats.votes import spelling


def choose_mix(pairing: Pairing, max_error: float) -> Mix:
    """Choose the threshold on the random sample, and the labels that the model then keeps."""
    if not 0 < max_error < 1:
        raise InputError(f"The error rate is {max_error}. Give a share, such as 0.05.")
    if len(sample := pairing.sample) < (needed := fewest_to_guarantee(max_error)):
        raise InputError(
            f"A random sample of {counted(len(sample), 'item')} cannot guarantee "
            f"{max_error * 100:g}% errors. Have people label {needed:,} at the very least, or "
            "allow more errors."
        )
    labels, confidence = pairing.predicted, pairing.confidence.fillna(-math.inf)
    unsure = pairing.source.unsure
    offered = labels.index[[label not in unsure for label in labels]]
    is_right = pairing.is_right(sample.intersection(offered))
    mistakes = np.array(confidence[is_right.index[~is_right]], float)
    threshold = confidence_threshold(mistakes, len(sample), max_error)
    if threshold is not None:
        offered = offered[confidence[offered] > threshold]
        if offered.empty:
            raise InputError(
                f"{pairing.model} differs from people on {len(mistakes):,} of {len(sample):,} "
                "sampled items, and no confidence of its own sets those apart. Allow more errors, "
                "or try a model that gives a confidence."
            )
    kept = offered.difference(pairing.people.index, sort=False)
    sure = [None if math.isinf(value) else value for value in confidence[kept].tolist()]
    return Mix(
        pairing.model,
        max_error,
        # Where only the answers with no confidence are too many, any confidence will do.
        threshold
        if threshold != -math.inf
        else math.nextafter(confidence[offered].min(), -math.inf),
        len(sample),
        len(mistakes) if threshold is None else int((mistakes > threshold).sum()),
        dict(zip(kept, zip(labels[kept].tolist(), sure, strict=True), strict=True)),
    )


def with_mix(source: Source, mix: Mix, items: pd.DataFrame | None) -> Source:
    """`items` has the text of the model's items, where that is known."""
    if (known := joined_items(source.items, items)) is not None:
        own = [] if source.items is None else source.items.index.tolist()
        ids = dict.fromkeys(map(spelling, [*own, *source.votes["item"].unique(), *mix.labels]))
        known = known.set_axis(spelled(known.index)).reindex(list(ids), fill_value="")
    return replace(source, mix=mix, items=known)


def filled_in(table: pd.DataFrame, source: Source, notes: list[str]) -> pd.DataFrame:
    """Add the model's rows to a table of people's labels. Theirs always stand."""
    if source.mix is None:
        return table
    theirs = set(table["item"])
    rows = [(item, *own) for item, own in source.mix.labels.items() if item not in theirs]
    added = pd.DataFrame(rows, columns=["item", "label", "model_confidence"])
    table, place = table.copy(), list(table.columns).index("label")
    if "label_source" not in table:
        table.insert(place + 1, "label_source", "crowd")
    table.insert(list(table.columns).index("label_source") + 1, "model_confidence", math.nan)
    # Counts are 0 and marks are false, since a gap would change their columns' types.
    nothing = {
        str(name): dtype.type(0) for name, dtype in table.dtypes.items() if dtype.kind in "ib"
    }
    added = added.assign(**nothing, label_source="model")
    added = added.reindex(columns=table.columns).astype(table.dtypes.to_dict())
    notes.append(f"Labelled by {source.mix.model}, not by people: {counted(len(added), 'item')}.")
    mixed = pd.concat([table, added], ignore_index=True)
    return mixed.assign(simulated=True) if source.simulated else mixed


def mix_sentences(source: Source) -> list[str]:
    if (mix := source.mix) is None:
        return []
    own = mix.labels.keys() - set(source.votes["item"].astype(str))
    which = "" if mix.threshold is None else f", where its confidence was above {mix.threshold:.6g}"
    return [
        f"The labels of a further {counted(len(own), 'item')} come from the model {mix.model} and "
        f"from no person{which}; the column label_source marks them.",
        f"That rule was chosen on a random sample of {counted(mix.sample, 'item')} that people "
        f"labelled, and would have let through {counted(mix.errors, 'error')} there.",
        "By an exact binomial bound, with 95% confidence, the model's errors make up at most "
        f"{mix.max_error * 100:g}% of the items, once people have labelled all that it did not.",
    ]
