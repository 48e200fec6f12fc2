from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task

ENTITIES = new_task("entities")
# An emoji of several code points, a combining accent, CRLF, Chinese, Arabic with a vowel, markup.
AWKWARD = "👩‍👩‍👧 Jose\u0301 saw\r\nNew York, 北京 and مِصر <b>&amp;"


def asking(*edits):
    """The bundled task, with each old text replaced by the new one after it."""
    toml = ENTITIES.toml_source
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in toml
        toml = toml.replace(old, new)
    return parse_task(toml, ENTITIES.html_source)


def at(text, words, label):
    return [text.index(words), text.index(words) + len(words), label]
