"""What the methods know of words, beyond the pairs themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotate.messages import Progress
from annotate.models.embeddings import Embedder
from annotate.models.pairs.corpus import gloss_documents, text_documents
from annotate.models.pairs.lsa import lsa
from annotate.models.pairs.space import Space
from annotate.wordnet.lexicon import WordNet
from annotate.wordnet.reader import read_wordnet


@dataclass(frozen=True)
class Resources:
    space: Space | None = None
    wordnet: WordNet | None = None
    embedder: Embedder | None = None
    notes: tuple[str, ...] = ()


def load_resources(
    wordnet: Path | None,
    corpus: Sequence[Path] = (),
    *,
    embeddings: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Resources:
    embedder = Embedder(embeddings) if embeddings else None
    lexicon = read_wordnet(wordnet, progress=progress) if wordnet else None
    notes: list[str] = []
    space = None
    if corpus:
        space = lsa(text_documents(corpus, notes), ", ".join(map(str, corpus)), seed=seed)
    elif lexicon:
        space = lsa(gloss_documents(lexicon), str(wordnet), seed=seed)
    return Resources(space, lexicon, embedder, tuple(notes))
