"""audit.json: which predictions a study's items stand for. No worker's page is made from it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from annotate.errors import StudyError
from annotate.readers.corpora.relations import RELATIONS
from annotate.stats.strata import EDGES
from annotate.study.folder.sampling import PAIR_AUDIT_FILE, Stored, load_stored


class Stratum(Stored):
    label: str
    top: int
    """The stratum ends where this percentage of the label's predictions does."""
    predictions: int
    lowest_confidence: float
    """In the sample."""
    items: list[str] = Field(min_length=1)
    """An id for each sampled prediction. Predictions on the same pair share an item."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        known = self.label in RELATIONS and self.top in EDGES[1:]
        if not known or self.predictions < len(self.items):
            raise ValueError("no audit draws such a stratum")
        return self


class Design(Stored):
    format: Literal[1]
    source: str
    """The name of the predictions' file."""
    seed: int
    left_out: dict[str, int]
    """Predictions that could not be drawn, by reason."""
    strata: list[Stratum] = Field(min_length=1)


def load_design(folder: Path) -> Design:
    fix = "Restore it, or draw again into a new folder with the same file and flags, and copy it."
    if (design := load_stored(folder / PAIR_AUDIT_FILE, Design, fix)) is None:
        raise StudyError(
            f"{folder} is not an audit: it has no {PAIR_AUDIT_FILE}. "
            "Draw one with `annotate audit NEW_FOLDER --predictions FILE`."
        )
    return design
