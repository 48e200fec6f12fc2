"""Spans that a requester wrote by their words, as in [["Paris", "LOC"]]."""

from collections.abc import Sequence
from reprlib import repr as brief

from annotate.errors import InputError
from annotate.questions.spans.shape import Span, Spans, read_entries, read_spans
from annotate.questions.spans.tokens import characters, fits, tokens


def read_quoted(cell: str, text: str | None, *, overlaps: bool) -> Spans:
    """Read offsets and quotations. A quotation marks each place where it stands as whole words.

    Without `overlaps`, longer quotations go first, and a shorter one passes over their places.
    """
    quotes, others = [], []
    for entry in read_entries(cell):
        match entry:
            case [str(quote), str(label)] if quote.strip():
                quotes.append((quote.strip(), label))
            case _:
                others.append(entry)
    spans = list(read_spans(others, text))
    for quote, label in sorted(set(quotes), key=lambda each: (-len(each[0]), each)):
        found = [Span(start, start + len(quote), label) for start in _starts(quote, text)]
        free = [f for f in found if all(f.end <= s.start or s.end <= f.start for s in spans)]
        spans += found if overlaps else free or found
    return read_spans(spans)


def _starts(quote: str, text: str | None) -> Sequence[int]:
    if text is None:
        raise InputError(
            f"{brief(quote)} can be found only in its item's text. Pass --items, or write offsets."
        )
    starts = [start for start in range(len(text)) if text.startswith(quote, start)]
    for units in (tokens(text), characters(text)):
        if whole := [start for start in starts if fits(units, start, start + len(quote))]:
            return whole
    raise InputError(f"{brief(quote)} is not in the text. Copy it exactly, or write offsets.")
