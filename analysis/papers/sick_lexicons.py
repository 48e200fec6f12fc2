"""What the crowd's labels, and the classifier's, add to a fixed aligner on SICK's test set.

    python -m analysis.papers.sick_lexicons DATA --wordnet DIR

DATA holds sick/ and relations/. The classifier has its default settings, learns only from the pairs
that do not occur in SICK's test set, and labels those that do.
"""

import argparse
import tempfile
from pathlib import Path

from annotate.files import write_text
from annotate.models import Resources, predict_relations, train_relations, write_model
from annotate.models.entailment.evaluate import evaluate_lexicon, read_problems
from annotate.models.entailment.lexicons import Entry
from annotate.readers.corpora.labelled_pairs import read_labelled_pairs
from annotate.readers.corpora.relations import ALTERNATION
from annotate.study.folder.items import csv_source
from annotate.tables.read import read_table
from annotate.wordnet.reader import read_wordnet


def predicted(known: list[Entry], unknown: list[Entry], resources: Resources) -> list[Entry]:
    with tempfile.TemporaryDirectory() as scratch:
        train, pairs, model, output = (
            Path(scratch, name) for name in ("train.csv", "pairs.csv", "model.json", "out.jsonl")
        )
        write_text(train, csv_source(("p1", "p2", "label"), known))
        write_text(pairs, csv_source(("p1", "p2"), (row[:2] for row in unknown)))
        write_model(train_relations(train, resources, folds=2, ablation=False).model, model)
        predict_relations(model, pairs, output, resources)
        return [row[:3] for row in read_labelled_pairs(output, notes=[])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--wordnet", type=Path, required=True)
    arguments = parser.parse_args()
    relations = arguments.data / "relations"
    known: list[Entry] = []
    unknown: list[Entry] = []
    for _, row in read_table(relations / "pavlick2015" / "pairs.tsv").records():
        side = unknown if row["in_sick_test"] == "1" else known
        side.append((row["p1"], row["p2"], row["label"]))
    resources = Resources(
        parses=[relations / "ud"],
        ppdb=[relations / "ppdb" / "ppdb-1.0-xl-lexical-neighbours.txt"],
        translations=[relations / "translations" / "freedict.tsv"],
        wordnet=arguments.wordnet,
    )
    lexicons = {
        "The crowd's labels": known + unknown,
        "The same without alternation": [row for row in known + unknown if row[2] != ALTERNATION],
        f"Predictions for {len(unknown):,} held-out pairs, learnt from {len(known):,}": predicted(
            known, unknown, resources
        ),
    }
    problems = read_problems(arguments.data / "sick" / "SICK_test_annotated.txt", [])
    wordnet = read_wordnet(arguments.wordnet)
    for name, pairs in lexicons.items():
        print(f"## {name}\n")
        print(evaluate_lexicon(pairs, problems, wordnet=wordnet).render("markdown"), end="\n\n")


if __name__ == "__main__":
    main()
