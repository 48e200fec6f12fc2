"""Cohen's κ, against scikit-learn's."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from annotate import InputError, Results
from tests.support.lab import annotate


def ratings(seed, raters):
    chance = np.random.default_rng(seed)
    truth = chance.integers(1, 6, 60)
    noisy = np.clip(truth + chance.integers(-1, 2, (len(raters), 60)), 1, 5)
    return pd.DataFrame(dict(zip(raters, noisy, strict=True)))


def results(table, **choices):
    long = (
        table.rename_axis("item").reset_index().melt("item", var_name="worker", value_name="label")
    )
    return Results.read(long.dropna().astype({"label": int}), **choices)


@pytest.mark.parametrize("seed", range(4))
def test_two_raters_get_cohens_kappa_which_is_weighted_on_a_scale(seed):
    table = ratings(seed, "AB")

    plain, scale = results(table).agreement(), results(table, order=[*"12345"]).agreement()

    assert plain.to_dict()["cohen_kappa"] == pytest.approx(
        cohen_kappa_score(table["A"], table["B"])
    )
    assert scale.cohen_kappa == pytest.approx(
        cohen_kappa_score(table["A"], table["B"], weights="quadratic")
    )
    assert f"Cohen's κ (quadratic weights): {scale.cohen_kappa:.3f}, on 60 items." in scale.render()


def test_more_raters_get_a_table_of_every_pair_on_the_items_that_they_share(tmp_path):
    table = ratings(0, "CAB").astype(float)
    table.loc[:19, "A"], table.loc[50:, "C"] = np.nan, np.nan
    shared = {pair: table[list(pair)].dropna() for pair in combinations("ABC", 2)}
    wanted = [
        (a, b, len(t), pytest.approx(cohen_kappa_score(t[a], t[b]))) for (a, b), t in shared.items()
    ]
    results(table).votes.to_csv(tmp_path / "votes.csv", index=False)

    whole, pairs = (
        json.loads(annotate("agreement", "votes.csv", "--format", "json", *by, cwd=tmp_path).stdout)
        for by in ([], ["--by", "pair"])
    )

    assert "cohen_kappa" not in whole
    for rows in (whole["pairs"], pairs):
        assert [(r["first"], r["second"], r["items"], r["cohen_kappa"]) for r in rows] == wanted
    assert "Agreement of each pair" in annotate("agreement", "votes.csv", cwd=tmp_path).stdout


def test_raters_who_always_give_one_label_have_no_kappa():
    assert (
        results(pd.DataFrame({"A": [1, 1], "B": [1, 1]})).agreement().to_dict()["cohen_kappa"]
        is None
    )


def test_other_kinds_get_alpha_for_each_pair_and_files_have_no_versions():
    table = ratings(1, "ABC")
    numbers = results(table, kind="number")

    assert (
        numbers.agreement_by("pair")["alpha"][0]
        == results(table[["A", "B"]], kind="number").agreement().alpha
    )
    with pytest.raises(InputError, match="which version"):
        numbers.agreement_by("version")
