"""From a list of items to crowd labels and agreement tables."""

from importlib import import_module
from typing import TYPE_CHECKING

from annotate.errors import (
    AnnotateError,
    BusyError,
    EndpointError,
    InputError,
    MarketError,
    MissingExtraError,
    StorageError,
    StudyError,
    UnavailableError,
)

if TYPE_CHECKING:
    from annotate.audit.draw import audit_precision, draw_audit
    from annotate.market import Market
    from annotate.questions.boxes.combine import combine_boxes
    from annotate.questions.number.combine import combine_numbers
    from annotate.questions.ranking.combine import combine_rankings
    from annotate.questions.several.combine import combine_tags
    from annotate.questions.spans.combine import combine_spans
    from annotate.questions.text.combine import combine_texts
    from annotate.readers.votes import read_votes
    from annotate.rehearsal.rehearse import rehearse
    from annotate.reports.results import Results
    from annotate.stats import (
        blend,
        dawid_skene,
        fleiss_kappa,
        krippendorff_alpha,
        majority_vote,
        mean_rating,
    )
    from annotate.stats.ranking.best_worst import rank_best_worst
    from annotate.stats.ranking.lists import rank_lists
    from annotate.stats.ranking.pairs import bradley_terry, rank_pairs
    from annotate.study.study import Study
    from annotate.wordnet.gold import build_gold

__all__ = [
    "AnnotateError",
    "BusyError",
    "EndpointError",
    "InputError",
    "Market",
    "MarketError",
    "MissingExtraError",
    "Results",
    "StorageError",
    "Study",
    "StudyError",
    "UnavailableError",
    "audit_precision",
    "blend",
    "bradley_terry",
    "build_gold",
    "combine_boxes",
    "combine_numbers",
    "combine_rankings",
    "combine_spans",
    "combine_tags",
    "combine_texts",
    "dawid_skene",
    "draw_audit",
    "fleiss_kappa",
    "krippendorff_alpha",
    "majority_vote",
    "mean_rating",
    "rank_best_worst",
    "rank_lists",
    "rank_pairs",
    "read_votes",
    "rehearse",
]

# Imported on first use: pandas and boto3 would make `annotate --help` take seconds.
_HOMES = {
    "Market": "annotate.market",
    "Results": "annotate.reports.results",
    "Study": "annotate.study.study",
    "audit_precision": "annotate.audit.draw",
    "bradley_terry": "annotate.stats.ranking.pairs",
    "build_gold": "annotate.wordnet.gold",
    "combine_boxes": "annotate.questions.boxes.combine",
    "combine_numbers": "annotate.questions.number.combine",
    "combine_rankings": "annotate.questions.ranking.combine",
    "combine_spans": "annotate.questions.spans.combine",
    "combine_tags": "annotate.questions.several.combine",
    "combine_texts": "annotate.questions.text.combine",
    "draw_audit": "annotate.audit.draw",
    "rank_best_worst": "annotate.stats.ranking.best_worst",
    "rank_lists": "annotate.stats.ranking.lists",
    "rank_pairs": "annotate.stats.ranking.pairs",
    "read_votes": "annotate.readers.votes",
    "rehearse": "annotate.rehearsal.rehearse",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'annotate' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "annotate.stats")), name)


def __dir__() -> list[str]:
    return __all__
