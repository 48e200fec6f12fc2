"""Reading and writing the elements that all of MTurk's XML documents are made of."""

import re
from collections.abc import Iterable
from decimal import Decimal
from html import escape
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annotate.errors import InputError

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_NUMBER = re.compile(r"[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})")


class UnsupportedQuestionError(InputError):
    """A well-formed question that asks for something that the worker site does not do."""


def parse(xml: str, *roots: str) -> Element:
    """Parse a document whose root is one of `roots`, in any namespace."""
    try:
        root: Element = fromstring(xml.lstrip("\ufeff \t\r\n"), forbid_dtd=True)
    except DefusedXmlException as error:
        raise InputError("The XML declares a DTD or an entity. Remove it.") from error
    except (ParseError, UnicodeError) as error:
        raise InputError(f"The XML is not well formed: {error}.") from error
    if name_of(root) not in roots:
        raise InputError(f"Expected {' or '.join(roots)} XML, but found <{name_of(root)}>.")
    return root


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def child(parent: Element, name: str) -> Element:
    element = parent.find("{*}" + name)
    if element is None:
        raise InputError(f"A {name_of(parent)} in the XML has no {name}.")
    return element


def text_of(parent: Element, name: str) -> str:
    """Return a child's trimmed text, or "" without that child."""
    return parent.findtext("{*}" + name, "").strip()


def required_text(parent: Element, name: str) -> str:
    if text := text_of(parent, name):
        return text
    raise InputError(f"A {name_of(parent)} in the XML has no {name}.")


def decimal(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text.strip()) else None


def number(text: str, name: str) -> Decimal:
    value = decimal(text)
    if value is None:
        raise InputError(f"{name} must be a number, but is {text[:40]!r}.")
    return value


def integer(parent: Element, name: str, default: int | None = None) -> int:
    if default is not None and not text_of(parent, name):
        return default
    value = number(required_text(parent, name), name)
    if abs(value) >= 2**31 or value % 1:
        raise InputError(f"{name} must be a whole number of at most 31 bits, but is {value}.")
    return int(value)


def answers_document(answers: Iterable[tuple[str, Iterable[tuple[str, str]]]]) -> str:
    """QuestionFormAnswers from each question's identifier and its (element, text) parts."""
    body = "".join(
        f"<Answer><QuestionIdentifier>{_ascii(identifier)}</QuestionIdentifier>"
        + "".join(f"<{tag}>{_ascii(text)}</{tag}>" for tag, text in parts)
        + "</Answer>"
        for identifier, parts in answers
    )
    return (
        '<?xml version="1.0" encoding="ASCII"?>'
        f'<QuestionFormAnswers xmlns="{SCHEMAS}2005-10-01/QuestionFormAnswers.xsd">'
        f"{body}</QuestionFormAnswers>"
    )


def _ascii(text: str) -> str:
    # Quotes stay bare: some clients hand the raw text of FreeText to a JSON parser.
    escaped = escape(NOT_XML.sub("\ufffd", text), quote=False).replace("\r", "&#13;")
    return escaped.encode("ascii", "xmlcharrefreplace").decode()
