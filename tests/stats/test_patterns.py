import random
from collections import Counter

import pytest
from statsmodels.stats.inter_rater import fleiss_kappa

from annotate.stats.patterns import kappa_of_patterns


@pytest.mark.parametrize("seed", range(5))
def test_kappa_from_a_running_count_is_that_of_statsmodels(seed):
    chance = random.Random(seed)
    items = [sorted(chance.choices("aabc", k=4)) for _ in range(60)]
    table = [[item.count(label) for label in "abc"] for item in items]

    assert kappa_of_patterns(Counter(map(tuple, items))) == pytest.approx(fleiss_kappa(table))
