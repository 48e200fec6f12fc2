"""Keeps a copy of a study's folder from acting on a market that it shares with the original."""

import os
from pathlib import Path

from annotate.errors import AnnotateError, StudyError
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.settings import load_settings
from annotate.study.ledger.prolific_terms import PANEL
from annotate.study.ledger.store import Ledger, ledger_path


def check_original(inputs: Inputs, ledger: Ledger) -> None:
    """Refuse a copy of a study, unless it is wholly local and so has its own market."""
    endpoint = inputs.settings.market.endpoint
    if endpoint != "local" or os.environ.get("ANNOTATE_DATABASE_URL") or ledger.has_panel(PANEL):
        claim_study(inputs, ledger)


def claim_study(inputs: Inputs, ledger: Ledger) -> None:
    """Record where the study is used. Refuse if it is still where it was last used."""
    here, last = inputs.folder.resolve(), ledger.fact("folder")
    if last == str(here):
        return
    if last and _has_same_study(Path(last), inputs):
        raise StudyError(
            f"{here} is a copy of the study in {last}, and the two would order and pay "
            "against each other. Nothing was done. Work in that folder, or remove it to go on in "
            "this one. `status` and `export` work in both; for a new study, use `annotate init`."
        )
    ledger.store_fact("folder", str(here))


def _has_same_study(folder: Path, inputs: Inputs) -> bool:
    try:
        is_here = ledger_path(folder).samefile(ledger_path(inputs.folder))
        return not is_here and load_settings(folder).id == inputs.settings.id
    except (OSError, AnnotateError):
        return False
