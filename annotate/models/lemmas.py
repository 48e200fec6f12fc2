"""English text as lemmas, with no tagger and no download."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_IRREGULAR = {"ca": "can", "wo": "will", "sha": "shall"}
_NEGATED = re.compile(r"\b(\w*?)n['’]t\b")
_READINGS = ("AUX", "VERB", "NOUN", "ADJ", "ADV")


def tokens(text: str) -> list[str]:
    """Split text into lower-case words, with "n't" as "not" and "an" as "a"."""
    lower = unicodedata.normalize("NFC", text).lower()  # a loose accent would end its word
    spelled = _NEGATED.sub(lambda m: f"{_IRREGULAR.get(m[1], m[1])} not", lower)
    return ["a" if word == "an" else word for word in _WORD.findall(spelled)]


@lru_cache(maxsize=200_000)
def lemma(word: str) -> str:
    """Return the word's lemma by its first part of speech in `_READINGS`, or else the word."""
    from lemminflect import getAllLemmas

    readings = getAllLemmas(word)
    return next((str(readings[tag][0]) for tag in _READINGS if tag in readings), word)
