"""A backup of an audit with a journal, a model's replies and a mix, all of format 1.

`python -m tests.support.stored_audit` makes it by real use, with a simulated worker and model.
Once released, it is never made again.
"""

import json
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pandas as pd

from annotate import Dashboard, Study, backup, draw_sample, label_with_model
from tests.support.lab import Lab
from tests.support.model_server import model_server
from tests.support.predictions import population
from tests.support.stored import FOLDER, LEDGER

ARCHIVE = FOLDER / "audit" / "format-1.zip"
RECORDED = ARCHIVE.with_suffix(".json")


def contents(folder):
    study = Study(folder)
    results, labels = study.results(), study.results().labels()
    return {
        "sources": labels["label_source"].value_counts().to_dict(),
        "labels": labels["label"].value_counts().to_dict(),
        "answers": study.predictions()["model"].value_counts().to_dict(),
        "accuracy": round(results.model_accuracy("guesses").accuracy.estimate, 9),
        "decisions": study.decisions()[["answer", "note", "adjudicator"]].to_numpy().tolist(),
        "members": Dashboard(folder).members(),
    }


def make():
    if ARCHIVE.exists():
        raise SystemExit(f"{ARCHIVE} exists, and must stay as it is.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        table = population(90).drop(columns="truth")
        folder = draw_sample(Path(scratch, "a"), table, model="guesses", total=40, votes=1).folder
        lab = Lab(folder, stack)
        lab.study.publish()
        lab.work("simulated", lambda slot, _: slot.shown["text"].split()[0])
        lab.study.close()
        lab.study.mix("guesses", max_error=0.2)
        label_with_model(folder, "simulated", base_url=stack.enter_context(model_server()).url)
        decision = {"item": lab.study.votes()["item"][:1], "label": "mixed", "note": "Both."}
        lab.study.adjudicate(pd.DataFrame(decision))
        link = Dashboard(folder).invite(["adjudicator"], "adjudicator")["adjudicator"]
        recorded = {"token": link.rpartition("/")[2], "contents": contents(folder)}
        with closing(sqlite3.connect(folder / LEDGER, isolation_level=None)) as ledger:
            ledger.execute("UPDATE facts SET value = '/studies/audit' WHERE name = 'folder'")
            ledger.execute("VACUUM")
        ARCHIVE.parent.mkdir()
        backup(folder, ARCHIVE)
    RECORDED.write_text(json.dumps(recorded, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make()
