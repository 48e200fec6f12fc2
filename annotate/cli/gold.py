"""Commands that make, inspect and retire gold controls."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annotate.cli.options import HERE, AsFormat, Folder, Format, TrustGold, Yes
from annotate.cli.running import run_review
from annotate.cli.terminal import (
    ProgressBar,
    command,
    confirmed,
    print_err,
    print_json,
    print_out,
)
from annotate.errors import InputError
from annotate.messages import counted
from annotate.tables.tabular import text_table

if TYPE_CHECKING:
    from annotate.study.quality.promotion import Promotion


def list_(folder: Folder = HERE, as_format: AsFormat = Format.TEXT) -> None:
    """Show how each control has fared in the answers collected so far."""
    from annotate import Study
    from annotate.study.quality.control_health import controls_table

    controls = Study(folder).controls()
    if as_format == Format.JSON:
        print_json([asdict(control) for control in controls])
        return
    shown = [control for control in controls if control.answers or control.retired]
    if shown:
        print_out(controls_table(shown), "")
    print_out(
        f"The study has {counted(len(controls), 'control')}; {len(controls) - len(shown):,} have "
        "no answer yet."
    )
    if flagged := sum(control.flagged for control in controls):
        print_out(
            f"To retire the {flagged:,} flagged: {command('gold', 'retire', folder, '--flagged')}"
        )


def retire(
    folder: Folder = HERE,
    controls: Annotated[list[str] | None, typer.Argument(help="Ids from `gold list`.")] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="All that are flagged.")] = False,
    trust_gold: TrustGold = False,
    yes: Yes = False,
) -> None:
    """Stop counting and drawing controls. Rescores everyone, and shows what follows first."""
    from annotate import Study
    from annotate.study.quality.control_health import controls_table

    study, ids = Study(folder), list(controls or ())
    if not (ids or flagged):
        raise InputError("Name the controls by their ids in `annotate gold list`, or --flagged.")
    with ProgressBar() as progress:
        if flagged:
            if suspects := [control for control in study.controls() if control.flagged]:
                print_out(controls_table(suspects), "")
            ids += [control.id for control in suspects]
        if not ids:
            print_out("No control is flagged.")
            return
        retiring = partial(study.review, retire=ids, trust_gold=trust_gold, progress=progress)
        run_review(study, retiring, "Apply?", "Applied.", yes)


def promote(
    folder: Folder = HERE,
    votes: Annotated[
        int | None,
        typer.Option(min=2, help="Good votes that must agree. Default: the study's, from 3 to 5."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Turn the items that workers agreed on into private controls, balanced over labels."""
    from annotate import Study

    def show(promotion: "Promotion") -> None:
        rows = [
            [label, f"{items:,}", f"{promotion.promoted.get(label, 0):,}"]
            for label, items in promotion.unanimous.items()
        ]
        print_out(
            text_table(["Label", "Unanimous items", "New controls"], rows, "lrr"),
            "",
            *promotion.notes,
            f"They go in {promotion.path}.",
        )

    study = Study(folder)
    done = confirmed(study, partial(study.promote_gold, votes=votes), show, "Write them?", yes)
    if done.applied:
        print_out(
            f"Added {counted(sum(done.promoted.values()), 'control')} to {done.path}. Read them: "
            "workers can agree and be wrong. HITs published from now on will hold them."
        )
    else:
        print_out(f"{done.path} already has every item that can be promoted in balance.")


def build(
    wordnet: Annotated[Path, typer.Option(help="The folder of WordNet 3.0's database files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The gold file to write.")] = Path(
        "wordnet-gold.csv"
    ),
    seed: Annotated[int, typer.Option(min=0, help="0 gives the bundled, screened pool.")] = 0,
) -> None:
    """Draw synonym, antonym and independent controls from WordNet."""
    from annotate import build_gold
    from annotate.files import write_text

    with ProgressBar() as progress:
        pool = build_gold(wordnet, seed=seed, progress=progress)
    write_text(output, pool.to_csv())
    print_out(
        f"Wrote {output}: {', '.join(f'{n:,} {kind}' for kind, n in pool.counts.items())} pairs."
    )
    if pool.unscreened:
        print_err(
            f"{len(pool.unscreened):,} of them are not in the bundled pool and have not been "
            "screened. Read the file before anyone is judged by it."
        )
