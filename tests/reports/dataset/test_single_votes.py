from dataclasses import replace

import pandas as pd

from annotate.reports.dataset.single_votes import vote_table
from annotate.reports.pseudonyms import pseudonyms
from tests.reports.sources import noisy_source, source_of


def test_the_votes_are_whole_under_pseudonyms_in_any_row_order():
    source = noisy_source(20)
    table = vote_table(source)
    assert list(table) == ["task", "worker", "label"]
    expected = source.votes.assign(worker=source.votes.worker.map(pseudonyms(source)))
    assert table.to_numpy().tolist() == sorted(expected.to_numpy().tolist())
    assert vote_table(replace(source, votes=source.votes[::-1].astype("category"))).equals(table)


def test_marks():
    table = vote_table(source_of("ab", simulated=True, workers_known=False))
    assert table.simulated.all()
    assert "position" in table.attrs["notes"][0]


def test_pseudonyms_cover_everyone_and_follow_from_neither_ids_nor_verdicts():
    source = source_of("a" * 30)
    names = pseudonyms(source)
    assert list(names.values()) == [f"w{n:03}" for n in range(1, 31)]
    assert list(names) not in (sorted(names), source.votes.worker.tolist())
    assert pseudonyms(replace(source, votes=source.votes[5:], left_out=source.votes[:5])) == names
    assert pseudonyms(replace(source, seed=1)) != names
    # Knowing the seed and every id is not enough.
    more = pd.concat([source.votes, source.votes[:1].assign(item="new")])
    assert pseudonyms(replace(source, votes=more)) != names
