"""Signs that a worker is a bot, or pastes from a model. They are for a person to judge."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from annotate.messages import counted, shortened
from annotate.provenance import Typing
from annotate.questions.source import Source
from annotate.tables.tabular import Tabular

_FASTEST_SECONDS, _FEWEST_TIMED = 0.5, 5
_CONSTANT_SHARE, _BY_CHANCE = 0.95, 0.001
_FEWEST_CHARACTERS = 40


class Flag(NamedTuple):
    worker: str
    flag: str
    evidence: str


def flags_of(source: Source, names: Mapping[str, str]) -> list[Flag]:
    """List the flags of every worker, those left out too. `names` replaces their ids."""
    if not source.workers_known:
        return []
    votes = pd.concat([source.votes, source.left_out], ignore_index=True).dropna(subset="label")
    votes = votes.astype({"item": "str", "worker": "str", "label": "str"})
    found = [
        *_too_fast(votes),
        *_constant(votes, source),
        *(Flag(worker, "copied", said) for worker, said in source.copies(votes).items()),
        *(flag for counts in source.conduct.typing.items() for flag in _not_typed(*counts)),
    ]
    return sorted(flag._replace(worker=names.get(flag.worker, flag.worker)) for flag in found)


def flag_table(flags: Sequence[Flag]) -> Tabular:
    note = (
        "A flag rejects nobody. Dictation, input methods and screen readers can look like "
        "pasting, so look at the work, or ask."
    )
    return Tabular(["Worker", "Flag", "Evidence"], flags, "lll", "Flags, for you to judge.", [note])


def _too_fast(votes: pd.DataFrame) -> Iterator[Flag]:
    if "seconds" not in votes:
        return
    times = votes["seconds"].astype(float).groupby(votes["worker"]).agg(["median", "count"])
    for worker, median, count in times.itertuples():
        if median < _FASTEST_SECONDS and count >= _FEWEST_TIMED:
            said = f"A median of {median:.1f} s an item, over {counted(count, 'item')}."
            yield Flag(worker, "too fast", said)


def _constant(votes: pd.DataFrame, source: Source) -> Iterator[Flag]:
    """One answer throughout is a sign only if the others did not give it on the same items."""
    from scipy.special import bdtrc

    votes = votes.assign(
        others=votes.groupby("item")["item"].transform("size") - 1,
        agreeing=votes.groupby(["item", "label"])["item"].transform("size") - 1,
        same=votes.groupby(["worker", "label"])["item"].transform("size"),
        cast=votes.groupby("worker")["item"].transform("size"),
    )
    habitual = votes[votes["same"] >= _CONSTANT_SHARE * votes["cast"]]
    sums = habitual.groupby(["worker", "label", "same", "cast"])[["agreeing", "others"]].sum()
    for (worker, label, same, cast), agreeing, others in sums.itertuples():
        if bdtrc(same - 1, cast, (agreeing + 1) / (others + 2)) < _BY_CHANCE:
            peers = f", where {agreeing / others:.0%} of the others' votes agree" if others else ""
            answer = shortened(source.in_words(label), 40)
            yield Flag(worker, "constant", f"“{answer}” on {same:,} of {cast:,} items{peers}.")


def _not_typed(worker: str, counts: Typing) -> Iterator[Flag]:
    written, away = (
        f"{counts.written:,} characters",
        f"{counts.seconds_away:,} s away from the page",
    )
    if counts.pasted >= max(_FEWEST_CHARACTERS, counts.written / 2):
        said = f"{counts.pasted:,} of {written} came in {counted(counts.pastes, 'paste')}; {away}."
        yield Flag(worker, "pasted", said)
    elif counts.written - counts.pasted >= 2 * counts.keys + _FEWEST_CHARACTERS:
        yield Flag(
            worker, "not typed", f"{written} with {counted(counts.keys, 'keystroke')}; {away}."
        )
    if counts.uncounted:
        said = f"{counted(counts.uncounted, 'HIT')} came without the page's counts of typing."
        yield Flag(worker, "no counts", said)
