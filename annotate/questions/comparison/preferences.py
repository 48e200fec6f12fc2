"""Pairs of a chosen and a rejected output, as preference trainers read them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

import pandas as pd

from annotate.errors import InputError
from annotate.messages import counted
from annotate.questions.comparison.analysis import ComparisonAnalysis
from annotate.questions.comparison.texts import Message, conversation
from annotate.questions.source import Files

Row = tuple[str, str, str]
_KEYS = ("prompt", "chosen", "rejected")


def preferences(source: ComparisonAnalysis, splits: Mapping[str, pd.DataFrame]) -> Files:
    """Write each pair that an item's label decides, if most votes or an adjudicator say so."""
    lineups, notes = source.lineups, []
    if not lineups.texts:
        if not lineups.asked and any(
            lineups[i].names != lineups[i].places for i in source.ballots.items
        ):
            raise InputError(
                f"{source.name} names the systems, but not what they wrote. Add the columns "
                "response_a and response_b."
            )
        notes.append("The candidates have no texts of their own, so their names stand in.")
    wins: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for vote in source.cast:
        wins[vote.item].update(source.beaten(vote.picks, vote.shown))
    options = {name: text for q in reversed(lineups.asked) for name, text in q.labels.items()}

    def pairs(item: str, label: object) -> Iterator[Row]:
        lineup, won = lineups[item], wins[item]
        texts = {
            own: lineups.texts[place][item] if place in lineups.texts else options.get(place, name)
            for own, place, name in zip(lineup.labels, lineup.places, lineup.names, strict=True)
        }
        for better, worse in source.beaten(source.read(label), lineup.labels):
            chosen, rejected = texts.get(better, better), texts.get(worse, worse)
            is_borne_out = item in source.decisions or won[better, worse] > won[worse, better]
            if is_borne_out and chosen != rejected:
                yield lineups.prompts.get(item, ""), chosen, rejected

    found = {
        split: [list(pairs(*row)) for row in zip(rows["item"], rows["label"], strict=True)]
        for split, rows in splits.items()
    }
    rows = {split: [row for item in items for row in item] for split, items in found.items()}
    notes.append(f"The items gave {counted(sum(map(len, rows.values())), 'pair')}.")
    if undecided := sum(items.count([]) for items in found.values()):
        notes.append(f"No pair, for a tie or equal texts: {counted(undecided, 'item')}.")
    # A loader wants one type in a column, so one conversation makes them all conversations.
    is_chat = any(conversation(text) for part in rows.values() for row in part for text in row)

    def line(row: Row) -> str:
        record: dict[str, Any] = dict(zip(_KEYS, _as_chat(*row) if is_chat else row, strict=True))
        return json.dumps(record | ({"simulated": True} if source.simulated else {})) + "\n"

    files = ((f"{split}.jsonl", "".join(map(line, part)).encode()) for split, part in rows.items())
    return Files(files, notes, {split: len(part) for split, part in rows.items()})


def _as_chat(prompt: str, chosen: str, rejected: str) -> tuple[list[Message], ...]:
    one, other = (
        conversation(t) or [{"role": "assistant", "content": t}] for t in (chosen, rejected)
    )
    # Outputs that are whole conversations begin with their prompt.
    starts = zip(one[:-1], other[:-1], strict=False)
    shared = [turn for turn, _ in takewhile(lambda pair: pair[0] == pair[1], starts)]
    if shared and shared[0]["role"] != "assistant":
        return shared, one[len(shared) :], other[len(shared) :]
    return conversation(prompt) or [{"role": "user", "content": prompt}], one, other
