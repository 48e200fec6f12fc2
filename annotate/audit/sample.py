"""Draws the audit's sample in two passes over the predictions, keeping only numbers between."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from annotate.audit.design import Design, Stratum
from annotate.errors import InputError
from annotate.readers.corpora.labelled_pairs import LabelledPair
from annotate.readers.corpora.relations import CANNOT_TELL, RELATIONS, forward
from annotate.stats.strata import draw_strata
from annotate.study.folder.digest import digest


def draw_sample(
    path: Path, read: Callable[[], Iterable[LabelledPair]], size: int, seed: int
) -> tuple[Design, dict[str, tuple[str, str]]]:
    """Return the design, and the pairs by id in an order that says nothing of their strata."""
    left_out: Counter[str] = Counter()
    confidences: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
    for _, _, label, confidence in _forward_pairs(read(), left_out):
        confidences[label].append(confidence)
    if not confidences:
        why = "".join(f" Left out, {reason}: {count:,}." for reason, count in left_out.items())
        raise InputError(f"{path} has no prediction to audit.{why} Give it pairs of plain phrases.")

    # A generator for each label, so that its sample does not depend on the others'.
    drawn = {
        label: draw_strata(
            np.frombuffer(confidences[label]), size, np.random.default_rng([seed, number])
        )
        for number, label in enumerate(RELATIONS)
        if label in confidences
    }
    wanted = {
        label: {row for stratum in strata for row in stratum.rows.tolist()}
        for label, strata in drawn.items()
    }
    ids: dict[tuple[str, int], str] = {}
    pairs: dict[str, tuple[str, str]] = {}
    seen: Counter[str] = Counter()
    for p1, p2, label, _ in _forward_pairs(read(), Counter()):
        if seen[label] in wanted.get(label, ()):
            ids[label, seen[label]] = id_ = f"a{digest(p1, p2)[:16]}"
            pairs[id_] = p1, p2
        seen[label] += 1
    if seen != Counter({label: len(values) for label, values in confidences.items()}):
        raise InputError(f"{path} changed while it was read. Wait until it is whole.")

    strata = [
        Stratum(
            label=label,
            top=top,
            predictions=predictions,
            lowest_confidence=min(confidences[label][row] for row in rows),
            items=sorted(ids[label, row] for row in rows.tolist()),
        )
        for label in drawn
        for top, predictions, rows in drawn[label]
    ]
    design = Design(format=1, source=path.name, seed=seed, left_out=left_out, strata=strata)
    return design, dict(sorted(pairs.items()))


def _forward_pairs(
    rows: Iterable[LabelledPair], left_out: Counter[str]
) -> Iterator[tuple[str, str, str, float]]:
    for p1, p2, label, confidence, syntactic in rows:
        if syntactic:
            left_out["syntactic rules"] += 1
        elif label == CANNOT_TELL:
            left_out[f"predictions of {CANNOT_TELL}"] += 1
        else:
            yield (*forward(p1, p2, label), confidence)
