"""Extras that need no resource: which lemmas the phrases share, and which they do not."""

from os.path import commonprefix

from annotate.models.relations.features import Features
from annotate.models.relations.phrases import differing, overlap, phrase

_NEGATIONS = frozenset(["no", "not", "never", "none", "nobody", "nothing", "without", "neither"])
_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non", "anti")


def extras_features(p1: str, p2: str) -> Features:
    one, other = phrase(p1), phrase(p2)
    shape, (left, right) = overlap(one, other), differing(one, other)
    same_head = one.content[-1:] == other.content[-1:] != ()
    names = [f"lemmas {shape}", f"lemmas {shape}, same head={same_head}"]
    if one.words[-1:] == other.words[-1:]:
        names.append("same last word")
    if _NEGATIONS.isdisjoint(one.lemmas) != _NEGATIONS.isdisjoint(other.lemmas):
        names += ["one negated", f"one negated, lemmas {shape}"]
    if shape != "apart":
        # Beside shared words, an added one narrows the meaning; alone, it says something else.
        names += [f"p1 adds={word}" for word in one.lemmas if word not in other.lemmas]
        names += [f"p2 adds={word}" for word in other.lemmas if word not in one.lemmas]
        names += [f"p1 adds tag={tag}" for tag in one.tags if tag not in other.tags]
        names += [f"p2 adds tag={tag}" for tag in other.tags if tag not in one.tags]
    if left and right:
        first, second = sorted((left, right))
        names += [f"p1 differs={left}", f"p2 differs={right}", f"swap={left}>{right}"]
        names += [f"either way={first}|{second}"]
        names.append(f"last tags={one.tags[-1]} {other.tags[-1]}")
        short, long = sorted((left, right), key=len)
        if long.endswith(short) and long.removesuffix(short) in _NEGATING:
            names.append("negating prefix")
        if len(commonprefix((left, right))) >= 4:  # noqa: RUF071
            names.append("same stem")
        if left.isdigit() and right.isdigit():
            names.append("two numbers")
        if " " in long and short == "".join([word[0] for word in long.split()]):
            names.append("initials")
    return dict.fromkeys(names, 1.0)
