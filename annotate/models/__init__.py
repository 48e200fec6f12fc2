"""Models for labelled pairs. Most need the `models` extra, and say so when it is missing."""

from importlib import import_module
from typing import TYPE_CHECKING

from annotate.models.extras import require_extra

if TYPE_CHECKING:
    from annotate.models.entailment.lexicon_file import LexiconFile
    from annotate.models.pairs.probing import probe
    from annotate.models.pairs.result import Probe
    from annotate.models.relations.model import RelationModel
    from annotate.models.relations.model_file import read_model, write_model
    from annotate.models.relations.predicting import Predictions, predict_relations
    from annotate.models.relations.resources import Resources
    from annotate.models.relations.training import Training, train_relations

__all__ = [
    "LexiconFile",
    "Predictions",
    "Probe",
    "RelationModel",
    "Resources",
    "Training",
    "predict_relations",
    "probe",
    "read_model",
    "train_relations",
    "write_model",
]

# Each public name's module, which is imported on first use.
_HOMES = {
    "RelationModel": "relations.model",
    "Resources": "relations.resources",
    "Training": "relations.training",
    "Predictions": "relations.predicting",
    "predict_relations": "relations.predicting",
    "read_model": "relations.model_file",
    "train_relations": "relations.training",
    "write_model": "relations.model_file",
    "Probe": "pairs.result",
    "probe": "pairs.probing",
    "LexiconFile": "entailment.lexicon_file",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'annotate.models' has no attribute {name!r}")
    if name != "LexiconFile":  # Axioms need no extra.
        require_extra("models")
    return getattr(import_module(f"annotate.models.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
