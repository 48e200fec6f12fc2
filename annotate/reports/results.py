"""Everything that can be made of one question's votes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, cast

import pandas as pd

from annotate.files import AnyPath
from annotate.messages import counted
from annotate.questions import DEFAULT_KIND
from annotate.questions.leaderboard import Leaderboard
from annotate.questions.source import Source
from annotate.readers.items import read_items
from annotate.readers.platforms.flags import Flags
from annotate.readers.votes import read_archive
from annotate.reports.adjudicated import with_sheet
from annotate.reports.archive import archive_source
from annotate.reports.breakdown import MOST_RATERS, breakdown
from annotate.reports.dataset.layouts import write_layout
from annotate.reports.dataset.single_votes import vote_table
from annotate.reports.dataset.splits import Splits, write_splits
from annotate.reports.dataset.training import training_set
from annotate.reports.flags import Flag, flags_of
from annotate.reports.models.accuracy import Accuracy, accuracy
from annotate.reports.models.answers import Pairing, with_predictions
from annotate.reports.models.comparison import ModelComparison, compare_models
from annotate.reports.models.estimates import Estimates, estimate
from annotate.reports.models.mixing import choose_mix, with_mix
from annotate.reports.pseudonyms import pseudonyms
from annotate.reports.workers import render_workers, worker_table
from annotate.tables.frames import AnyTable, table_path, table_paths
from annotate.tables.tabular import escape_markdown

if TYPE_CHECKING:
    from annotate.questions.choice.agreement import Agreement

Method = Literal[
    "majority", "dawid-skene", "blend", "mean",
    "median", "weighted", "words", "central", "none", "sequence", "reliability", "borda",
]  # fmt: skip
Kind = Literal[
    "choice", "several", "number", "text", "spans", "boxes", "pairwise", "ranking", "best-worst"
]
TrainerFormat = Literal["conll", "hf-tokens", "hf-audio", "coco", "yolo", "preferences"]
Level = Literal["nominal", "ordinal", "interval"]
TableFormat = Literal["text", "markdown", "latex", "csv", "json"]


class Results:
    """One question's votes, and all that is made of them. See `Study.results` and `read`."""

    def __init__(self, source: Source, names: Callable[[], Mapping[str, str]] = dict) -> None:
        self._source = source
        self._names = names

    def __repr__(self) -> str:
        return f"<Results: {counted(len(self.votes), 'vote')} on {self._source.question!r}>"

    def _repr_markdown_(self) -> str:
        table = "" if self._source.no_votes else self.agreement().render("markdown")
        return "\n\n".join([*map(escape_markdown, self.notes), table])

    @staticmethod
    def read(
        paths: "AnyTable | Sequence[AnyTable]",
        *,
        item: str | None = None,
        worker: str | None = None,
        label: str | None = None,
        raters: Sequence[str] | None = None,
        missing: Sequence[str] | None = None,
        gold: "AnyTable | None" = None,
        seed: int = 0,
        with_items: bool = True,
        kind: Kind | None = None,
        items: "AnyTable | None" = None,
        starred: bool | None = None,
        order: Sequence[str] | None = None,
    ) -> "Results":
        """Read result files as `read_votes` does.

        `gold` is a table of items and accepted labels: workers under 50% on those are left out.
        Without `with_items` the items' text is not read, which saves memory. `kind` says what an
        answer is: a choice, unless the columns are those of a comparison. `items` is a table of
        the items' text or media, by their ids. `order` makes a choice a scale: its labels, from
        the lowest to the highest.

        >>> len(annotate.Results.read("votes.csv").votes)
        12
        """
        gold_path = None if gold is None else table_path(gold, "gold")
        verbatim = kind not in (None, DEFAULT_KIND)
        flags = Flags(
            item, worker, label, raters, missing, verbatim=verbatim, kind=kind, starred=starred
        )
        with_items = with_items or gold is not None or flags.verbatim
        archive = read_archive(table_paths(paths, "paths"), flags, with_items=with_items)
        listed = None if items is None else read_items(items, archive)
        return Results(
            archive_source(
                archive, gold=gold_path, seed=seed, kind=kind, listed=listed, order=order
            )
        )

    @property
    def _voted(self) -> Source:
        if self._source.no_votes:
            raise self._source.no_votes
        return self._source

    @property
    def _named(self) -> Source:
        """The source with its workers' names, if they are few enough for a table of pairs."""
        source = self._voted
        is_wanted = not source.names and source.votes["worker"].nunique() <= MOST_RATERS
        return replace(source, names=names) if is_wanted and (names := self._names()) else source

    @property
    def votes(self) -> pd.DataFrame:
        """The votes that count."""
        return self._source.votes

    @property
    def notes(self) -> list[str]:
        """What was read, and what was left out and why."""
        why = self._source.scale_conflict
        scale = [f"There is no mean, and α is nominal, as {why}."] if why else []
        return [*self._source.notes, *scale]

    def merged(self, merges: Mapping[str, Sequence[str]]) -> "Results":
        """Return the same votes with each list of labels joined under its new name.

        >>> set(annotate.Results.read("votes.csv").merged({"pet": ["cat", "dog"]}).votes["label"])
        {'pet'}
        """
        return Results(self._source.merged(merges), self._names)

    def adjudicated(self, decisions: AnyTable) -> "Results":
        """Return the same votes, with the labels in a table of `item` and `label` as decided.

        `labels` then has `crowd_label` and `label_source` too. Agreement stays as it was.

        >>> expert = pd.DataFrame({"item": ["c"], "label": ["dog"]})
        >>> labels = annotate.Results.read("votes.csv").adjudicated(expert).labels()
        >>> labels.loc[2, ["label", "crowd_label", "label_source"]].tolist()
        ['dog', 'cat', 'adjudicator']
        """
        return Results(with_sheet(self._voted, table_path(decisions, "decisions")), self._names)

    def pseudonymous(self) -> "Results":
        """Return the same results with a pseudonym wherever a worker or a colleague is named.

        >>> sorted(results.pseudonymous().workers()["worker"])
        ['w001', 'w002', 'w003']
        """
        aliases = pseudonyms(replace(self._source, names={}))
        return Results(replace(self._source, names=aliases), lambda: aliases)

    def agreement(self, *, level: Level | None = None) -> "Agreement":
        """Compute Fleiss κ overall and per label, with intervals, and Krippendorff's alpha.

        >>> round(annotate.Results.read("votes.csv").agreement().kappa, 3)
        0.657
        """
        # Another kind of question returns a table of its own.
        return cast("Agreement", self._named.agreement(level))

    def agreement_by(
        self, by: Literal["pair", "version"], *, level: Level | None = None
    ) -> pd.DataFrame:
        """Compute agreement for each pair of raters, or for each version of a study's task.

        >>> annotate.Results.read("votes.csv").agreement_by("pair")["cohen_kappa"].tolist()
        [1.0, 0.5, 0.5]
        """
        return breakdown(self._named, by, level)

    def leaderboard(self) -> Leaderboard:
        """Rank the candidates of a pairwise, ranking or best-worst question, with intervals.

        >>> games = pd.DataFrame({"model_a": "x", "model_b": "y", "winner": [*"xxxy"]})
        >>> annotate.Results.read(games).leaderboard().table["candidate"].tolist()
        ['x', 'y']
        """
        return self._voted.leaderboard()

    def labels(
        self,
        *,
        method: Method | None = None,
        min_agreement: float | None = None,
        drop_abstentions: bool = False,
    ) -> pd.DataFrame:
        """Return the training set: a row for each item with a vote.

        A choice's default `method` is the majority, or the blend in a study that stops when
        confident, or the mean for rated pairs. Other kinds have their own methods. A pair
        that was shown in both orders is one row. `attrs["notes"]` says what was left out.

        >>> annotate.Results.read("votes.csv").labels()["label"].tolist()
        ['cat', 'dog', 'cat', 'dog']
        """
        return training_set(
            self._voted,
            method=method,
            min_agreement=min_agreement,
            drop_abstentions=drop_abstentions,
        )

    def write_splits(
        self,
        labels: pd.DataFrame,
        folder: AnyPath,
        *,
        shares: Sequence[float] = (80, 10, 10),
        group_by: str | None = None,
        format: Literal["csv", "jsonl", "parquet"] = "jsonl",
        keep_formulas: bool = False,
    ) -> Splits:
        """Write a table from `labels` as seeded, stratified splits, with a dataset card.

        Items that are equal in the column `group_by` go to the same split.

        >>> results.write_splits(results.labels(), "dataset").rows
        {'train': 16, 'validation': 2, 'test': 2}
        """
        return write_splits(
            labels, [self._voted], Path(folder), shares, group_by, format, keep_formulas
        )

    def write_layout(
        self,
        labels: pd.DataFrame,
        path: AnyPath,
        format: TrainerFormat,
        *,
        shares: Sequence[float] | None = None,
        group_by: str | None = None,
    ) -> Splits:
        """Write a table from `labels` for a trainer: as one file, or into a folder with no suffix.

        >>> answers = pd.DataFrame({"item": "a", "worker": [1, 2], "answer": '[[0, 3, "PER"]]'})
        >>> texts = pd.DataFrame({"item": ["a"], "text": ["Ada wrote."]})
        >>> spans = annotate.Results.read(answers, kind="spans", items=texts)
        >>> spans.write_layout(spans.labels(), "names.conll", "conll").rows
        {'train': 1}
        """
        return write_layout(labels, self._voted, format, Path(path), shares, group_by)

    def single_votes(self) -> pd.DataFrame:
        """Return the votes under pseudonyms, in crowd-kit's columns.

        >>> list(results.single_votes())
        ['task', 'worker', 'label']
        """
        return vote_table(self._voted)

    def workers(self) -> pd.DataFrame:
        """Return a row for each worker, those left out too, even if that is everyone.

        >>> results.workers().set_index("worker")["verdict"].to_dict()
        {'Ana': 'pass', 'Ben': 'pass', 'Cy': 'pass'}
        """
        return worker_table(self._source, names=self._names())

    def render_workers(self, format: TableFormat = "text") -> str:
        """Set the table of workers for a terminal, a paper or a program.

        >>> print(results.render_workers("csv"))
        worker,votes,controls,control_accuracy,...
        """
        flags = flags_of(self._source, self._names())
        return render_workers(self.workers(), self._source, format, flags)

    def flags(self) -> pd.DataFrame:
        """List the signs that a worker is a bot or pastes from a model. None rejects anyone.

        >>> results.flags().iloc[0].tolist()
        ['Ana', 'too fast', 'A median of ... s an item, over 20 items.']
        """
        return pd.DataFrame(flags_of(self._source, self._names()), columns=list(Flag._fields))

    def with_predictions(self, predictions: AnyTable, *, model: str | None = None) -> "Results":
        """Return the same votes, with models' answers beside them and never among them.

        The table has `item` and `answer`, and perhaps `model` and `confidence`. Without a column
        of models, `model` names it. A study's results know its own models' answers already.

        >>> table = pd.DataFrame({"item": [*"abcd"], "answer": "cat"})
        >>> pets = annotate.Results.read("votes.csv").with_predictions(table, model="lazy")
        >>> pets.compare_models().models["lazy"].confusion["dog"]
        {'cat': 2, 'dog': 0}
        """
        path = table_path(predictions, "predictions")
        return Results(with_predictions(self._voted, path, model), self._names)

    def compare_models(self, model: str | None = None, *, epsilon: float = 0.1) -> ModelComparison:
        """Test whether each model, or this one, can stand in for a person, by the alt-test.

        `epsilon` is the allowance for being cheaper: 0.1 against a crowd, 0.2 against experts.

        >>> judged.compare_models().models["guesses"].passes
        True
        """
        return compare_models(self._voted, model, epsilon)

    def estimate(self, model: str | None = None) -> Estimates:
        """Estimate people's label shares, or their mean, over all of a model's items, by PPI++.

        >>> print(judged.estimate().estimates["cat"])
        0.490 [0.421, 0.558]
        """
        return estimate(Pairing.of(self._voted, model))

    def model_accuracy(self, model: str | None = None) -> Accuracy:
        """Estimate a model's accuracy, precision and recall, with people's labels as the truth.

        >>> judged.model_accuracy().accuracy.estimate
        1.0
        """
        return accuracy(Pairing.of(self._voted, model))

    def mixed(self, model: str | None = None, *, max_error: float = 0.05) -> "Results":
        """Return results whose `labels` also hold a model's, where it is sure enough.

        With 95% confidence, its errors are at most the share `max_error` of all its items.

        >>> judged.mixed().labels()["label_source"].value_counts().to_dict()
        {'model': 140, 'crowd': 60}
        """
        source = self._voted
        mix = choose_mix(Pairing.of(source, model), max_error)
        return Results(with_mix(source, mix, source.predicted().items), self._names)

    def report(self, *, method: Method | None = None, level: Level | None = None) -> str:
        """Return one self-contained HTML page, with plots and a methods paragraph.

        >>> "Methods, for a paper" in results.report()
        True
        """
        from annotate.reports.html.page import report_html  # matplotlib is slow to import

        return report_html(self._voted, method=method, level=level)
