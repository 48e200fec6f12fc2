"""CA, stepwise selection, LSA and the intervals, against independent implementations."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import sparse
from scipy.spatial.distance import pdist
from scipy.stats import chi2_contingency, f, pearsonr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from statsmodels.stats.proportion import proportion_confint

from annotate.models.pairs.differences import row_coordinates
from annotate.models.pairs.lsa import log_entropy, lsa
from annotate.models.pairs.scores import score
from annotate.models.pairs.stepwise import Stepwise

# Greenacre's (1984) smokers: five staff groups by four habits.
SMOKERS = np.array([[4, 2, 3, 2], [4, 3, 7, 4], [25, 10, 12, 4], [18, 24, 33, 13], [10, 6, 7, 2]])


def test_ca_gives_the_published_coordinates():
    found = row_coordinates(sparse.csr_array(SMOKERS), 10)

    assert abs(found[:, 0]) == pytest.approx([0.066, 0.259, 0.381, 0.233, 0.201], abs=5e-4)
    assert abs(found[:, 1]) == pytest.approx([0.194, 0.243, 0.011, 0.058, 0.079], abs=5e-4)
    inertias = SMOKERS.sum(axis=1) @ found**2 / SMOKERS.sum()
    assert inertias == pytest.approx([0.074759, 0.010017, 0.000414], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_ca_keeps_chi_square_distances_and_ignores_empty_rows(seed):
    table = np.random.default_rng(seed).poisson(0.8, (30, 8))
    table[::7] = 0
    used = table.sum(axis=1) > 0
    counts = table[used]

    found = row_coordinates(sparse.csr_array(table), 99)

    profiles = counts / counts.sum(axis=1, keepdims=True)
    distances = pdist(profiles, "seuclidean", V=counts.sum(axis=0) / counts.sum())
    assert pdist(found[used]) == pytest.approx(distances)
    assert (table.sum(axis=1) @ found**2).sum() == pytest.approx(chi2_contingency(counts).statistic)
    assert not found[~used].any()


def sample(seed):
    """The first predictor is a noisy sum of the next two: it enters first, and must leave."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(120, 7))
    x[:, 0] = x[:, 1] + x[:, 2] + 0.6 * x[:, 0]
    return x, x[:, 1] + x[:, 2] + 0.15 * x[:, 3] + 0.5 * random.normal(size=120)


def refitting(p_value, width, p):
    """Stepwise selection that fits every model afresh. Also says whether it dropped one."""
    chosen, dropped = set(), False
    while True:
        worst = max(((p_value(chosen - {j}, j), j) for j in chosen), default=(0, None))
        rest = set(range(width)) - chosen
        best = min(((p_value(chosen, j), j) for j in rest), default=(1, None))
        if worst[0] > p:
            chosen, dropped = chosen - {worst[1]}, True
        elif best[0] < p:
            chosen = chosen | {best[1]}
        else:
            return sorted(chosen), dropped


def test_stepwise_regression_agrees_with_statsmodels():
    drops = 0
    for seed, p in enumerate([0.01, 0.05, 0.2, 0.45] * 2):
        x, y = sample(seed)

        def fit(columns, x=x, y=y):
            return sm.OLS(y, sm.add_constant(x[:, columns])).fit()

        expected, dropped = refitting(lambda rest, j: fit([*rest, j]).pvalues[-1], 7, p)
        model = Stepwise.of(x, y, numeric=True)
        drops += dropped

        assert model.select(p).tolist() == expected
        assert model.predict(x, model.select(p)) == pytest.approx(fit(expected).fittedvalues)
    assert drops


def test_stepwise_discriminant_analysis_agrees_with_ancova_and_scikit_learn():
    drops = 0
    for seed, p in enumerate([0.01, 0.05, 0.2, 0.45] * 2):
        x, y = sample(seed)
        classes = np.digitize(y, [-1.2, 0.2])

        def p_value(rest, j, x=x, classes=classes):
            # Wilks' partial F is that of the classes in an analysis of covariance.
            full = sm.OLS(x[:, j], np.hstack([np.eye(3)[classes], x[:, list(rest)]])).fit()
            reduced = sm.OLS(x[:, j], np.hstack([np.ones((120, 1)), x[:, list(rest)]])).fit()
            return full.compare_f_test(reduced)[1]

        expected, dropped = refitting(p_value, 7, p)
        model = Stepwise.of(x, classes.astype(float), numeric=False)
        reference = LinearDiscriminantAnalysis().fit(x[:, expected], classes)
        drops += dropped

        assert model.select(p).tolist() == expected
        # Releases of scikit-learn divide by n or by n − g, which can move a pair on a border.
        clear = np.diff(np.sort(reference.predict_proba(x[:, expected])))[:, -1] > 0.02
        predicted = model.predict(x, model.select(p))
        assert (predicted == reference.predict(x[:, expected]))[clear].all()
    assert drops


def test_a_predictor_enters_exactly_at_its_p_value():
    x, y = sample(0)
    weak = x[:, [5]]
    classes = np.digitize(y, [-1.2, 0.2])
    anova = f.sf(sm.OLS(weak, np.eye(3)[classes]).fit().fvalue, 2, 117)

    for labels, p in ((y, pearsonr(weak[:, 0], y).pvalue), (classes, anova)):
        model = Stepwise.of(weak, labels, numeric=labels is y)
        assert [len(model.select(p * factor)) for factor in (0.99999, 1.00001)] == [0, 1]


@pytest.mark.parametrize("numeric", [True, False])
def test_perfect_constant_and_repeated_predictors(numeric):
    y = np.arange(30.0) % 3
    x = np.column_stack([np.full(30, 0.1), y, y, np.random.default_rng(0).normal(size=30)])
    model = Stepwise.of(x, y, numeric=numeric)

    assert model.predict(x, model.select(0.2)) == pytest.approx(y)
    assert model.select(0.2, candidates=1).tolist() == []


def test_log_entropy_by_hand():
    counts = sparse.csr_array(np.array([[3, 0, 0, 0], [1, 1, 0, 0], [2, 2, 2, 2]]))
    half = math.log(2) / 2

    expected = np.array([[math.log(4), 0, 0, 0], [half, half, 0, 0], [0, 0, 0, 0]])
    assert log_entropy(counts).toarray() == pytest.approx(expected, abs=1e-6)


def test_lsa_agrees_with_a_dense_svd():
    random = np.random.default_rng(0)
    words = [f"w{number}" for number in range(24)]
    documents = [list(random.choice(words[at % 3 :: 3] * 9 + words, 12)) for at in range(90)]
    counts = np.array([[document.count(word) for document in documents] for word in words])
    entropies = [sum(n / row.sum() * math.log(n / row.sum()) for n in row if n) for row in counts]
    weighted = np.log(1 + counts) * (1 + np.array(entropies)[:, None] / math.log(90))
    left, values, _ = np.linalg.svd(weighted)
    expected = left[:, :3] * values[:3]

    space = lsa(
        [[*one, "the", "not", f"once{at}"] for at, one in enumerate(documents)], "x", dimensions=3
    )

    found = space.vectors(words)
    assert found @ found.T == pytest.approx(expected @ expected.T, abs=0.01)
    assert set(space.rows) == set(words)


def test_intervals_agree_with_scipy_and_statsmodels():
    x, y = sample(1)
    hits = np.arange(40) < 29

    r, accuracy = score(x[:, 3], y, numeric=True), score(hits, np.ones(40), numeric=False)

    assert r.interval == pytest.approx(tuple(pearsonr(x[:, 3], y).confidence_interval()))
    assert accuracy.interval == pytest.approx(proportion_confint(29, 40, method="wilson"))


def test_a_negative_or_undefined_r_scores_zero_and_keeps_its_raw_value():
    labels = np.arange(6.0)

    negative, flat = (score(one, labels, numeric=True) for one in (-labels, np.full(6, 0.1)))

    assert (negative.value, negative.raw) == (0, pytest.approx(-1))
    assert (flat.value, flat.raw, flat.interval) == (0, None, None)
