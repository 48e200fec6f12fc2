"""audit.json: which predictions a study's items stand for. No worker's page is made from it."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from annotate.errors import StudyError
from annotate.messages import newer_format
from annotate.readers.corpora.relations import RELATIONS
from annotate.stats.strata import EDGES
from annotate.tables import limits
from annotate.tables.text import read_text

DESIGN_FILE = "audit.json"
FORMAT = 1


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Stratum(_Part):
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


class Design(_Part):
    format: Literal[1]
    source: str
    """The name of the predictions' file."""
    seed: int
    left_out: dict[str, int]
    """Predictions that could not be drawn, by reason."""
    strata: list[Stratum] = Field(min_length=1)


def load_design(folder: Path) -> Design:
    path = folder / DESIGN_FILE
    if not path.is_file():
        raise StudyError(
            f"{folder} is not an audit: it has no {DESIGN_FILE}. "
            "Draw one with `annotate audit NEW_FOLDER --predictions FILE`."
        )
    fix = "Restore it, or draw again into a new folder with the same file and flags, and copy it."
    text = read_text(path, limits.MAX_FILE_BYTES)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StudyError(f"{path} is damaged: {str(error).rstrip('.')}. {fix}") from None
    stamp = data.get("format") if isinstance(data, dict) else None
    if isinstance(stamp, int) and stamp > FORMAT:
        raise StudyError(newer_format(path, stamp, FORMAT))
    try:
        return Design.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the top"
        raise StudyError(f"{path} is damaged at {place}: {fault['msg']}. {fix}") from None
