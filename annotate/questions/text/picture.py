"""Sets out an item's texts for the report, with the words in which they differ marked."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup
from rapidfuzz.distance import LCSseq

from annotate.messages import counted, shortened
from annotate.questions.text.shape import pieces, words

_TEXTS, _CELLS, _LENGTH = 8, 4, 600
_ROW = Markup('<dt>{}</dt><dd dir="auto" class="{}">{}</dd>')


def compared_texts(cells: Sequence[str], answers: Sequence[str], label: str | None) -> Markup:
    rows = [_ROW.format("Item", "muted", shortened(cell, _LENGTH)) for cell in cells[:_CELLS]]
    if label is not None:
        rows.append(_ROW.format("Label", "label", shortened(label, _LENGTH)))
    counts = Counter(answers).most_common()
    for text, votes in counts[:_TEXTS]:
        marked = _marked(shortened(text, _LENGTH), label or text)
        rows.append(_ROW.format(counted(votes, "vote"), "vote", marked))
    if more := len(counts[_TEXTS:]):
        rows.append(_ROW.format("And", "muted", counted(more, "more text")))
    return Markup('<dl class="texts">{}</dl>').format(Markup().join(rows))


def _marked(text: str, label: str) -> Markup:
    """Mark the words that the label does not have in their place."""
    parts = pieces(text)
    for edit in LCSseq.editops(words(text), words(label)):
        if edit.tag == "delete":
            place = 2 * edit.src_pos + 1
            parts[place] = Markup("<mark>{}</mark>").format(parts[place])
    return Markup().join(parts)
