"""The files behind the feature groups: which group needs which, and whether they are the same."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from annotate.errors import InputError
from annotate.messages import Progress, tracked
from annotate.models.embeddings import Embedder, model_files
from annotate.models.relations.features import Group
from annotate.models.relations.groups.distributional import Distributional
from annotate.models.relations.groups.embeddings import Cosines
from annotate.models.relations.groups.extras import Extras
from annotate.models.relations.groups.lexical import Lexical
from annotate.models.relations.groups.paraphrase import Paraphrase
from annotate.models.relations.groups.path import Paths
from annotate.models.relations.groups.translation import Translation
from annotate.models.relations.groups.wordnet import WordNetFlags
from annotate.models.relations.groups.wordnet_extras import WordNetExtras
from annotate.readers.corpora.conllu import parse_files
from annotate.tables.frames import table_paths
from annotate.tables.source import content_digest
from annotate.wordnet.lexicon import PARTS_OF_SPEECH
from annotate.wordnet.reader import find_database, read_wordnet

if TYPE_CHECKING:
    import pandas as pd

NEEDS = {
    "lexical": None,
    "distributional": "parses",
    "paraphrase": "ppdb",
    "translation": "translations",
    "path": "parses",
    "wordnet": "wordnet",
    "extras": None,
    "wordnet-extras": "wordnet",
    "embeddings": "embeddings",
}
"""Every group, and its resource: a field of `Resources`."""

_FROM_FILES: dict[str, Callable[[list[Path]], Group]] = {
    "distributional": Distributional,
    "paraphrase": Paraphrase,
    "translation": Translation,
    "path": Paths,
}
_EXTRAS = ("extras", "wordnet-extras")


@dataclass(frozen=True)
class Resources:
    """The files from which a relation model's feature groups come. All are optional."""

    parses: Sequence[Path] = ()
    ppdb: Sequence[Path] = ()
    translations: "Sequence[Path | pd.DataFrame]" = ()
    wordnet: Path | None = None
    embeddings: str | None = None
    """A model's name on the hub, or its folder."""

    def files(self) -> list[Path]:
        """Return the inputs, which no output may replace."""
        in_wordnet = Path(self.wordnet).glob("*") if self.wordnet else ()
        parses = [file for path in self.parses for file in parse_files(Path(path))]
        return [*parses, *_paths(self, "ppdb"), *_paths(self, "translations"), *in_wordnet]

    def groups(self, *, extras: bool = True) -> list[str]:
        """Return the groups that these resources allow."""
        allowed = [name for name, need in NEEDS.items() if not need or getattr(self, need)]
        return [name for name in allowed if extras or name not in _EXTRAS]


class Fingerprint(BaseModel, frozen=True, strict=True):
    """A resource's name, for people, and a digest that ignores where it is kept."""

    name: str
    sha256: str


def flag(need: str) -> str:
    return "--embedding-model" if need == "embeddings" else f"--{need}"


def fingerprint(resources: Resources, need: str) -> Fingerprint:
    name = ""
    if need == "embeddings":
        name = str(resources.embeddings)
        paths = model_files(name)
    elif need == "wordnet":
        folder = Path(str(resources.wordnet))
        name = folder.resolve().name
        paths = [find_database(folder) / f"data.{pos}" for pos in PARTS_OF_SPEECH]
    elif need == "parses":
        name = ", ".join(Path(path).name for path in resources.parses)
        paths = [file for path in resources.parses for file in parse_files(Path(path))]
    else:
        paths = _paths(resources, need)
    digests = "".join(sorted(_digest(path, need) for path in paths))
    return Fingerprint(
        name=name or ", ".join(path.name for path in paths),
        sha256=hashlib.sha256(digests.encode()).hexdigest(),
    )


def _paths(resources: Resources, need: str) -> list[Path]:
    given = getattr(resources, need)
    return table_paths(given, need) if need == "translations" else list(map(Path, given))


def _digest(path: Path, need: str) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} ({flag(need)}) is a folder or a pipe. Name a file.")
        return content_digest(path)
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({flag(need)}): {error.strerror or error}. Check the path."
        ) from error


def open_groups(
    names: Collection[str], resources: Resources, progress: Progress | None = None
) -> dict[str, Group]:
    groups: dict[str, Group] = {}
    flags = None
    for name in tracked(names, "Reading resources", progress):
        if NEEDS[name] == "wordnet":
            flags = flags or WordNetFlags(read_wordnet(str(resources.wordnet)))
            groups[name] = flags if name == "wordnet" else WordNetExtras(flags)
        elif name == "embeddings":
            groups[name] = Cosines(Embedder(str(resources.embeddings)))
        elif need := NEEDS[name]:
            groups[name] = _FROM_FILES[name](_paths(resources, need))
        else:
            groups[name] = Lexical() if name == "lexical" else Extras()
    return groups
