"""Scores lexicons in the aligner, on entailment problems such as SICK's."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from annotate.errors import InputError
from annotate.messages import counted
from annotate.models.entailment import lexicons
from annotate.models.entailment.aligner import (
    ANSWERS,
    NEUTRAL,
    Lexicon,
    Sentence,
    judge,
    reduce_sentence,
)
from annotate.readers.corpora.relations import SYNONYM
from annotate.tables.read import read_table
from annotate.tables.tabular import Rendered, Tabular
from annotate.wordnet.lexicon import WordNet

NO_LEXICON, OWN = "No lexicon", "The lexicon"

# As in SICK's two kinds of file, in SNLI, and in an export.
_COLUMNS = (
    ("sentence_A", "premise", "sentence1"),
    ("sentence_B", "hypothesis", "sentence2"),
    ("entailment_judgment", "entailment_label", "gold_label", "label"),
)


class Problem(NamedTuple):
    premise: Sentence
    hypothesis: Sentence
    answer: str


@dataclass(frozen=True)
class LexiconScore:
    lexicon: str
    accuracy: float
    answered: float
    """The share of answers that are not neutral."""
    precision: float | None
    """Of those answers."""
    p_against_none: float
    p_against_lexicon: float


@dataclass(frozen=True)
class Worth(Rendered):
    """The aligner's scores with a lexicon, and with each of its rivals."""

    scores: list[LexiconScore]
    problems: int
    majority: float
    entries: int
    """The lexicon's pairs of single words that occur in the problems."""
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Return the command's JSON as plain values.

        >>> annotate.models.LexiconFile("labelled.csv").worth("problems.csv").to_dict()["problems"]
        60
        """
        return asdict(self)

    def render(self, format: str = "text") -> str:
        """Return the table as text, markdown, latex, csv or json.

        >>> annotate.models.LexiconFile("labelled.csv").worth("problems.csv").render("csv")
        'lexicon,accuracy,answered,precision,...'
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        if format == "csv":
            records = [asdict(score) for score in self.scores]
            cells = [["" if v is None else str(v) for v in record.values()] for record in records]
            return Tabular(list(records[0]), cells, "l" * len(records[0])).render(format)
        return Tabular(
            columns=("Lexicon", "Accuracy", "Not neutral", "Precision", "p, none", "p, lexicon"),
            rows=[_cells(score) for score in self.scores],
            align="lrrrrr",
            notes=[
                f"A fixed aligner, not Nutcracker, on {counted(self.problems, 'problem')}; "
                f"the commonest answer scores {self.majority:.1%}.",
                f"The lexicon has {counted(self.entries, 'pair')} of single words that occur in "
                "the problems. Precision is that of the answers that are not neutral.",
                "p is McNemar's exact two-sided test, against no lexicon and against the lexicon.",
            ],
        ).render(format)


def read_problems(path: Path, notes: list[str]) -> list[Problem]:
    table = read_table(path, expect=[name for names in _COLUMNS for name in names])
    notes += table.notes
    columns = [table.column(*names, fix="Rename one.") for names in _COLUMNS]
    problems = []
    for number, row in table.records():
        premise, hypothesis, answer = (row[column].strip() for column in columns)
        if not (premise and hypothesis) or answer.lower() not in ANSWERS:
            raise InputError(
                f"{path}, row {number}: a problem needs two sentences and one of "
                f"{', '.join(ANSWERS)}; the label is {answer[:40]!r}. Mend or delete the row."
            )
        problems.append(
            Problem(reduce_sentence(premise), reduce_sentence(hypothesis), answer.lower())
        )
    if not problems:
        raise InputError(f"{path} has a header and no problems. Put one on each row below it.")
    return problems


def evaluate_lexicon(
    pairs: Iterable[lexicons.Entry],
    problems: Sequence[Problem],
    *,
    wordnet: WordNet | None = None,
    seed: int = 0,
    notes: Sequence[str] = (),
) -> Worth:
    """Score the labelled `pairs`, beside controls that show how much is owed to their labels."""
    vocabulary = {word for p in problems for word in p.premise.lemmas | p.hypothesis.lemmas}
    kept = lexicons.word_entries(pairs, vocabulary)
    rivals = {
        NO_LEXICON: lexicons.from_entries([]),
        OWN: lexicons.from_entries(kept),
        "Its labels shuffled": lexicons.from_entries(lexicons.shuffle_labels(kept, seed)),
        "Its pairs as synonyms": lexicons.from_entries((a, b, SYNONYM) for a, b, _ in kept),
    }
    if wordnet:
        rivals["WordNet"] = lexicons.from_wordnet(wordnet)
        rivals["It, then WordNet"] = lexicons.with_fallback(rivals[OWN], rivals["WordNet"])
    majority = max(sum(p.answer == answer for p in problems) for answer in ANSWERS) / len(problems)
    return Worth(_scores(rivals, problems), len(problems), majority, len(kept), list(notes))


def mcnemar(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Return McNemar's exact two-sided p for two judges' marks on the same problems."""
    from scipy.special import bdtr

    differing = [a for a, b in zip(first, second, strict=True) if a != b]
    fewer = min(sum(differing), len(differing) - sum(differing))
    return min(1.0, 2 * float(bdtr(fewer, len(differing), 0.5)))


def _scores(rivals: Mapping[str, Lexicon], problems: Sequence[Problem]) -> list[LexiconScore]:
    said = {
        name: [judge(p.premise, p.hypothesis, lexicon) for p in problems]
        for name, lexicon in rivals.items()
    }
    right = {
        name: [answer == p.answer for answer, p in zip(answers, problems, strict=True)]
        for name, answers in said.items()
    }
    scores = []
    for name, marks in right.items():
        bold = [mark for mark, answer in zip(marks, said[name], strict=True) if answer != NEUTRAL]
        scores.append(
            LexiconScore(
                lexicon=name,
                accuracy=sum(marks) / len(marks),
                answered=len(bold) / len(marks),
                precision=sum(bold) / len(bold) if bold else None,
                p_against_none=mcnemar(marks, right[NO_LEXICON]),
                p_against_lexicon=mcnemar(marks, right[OWN]),
            )
        )
    return scores


def _cells(score: LexiconScore) -> list[str]:
    shares = (score.accuracy, score.answered, score.precision)
    tests = {NO_LEXICON: score.p_against_none, OWN: score.p_against_lexicon}
    return [
        score.lexicon,
        *("n/a" if share is None else f"{share:.1%}" for share in shares),
        *(
            "" if rival == score.lexicon else "<0.001" if p < 0.001 else f"{p:.3f}"
            for rival, p in tests.items()
        ),
    ]
