"""What a study tells workers beside its task: the consent text, and its own translations."""

from dataclasses import dataclass
from pathlib import Path

from annotate.errors import InputError, StudyError
from annotate.files import write_text
from annotate.languages import catalogs
from annotate.languages.language import Languages
from annotate.mturk.extension import consent_version
from annotate.tables.text import read_text
from annotate.tasks.media import ImageAddress, hosted_markdown

CONSENT_FILES = "consent.txt", "consent.md"
LANGUAGES_FOLDER = "languages"


@dataclass(frozen=True)
class ConsentText:
    text: str
    is_markdown: bool

    @property
    def version(self) -> str:
        return consent_version(self.text, is_markdown=self.is_markdown)


def consent_path(folder: Path) -> Path | None:
    paths = [path for name in CONSENT_FILES if (path := folder / name).exists()]
    if len(paths) > 1:
        raise StudyError(f"{folder} has both {' and '.join(CONSENT_FILES)}. Delete one.")
    return next(iter(paths), None)


def load_consent(folder: Path, address: ImageAddress) -> ConsentText | None:
    """Read what workers must agree to first, with each local image at its address."""
    if (path := consent_path(folder)) is None:
        return None
    if not (text := read_text(path).strip()):
        raise StudyError(f"{path} is empty. Write what workers must agree to, or delete it.")
    if path.suffix == ".txt":
        return ConsentText(text, is_markdown=False)
    try:
        return ConsentText(hosted_markdown(text, folder, address), is_markdown=True)
    except InputError as error:
        raise InputError(f"{path} shows an image that cannot be used. {error}") from error


def catalog_paths(folder: Path) -> list[Path]:
    return sorted((folder / LANGUAGES_FOLDER).glob("[!.]*.po"))


def load_languages(folder: Path, default: str | None) -> tuple[Languages, list[str]]:
    """Read and check the study's catalogs, with notes on what in them has no effect."""
    own, notes = {}, []
    for path in catalog_paths(folder):
        code = _code_of(path)
        if code in own:
            raise InputError(f"{path} is a second file for {code}. Keep one.")
        own[code] = read_text(path)
        catalogs.compiled(own[code], code, str(path))
        notes += catalogs.unknown_phrases(own[code], code, str(path))
    if default and not {default, default.partition("-")[0]} & {*catalogs.SHIPPED, *own}:
        notes.append(
            f"The site has no phrases in {default}, and shows English ones. To add them, run "
            f"`annotate translate {folder} --language {default}`."
        )
    return Languages(default, own), notes


def start_catalog(folder: Path, language: str) -> Path:
    """Write a catalog to fill in. One that is there keeps its translations."""
    code = catalogs.language_code(language)
    own = (path for path in catalog_paths(folder) if _code_of(path) == code)
    path = next(own, folder / LANGUAGES_FOLDER / f"{code}.po")
    earlier = read_text(path) if path.exists() else ""
    write_text(path, catalogs.text_to_fill(earlier, code, str(path)))
    return path


def _code_of(path: Path) -> str:
    try:
        return catalogs.language_code(path.stem)
    except InputError as error:
        raise InputError(f"{path} must be named after its language. {error}") from error
