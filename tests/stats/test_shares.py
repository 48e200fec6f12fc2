"""The interval of a share whose votes go together."""

import numpy as np
import pytest
from scipy.stats import binomtest

from annotate.stats.shares import clustered_share


def test_independent_choices_get_wilsons_interval():
    share = clustered_share(np.r_[np.ones(13), np.zeros(7)], [np.zeros(20, int)])

    assert share[1:3] == pytest.approx(tuple(binomtest(13, 20).proportion_ci(method="wilson")))


def test_intervals_cover_where_workers_have_biases_of_their_own():
    chance, worker = np.random.default_rng(0), np.arange(12).repeat(40)
    draws = (chance.random(480) < chance.beta(3, 2, 12)[worker] for _ in range(400))
    shares = [clustered_share(hits.astype(float), [worker]) for hits in draws]

    assert 0.92 < np.mean([each.low < 0.6 < each.high for each in shares]) < 0.99


def test_two_workers_who_always_agree_prove_little():
    assert clustered_share(np.ones(200), [np.arange(200) % 2]).low < 0.5
