"""Commands that put a folder on a server, back it up, and move its market."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import annotate
from annotate.cli.market import open_market
from annotate.cli.options import HERE, Database, MarketFolder, output_option
from annotate.cli.terminal import command, print_err, print_out
from annotate.errors import InputError
from annotate.files import MARKET_FILE, PRIVATE, private_folder
from annotate.messages import named

if TYPE_CHECKING:
    from annotate.hosting.deployment import Deployment

_SECRET = "It holds API secrets and workers' names: keep it private."


def deploy(
    domain: Annotated[str, typer.Option(help="The server's name, such as label.example.org.")],
    folder: MarketFolder = HERE,
    output: Annotated[Path, output_option(help="The folder for the files.")] = Path("deploy"),
    compose: Annotated[
        bool, typer.Option("--compose", help="For Docker Compose, in place of systemd.")
    ] = False,
    postgres: Annotated[
        bool, typer.Option("--postgres", help="Keep the market in PostgreSQL.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port behind Caddy.")] = 8000,
) -> None:
    """Write the files that run a folder on a server, with HTTPS. Installs nothing."""
    from annotate.home import lab_of
    from annotate.hosting.deployment import Deployment

    deployment = Deployment(lab_of(folder).resolve(), domain, compose, postgres, port)
    private_folder(deployment.folder)
    print_out(f"Wrote {', '.join(map(str, deployment.write(output)))}.", "")
    print_out(f"Point {domain} at this machine, open ports 80 and 443, and then run:")
    print_out(*(f"  {line}" for line in _steps(deployment, output)))
    if postgres and (deployment.folder / PRIVATE / MARKET_FILE).exists():
        print_err("This folder has a SQLite market. Take it along first: see `annotate move`.")


def _steps(deployment: "Deployment", output: Path) -> Iterator[str]:
    folder, files = deployment.folder, shlex.quote(str(output))
    owner = ["YOUR_NAME", "--role", "owner", "--base-url", f"https://{deployment.domain}"]
    if deployment.compose:
        yield f"pip wheel --no-deps -w {files} YOUR_CLONE_OF_ANNOTATE"
        yield f"cd {files} && docker compose up --detach --build"
        yield f"docker compose exec annotate annotate invite /lab {shlex.join(owner)}"
        return
    is_roots = folder.stat().st_uid == 0
    user = "annotate" if is_roots else '"$USER"'
    if is_roots:  # The server gets a user of its own.
        yield "sudo useradd --system annotate"
        yield f"sudo chown -R annotate: {shlex.quote(str(folder))}"
    if deployment.postgres:
        yield f"sudo -u postgres createuser {user}"
        yield f"sudo -u postgres createdb -E UTF8 -T template0 -O {user} annotate"
    yield f"sudo cp {files}/annotate.service /etc/systemd/system/"
    yield f"sudo cp {files}/Caddyfile /etc/caddy/"
    yield "sudo systemctl enable --now annotate && sudo systemctl restart caddy"
    python = f"sudo -u annotate {shlex.quote(sys.executable)} -m annotate"
    yield (
        f"{python} {shlex.join(['invite', str(folder), *owner])}"
        if is_roots
        else command("invite", folder, *owner)
    )


def backup(
    output: Annotated[
        Path, output_option(help="A .zip file. Any other name gets a SQLite market alone.")
    ],
    folder: MarketFolder = HERE,
    database: Database = None,
) -> None:
    """Copy the studies, their media and the market safely, also while they are served."""
    if output.suffix.lower() == ".zip":
        studies = annotate.backup(folder, output, database=database)
        print_out(f"Wrote {output}, with {named(studies) or 'no study'}. {_SECRET}")
        return
    with open_market(folder, database) as market:
        market.backup(output)
    print_out(f"Wrote {output}. {_SECRET}")
    print_err("That is the market alone. For the studies and their media too, name a .zip file.")


def restore(
    archive: Annotated[Path, typer.Argument(help="A .zip file from `annotate backup`.")],
    folder: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    database: Database = None,
) -> None:
    """Bring back what a backup holds."""
    annotate.restore(archive, folder, database=database)
    print_out(f"Restored {folder}. It knows nothing of the work or the payments since the backup.")


def move(
    to: Annotated[str, typer.Option(help="The postgresql:// URL of an empty database.")],
    folder: MarketFolder = HERE,
) -> None:
    """Move a market from SQLite to PostgreSQL."""
    from annotate.home import lab_of

    if not (path := lab_of(folder) / PRIVATE / MARKET_FILE).exists():
        raise InputError(f"There is no market at {path}. Name the folder that you serve.")
    with annotate.Market(lab_of(folder), database="") as market:
        market.move(to)
    print_out(
        "Moved. From now on, give the server and every command that URL in ANNOTATE_DATABASE_URL.",
        f"{path} keeps the old copy, which no withdrawal erases. Delete it once all is well.",
    )
