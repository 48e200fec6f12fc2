"""Commands that have a language model label a study, and measure a model against people."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.json_output import to_plain
from annotate.cli.options import HERE, AsFormat, Folder, TableFormat, Yes, comma_list, output_option
from annotate.cli.reading import Reading, reads_votes
from annotate.cli.terminal import (
    ProgressBar,
    ask,
    command,
    print_err,
    print_json,
    print_out,
    print_raw,
)
from annotate.errors import InputError

if TYPE_CHECKING:
    from annotate.annotators.summary import ModelRun


def label(
    model: Annotated[str, typer.Option(help="Its name on the server.")],
    folder: Folder = HERE,
    base_url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server. Or set OPENAI_BASE_URL.")
    ] = None,
    prices: Annotated[
        str | None, typer.Option(help="Dollars for a million tokens in and out: 2.50,10.")
    ] = None,
    cap: Annotated[
        str | None,
        typer.Option(help="The most that this model may cost here. Default: twice the estimate."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Ask about only so many items.")] = None,
    parallel: Annotated[int, typer.Option(min=1, help="Requests at a time.")] = 4,
    max_tokens: Annotated[int, typer.Option(min=1, help="In a reply, with any reasoning.")] = 1024,
    retry: Annotated[
        bool, typer.Option("--retry", help="Ask again where a reply gave no label.")
    ] = False,
    output: Annotated[Path | None, output_option(help="Also write the answers here.")] = None,
    question: Annotated[str | None, typer.Option(help="The one to write, of several.")] = None,
    as_format: AsFormat = "text",
    yes: Yes = False,
) -> None:
    """Show the cost, ask, then have a model do the study's task. Its key is OPENAI_API_KEY."""
    from annotate.reports.export import write_file
    from annotate.study.folder.inputs import output_path

    def confirm(plan: "ModelRun") -> bool:
        print_err(str(plan), *plan.notes)
        return ask("Ask the model?", yes=yes)

    if path := output and output_path(folder, output, "answers.csv"):
        annotate.Study(folder).predictions(question)  # A wrong question is refused before any cost.
    with ProgressBar() as progress:
        run = annotate.label_with_model(
            folder,
            model,
            base_url=base_url,
            prices=_two_prices(prices),
            cap=cap,
            limit=limit,
            parallel=parallel,
            max_tokens=max_tokens,
            retry=retry,
            confirm=confirm,
            progress=progress,
        )
    print_err(*[""] * run.applied, *run.notes)
    if path:
        answers = annotate.Study(folder).predictions(question)
        written = write_file(
            answers[answers["model"] == model], path, "answer", keep_formulas=False
        )
        print_err(*written.notes, f"Wrote {written.contents} to {path}.")
    if as_format == "json":
        print_json(to_plain(run, "cost", "spent", "cap"))
    else:
        print_out(str(run), f"Next, once people have voted: {command('model', 'compare', folder)}")


def _two_prices(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        first, second = map(float, comma_list(text) or ())
    except ValueError:
        raise InputError(f"--prices is {text!r}. Give two numbers, as in 2.50,10.") from None
    return first, second


@reads_votes("max_error", with_models=True)
def compare(
    reading: Reading,
    epsilon: Annotated[
        float, typer.Option(help="The allowance for being cheaper: 0.2 against experts.")
    ] = 0.1,
    as_format: TableFormat = "text",
) -> None:
    """Test whether a model can stand in for people, and show where they differ."""
    print_raw(reading.results().compare_models(reading.model, epsilon=epsilon).render(as_format))


@reads_votes("max_error", with_models=True)
def estimate(reading: Reading, as_format: TableFormat = "text") -> None:
    """Estimate label shares, or a mean, from a model's labels and a sample of people's."""
    print_raw(reading.results().estimate(reading.model).render(as_format))


def mix(
    folder: Folder = HERE,
    model: Annotated[str | None, typer.Option(help="Which, if there are several.")] = None,
    max_error: Annotated[
        float, typer.Option(help="The share of all items that the model may get wrong.")
    ] = 0.05,
    as_format: AsFormat = "text",
) -> None:
    """Leave to a model the items that it is sure of, and keep the others for people."""
    mixture = annotate.Study(folder).mix(model, max_error=max_error)
    if as_format == "json":
        print_json(to_plain(mixture))
    else:
        step = command("publish" if mixture.unpublished else "export", folder)
        print_out(str(mixture), f"Next: {step}")
