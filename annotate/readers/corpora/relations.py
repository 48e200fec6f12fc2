"""Names the relations between two phrases, as the relations task does (Pavlick et al. 2015)."""

SYNONYM = "synonym"
HYPONYM = "hyponym"  # p1 is the more specific.
HYPERNYM = "hypernym"
ANTONYM = "antonym"
ALTERNATION = "alternation"
OTHER = "other-related"
INDEPENDENT = "independent"
# A classifier's name for antonym or alternation. No worker is offered it.
EXCLUSION = "exclusion"
CANNOT_TELL = "cannot-tell"

RELATIONS = (SYNONYM, HYPONYM, HYPERNYM, ANTONYM, ALTERNATION, EXCLUSION, OTHER, INDEPENDENT)

_KEYS = {
    "e": SYNONYM,
    "s": HYPONYM,
    "g": HYPERNYM,
    "o": ANTONYM,
    "m": ALTERNATION,
    "r": OTHER,
    "n": INDEPENDENT,
    "x": CANNOT_TELL,
}
_PPDB = {
    "equivalence": SYNONYM,
    "forwardentailment": HYPONYM,
    "reverseentailment": HYPERNYM,
    "otherrelated": OTHER,
}
_SPELLINGS = {name: name for name in (*RELATIONS, CANNOT_TELL)} | _KEYS | _PPDB


def relation(label: str) -> str | None:
    """Return the relation for a name, a key letter or a PPDB 2.0 label, in any case; else None."""
    return _SPELLINGS.get(label.strip().lower())


def swapped(name: str) -> str:
    """Return the relation that holds once p1 and p2 change places."""
    return {HYPONYM: HYPERNYM, HYPERNYM: HYPONYM}.get(name, name)


def merged(name: str) -> str:
    """Return one of the six classes: antonym and alternation become exclusion."""
    return EXCLUSION if name in (ANTONYM, ALTERNATION) else name


def forward(p1: str, p2: str, name: str) -> tuple[str, str, str]:
    """Return the same fact with the more specific phrase first, so never a hypernym."""
    return (p2, p1, HYPONYM) if name == HYPERNYM else (p1, p2, name)
