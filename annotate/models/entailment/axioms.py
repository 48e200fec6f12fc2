"""Writes a lexicon as the Prolog facts that Nutcracker loads from working/wordnet/wordnet.pl."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from annotate.files import replacing
from annotate.readers.corpora.relations import EXCLUSION, HYPONYM, SYNONYM, forward, merged
from annotate.tables.grid import plain
from annotate.wordnet.lexicon import ADJECTIVE, ADVERB, NOUN, VERB, WordNet

_NAME = "name"
_PREDICATES = {
    SYNONYM: {NOUN: "synn", VERB: "synv", ADJECTIVE: "syna", ADVERB: "synr", _NAME: "synp"},
    HYPONYM: {NOUN: "isan", VERB: "isav"},
    EXCLUSION: {NOUN: "isnotan", VERB: "isnotav", ADJECTIVE: "isnotaa"},
}
_NOT_PLAIN = re.compile(r"[^ -~]|['\\]")


def write_axioms(
    lexicon: Iterable[tuple[str, str, str]], path: Path, wordnet: WordNet | None = None
) -> dict[str, int]:
    """Write the facts, sorted and each once, and return how many each predicate has.

    A pair has no part of speech, so it is stated under each. With `wordnet`, a phrase that it
    knows becomes its base forms, in the parts of speech that it has.
    """
    facts: dict[str, set[tuple[str, str]]] = {
        predicate: set() for by_part in _PREDICATES.values() for predicate in by_part.values()
    }
    for row in lexicon:
        p1, p2, name = forward(*row)
        if (name := merged(name)) not in _PREDICATES:
            continue
        left, right = _symbols(p1, wordnet), _symbols(p2, wordnet)
        for part, predicate in _PREDICATES[name].items():
            facts[predicate].update(
                (a, b) if name == HYPONYM else (min(a, b), max(a, b))
                for a in left[part]
                for b in right[part]
                if a != b
            )
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(_lines(facts))
    return {predicate: len(pairs) for predicate, pairs in facts.items()}


def atom(text: str) -> str:
    """Quote text as a Prolog atom, in ASCII: even a plain word may be an operator."""
    return "'" + _NOT_PLAIN.sub(lambda match: f"\\x{ord(match[0]):x}\\", text) + "'"


def _symbols(phrase: str, wordnet: WordNet | None) -> dict[str, list[str]]:
    words = " ".join(plain(phrase).lower().split())
    known = {
        part: (wordnet.base_forms(words, part) + [words] * bool(wordnet.senses(words, part)))
        if wordnet and part != _NAME
        else []
        for part in _PREDICATES[SYNONYM]
    }
    forms = known if any(known.values()) else {part: [words] for part in known}
    return {part: [form.replace(" ", "_") for form in bases] for part, bases in forms.items()}


def _lines(facts: dict[str, set[tuple[str, str]]]) -> Iterator[str]:
    yield "% Lexical axioms in Nutcracker's format, written by annotate. Every sense is 1.\n"
    for predicate, pairs in facts.items():
        # Prolog raises an error at a predicate with no clause.
        yield f"\n{predicate}(nil,1,nil,2).\n"
        for a, b in sorted(pairs):
            yield f"{predicate}({atom(a)},1,{atom(b)},1).\n"
