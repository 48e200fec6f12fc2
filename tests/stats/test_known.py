"""Dawid–Skene and the blend learn from known labels and from controls."""

import numpy as np
import pandas as pd
import pytest

from annotate.errors import InputError
from annotate.stats import blend, dawid_skene
from annotate.stats.aggregation.bwa import fit_bwa
from annotate.stats.aggregation.dawid_skene import fit_dawid_skene
from annotate.stats.aggregation.ebcc import fit_ebcc
from annotate.stats.aggregation.probabilities import answer_matrix, vote_shares
from annotate.stats.votes import encode
from tests.stats.crowds import frame, simulated

models = pytest.mark.parametrize("model", [dawid_skene, blend])
# Two workers who always differ: the votes cannot say which of them is right.
RIVALS = frame([(i, w, "ab"[(i + (w == "bad")) % 2]) for i in range(20) for w in ("good", "bad")])
TRUTH = [*"ab"] * 10


def controls(rows):
    return pd.DataFrame(rows, columns=["worker", "label", "truth"])


CHECKS = controls([("good", *"aa"), ("good", *"bb"), ("bad", *"ab"), ("bad", *"ba")] * 5)


@models
def test_controls_tell_rivals_apart_and_get_no_row(model):
    assert model(RIVALS).tied.all()
    result = model(RIVALS, controls=CHECKS)
    assert result.label.to_dict() == dict(enumerate(TRUTH))
    assert result.equals(model(RIVALS[::-1], controls=CHECKS[::-1]))


@models
def test_known_items_keep_their_labels_and_settle_the_others(model):
    result = model(RIVALS, known={"0": "a", 1: "b", 2.0: "a", 3: "b", "has no votes": "z"})
    assert result.label.tolist() == TRUTH
    assert result.confidence[:4].tolist() == [1] * 4


@pytest.mark.parametrize(
    "fit", [fit_dawid_skene, fit_bwa, lambda *a: fit_ebcc(*a, np.random.default_rng(0))]
)
@pytest.mark.parametrize("told", [{"controls": CHECKS}, {"known": dict(enumerate(TRUTH[:6]))}])
def test_each_part_of_the_blend_learns(fit, told):
    votes = encode(RIVALS)
    table = fit(answer_matrix(votes, **told), vote_shares(votes))
    assert (table[range(20), [0, 1] * 10] > 0.6).all()


def test_controls_add_to_the_confusion_matrices_and_not_to_the_prior():
    votes, _ = simulated(3, [0.8, 0.6, 0.4], items=30, labels=2, present=1)
    checks = controls([(w, int(n < w + 1), 0) for w in range(3) for n in range(50)])
    cube = np.eye(2)[votes.label].reshape(30, 3, 2)
    z = cube.mean(axis=1)
    counts = np.einsum("ik,iwl->wkl", z, cube)
    # At 144 right to 6 + 1 wrong, the controls are easier than the items, so they are discounted.
    worth = counts[:, 0, 0].sum() / counts[:, 0, 1].sum() / (144 / 7)
    counts[:, 0] += np.array([[49, 1], [48, 2], [47, 3]]) * [worth, 1]
    theta = counts / counts.sum(axis=2, keepdims=True)
    z = z.mean(axis=0) * np.exp(np.einsum("iwl,wkl->ik", cube, np.log(theta)))
    result = dawid_skene(votes, controls=checks, rounds=1, shrink=False)
    assert result.p_0.tolist() == pytest.approx(z[:, 0] / z.sum(axis=1))


@models
def test_many_easy_controls_of_one_label_leave_the_labels_shares_alone(model):
    votes, _ = simulated(0, [0.4] * 5, items=500, labels=2)
    easy = controls([(worker, 0, 0) for worker in range(5)] * 500)
    assert model(votes, controls=easy).p_0.mean() == pytest.approx(
        model(votes).p_0.mean(), abs=0.02
    )


@models
def test_a_control_may_accept_several_labels(model):
    votes = pd.concat([RIVALS, frame([(20, "good", "c"), (20, "bad", "c")])])
    checks = CHECKS.assign(truth=[[truth, "c", "never chosen"] for truth in CHECKS.truth])
    assert model(votes, controls=checks).label.tolist() == [*TRUTH, "c"]


@models
def test_answers_that_the_votes_have_no_place_for_change_nothing(model):
    votes, _ = simulated(0, [0.9, 0.5, 0.2])
    strays = controls([("stranger", 1, 1), (0, "other", 1), (0, 1, "other"), (0, None, 1)])
    assert model(votes, controls=strays, known={}).equals(model(votes))


@models
@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"known": {0: "A"}}, "'A', which nobody chose"),
        ({"known": pd.Series(["a", "b"], [0, 0])}, "two labels"),
        ({"known": ["a"]}, "a dict or a Series"),
        ({"controls": RIVALS}, "worker, label and truth"),
    ],
)
def test_faulty_answers_are_refused(model, told, message):
    with pytest.raises(InputError, match=message):
        model(RIVALS, **told)


@pytest.mark.parametrize(("model", "tolerance"), [(dawid_skene, 1e-12), (blend, 1e-4)])
@pytest.mark.parametrize("votes_each", [4, 40])
def test_the_shortcut_for_many_items_changes_no_probability(
    monkeypatch, model, tolerance, votes_each
):
    """With 40 votes an item, single precision cannot hold the product of their chances."""
    random = np.random.default_rng(votes_each)
    truth = random.integers(3, size=300)
    votes = frame(
        (item, worker, label if random.random() < 0.6 else random.integers(3))
        for item, label in enumerate(truth)
        for worker in random.choice(50, votes_each - item % 3, replace=False)
    )
    checks = controls([(worker, worker % 3, [0, 1]) for worker in range(50)])
    evidence = {"known": {0: truth[0], 7: (truth[7] + 1) % 3}, "controls": checks}
    by_logs = model(votes, **evidence)

    monkeypatch.setattr("annotate.stats.aggregation.probabilities._MANY_ITEMS", 1)

    assert answer_matrix(encode(votes), **evidence).by_place is not None
    pd.testing.assert_frame_equal(model(votes, **evidence), by_logs, rtol=0, atol=tolerance)
