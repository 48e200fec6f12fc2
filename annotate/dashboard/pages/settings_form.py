"""The settings of study.toml that the dashboard can change. None of them names a file."""

import re
import tomllib
from collections.abc import Callable, Sequence
from typing import NamedTuple

from annotate.study.folder.editing import checked_settings
from annotate.toml_files import edited, plain_lines


class Setting(NamedTuple):
    section: str
    name: str
    label: str
    hint: str = ""
    read: Callable[[str], object] = str
    choices: Sequence[str] = ()


def _number(text: str) -> object:
    """Leave what is no number as it is, for the settings' own check to explain."""
    if re.fullmatch(r"[0-9]{1,9}", text):
        return int(text)
    return float(text) if re.fullmatch(r"[0-9]{0,9}\.[0-9]+", text) else text


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


SETTINGS = (
    Setting("pay", "reward", "Reward for one HIT", "0 for colleagues and volunteers."),
    Setting("pay", "budget", "Budget", "A hard cap, with fees and replacements."),
    Setting("pay", "currency", "Currency", "Fixed once anyone has taken a HIT."),
    Setting("pay", "target_hourly", "Target for an hour's pay", "Top-ups pay up to it."),
    Setting("hits", "votes_per_item", "Good votes for each item", read=_number),
    Setting("hits", "items_per_hit", "Items in a HIT", read=_number),
    Setting("hits", "time_allowed", "Time allowed for a HIT", "Such as 30m, or none."),
    Setting(
        "hits",
        "stopping",
        "Stopping rule",
        "All but “fixed” buy fewer votes for clear items.",
        choices=("fixed", "lossless", "confident"),
    ),
    Setting("quality", "controls_per_hit", "Controls in a HIT", read=_number),
    Setting("quality", "min_accuracy", "Pass mark on controls", "From 0 to 1.", _number),
    Setting(
        "quality",
        "on_fail",
        "A failing worker's work",
        "“exclude” drops the votes, but pays.",
        choices=("reject", "exclude"),
    ),
    Setting(
        "quality",
        "count_typing",
        "Count keystrokes and pastes",
        "To flag pasted texts. Workers are told, and agree first.",
        "yes".__eq__,
        ("no", "yes"),
    ),
    Setting(
        "team", "annotators", "Colleagues", "One on each line. Only they get the HITs.", _lines
    ),
    Setting("team", "overlap", "Share of items that all of them see", "From 0 to 1.", _number),
    Setting(
        "adjudication", "show_votes", "Adjudicators see the votes", "", "yes".__eq__, ("yes", "no")
    ),
)


def form_values(source: str) -> dict[str, str]:
    """Return each setting as the file writes it, or else its default."""
    written, settings = tomllib.loads(plain_lines(source)), checked_settings(source).model_dump()
    settings["hits"]["time_allowed"] = f"{settings['hits']['time_allowed']}s"
    return {
        name: _text(written.get(section, {}).get(name, settings[section][name]))
        for section, name, *_ in SETTINGS
    }


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "\n".join(value) if isinstance(value, list) else "" if value is None else str(value)


def with_values(source: str, given: Callable[[str], str]) -> tuple[str, list[str]]:
    """Return the file's new text, and what has changed. A blank empties only a list."""
    before, after = form_values(source), {s.name: given(s.name).strip() for s in SETTINGS}
    changed = [
        s
        for s in SETTINGS
        if after[s.name] != before[s.name] and (after[s.name] or s.read is _lines)
    ]
    text = edited(source, {(s.section, s.name): s.read(after[s.name]) for s in changed})
    return text, [s.name + f" to {after[s.name]}" * (s.read is not _lines) for s in changed]
