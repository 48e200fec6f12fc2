import random
from itertools import combinations

import pytest

from annotate.study.folder.items import Item
from annotate.study.hits.repack import Doubt, repack

LAB = frozenset("abcde")


def doubts(voter_sets, task="task"):
    return [
        Doubt(Item(f"{task} {n}", {}, {}), task, 1, frozenset(voters))
        for n, voters in enumerate(voter_sets)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_each_item_is_packed_once_where_someone_may_answer_it(seed):
    chance = random.Random(seed)
    crowd = [f"w{n}" for n in range(chance.choice([5, 6, 40]))]
    active, size = frozenset(crowd[chance.randrange(3) :]), chance.choice([1, 4, 10])
    sets = [chance.sample(crowd, chance.randint(1, 5)) for _ in range(chance.randrange(120))]
    given = doubts(sets[:100]) + doubts(sets[100:], "edited")

    packs = repack(given, active, size)

    assert sorted(d.item.id for p in packs for d in p.doubts) == sorted(d.item.id for d in given)
    for pack in packs:
        assert 1 <= len(pack.doubts) <= size
        assert len({doubt.task for doubt in pack.doubts}) == 1
        assert pack.voters == {worker for doubt in pack.doubts for worker in doubt.voters}
        assert all(active - pack.voters for doubt in pack.doubts if active - doubt.voters)


def test_a_lab_of_five_gets_full_pages():
    packs = repack(doubts([*combinations(sorted(LAB), 2)] * 4), LAB, 10)
    assert [len(pack.doubts) for pack in packs[:2]] == [10, 10]
    assert len(packs) <= 5


def test_stragglers_share_a_page():
    assert len(repack(doubts(["ab", "cd", "abc", "abcd"]), LAB, 10)) == 1
    assert len(repack(doubts(["ab", "cd", "ae"]), LAB, 10)) == 2
