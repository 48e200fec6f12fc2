"""Bestgen's model: stepwise selection among MeanMaxSim and the difference table's coordinates."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse

from annotate.messages import Progress, tracked
from annotate.models.pairs.differences import frequent_columns, row_coordinates, scaled_threshold
from annotate.models.pairs.scores import raw_score
from annotate.models.pairs.splits import Floats, Split
from annotate.models.pairs.stepwise import Stepwise

_PAPERS_TRAINING_PAIRS = 5_000
_PAIRS_PER_DIMENSION = 10

_THRESHOLDS = range(10, 71, 10)
_DIMENSIONS = range(10, 201, 10)
_P_VALUES = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45)
_REPEATS, _FOLDS = 5, 3


@dataclass(frozen=True, order=True)
class Settings:
    dimensions: int
    p: float
    threshold: int


def default_settings(split: Split, pairs: int) -> Settings:
    """Return the paper's choice for SICK, scaled to a table of so many pairs."""
    threshold, dimensions, p = (40, 140, 0.2) if split.numeric else (60, 100, 0.25)
    return Settings(_scale_dimensions(dimensions, split), p, scaled_threshold(threshold, pairs))


def bestgen(
    table: sparse.csr_array, similarity: Floats, split: Split, settings: Settings
) -> tuple[Floats, dict[str, float]]:
    """Return the predictions, and the model's settings and size."""
    counts = abs(frequent_columns(table, settings.threshold))
    predictors = np.column_stack([similarity, row_coordinates(counts, settings.dimensions)])
    model = Stepwise.of(predictors[split.train], split.labels, numeric=split.numeric)
    chosen = model.select(settings.p)
    return model.predict(predictors[split.test], chosen), {
        "threshold": settings.threshold,
        "columns": counts.shape[1],
        "dimensions": predictors.shape[1] - 1,
        "p": settings.p,
        "selected": len(chosen),
    }


def search_settings(
    table: sparse.csr_array, similarity: Floats, split: Split, progress: Progress | None = None
) -> Settings:
    """Search the paper's grid, by five repeats of 3-fold cross-validation on `split.train`."""
    thresholds = sorted({scaled_threshold(each, table.shape[0]) for each in _THRESHOLDS})
    sizes = {_scale_dimensions(each, split) for each in _DIMENSIONS}
    folds = [fold for repeat in range(_REPEATS) for fold in split.folds(_FOLDS, repeat)]
    totals: dict[Settings, float] = defaultdict(float)
    for threshold in tracked(thresholds, "Searching for settings", progress):
        coordinates = row_coordinates(abs(frequent_columns(table, threshold)), max(sizes))
        predictors = np.column_stack([similarity, coordinates])
        grid = list(product({min(size, coordinates.shape[1]) for size in sizes}, _P_VALUES))
        for fold, held in folds:
            model = Stepwise.of(predictors[fold.train], fold.labels, numeric=fold.numeric)
            unseen = np.asfortranarray(predictors[fold.test])
            for size, p in grid:
                predicted = model.predict(unseen, model.select(p, 1 + size))
                score = raw_score(predicted, split.labels[held], numeric=split.numeric)
                totals[Settings(size, p, threshold)] += score or 0
    return max(sorted(totals), key=totals.__getitem__)  # A tie goes to the smaller model.


def _scale_dimensions(dimensions: int, split: Split) -> int:
    share = min(1.0, float(np.sqrt(len(split.train) / _PAPERS_TRAINING_PAIRS)))
    return max(1, min(round(dimensions * share), len(split.train) // _PAIRS_PER_DIMENSION))
