"""The XML documents that carry a HIT's page and an assignment's answers."""

import ipaddress
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from annotate.errors import InputError
from annotate.mturk import elements
from annotate.mturk.elements import NOT_XML, SCHEMAS, name_of
from annotate.mturk.elements import UnsupportedQuestionError as UnsupportedQuestionError
from annotate.mturk.markup import check_crowd_elements
from annotate.mturk.question_form import parse_form
from annotate.network import is_loopback

HTML_QUESTION = "HTMLQuestion"
EXTERNAL_QUESTION = "ExternalQuestion"
QUESTION_FORM = "QuestionForm"

_OPENING = f'<HTMLQuestion xmlns="{SCHEMAS}2011-11-11/HTMLQuestion.xsd"><HTMLContent><![CDATA['
_FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]+")
_ROOT = re.compile(r"(?:[\ufeff\s]|<\?.*?\?>|<!--.*?-->)*+<(?:[^\s:>]+:)?(\w+)", re.DOTALL)
# What our market writes when nothing needs escaping: read ten times faster than by a parser.
_PLAIN_ANSWER = re.compile(
    "<Answer><QuestionIdentifier>([ -%'-;=?-~]*+)</QuestionIdentifier>"
    "<FreeText>([ -%'-;=?-~]*+)</FreeText></Answer>"
)
_ANSWERS_END = "</QuestionFormAnswers>"
_ANSWERS_START = elements.answers_document([]).removesuffix(_ANSWERS_END)
_HOST = re.compile(r"([a-z0-9-]+\.)*(?!0x)[0-9-]*[a-z][a-z0-9-]*")


class CheckedQuestion(NamedTuple):
    kind: str
    external_url: str | None


def check_question(xml: str) -> CheckedQuestion:
    """Refuse now whatever the worker site could not show later."""
    root = elements.parse(xml, HTML_QUESTION, EXTERNAL_QUESTION, QUESTION_FORM)
    kind = name_of(root)
    if kind == EXTERNAL_QUESTION:
        return CheckedQuestion(kind, _external_url(elements.required_text(root, "ExternalURL")))
    if kind == HTML_QUESTION:
        check_crowd_elements(question_html(xml))
    elif parse_form(xml).page:
        raise InputError("A HIT's QuestionForm cannot hold <HTMLContent>. Send an HTMLQuestion.")
    return CheckedQuestion(kind, None)


def question_kind(xml: str) -> str:
    """The name of a checked question's root element, without parsing the rest."""
    root = _ROOT.match(xml)
    return root[1] if root else ""


def html_question(html: str) -> str:
    """Wrap a page as an HTMLQuestion whose frame fits the window.

    Amazon refuses four-byte characters, so they become XML references between CDATA sections,
    which keeps them right inside scripts too. What XML cannot hold becomes an HTML reference.
    """
    content = NOT_XML.sub(_references, html).replace("]]>", "]]]]><![CDATA[>")
    content = _FOUR_BYTES.sub(lambda run: f"]]>{_references(run)}<![CDATA[", content)
    return f"{_OPENING}{content}]]></HTMLContent><FrameHeight>0</FrameHeight></HTMLQuestion>"


def question_html(xml: str) -> str:
    """Return the page that an HTMLQuestion holds."""
    content = elements.parse(xml, HTML_QUESTION).find("{*}HTMLContent")
    if content is None or len(content) or not content.text:
        raise InputError("Expected an HTMLQuestion whose HTMLContent holds the page as CDATA.")
    return content.text


def checked_question_html(xml: str) -> str:
    """`question_html` for XML that passed `check_question`: one plain CDATA needs no parser."""
    end = xml.find("]]>")
    if xml.startswith(_OPENING) and xml.startswith("]]></HTMLContent>", end) and "\r" not in xml:
        return xml[len(_OPENING) : end]
    return question_html(xml)


def answers_xml(answers: Mapping[str, str]) -> str:
    """Write form fields as QuestionFormAnswers; what XML cannot hold becomes U+FFFD."""
    return elements.answers_document(
        (name, [("FreeText", value)]) for name, value in answers.items()
    )


def parse_answers(xml: str) -> dict[str, str]:
    """Read QuestionFormAnswers. Several values for one question are joined with "|"."""
    parts = _PLAIN_ANSWER.split(xml)
    plain = dict(zip(parts[1::3], parts[2::3], strict=True))
    if parts[::3] == [_ANSWERS_START, *[""] * (len(plain) - 1), _ANSWERS_END]:
        return plain
    values: dict[str, list[str]] = {}
    for answer in elements.parse(xml, "QuestionFormAnswers").iterfind("{*}Answer"):
        name = answer.findtext("{*}QuestionIdentifier")
        if name is None:
            raise InputError("An Answer in the XML has no QuestionIdentifier.")
        values.setdefault(name, []).extend(
            part.text or ""
            for part in answer
            if name_of(part) in ("FreeText", "SelectionIdentifier", "OtherSelectionText")
        )
    return {name: "|".join(parts) for name, parts in values.items()}


def _external_url(url: str) -> str:
    """The address with its host as browsers write it, so that it can go in a content policy."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode().removesuffix(".")
        port = parts.port
    except ValueError as error:
        raise InputError(f"The ExternalURL {url[:200]!r} is not an address: {error}.") from error
    if "@" in parts.netloc or not (_HOST.fullmatch(host) or _is_ipv4(host)):
        raise InputError(
            f"The ExternalURL {url[:200]!r} needs a host name or an IPv4 address, and no password."
        )
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(f"//{host}")):
        raise UnsupportedQuestionError(
            f"The ExternalURL {url[:200]!r} must use https; only localhost may use http."
        )
    usual_port = port in (None, {"https": 443, "http": 80}[parts.scheme])
    return parts._replace(netloc=host if usual_port else f"{host}:{port}").geturl()


def _is_ipv4(host: str) -> bool:
    try:
        ipaddress.IPv4Address(host)
    except ValueError:
        return False
    return True


def _references(match: re.Match[str]) -> str:
    return "".join(f"&#{ord(character)};" for character in match[0])
