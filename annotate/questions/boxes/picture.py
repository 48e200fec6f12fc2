"""Draws a disputed image for the report, with every vote's boxes beside the label's."""

from collections.abc import Sequence

from markupsafe import Markup

from annotate.messages import shortened
from annotate.questions.boxes.images import Size, upright
from annotate.questions.boxes.shape import Box, Boxes
from annotate.questions.thumbnails import thumbnail

# As in widget.js.
_COLOURS = ("#ffd21f", "#35d0ff", "#ff7ac8", "#6fe86b", "#ff9440", "#b9a0ff", "#ff6b6b", "#2fe6c3")
_PANEL = Markup(
    '<div><svg viewBox="0 0 {width} {height}" role="img" aria-label="{title}">{image}{boxes}</svg>'
    "<small>{title}</small></div>"
)
_IMAGE = Markup('<image href="{}" width="{}" height="{}" preserveAspectRatio="none"/>')
_BOX = Markup('<rect x="{:g}" y="{:g}" width="{:g}" height="{:g}" stroke="{}"/>')
_NAME = Markup('<span><i style="background:{}"></i><bdi>{}</bdi></span> ')


def draw_votes(
    content: bytes | None,
    size: Size | None,
    answers: Sequence[Boxes],
    label: Boxes,
    names: Sequence[str],
) -> Markup:
    """Without the image's `content`, the boxes are drawn on a blank."""
    drawn = [box for answer in answers for box in answer]
    width, height = size or (
        max([1, *(box.right * 1.05 for box in drawn)]),
        max([1, *(box.bottom * 1.05 for box in drawn)]),
    )
    small = thumbnail(upright(content or b"") or b"", side=480)
    image = _IMAGE.format(small.url, width, height) if small else ""
    colours = {name: _COLOURS[n % len(_COLOURS)] for n, name in enumerate(names)}

    def panel(title: str, boxes: Sequence[Box]) -> Markup:
        shapes = (_BOX.format(b.left, b.top, b.width, b.height, colours[b.label]) for b in boxes)
        return _PANEL.format(
            width=width, height=height, title=title, image=image, boxes=Markup().join(shapes)
        )

    counts = ", ".join(map(str, sorted(map(len, answers))))
    seen = {box.label for box in drawn}
    legend = (_NAME.format(colours[name], shortened(name, 40)) for name in names if name in seen)
    return Markup('<div class="boxes">{}{}<p>{}</p></div>').format(
        panel(f"Boxes in each vote: {shortened(counts)}", drawn),
        panel(f"Boxes in the label: {len(label)}", label),
        Markup().join(legend) if any(seen) else "",
    )
