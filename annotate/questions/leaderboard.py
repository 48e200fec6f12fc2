"""The ranking of a comparison's candidates, as a table, a plot or a file."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from annotate.errors import InputError
from annotate.files import AnyPath, write_text
from annotate.messages import counted, named, shortened, signed
from annotate.stats.shares import Share
from annotate.tables.tabular import Rendered, Tabular, csv_table, records_of
from annotate.tables.write import FORMATS, write_table

if TYPE_CHECKING:
    from annotate.plots import Estimate
    from annotate.stats.ranking.leaderboard import Ranking

RENDERED = {".txt": "text", ".md": "markdown", ".tex": "latex", ".json": "json"}
_PLOTS = (".pdf", ".png", ".svg")
_PLOTTED, _NAME_LENGTH = 40, 60


@dataclass(frozen=True)
class Leaderboard(Rendered):
    """Candidates by their scores, with what is known of how far to trust them."""

    question: str
    ranking: "Ranking" = field(repr=False)
    votes: int
    workers: int | None
    prompts: int | None
    left: Share | None
    """How often the candidate shown first beat a later one. None if sides are not recorded."""
    longer: Share | None
    """How often the longer of two texts won. None if there are no texts."""
    notes: list[str]
    """What was left out or assumed."""
    simulated: bool = False

    @property
    def table(self) -> pd.DataFrame:
        """Best first: candidate, score, low, high, rank, comparisons and win_rate."""
        return self.ranking.table

    def to_dict(self) -> dict[str, object]:
        """Return the figures unrounded, as the JSON format holds them.

        >>> games = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"xxxy"]})
        >>> annotate.Results.read(games).leaderboard().to_dict()["candidates"][0]["candidate"]
        'x'
        """
        ranking = self.ranking
        return {
            **{name: getattr(self, name) for name in ("question", "votes", "workers", "prompts")},
            "candidates": records_of(self.table),
            "inseparable": [list(pair) for pair in ranking.inseparable],
            "win_rates": records_of(ranking.win_rates()),
            "split_half": None if pd.isna(ranking.split_half) else ranking.split_half,
            "left": self.left and self.left._asdict(),
            "longer": self.longer and self.longer._asdict(),
            "method": ranking.method,
            "intervals": ranking.intervals,
            "notes": self.notes,
            "simulated": self.simulated,
        }

    def render(self, format: str = "text", *, win_rates: bool = False) -> str:
        """Set the scores, or head-to-head `win_rates`, as text, Markdown, LaTeX, CSV or JSON.

        >>> games = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"xxxy"]})
        >>> print(annotate.Results.read(games).leaderboard().render("csv"))
        candidate,score,low,high,rank,comparisons,win_rate...
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)
        if format == "csv":
            return csv_table(records_of(self._frame(win_rates)), simulated=self.simulated)
        return (_meeting_table(self) if win_rates else score_table(self)).render(format)

    def write(self, path: AnyPath, *, win_rates: bool = False, keep_formulas: bool = False) -> int:
        """Write a table or a plot, by the file's name. Return how many formulas were disarmed.

        >>> games = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"xxxy"]})
        >>> annotate.Results.read(games).leaderboard().write("scores.csv")
        0
        """
        path = Path(path)
        if (suffix := path.suffix.lower()) in FORMATS:
            frame = self._frame(win_rates)
            frame = frame.assign(simulated=True) if self.simulated else frame
            return write_table(frame, path, inert_formulas=not keep_formulas)
        if suffix in RENDERED:
            write_text(path, self.render(RENDERED[suffix], win_rates=win_rates) + "\n")
        elif suffix in _PLOTS and not win_rates:
            from annotate.plots import save_score_plot  # matplotlib is slow to import

            save_score_plot(*plotted(self), path)
        else:
            endings = ", ".join([*FORMATS, *RENDERED, *(() if win_rates else _PLOTS)])
            raise InputError(
                f"Cannot tell how to write {path}. End its name with one of {endings}."
            )
        return 0

    def _frame(self, win_rates: bool) -> pd.DataFrame:
        return self.ranking.win_rates() if win_rates else self.table


def plotted(board: Leaderboard) -> "tuple[list[Estimate], str]":
    """Return the rows of the plot, and the title of its axis."""
    from annotate.plots import Estimate

    rows = [
        Estimate(r["candidate"], r["score"], None if r["low"] is None else (r["low"], r["high"]))
        for r in records_of(board.table.head(_PLOTTED))
    ]
    title = "Simulated score" if board.simulated else "Score"
    title += ", with 95% interval" * any(row.interval for row in rows)
    return rows, title + f"\n(first {_PLOTTED} of {len(board.table):,})" * (
        len(rows) < len(board.table)
    )


def score_table(board: Leaderboard) -> Tabular:
    rows = [
        [
            str(row["rank"]),
            shortened(row["candidate"], _NAME_LENGTH),
            signed(row["score"], 3),
            "" if row["low"] is None else f"{signed(row['low'], 3)} to {signed(row['high'], 3)}",
            f"{row['comparisons']:,}",
            "" if row["win_rate"] is None else f"{row['win_rate']:.1%}",
        ]
        for row in records_of(board.table)
    ]
    who = f" by {counted(board.workers, 'worker')}" if board.workers else ""
    where = f" on {counted(board.prompts, 'prompt')}" if board.prompts else ""
    return Tabular(
        ["Rank", "Candidate", "Score", "95% CI", "Comparisons", "Win rate"],
        rows,
        "rlrrrr",
        f"Ranking by {board.question}: {counted(board.votes, 'vote')}{who}{where}.",
        [*_findings(board), *board.notes, board.ranking.method, board.ranking.intervals],
        simulated=board.simulated,
    )


def _meeting_table(board: Leaderboard) -> Tabular:
    rows = [
        [
            *(shortened(row[side], _NAME_LENGTH) for side in ("candidate", "opponent")),
            f"{row['win_rate']:.1%}",
            f"{row['comparisons']:,}",
        ]
        for row in records_of(board.ranking.win_rates())
    ]
    columns = ["Candidate", "Opponent", "Win rate", "Comparisons"]
    caption = f"Head to head on {board.question}. A tie is half a win."
    return Tabular(columns, rows, "llrr", caption, simulated=board.simulated)


def _findings(board: Leaderboard) -> list[str]:
    close = [" ≈ ".join(shortened(name, 40) for name in p) for p in board.ranking.inseparable]
    lines = [
        f"Neighbours that cannot be told apart: {named(close, 12)}."
        if close
        else "Every candidate can be told apart from the next."
    ]
    if pd.notna(board.ranking.split_half):
        reliability = signed(board.ranking.split_half)
        lines.append(f"Split-half reliability: {reliability} (Spearman, uncorrected).")
    for who, share in (("left or first candidate", board.left), ("longer text", board.longer)):
        if share:
            lines.append(
                f"The {who} won {share.share:.1%} of {counted(share.choices, 'decided pair')} "
                f"(95% CI {share.low:.1%} to {share.high:.1%})."
            )
    return lines
