"""The sentence-pair methods on SICK, beside the figures of Bestgen (2014) and SemEval 2014.

    python -m analysis.papers.bestgen2014 DATA/sick --wordnet DIR [--embeddings] [--search]

Every model is trained on train and trial, and scored on the test set.
"""

import argparse
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from annotate.models.embeddings import MINILM
from annotate.models.pairs.data import read_labelled
from annotate.models.pairs.probing import load_resources, run_methods
from annotate.models.pairs.result import Probe
from annotate.tables.tabular import Tabular

PUBLISHED = {
    "relatedness_score": {
        "wo": ".627",
        "swl": ".613",
        "add": ".500",
        "meanmaxsim": ".696 to .698",
        "regression": ".780",
        "stacked": ".828 (the winner)",
        "word_swap": ".83 (92 pairs)",
    },
    "entailment_judgment": {"discriminant": "80.0%", "stacked": "84.6% (the winner)"},
}


def beside_the_paper(found: Probe) -> str:
    rows = [[*found.cells(name), PUBLISHED[found.target].get(name, "")] for name in found.methods]
    columns = ("Method", "Accuracy" if found.classes else "r", "95% interval", "Pairs", "2014")
    return Tabular(columns, rows, "lrrrr", found.target, found.remarks()).render("markdown")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sick", type=Path, help="the folder with SICK_train.txt")
    parser.add_argument("--wordnet", type=Path, required=True)
    parser.add_argument("--corpus", type=Path, action="append", default=[])
    parser.add_argument("--embeddings", action="store_const", const=MINILM)
    parser.add_argument("--search", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    train = [options.sick / "SICK_train.txt", options.sick / "SICK_trial.txt"]
    test = options.sick / "SICK_test_annotated.txt"
    sets = [read_labelled(train, target, test) for target in PUBLISHED]

    resources = load_resources(
        options.wordnet, options.corpus, embeddings=options.embeddings, seed=options.seed
    )
    print(f"Starting, reading WordNet and LSA: {time.process_time():.0f} CPU seconds.")
    for data in sets:
        start = time.process_time()
        found = run_methods(data, resources, search=options.search, seed=options.seed)
        print(f"\n{beside_the_paper(found)}\n\n{time.process_time() - start:.0f} CPU seconds.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
