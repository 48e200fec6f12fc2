"""Commands that make, inspect and retire gold controls."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.options import HERE, AsFormat, Folder, TrustGold, Yes, output_option
from annotate.cli.running import run_review
from annotate.cli.terminal import ProgressBar, command, confirmed, print_err, print_json, print_out
from annotate.errors import InputError
from annotate.files import write_text
from annotate.messages import counted
from annotate.tables.tabular import text_table

if TYPE_CHECKING:
    from annotate.study.quality.promotion import Promotion


def list_(folder: Folder = HERE, as_format: AsFormat = "text") -> None:
    """Show how each control has fared in the answers collected so far."""
    from annotate.study.quality.control_health import controls_table

    controls = annotate.Study(folder).controls()
    if as_format == "json":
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
        retiring = command("gold", "retire", folder, "--flagged")
        print_out(f"To retire the {flagged:,} flagged: {retiring}")


def retire(
    folder: Folder = HERE,
    controls: Annotated[list[str] | None, typer.Argument(help="Ids from `gold list`.")] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="All that are flagged.")] = False,
    trust_gold: TrustGold = False,
    yes: Yes = False,
) -> None:
    """Stop counting and drawing controls. Rescores everyone, and shows what follows first."""
    from annotate.study.quality.control_health import controls_table

    study, ids = annotate.Study(folder), list(controls or ())
    if not (ids or flagged):
        raise InputError("Name the controls by their ids in `annotate gold list`, or --flagged.")
    if flagged and (suspects := [control for control in study.controls() if control.flagged]):
        print_out(controls_table(suspects), "")
        ids += [control.id for control in suspects]
    if not ids:
        print_out("No control is flagged.")
        return
    retiring = partial(study.review, retire=ids, trust_gold=trust_gold)
    run_review(study, retiring, "Apply?", "Applied.", yes)


def promote(
    folder: Folder = HERE,
    votes: Annotated[
        int | None,
        typer.Option(min=2, help="Good votes that must agree. Default: the study's, from 3 to 5."),
    ] = None,
    adjudicated: Annotated[
        bool, typer.Option("--adjudicated", help="Take the items that an adjudicator decided.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Turn the items that workers agreed on into private controls, balanced over labels."""
    if adjudicated and votes:
        raise InputError("--votes is for unanimous items. Leave it out with --adjudicated.")
    which, balance = ("Decided", "") if adjudicated else ("Unanimous", " in balance")

    def show(promotion: "Promotion") -> None:
        rows = [
            [label, f"{items:,}", f"{promotion.promoted.get(label, 0):,}"]
            for label, items in promotion.unanimous.items()
        ]
        print_out(text_table(["Label", f"{which} items", "New controls"], rows, "lrr"), "")
        print_out(*promotion.notes, f"They go in {promotion.path}.")

    study = annotate.Study(folder)
    promoting = partial(study.promote_gold, votes=votes)
    promoting = partial(study.promote_decisions) if adjudicated else promoting
    done = confirmed(study, promoting, show, "Write them?", yes)
    if done.applied:
        print_out(
            f"Added {counted(sum(done.promoted.values()), 'control')} to {done.path}. "
            + "Read them: workers can agree and be wrong. " * (not adjudicated)
            + "HITs published from now on will hold them."
        )
    else:
        print_out(f"{done.path} already has every item that can be promoted{balance}.")


def build(
    wordnet: Annotated[Path, typer.Option(help="The folder of WordNet 3.0's database files.")],
    output: Annotated[Path, output_option(help="The gold file to write.")] = Path(
        "wordnet-gold.csv"
    ),
    seed: Annotated[int, typer.Option(min=0, help="0 gives the bundled, screened pool.")] = 0,
) -> None:
    """Draw synonym, antonym and independent controls from WordNet."""
    with ProgressBar() as progress:
        pool = annotate.build_gold(wordnet, seed=seed, progress=progress)
    write_text(output, pool.to_csv())
    print_out(
        f"Wrote {output}: {', '.join(f'{n:,} {kind}' for kind, n in pool.counts.items())} pairs."
    )
    if pool.unscreened:
        print_err(
            f"{len(pool.unscreened):,} of them are not in the bundled pool and have not been "
            "screened. Read the file before anyone is judged by it."
        )
