"""A model as one JSON document: names and numbers, so that loading it runs no code."""

import json
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError, model_validator

from annotate.errors import InputError
from annotate.files import AnyPath, write_text
from annotate.messages import newer_format
from annotate.models.relations.model import RelationModel
from annotate.models.relations.resources import NEEDS, Fingerprint
from annotate.tables.source import read_bytes

# Raise it whenever a feature changes its meaning: old weights would be applied to new values.
FORMAT = 1

_KIND = "annotate relation model"
_AGAIN = "Copy it again, or make one with `annotate model train LABELS -o FILE`."

_Weights = list[Annotated[float, Field(ge=-1e100, le=1e100)]]


class _Stored(BaseModel, strict=True, extra="forbid"):
    kind: str
    format: int = Field(ge=1)
    labels: list[Annotated[str, Field(min_length=1)]] = Field(min_length=2)
    weighting: str
    simulated: bool
    needs: dict[str, Fingerprint]
    intercepts: _Weights
    weights: dict[str, dict[str, _Weights]] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if unknown := self.weights.keys() - NEEDS.keys():
            raise ValueError(f"there is no group {min(unknown)!r}")
        if self.needs.keys() != {NEEDS[group] for group in self.weights} - {None}:
            raise ValueError("its resources are not those of its groups")
        rows = [row for group in self.weights.values() for row in group.values()]
        sizes = {len(self.labels), len(self.intercepts), *map(len, rows)}
        if sizes != {len(set(self.labels))}:
            raise ValueError("it does not have one weight for each label")
        return self


def write_model(model: RelationModel, path: AnyPath) -> None:
    """Save a model as one JSON document, whole or not at all.

    >>> training = annotate.models.train_relations("labelled.csv", folds=2)
    >>> annotate.models.write_model(training.model, "relations.json")
    """
    stored = _Stored(
        kind=_KIND,
        format=FORMAT,
        labels=list(model.labels),
        weighting=model.weighting,
        simulated=model.simulated,
        needs=dict(model.needs),
        intercepts=model.intercepts.tolist(),
        weights={
            group: {name: model.weights[group][row].tolist() for name, row in columns.items()}
            for group, columns in model.columns.items()
        },
    )
    write_text(Path(path), json.dumps(stored.model_dump(), separators=(",", ":")) + "\n")


def read_model(path: AnyPath) -> RelationModel:
    """Read a model that `write_model` or `annotate model train -o` saved.

    >>> annotate.models.read_model("model.json").labels
    ('antonym', 'hyponym')
    """
    path = Path(path)
    data = read_bytes(path)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a relation model. {_AGAIN}") from error
    if not isinstance(document, dict) or document.get("kind") != _KIND:
        raise InputError(f"{path} is not a relation model. {_AGAIN}")
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise InputError(newer_format(path, version, FORMAT))
    try:
        stored = _Stored.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = f" at {'.'.join(map(str, first['loc']))}" if first["loc"] else ""
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path} is damaged{place}: {problem}. {_AGAIN}") from error
    return RelationModel(
        labels=tuple(stored.labels),
        intercepts=np.array(stored.intercepts),
        columns={
            group: {name: row for row, name in enumerate(rows)}
            for group, rows in stored.weights.items()
        },
        weights={
            group: np.array(list(rows.values())).reshape(len(rows), len(stored.labels))
            for group, rows in stored.weights.items()
        },
        needs=stored.needs,
        weighting=stored.weighting,
        simulated=stored.simulated,
    )
