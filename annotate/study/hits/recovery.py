"""Takes back into the ledger the study's HITs that only the market knows."""

from collections import Counter
from collections.abc import Iterable

from annotate.study.folder.inputs import Inputs
from annotate.study.folder.pages import Page
from annotate.study.hits.edits import hit_terms
from annotate.study.hits.orders import page_token
from annotate.study.hits.snapshot import Snapshot
from annotate.study.ledger.records import Hit
from annotate.study.ledger.store import Ledger
from annotate.study.quality.coverage import first_places


def adopt_strays(
    inputs: Inputs, ledger: Ledger, snapshot: Snapshot, planned: Iterable[Page]
) -> int:
    """Record each stray HIT whose token matches the content of a planned page."""
    settings, strays = inputs.settings, snapshot.strays
    earlier = Counter(hit.page for hit in snapshot.record.hits)
    adopted = 0
    for page in (*snapshot.record.pages.values(), *planned):
        while (token := page_token(settings, page, earlier[page.number])) in strays:
            hit_id, places = strays[token]
            if not earlier[page.number]:  # Replacements may have made it grow since.
                places = min(places, first_places(inputs))
            reward, terms = settings.pay.reward, hit_terms(settings)
            ledger.adopt_hit(page, Hit(token, page.number, hit_id, places, reward, terms=terms))
            earlier[page.number] += 1
            adopted += 1
    return adopted
