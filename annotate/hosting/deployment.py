"""The files that run a folder on a server behind Caddy: with systemd, or with Docker Compose."""

import json
import re
import secrets
import sys
from dataclasses import dataclass
from pathlib import Path

import jinja2

from annotate.errors import InputError
from annotate.files import replacing, write_text
from annotate.messages import printable

_DOMAIN = re.compile(r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z]([a-z0-9-]{0,61}[a-z0-9])?")
_SECRETS = ".env"


@dataclass(frozen=True)
class Deployment:
    folder: Path
    domain: str
    compose: bool = False
    postgres: bool = False
    port: int = 8000

    def __post_init__(self) -> None:
        if not _DOMAIN.fullmatch(self.domain):
            raise InputError(
                f"{self.domain!r} is not a domain. Write it like label.example.org: in lower-case "
                "ASCII, with no https://, port or path."
            )
        if printable(str(self.folder)) != str(self.folder):
            raise InputError(f"{str(self.folder)!r} holds a control character. Rename the folder.")

    def files(self) -> dict[str, str]:
        names = ["compose.yaml", "Dockerfile"] if self.compose else ["annotate.service"]
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters.update(unit=_for_systemd, yaml=_for_compose)
        owner = self.folder.stat()
        values = vars(self) | {"python": sys.executable, "uid": owner.st_uid, "gid": owner.st_gid}
        return {name: templates.get_template(name).render(values) for name in [*names, "Caddyfile"]}

    def write(self, target: Path) -> list[Path]:
        """Write the files, but never over one that differs: someone may have edited it."""
        files = {target / name: text for name, text in self.files().items()}
        for path, text in files.items():
            if path.exists() and path.read_bytes() != text.encode():
                raise InputError(f"{path} is there, and differs. Delete it, or name another -o.")
        for path, text in files.items():
            write_text(path, text)
        if self.compose and not (target / _SECRETS).exists():
            with replacing(target / _SECRETS, private=True) as scratch:
                password = f"POSTGRES_PASSWORD={secrets.token_hex(24)}\n" * self.postgres
                scratch.write_text(
                    f"{password}PROLIFIC_TOKEN=\nCOMPOSE_PROJECT_NAME=annotate\n", encoding="ascii"
                )
        return [*files, *[target / _SECRETS] * self.compose]


def _for_systemd(word: object) -> str:
    return json.dumps(str(word), ensure_ascii=False).replace("%", "%%")


def _for_compose(word: object) -> str:
    return json.dumps(str(word), ensure_ascii=False).replace("$", "$$")
