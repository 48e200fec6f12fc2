"""A file of labelled pairs, from which come axioms and scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from annotate.errors import InputError
from annotate.files import AnyPath, check_output
from annotate.messages import counted
from annotate.models.entailment.axioms import write_axioms
from annotate.readers.corpora.labelled_pairs import read_labelled_pairs
from annotate.readers.corpora.relations import RELATIONS, forward, merged, relation
from annotate.tables.frames import AnyTable, table_path
from annotate.wordnet.reader import read_wordnet

if TYPE_CHECKING:
    from annotate.models.entailment.evaluate import Worth


class Axioms(NamedTuple):
    facts: dict[str, int]
    """By predicate."""
    notes: list[str]


@dataclass(frozen=True)
class LexiconFile:
    """Labelled pairs in a table or a PPDB 2.0 file, and which of them to use."""

    path: AnyTable
    columns: Sequence[str] | None = None
    label: str | None = None
    confidence: str | None = None
    min_confidence: float | None = None
    without: Sequence[str] = ()
    """Relations to leave out. Hyponym and hypernym are one fact, so each stands for both."""

    def export_axioms(self, output: AnyPath, *, wordnet: AnyPath | None = None) -> Axioms:
        """Write Nutcracker's Prolog facts. `wordnet` gives base forms and parts of speech.

        >>> annotate.models.LexiconFile("labelled.csv").export_axioms("wordnet.pl").facts["isan"]
        29
        """
        notes: list[str] = []
        path = check_output(Path(output), "wordnet.pl", [self._path])
        known = None if wordnet is None else read_wordnet(Path(wordnet))
        return Axioms(write_axioms(self._pairs(notes), path, known), notes)

    def worth(self, test: AnyTable, *, wordnet: AnyPath | None = None, seed: int = 0) -> "Worth":
        """Score the fixed aligner on the problems in `test`, with this lexicon and with others.

        >>> annotate.models.LexiconFile("labelled.csv").worth("problems.csv").scores[1]
        LexiconScore(lexicon='The lexicon', accuracy=1.0, ...)
        """
        from annotate.models.entailment.evaluate import evaluate_lexicon, read_problems
        from annotate.models.extras import require_extra

        require_extra("models")
        notes: list[str] = []
        problems = read_problems(table_path(test, "test"), notes)
        known = None if wordnet is None else read_wordnet(Path(wordnet))
        return evaluate_lexicon(self._pairs(notes), problems, wordnet=known, seed=seed, notes=notes)

    @property
    def _path(self) -> Path:
        return table_path(self.path, "path", "<DataFrame>")

    def _pairs(self, notes: list[str]) -> Iterator[tuple[str, str, str]]:
        least, unwanted = self.min_confidence, self._unwanted()
        if least is None and self.confidence:
            raise InputError("--confidence names the column for --min-confidence. Give that too.")
        rows = read_labelled_pairs(
            self._path,
            columns=self.columns,
            label=self.label,
            confidence=None if least is None else self.confidence or "confidence",
            notes=notes,
        )
        read = kept = 0
        for row in rows:
            read += 1
            sure = least is None or row.confidence >= least
            if sure and not row.syntactic and forward(*row[:3])[2] not in unwanted:
                kept += 1
                yield row[:3]
        left_out = "syntactic rules, and those that --without or --min-confidence leave out"
        if not kept:
            raise InputError(f"{self._path} has no pair to use, apart from any {left_out}.")
        if kept < read:
            notes.append(f"Used {kept:,} of {counted(read, 'pair')}; the rest are {left_out}.")

    def _unwanted(self) -> set[str]:
        names = set()
        for typed in self.without:
            if (name := relation(typed)) is None:
                raise InputError(f"--without names {typed!r}. Choose from {', '.join(RELATIONS)}.")
            names.add(forward("", "", name)[2])
        return names | {name for name in RELATIONS if merged(name) in names}
