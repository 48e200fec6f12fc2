"""A disputed text for the report: its label highlighted, and each vote as a line beneath."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from markupsafe import Markup

from annotate.languages.direction import direction
from annotate.questions.spans.shape import Spans

_MOST_CHARACTERS, _LEAD = 500, 80
_MOST_VOTES, _MOST_LISTED = 7, 8


def draw_spans(text: str, answers: Sequence[Spans], label: Spans, names: Sequence[str]) -> Markup:
    """Draw the part of the text where the votes first differ."""
    # The widget's colours.
    hues = {name: (215 + 137 * n) % 360 for n, name in enumerate(names)}
    counts = Counter(span for answer in answers for span in answer)
    disputed = sorted(span for span, votes in counts.items() if votes < len(answers))
    first = disputed[0].start - _LEAD if disputed else 0
    first = max(0, min(first, len(text) - _MOST_CHARACTERS))
    last = min(len(text), first + _MOST_CHARACTERS)
    shown = answers[:_MOST_VOTES]
    edges = {edge for spans in (label, *shown) for span in spans for edge in span[:2]}
    parts = [Markup("… " if first else "")]
    for start, end in pairwise([first, *sorted(e for e in edges if first < e < last), last]):
        chosen, *given = (
            next((hues[s.label] for s in reversed(spans) if s.start <= start < s.end), None)
            for spans in (label, *shown)
        )
        parts.append(_piece(text[start:end], chosen, given))
        tag = Markup('<b style="--hue:{}"><bdi>{}</bdi></b>')
        parts += [tag.format(hues[s.label], s.label[:40]) for s in label if s.end == end]
    chip = Markup('<span class="chip" style="--hue:{}"><bdi>{}</bdi> <b>{}</b> {} of {}</span>')
    chips = [
        chip.format(
            hues[s.label], _cut(text[s.start : s.end]), _cut(s.label), counts[s], len(answers)
        )
        for s in disputed[:_MOST_LISTED]
    ]
    more = len(disputed) - _MOST_LISTED
    return Markup(
        '<p class="spans" dir="{}" style="--votes:{}">{}{}</p><figcaption>The label is '
        "highlighted, and each line under the text is a vote{}. Disputed: {}{}</figcaption>"
    ).format(
        direction(text),
        len(shown),
        Markup().join(parts),
        " …" if last < len(text) else "",
        f" ({len(shown)} of {len(answers)})" if len(shown) < len(answers) else "",
        Markup(" ").join(chips),
        f" and {more:,} more" if more > 0 else "",
    )


def _piece(text: str, chosen: int | None, given: Sequence[int | None]) -> Markup:
    lines = ",".join(
        f"linear-gradient(hsl({hue} 70% 42%) 0 0) 0 calc(1.35em + {4 * n}px)/100% 2px no-repeat"
        for n, hue in enumerate(given)
        if hue is not None
    )
    piece = Markup("{}").format(text)
    if chosen is not None:
        piece = Markup('<mark style="--hue:{}">{}</mark>').format(chosen, piece)
    return Markup('<span style="background:{}">{}</span>').format(lines, piece) if lines else piece


def _cut(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:19]}…{text[-19:]}"
