"""The JSON keys and the columns that the commands really write, found by running them."""

import csv
import json
import shlex
import tempfile
from pathlib import Path

from tests.support import stored
from tests.support.lab import annotate, write_csv, write_pairs

PRINTED = {
    "status": "json",
    "gold list": "json",
    "invite Dee": "json",
    "recruit": "json csv",
    "payouts": "json csv",
    "complaints": "json",
    "consents": "json csv",
    "keys": "json",
    "keys --list": "json",
    "agreement": "json csv",
    "workers": "json csv",
    "audit": "json csv",
    "rehearse ../small --careless 0": "json",
    "model train predictions.csv --folds 2 --no-extras": "json",
    "model predict model.json items.csv -o guesses.csv": "json",
    "model compare votes.csv --predictions models.csv": "json",
    "model estimate votes.csv --predictions models.csv": "json",
    "model entail predictions.csv --test problems.csv": "json csv",
    "model probe problems.csv --target label --folds 2": "json csv",
}
WRITTEN = (
    "export",
    "export --votes",
    "export --format mturk",
    "model predict model.json items.csv",
)
# The keys of these are the user's data, such as labels, and not ours.
_MAPS = {"labels", "confusion", "label_reasons", "classes", "left_out", "consent", "adds"}
_MAPS |= {"models", "estimates"}


def write_problems(path):
    animals = ["dog", "cat", "fox", "hen", "cow", "owl", "bee", "ant", "elk", "yak"]
    endings = {"entailment": "runs", "contradiction": "never runs", "neutral": "eats a fig"}
    rows = [
        (f"The {animal} runs {where}", f"The {animal} {ending}", label)
        for animal in animals
        for where in ("home", "away")
        for label, ending in endings.items()
    ]
    return write_csv(path, [("premise", "hypothesis", "label"), *rows])


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for each in value for found in key_paths(each, f"{path}[]")}
    if not isinstance(value, dict):
        return set()
    is_map = path.rpartition(".")[2] in _MAPS or path.endswith("confusion.*")
    parts = [(f"{path}.{'*' if is_map else key}", each) for key, each in value.items()]
    return {found for inner, each in parts for found in (inner, *key_paths(each, inner))}


def output_lines():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "audit")
        stored.unpack("format-1", scratch)
        write_problems(folder / "problems.csv")
        write_pairs(folder / "pairs.csv", 4)
        said = [(n, "ab"[n % 2]) for n in range(20)]
        write_csv(folder / "models.csv", [("item", "answer"), *said])
        votes = [(n, worker, label) for n, label in said[:12] for worker in "xy"]
        write_csv(folder / "votes.csv", [("item", "worker", "label"), *votes])

        def run(line):
            done = annotate(*shlex.split(line), cwd=folder)
            assert done.returncode == 0, (line, done.stderr)
            return done.stdout

        def named(line):
            words = line.split()
            kept = [word for word in words if word in ("--list", "--votes", "mturk")]
            return " ".join(words[: 1 + (words[0] in ("gold", "model"))] + kept)

        def columns(line, text):
            header = next(csv.reader(text.splitlines()))
            return [f"output {named(line)} csv {column}" for column in header]

        run("init ../small --items pairs.csv --votes 2 --seed 1")
        found = []
        for line, formats in PRINTED.items():
            paths = key_paths(json.loads(run(f"{line} --format json")))
            assert paths, line
            found += [f"output {named(line)} json {path}" for path in paths]
            if "csv" in formats:
                found += columns(line, run(f"{line} --format csv"))
        for line in WRITTEN:
            run(f"{line} -o written.csv")
            found += columns(line, (folder / "written.csv").read_text(encoding="utf-8"))
        return found
