"""Keeps the catalogs in step with the code: `python -m tests.support.phrases`.

A phrase is the first argument of `phrase`, `_` or `translate`, or the first two of `ngettext`, in
Python, in a page's template or in a script; or it is the value of a `data-phrase` attribute.
"""

import html
import io
import re
from pathlib import Path

from babel.messages.extract import extract
from babel.messages.pofile import read_po

from annotate.languages import catalogs

CHECKOUT = Path(__file__).parent.parent.parent
KEYWORDS = {"phrase": None, "_": None, "translate": None, "ngettext": (1, 2)}
NAMES = {
    "ar": "Arabic",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "hi": "Hindi",
    "ja": "Japanese",
    "pt": "Portuguese",
    "zh": "Chinese",
}
_SCRIPT = re.compile(r"<script>(.*?)</script>", re.DOTALL)
_MARKED = re.compile(r'data-phrase="(?!{{)([^"]+)"')


def used_phrases(path):
    text = path.read_text(encoding="utf-8")
    methods = {".py": "python", ".js": "javascript", ".html": "jinja2"}
    sources = [(methods[path.suffix], text)]
    sources += [
        ("javascript", script) for script in _SCRIPT.findall(text) if path.suffix == ".html"
    ]
    options = {"silent": "false", "parse_template_string": True}
    for method, source in sources:
        file = io.BytesIO(source.encode())
        yield from extract(method, file, KEYWORDS, ["Translators:"], options, True)
    for marked in _MARKED.finditer(text):
        yield text.count("\n", 0, marked.start()) + 1, html.unescape(marked[1]), [], None


def template():
    catalog = catalogs.new_catalog(
        None, "Every phrase that workers read. `make phrases` writes it."
    )
    paths = (path for root in ("annotate", "templates") for path in (CHECKOUT / root).rglob("*"))
    for path in sorted(path for path in paths if path.suffix in (".py", ".js", ".html")):
        place = path.relative_to(CHECKOUT).as_posix()
        for _, phrase, comments, _ in used_phrases(path):
            catalog.add(phrase, locations=[(place, None)], auto_comments=comments)
    for message in catalog:
        message.flags.clear()
    return catalog


def updated(code, phrases):
    """The shipped catalog with exactly these phrases. A new one has an empty translation."""
    path = catalogs.FOLDER / f"{code}.po"
    old = read_po(io.StringIO(path.read_text(encoding="utf-8") if path.exists() else ""), code)
    note = f"{NAMES[code]}. Translated by a language model, and not checked by a native speaker."
    new = catalogs.new_catalog(code, note)
    for message in list(phrases)[1:]:
        earlier = old.get(catalogs.forms(message.id)[0])
        kept = earlier.string if earlier and earlier.id == message.id else None
        new.add(message.id, kept).flags.clear()
    return new


def files():
    phrases = template()
    texts = {catalogs.FOLDER / f"{code}.po": updated(code, phrases) for code in NAMES}
    return {path: catalogs.po_text(c) for path, c in {catalogs.TEMPLATE: phrases, **texts}.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
