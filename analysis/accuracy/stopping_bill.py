"""Rehearses the demo study under each stopping rule, through the real market and its site.

    python -m analysis.accuracy.stopping_bill

The workers are simulated, a fifth of them careless. Each seed sets the plan and the crowd.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from annotate import Study
from annotate.files import bundled_path
from annotate.rehearsal.rehearse import rehearse

RULES = ("lossless", "confident")


def rehearsed(rule: str, seed: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "demo")
        Study.create(folder, bundled_path("gold", "demo-pairs.csv"), seed=seed)
        settings = folder / "study.toml"
        text = settings.read_text(encoding="utf-8")
        chosen = text.replace('stopping = "fixed"', f'stopping = "{rule}"')
        settings.write_text(chosen, encoding="utf-8")
        found = rehearse(folder, truth="truth")
    return {
        "rule": rule,
        "seed": seed,
        "bill": found.cost / 100,
        "votes": found.agreement.votes / found.agreement.items,
        "accuracy": 100 * (found.accuracy or 0),
        "kappa": found.agreement.kappa,
        "short": found.short_items,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--rules", nargs="+", choices=RULES, default=RULES)
    given = parser.parse_args()
    print("Simulated workers.")
    rows = []
    for seed in range(given.seeds):
        for rule in ("fixed", *given.rules):
            rows.append(rehearsed(rule, seed))
            print(rows[-1], flush=True)
    runs = pd.DataFrame(rows)
    print(runs.drop(columns="seed").groupby("rule", sort=False).mean().round(3).to_string())
    bills, accuracies = (runs.pivot_table(name, "seed", "rule") for name in ("bill", "accuracy"))
    for rule in given.rules:
        saved, gain = 1 - bills[rule] / bills["fixed"], accuracies[rule] - accuracies["fixed"]
        print(
            f"{rule}: the bill falls by {1 - bills[rule].sum() / bills['fixed'].sum():.1%} "
            f"(least {saved.min():.1%}); accuracy {gain.mean():+.2f} points "
            f"(standard error {gain.sem():.2f})"
        )


if __name__ == "__main__":
    main()
