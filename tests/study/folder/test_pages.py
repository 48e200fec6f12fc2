from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate import AnnotateError, Study
from annotate.study.folder.controls import Control, load_controls
from annotate.study.folder.inputs import Inputs
from annotate.study.folder.items import Item
from annotate.study.folder.pages import plan_pages
from annotate.study.folder.settings import Settings
from annotate.tasks.scaffold import new_task
from tests.support.lab import write_csv, write_pairs

TASK = new_task("relations")


@pytest.fixture(scope="module")
def wordnet(tmp_path_factory):
    return load_controls(tmp_path_factory.getbasetemp(), "wordnet", TASK, {})


def plan(items, controls, size=10, seed=1, first_number=1):
    settings = Settings.model_validate(
        {
            "format": 1,
            "id": "test",
            "seed": seed,
            "hits": {"items_per_hit": size},
            "pay": {"reward": "0", "budget": "0"},
        }
    )
    return list(plan_pages(items, controls, TASK, settings, first_number=first_number))


def pairs(count):
    return [Item(str(n), {"p1": f"a{n}", "p2": f"b{n}"}, {}) for n in range(count)]


def controls_of(page):
    return [slot for slot in page.slots if isinstance(slot, Control)]


@given(count=st.integers(1, 120), size=st.integers(1, 25), seed=st.integers(0, 99), data=st.data())
def test_items_are_spread_evenly_and_a_resumed_plan_is_the_same(wordnet, count, size, seed, data):
    items = pairs(count)
    pages = plan(items, wordnet[::20], size, seed)

    sizes = [len(page.items) for page in pages]
    assert sorted(item.id for page in pages for item in page.items) == sorted(i.id for i in items)
    assert size >= max(sizes) >= min(sizes) >= max(sizes) - 1
    assert (len(pages) - 1) * size < count

    done = data.draw(st.integers(0, len(pages)))
    rest = [item for page in reversed(pages[done:]) for item in page.items]
    assert plan(rest, wordnet[::20], size, seed, first_number=done + 1) == pages[done:]


def test_kinds_rotate_evenly_and_controls_do_not_repeat_early(wordnet):
    pages = plan(pairs(1500), wordnet)

    for start in range(len(pages) - 2):
        kinds = Counter(c.kind for page in pages[start : start + 3] for c in controls_of(page))
        assert kinds == {"synonym": 2, "antonym": 2, "independent": 2}
    assert len({control.id for page in pages for control in controls_of(page)}) == 300


def test_controls_fall_evenly_over_the_positions(wordnet):
    pages = plan(pairs(6000), wordnet)

    at = Counter(n for p in pages for n, slot in enumerate(p.slots) if isinstance(slot, Control))
    assert len(at) == 12
    assert 70 < min(at.values()) < max(at.values()) < 130  # 100 each, give or take 9


def test_a_page_never_shows_one_pair_as_both_item_and_control(wordnet):
    controls = wordnet[:3]
    (page,) = plan([Item("1", controls[0].shown, {})], controls)

    assert sorted(c.id for c in controls_of(page)) == sorted(c.id for c in controls[1:])


def test_the_bundled_controls_accept_what_the_paper_accepts(wordnet):
    assert {(control.kind, *control.accepts["relation"]) for control in wordnet} == {
        ("synonym", "synonym", "hyponym", "hypernym"),
        ("antonym", "antonym"),
        ("independent", "independent"),
    }


def test_a_gold_file_may_use_keys_or_names(tmp_path):
    rows = [("p1", "p2", "label"), ("a", "b", "e | Hyponym"), ("c", "d", "O"), ("e", "f", "M,O")]
    gold = write_csv(tmp_path / "mine.csv", rows)
    Study.create(tmp_path / "s", write_pairs(tmp_path / "in.csv", 3), gold=gold)

    assert [control.accepts["relation"] for control in Inputs(tmp_path / "s").controls] == [
        ["synonym", "hyponym"],
        ["antonym"],
        ["antonym", "alternation"],
    ]


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        (["p1,p2,label", "a,b,E", "c,d,Q"], "row 3: 'Q' is not an option"),
        (["p1,p2,label", "a,b,"], "row 2: the text or the label is empty"),
        (["p1,p2,label", "a,b,E", "a,b,N"], "row 3: row 2 has the same text and another label"),
        (["p1,p2", "a,b"], "no column of right answers"),
        (["p1,label", "a,E"], "no column 'p2'"),
    ],
)
def test_a_faulty_gold_file_is_explained(tmp_path, rows, complaint):
    (tmp_path / "mine.csv").write_text("\n".join(rows))

    with pytest.raises(AnnotateError, match=f"mine.csv.*{complaint}"):
        Study.create(
            tmp_path / "s", write_pairs(tmp_path / "in.csv", 3), gold=tmp_path / "mine.csv"
        )


@pytest.mark.parametrize("twin", ["cafe\u0301 noir", "CAFE\u0301\xa0noir "])
def test_a_control_never_shares_a_page_with_its_twin_in_another_encoding(twin):
    control = Control("c", "k", {"p1": "café noir", "p2": "b"}, {"relation": ["synonym"]}, "own")

    (page,) = plan([Item("1", {"p1": twin, "p2": "b"}, {})], [control])

    assert controls_of(page) == []
