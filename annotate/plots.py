"""The report's plots, as SVG to put inside a page.

Text stays text, so the reader's browser draws it in any script. Every plot has the same narrow
width: two fit across a sheet of paper, and one is still legible on a phone.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullLocator,
    PercentFormatter,
)
from numpy.typing import NDArray

from annotate.files import replacing
from annotate.messages import printable, shortened

_ACCENT, _PALE, _BAD = "#2457d6", "#a9bff2", "#b02a24"
_TEXT, _MUTED, _GRID = "#1b1f27", "#59616e", "#e6e9ee"

# Lengths are in points.
_WIDTH, _ROW, _FONT, _LONGEST_NAME = 330, 21, 9.5, 120
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "DejaVu Sans",
    "font.size": _FONT,
    "text.color": _TEXT,
    "axes.axisbelow": True,
    "axes.labelcolor": _MUTED,
    "grid.color": _GRID,
    "legend.frameon": False,
    "xtick.color": _MUTED,
    "ytick.color": _TEXT,
    **{f"axes.spines.{side}": False for side in ("left", "right", "top", "bottom")},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 5 for axis in "xy"},
}


class Estimate(NamedTuple):
    name: str
    value: float | None
    interval: tuple[float, float] | None


@contextmanager
def _drawing() -> Iterator[None]:
    """Ignore the user's matplotlibrc, and glyphs that only matplotlib's own font lacks."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ |Matplotlib currently does not support")
        yield


def alt_text(title: str, values: Mapping[str, str]) -> str:
    return (
        f"{title}: {'; '.join(f'{shortened(name, 60)} {value}' for name, value in values.items())}."
    )


@_drawing()
def kappa_plot(labels: Sequence[Estimate], overall: Estimate, alt: str) -> Markup:
    rows = [*labels, overall]
    axes = _rows([row.name for row in rows], top=4, bottom=36, right=12)
    ends = [0.0, 1.0]
    for y, row in enumerate(rows):
        colour, marker = (_TEXT, "D") if row is overall else (_ACCENT, "o")
        if row.value is None:
            axes.text(0.03, y, "undefined", color=_MUTED, va="center")
            continue
        if row.interval:
            axes.plot(row.interval, [y, y], color=colour, alpha=0.4, lw=3, solid_capstyle="round")
        axes.plot(row.value, y, marker, color=colour, ms=5.5)
        ends += [row.value, *(row.interval or ())]
    if overall.value is not None:
        axes.axvline(overall.value, color=_MUTED, lw=0.8, ls=(0, (2, 3)), zorder=1.6)
    axes.axvline(0, color=_MUTED, lw=0.8, zorder=1.6)
    axes.set(xlim=(min(ends) - 0.04, max(ends) + 0.04), xlabel="κ (0 is chance, 1 is unanimous)")
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axes.get_yticklabels()[-1].set_fontweight("bold")
    return _svg(axes, "kappa", alt)


@_drawing()
def score_plot(rows: Sequence[Estimate], title: str, alt: str) -> Markup:
    return _svg(_scores(rows, title), "scores", alt)


@_drawing()
def save_score_plot(rows: Sequence[Estimate], title: str, path: Path) -> None:
    """Write a PDF, PNG or SVG file, by its name, with no date in it."""
    kind = path.suffix.lower()[1:]
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    fonts = _fonts_for("".join(printable(row.name) for row in rows))
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with matplotlib.rc_context({"svg.hashsalt": "", "pdf.fonttype": 42, "font.family": fonts}):
        figure = _scores(rows, title).get_figure(root=True)
        assert figure is not None
        with replacing(path) as file:
            figure.savefig(file, format=kind, dpi=300, metadata=undated)


def _fonts_for(text: str) -> list[str]:
    """Name matplotlib's own font, then installed ones with the letters that it lacks."""
    plain = {f.name for f in fontManager.ttflist if (f.weight, f.style) == (400, "normal")}
    others = sorted(plain, key=lambda name: ("Sans" not in name, name))
    fonts: list[str] = []
    lacking = set(map(ord, text))
    for name in [FontProperties().get_name(), *others]:
        # The last resort has a placeholder for every letter.
        if lacking and not name.startswith("Last Resort"):
            font = get_font(findfont(FontProperties(family=[name])))
            found = set(filter(font.get_char_index, lacking))
            if found or not fonts:
                fonts.append(name)
            lacking -= found
    return fonts


def _scores(rows: Sequence[Estimate], title: str) -> Axes:
    axes = _rows([row.name for row in rows], top=4, bottom=36 + 12 * title.count("\n"), right=16)
    for y, row in enumerate(rows):
        if row.interval:
            axes.plot(row.interval, [y, y], color=_ACCENT, alpha=0.4, lw=3, solid_capstyle="round")
        axes.plot(row.value or 0, y, "o", color=_ACCENT, ms=5.5)
    axes.set(xlabel=title)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return axes


@_drawing()
def distribution_plot(
    names: Sequence[str], shares: Mapping[str, Sequence[float]], alt: str
) -> Markup:
    """Draw a bar per label for each of one or two series of shares."""
    axes = _rows(names, top=24, bottom=22, right=16, row=27 if len(names) <= 12 else _ROW)
    height = 0.68 / len(shares)
    for index, (series, values) in enumerate(shares.items()):
        y = np.arange(len(names)) - 0.34 + height * (index + 0.5)
        colour = _ACCENT if index == len(shares) - 1 else _PALE
        axes.barh(y, values, height * 0.92, color=colour, label=series)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{share * 100:.3g}%"))
    _legend(axes)
    return _svg(axes, "distribution", alt)


@_drawing()
def confusion_plot(names: Sequence[str], shares: NDArray[np.float64], alt: str) -> Markup:
    """Draw a square table of shares between 0 and 1."""
    short, size = _shortened(names, 90), len(names)
    longest = max(map(_width, short))
    left = longest + 12
    cell = min((_WIDTH - left - 4) / size, 72)
    slanted = longest > cell - 4
    tall = min(cell, 24 if size > 4 else 40) * size
    bottom = longest * 0.71 + 18 if slanted else 22
    axes = _axes(tall, left=left, right=_WIDTH - left - cell * size, top=4, bottom=bottom)
    colours = LinearSegmentedColormap.from_list(
        "accent", ["#f4f6fc", "#9db6f2", "#3a69dc", "#1c46ae", "#12307c"]
    )
    axes.pcolormesh(shares, cmap=colours, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    for (y, x), share in np.ndenumerate(shares):
        if share >= 0.005:
            colour = "white" if share > 0.43 else _TEXT
            text = f"{share * 100:.0f}"
            axes.text(x + 0.5, y + 0.5, text, ha="center", va="center", color=colour, size=8.5)
    centres = np.arange(size) + 0.5
    axes.set_yticks(centres, short)
    if slanted:
        axes.set_xticks(centres, short, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(centres, short)
    axes.invert_yaxis()
    return _svg(axes, "confusion", alt)


@_drawing()
def worker_plot(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    counted: NDArray[np.bool_],
    *,
    x_title: str,
    y_title: str,
    mark: float | None,
    alt: str,
) -> Markup:
    """Draw a point per worker: a positive `x` on a log scale, against a share."""
    axes = _axes(160, left=52, right=14, top=24, bottom=36)
    size, alpha = (6.5, 0.8) if len(x) <= 50 else (4.5, 0.5) if len(x) <= 300 else (3, 0.4)
    if counted.any():
        axes.plot(
            x[counted], y[counted], "o", ms=size, mew=0, color=_ACCENT, alpha=alpha, label="Counted"
        )
    if not counted.all():
        axes.plot(x[~counted], y[~counted], "x", ms=size, mew=1.5, color=_BAD, label="Left out")
    if mark is not None:
        axes.axhline(mark, color=_MUTED, lw=0.8, ls=(0, (2, 3)), label="Pass mark")
    if mark is not None or not counted.all():
        _legend(axes)
    low, high = x.min() / 1.6, x.max() * 1.6
    axes.set(xscale="log", xlim=(low, high), ylim=(-0.04, 1.04), xlabel=x_title, ylabel=y_title)
    steps = (1, 2, 3, 5, 7) if high / low < 8 else (1, 2, 5) if high / low < 300 else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    return _svg(axes, "workers", alt)


@_drawing()
def control_plot(
    names: Sequence[str], shares: Sequence[float], figures: Sequence[str], alt: str
) -> Markup:
    row = min(max(160 / len(names), _ROW), 54)
    axes = _rows(names, top=24, bottom=36, right=max(map(_width, figures)) + 8, row=row)
    axes.barh(range(len(names)), shares, min(0.6, 20 / row), color=_ACCENT)
    for y, figure in enumerate(figures):
        axes.text(1.03, y, figure, va="center")
    axes.set_xticks([0, 0.5, 1])
    axes.set(xlim=(0, 1), xlabel="Right answers")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(axes, "controls", alt)


def _axes(height: float, *, left: float, right: float, top: float, bottom: float) -> Axes:
    total = top + height + bottom
    figure = Figure(figsize=(_WIDTH / 72, total / 72))
    across = (_WIDTH - left - right) / _WIDTH
    return figure.add_axes((left / _WIDTH, bottom / total, across, height / total))


def _rows(
    names: Sequence[str], *, top: float, bottom: float, right: float, row: float = _ROW
) -> Axes:
    short = _shortened(names, _LONGEST_NAME)
    left = max(map(_width, short)) + 14
    axes = _axes(row * len(names), left=left, right=right, top=top, bottom=bottom)
    axes.set_yticks(range(len(names)), short)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="x")
    return axes


def _legend(axes: Axes) -> None:
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        borderaxespad=0,
        handlelength=1.2,
        handletextpad=0.5,
        columnspacing=1.2,
    )


def _width(text: str) -> float:
    """Measure in matplotlib's font, which is wider than the usual fonts of a browser."""
    font = FontProperties(size=_FONT)
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


def _shortened(names: Sequence[str], room: float) -> list[str]:
    """Cut the middle out of long names, and number by their row any that then look alike."""

    def cut(name: str) -> str:
        text, keep = name[:60], min(len(name), 40)
        while keep > 3 and _width(text) > room:
            keep -= 1
            text = f"{name[: keep - keep // 3].rstrip()}…{name[-(keep // 3) :].lstrip()}"
        return text

    plain = [printable(name) for name in names]
    short = [cut(name) for name in plain]
    return [
        cut(f"{number}. {name}") if text != name and short.count(text) > 1 else text
        for number, (name, text) in enumerate(zip(plain, short, strict=True), 1)
    ]


def _svg(axes: Axes, name: str, alt: str) -> Markup:
    figure, file = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    # The salt makes ids repeatable, and different from those of the page's other plots.
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(file, format="svg", transparent=True)
    # These patterns cannot match users' text, in which matplotlib has escaped every "<".
    svg = file.getvalue()
    drawing = svg[svg.index('<g id="figure_1">') :]
    drawing = re.sub(r'<g id="[^"]*"', "<g", drawing)
    drawing = re.sub(r">\s+<(?!/text)", "><", drawing)
    box = f"0 0 {_WIDTH} {figure.get_figheight() * 72:.1f}"
    opening = Markup('<svg id="{}-plot" viewBox="{}" role="img" aria-label="{}">')
    return opening.format(name, box, alt) + Markup(drawing.strip())
