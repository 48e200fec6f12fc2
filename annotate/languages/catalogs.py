"""Reads gettext catalogs: those that are shipped, and those that a requester writes."""

import io
from collections.abc import Iterator
from functools import cache
from gettext import GNUTranslations
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po, write_po

from annotate.errors import InputError
from annotate.messages import PLACEHOLDER

FOLDER = Path(__file__).with_name("po")
TEMPLATE = FOLDER / "annotate.pot"
SHIPPED = ("en", *sorted(path.stem for path in FOLDER.glob("*.po")))
LONGEST_CATALOG = 500_000


def language_code(text: str) -> str:
    """Return a language's code as browsers write it, such as "pt-BR"."""
    try:
        locale = Locale.parse(text.replace("-", "_"))
    except (TypeError, ValueError, UnknownLocaleError):
        raise InputError(
            f"{text[:40]!r} is not a language's code. Write it like es, sw or pt-BR."
        ) from None
    return str(locale).replace("_", "-")


@cache
def phrases() -> list[Message]:
    """List every phrase in English, with the files that use it."""
    with TEMPLATE.open("rb") as file:
        return [message for message in read_po(file) if message.id]


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """List the singular and plural forms of a phrase or of its translation."""
    return [text] if isinstance(text, str) else list(text or ())


def shipped_text(code: str) -> str | None:
    return (FOLDER / f"{code}.po").read_text(encoding="utf-8") if code in SHIPPED[1:] else None


def compiled(text: str, code: str, name: str) -> GNUTranslations:
    """Check the text of the .po file called `name`, and return its finished translations."""
    catalog, binary = _parsed(text, code, name), io.BytesIO()
    for message in list(catalog)[1:]:
        if not all(forms(message.string)):
            del catalog[message.id]
        elif problem := next(_problems(message), None):
            raise InputError(f"{name}, line {message.lineno}: {problem}")
    write_mo(binary, catalog)
    try:
        translations = GNUTranslations(io.BytesIO(binary.getvalue()))
        for count in range(200):
            translations.plural(count)  # type: ignore[attr-defined]
    except (ArithmeticError, LookupError, ValueError) as error:
        raise InputError(f"{name}: its Plural-Forms line does not work. Delete it.") from error
    return translations


def unknown_phrases(text: str, code: str, name: str) -> list[str]:
    """Say which of a file's translations have no phrase, and so no effect."""
    known = {forms(message.id)[0] for message in phrases()}
    return [
        f"{name}, line {message.lineno}: workers never see this msgid, so it has no effect."
        for message in list(_parsed(text, code, name))[1:]
        if forms(message.id)[0] not in known and any(forms(message.string))
    ]


def text_to_fill(text: str, code: str, name: str) -> str:
    """Add every missing phrase to a .po file, with any shipped translation as a comment."""
    shipped = _parsed(shipped_text(code.partition("-")[0]) or "", code, code)
    catalog = new_catalog(code, "Fill in the phrases that you want to change, and leave the rest.")
    if text:
        catalog = _parsed(text, code, name)
    for message in phrases():
        if forms(message.id)[0] not in catalog:
            present = shipped.get(forms(message.id)[0])
            now = [f"Now: {form}" for form in forms(present.string if present else None) if form]
            catalog.add(message.id, auto_comments=[*message.auto_comments, *now]).flags.clear()
    return po_text(catalog)


def new_catalog(code: str | None, comment: str) -> Catalog:
    locale = code and code.replace("-", "_")
    return Catalog(locale, header_comment=f"# {comment}", project="annotate", fuzzy=False)


def po_text(catalog: Catalog) -> str:
    """Write a catalog without the header's dates and placeholders for people."""
    kept = ("Language:", "Plural-Forms:", "Content-Type:")
    file = io.BytesIO()
    write_po(file, catalog, width=0, include_lineno=False)
    header, _, body = file.getvalue().decode().partition("\n\n")
    lines = (line for line in header.split("\n") if line[0] != '"' or line[1:].startswith(kept))
    return "\n".join(lines) + "\n\n" + body.rstrip() + "\n"


def _parsed(text: str, code: str, name: str) -> Catalog:
    if len(text) > LONGEST_CATALOG:
        raise InputError(f"{name} has over {LONGEST_CATALOG:,} characters. Shorten it.")
    try:
        catalog = read_po(io.StringIO(text), code.replace("-", "_"), abort_invalid=True)
    except PoFileError as error:
        raise InputError(
            f'{name}, line {error.lineno + 1}: this is not a .po line. Write msgid "…" and then '
            'msgstr "…", each on its own line.'
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{name}: its header cannot be read ({error}). Delete it.") from error
    catalog.charset, catalog.fuzzy = "utf-8", False
    return catalog


def _problems(message: Message) -> Iterator[str]:
    wanted = set(PLACEHOLDER.findall(forms(message.id)[-1]))
    for form in forms(message.string):
        given = set(PLACEHOLDER.findall(form))
        for name in sorted(given - wanted):
            yield f"the phrase has no {{{name}}}. Copy what is in braces as it is."
        # A plural form may put its number in words.
        for name in sorted(wanted - given - ({"count"} if message.pluralizable else set())):
            yield f"the translation lacks {{{name}}}. Put it where it belongs."
