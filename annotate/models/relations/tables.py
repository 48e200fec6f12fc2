"""A training run's scores as tables, in percent."""

from annotate.messages import counted
from annotate.models.relations.evaluation import HELD_OUT, Scores
from annotate.models.relations.training import Training
from annotate.tables.tabular import Tabular


def tables(training: Training) -> list[Tabular]:
    crossed, lexical, model = training.cross_validation, training.lexical_split, training.model
    caption = f"Cross-validation, {crossed.scores.splits} folds (weighting: {model.weighting})"
    shown = [_classes(crossed.scores, caption, model.simulated)]
    runs = {"Cross-validation": crossed}
    if lexical:
        caption = (
            f"Lexical split: {HELD_OUT:.0%} of the content words held out, "
            f"{counted(lexical.scores.splits, 'time')}"
        )
        shown.append(_classes(lexical.scores, caption, model.simulated))
        runs["Lexical split"] = lexical
    if crossed.adds:
        rows = [
            [group, *(f"{100 * run.adds[group]:+z.1f}" for run in runs.values())]
            for group in crossed.adds
        ]
        caption = "What each group adds to all the others, in points of macro-F1"
        align = "l" + "r" * len(runs)
        shown.append(Tabular(["Group", *runs], rows, align, caption, simulated=model.simulated))
    return shown


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _classes(scores: Scores, caption: str, simulated: bool) -> Tabular:
    rows = [
        [label, *map(percent, (own.precision, own.recall, own.f1)), f"{own.pairs:,}"]
        for label, own in scores.classes.items()
    ]
    return Tabular(
        ["Label", "Precision", "Recall", "F1", "Pairs"],
        rows,
        "lrrrr",
        caption,
        notes=[
            f"Accuracy {percent(scores.accuracy)}; always giving the commonest label scores "
            f"{percent(scores.majority)}."
        ],
        totals=[["Macro-F1", "", "", percent(scores.macro_f1), f"{scores.pairs:,}"]],
        simulated=simulated,
    )
