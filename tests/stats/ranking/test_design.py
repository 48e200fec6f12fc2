from collections import Counter
from itertools import chain, combinations, islice
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import DisjointSet

from annotate.stats.ranking.design import Design


def grid(prompts, candidates):
    return {f"p{p}": [f"c{c}" for c in range(candidates)] for p in range(prompts)}


def draw(available, size, count=None, **options):
    design = Design(available, size, **options)
    return list(islice(chain(design.connecting(), design.balanced()), count))


def shown(matchups):
    return Counter(name for _, names in matchups for name in names)


def met(matchups):
    return Counter(pair for _, names in matchups for pair in combinations(sorted(names), 2))


def spread(counts):
    return max(counts.values()) - min(counts.values())


def groups(sets):
    linked = DisjointSet(name for names in sets for name in names)
    for first, *others in sets:
        for other in others:
            linked.merge(first, other)
    return linked.n_subsets


@pytest.mark.parametrize(("count", "most_repeats"), [(13, 3), (40, 2), (300, 2)])
def test_twice_as_many_tuples_as_candidates_show_each_eight_times(count, most_repeats):
    tuples = draw(grid(1, count), 4, 2 * count)

    assert shown(tuples) == dict.fromkeys(grid(1, count)["p0"], 8)
    assert max(met(tuples).values()) <= most_repeats
    assert len(met(tuples)) >= 0.95 * min(comb(count, 2), 12 * count)


def test_systems_pairs_prompts_and_sides_are_all_even():
    pairs = draw(grid(100, 5), 2, 500)

    assert max(spread(shown(pairs)), spread(met(pairs))) <= 2
    assert spread(Counter(prompt for prompt, _ in pairs)) <= 2
    assert spread(Counter(side for _, names in pairs for side in enumerate(names))) <= 2
    assert len({(prompt, name) for prompt, names in pairs for name in names}) == 500


def test_one_pair_fewer_than_the_candidates_links_them():
    pairs = draw(grid(1, 200), 2, 199)

    assert (len(shown(pairs)), groups([names for _, names in pairs])) == (200, 1)


@given(st.lists(st.sets(st.sampled_from("abcdefg")), max_size=5), st.integers(2, 4), st.integers())
def test_all_that_can_be_linked_is_and_every_comparison_comes_once(sets, size, seed):
    available = {str(number): sorted(names) for number, names in enumerate(sets)}
    design = Design(available, size, seed=seed)
    links = list(design.connecting())
    usable = [names for names in available.values() if len(names) >= size]

    assert groups([names for _, names in links]) == groups(usable)
    assert design.is_connected == (groups(usable) <= 1)
    assert sorted((p, tuple(sorted(names))) for p, names in [*links, *design.balanced()]) == [
        (p, names) for p, own in available.items() for names in combinations(own, size)
    ]


def test_the_seed_decides():
    first, again, other = (draw(grid(5, 6), 3, 20, seed=seed) for seed in (1, 1, 2))

    assert first == again != other


def test_newcomers_catch_up_against_the_earlier_candidates():
    earlier = draw(grid(1, 100), 2, 400)
    later = draw(grid(1, 150), 2, 200, earlier=earlier)

    old = set(shown(earlier))
    assert all(len(old.intersection(names)) < 2 for _, names in later)
    assert sum(len(old.intersection(names)) for _, names in later) > 150


def test_pairs_come_in_proportion_to_their_need_until_their_prompts_run_out():
    needs = [("c0", "c1", 3.0), ("c1", "c2", 1.0), ("c0", "c2", 0.0), ("c0", "gone", 9.0)]
    pairs = list(Design(grid(20, 3), 2).neediest(needs))

    assert met(pairs[:12]) == {("c0", "c1"): 9, ("c1", "c2"): 3}
    assert met(pairs) == {("c0", "c1"): 20, ("c1", "c2"): 20}
