from xml.dom import minidom

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.errors import InputError
from annotate.mturk.elements import answers_document
from annotate.mturk.xml import (
    answers_xml,
    checked_question_html,
    html_question,
    parse_answers,
    question_html,
)

AWKWARD = ["]]>", "]", ">", "<![CDATA[", "&amp;", "R&D", "a<b", '"', "é", "🐶", "𠮷", "\n", " "]
awkward_text = st.lists(st.sampled_from(AWKWARD), min_size=1).map("".join)


@given(awkward_text)
def test_a_page_survives_an_independent_parser_without_four_byte_characters(page):
    xml = html_question(page)

    (content,) = minidom.parseString(xml.encode()).getElementsByTagName("HTMLContent")

    assert "".join(node.data for node in content.childNodes) == page == question_html(xml)
    assert max(xml) <= "\uffff"


@given(awkward_text, st.sampled_from(["", "\r\n"]))
def test_the_short_cut_reads_what_the_parser_reads(page, ending):
    xml = html_question(page + ending)
    assert checked_question_html(xml) == question_html(xml)


def test_what_xml_cannot_hold_does_not_break_it():
    assert question_html(html_question("a\x0bb\uffff")) == "a&#11;b&#65535;"
    assert parse_answers(answers_xml({"a": "\x00\ud800"})) == {"a": "\ufffd\ufffd"}


@given(st.dictionaries(awkward_text, awkward_text | st.sampled_from(["", "\r\n"])))
def test_answers_survive_as_ascii(answers):
    xml = answers_xml(answers)
    assert xml.isascii()
    assert parse_answers(xml) == answers


def test_json_can_be_cut_from_the_raw_text():
    assert '<FreeText>{"a": 1}</FreeText>' in answers_xml({"output": '{"a": 1}'})


def test_selections_are_joined():
    xml = """
    <?xml version="1.0" encoding="ASCII"?><QuestionFormAnswers><Answer>
      <QuestionIdentifier>pets</QuestionIdentifier>
      <SelectionIdentifier>cat</SelectionIdentifier><SelectionIdentifier>é</SelectionIdentifier>
    </Answer></QuestionFormAnswers>"""
    assert parse_answers(xml) == {"pets": "cat|é"}


@pytest.mark.parametrize(
    "xml",
    [
        "",
        "<QuestionFormAnswers>",
        "<html/>",
        "<QuestionFormAnswers><Answer/></QuestionFormAnswers>",
        '<!DOCTYPE a [<!ENTITY b "c">]><QuestionFormAnswers/>',
    ],
)
def test_other_documents_are_refused(xml):
    with pytest.raises(InputError):
        parse_answers(xml)


@given(
    st.lists(st.tuples(st.sampled_from("abc&"), st.text("ab <&>\r\n|é", max_size=3)), max_size=4)
)
def test_plain_answers_read_as_a_parser_reads_them(pairs):
    document = answers_document((name, [("FreeText", value)]) for name, value in pairs)
    expected = {name: "|".join(v for n, v in pairs if n == name) for name, _ in pairs}

    assert parse_answers(document) == parse_answers(f"{document}<!-- -->") == expected
