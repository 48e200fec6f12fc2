"""Labels and agreement for a question of several options."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from annotate.messages import located
from annotate.questions.compared.analysis import Compared
from annotate.questions.compared.measures import Measure
from annotate.questions.question import Question
from annotate.questions.several.combine import METHODS, combine_ballots
from annotate.questions.several.measures import masi_distance, option_kappas
from annotate.questions.several.question import Several, SeveralInFile
from annotate.questions.several.shape import Tags, dump_tags, jaccard, read_tags
from annotate.questions.tables import Option


@dataclass(frozen=True)
class SeveralAnalysis(Compared[Tags]):
    methods = METHODS
    distance_name = "the MASI distance"
    meanings: ClassVar = {
        "label": "the list of options that apply, which is empty if none does",
        "has_LABEL": "1 if that option is in the label, otherwise 0",
        "share_LABEL": "the share of the votes that ticked that option",
    }

    @property
    def _offered(self) -> list[str]:
        return list(dict.fromkeys(name for version in self.versions for name in version.labels))

    def read(self, answer: Any) -> Tags:
        return read_tags(answer)

    def canonical(self, cell: str, item: str) -> str:
        return dump_tags(read_tags(cell))

    def implied_question(self) -> Question:
        names = sorted(set[str]().union(*self.ballots.answers))
        options = tuple(Option.model_validate(name) for name in names)
        return SeveralInFile(name="answer", kind="several", prompt="", options=options)

    def combine(self, method: str) -> pd.DataFrame:
        with located(self.name):
            return combine_ballots(self.ballots, method, self._offered)

    def decided_cells(self, answer: str, method: str) -> dict[str, Any]:
        tags = read_tags(answer)
        marks = (name for name in self._combined(method) if str(name).startswith("has_"))
        return {"label": sorted(tags), **{str(m): int(str(m)[4:] in tags) for m in marks}}

    def similarity(self, one: Tags, other: Tags) -> float:
        return jaccard(one, other)

    def distance(self, one: Tags, other: Tags) -> float:
        return masi_distance(one, other)

    def measures(self) -> Sequence[Measure]:
        with located(self.name):
            pooled, by_option = option_kappas(self.ballots)
        note = (
            "Fleiss's κ: on ticking an option or not. Overall, it is the options' mean, weighted "
            "by p(1 − p), where p is the share of votes that tick the option."
        )
        in_order = dict.fromkeys(self._offered) | by_option
        return [Measure("kappa", "Fleiss's κ on options", pooled, in_order, note)]

    def answer_sentences(self) -> Sequence[str]:
        asked = dict.fromkeys(_asked(v) for v in self.versions if isinstance(v, Several))
        if not asked:
            return ["Each vote was a set of options."]
        return [f"Workers could tick {'; in an earlier version, '.join(asked)}."]

    def parts(self, answer: Tags) -> Iterable[str]:
        return answer or ["(none)"]

    def matched(self, label: Any, other: Any) -> Sequence[tuple[str, bool]]:
        return [(tag, tag in self.read(other)) for tag in sorted(self.read(label))]

    def words(self, answer: Tags) -> str:
        return " + ".join(sorted(answer)) or "(none)"


def _asked(question: Several) -> str:
    fewest, most, total = max(question.min, 1), question.sizes[-1], len(question.options)
    number = f"{fewest} to {most}" if fewest < most else most
    none = ", or “None of these”" if question.min == 0 else ""
    return f"{number} of {total} options ({', '.join(question.labels)}){none}"
