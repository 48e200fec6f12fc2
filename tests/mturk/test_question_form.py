import pytest

from annotate.errors import InputError
from annotate.mturk.answer_key import parse_answer_key
from annotate.mturk.question_form import form_answers_xml, parse_form, read_answers
from annotate.mturk.xml import UnsupportedQuestionError, check_question, question_kind
from tests.mturk.forms import SURVEY, choice, form, question, text

NUMBER = text('<IsNumeric minValue="1" maxValue="9"/>')
LENGTH = text('<Length minLength="2" maxLength="3"/>')
PATTERN = text('<AnswerFormatRegex regex="b+" flags="i" errorText="Needs a b."/>')


def answer(specification, *values, required=True):
    asked = parse_form(form(question("q", specification, required=required)))
    return read_answers(asked, [("q", value) for value in values])


@pytest.mark.parametrize(
    ("specification", "good", "bad", "fault"),
    [
        (text(), ["x"], [" "], "Please answer"),
        (NUMBER, ["1"], ["0.99"], "at least 1"),
        (NUMBER, ["9.0"], ["10"], "at most 9"),
        (NUMBER, ["2.5"], ["nan"], "Give a number"),
        (LENGTH, ["ab"], ["🐶"], "at least 2"),
        (LENGTH, ["🐶🐶🐶"], ["abcd"], "at most 3"),
        (PATTERN, ["aBc"], ["ac"], "Needs a b."),
        (choice("a b"), ["a"], ["c"], "options shown"),
        (choice("a b"), ["b"], ["a", "b"], "at most 1"),
        (choice("a b c", 2, 3), ["a", "c"], ["a", "a"], "at least 2"),
    ],
)
def test_constraints(specification, good, bad, fault):
    assert answer(specification, *good) == {"q": good}
    with pytest.raises(InputError, match=f"Question 1: .*{fault}"):
        answer(specification, *bad)


def test_an_optional_question_may_be_skipped_and_a_slow_pattern_costs_the_worker_nothing():
    assert answer(NUMBER, "", required=False) == {}
    slow = text('<AnswerFormatRegex regex="^(a|aa|a?a)+$"/>')
    assert answer(slow, "a" * 200 + "!") == {"q": ["a" * 200 + "!"]}


def test_selections_and_other_text_have_their_own_elements():
    survey = parse_form(SURVEY)
    fields = [("size", "small"), ("pets", "cat"), ("other:pets", "é<"), ("age", "20"), ("x", "y")]
    xml = form_answers_xml(survey, read_answers(survey, fields))
    assert xml.count("<Answer>") == 3
    assert (
        "<QuestionIdentifier>pets</QuestionIdentifier><SelectionIdentifier>cat</SelectionIdentifier>"
        "<OtherSelectionText>&#233;&lt;</OtherSelectionText>"
    ) in xml
    assert "<FreeText>20</FreeText>" in xml


def test_a_question_may_share_its_name_with_a_field_of_the_page():
    asked = parse_form(form(question("assignmentId", text())))
    fields = [("assignmentId", "SECRET"), (asked.questions[0].field, "mine")]
    assert read_answers(asked, fields) == {"assignmentId": ["mine"]}


def page(html):
    return f"<HTMLQuestion><HTMLContent><![CDATA[{html}]]></HTMLContent></HTMLQuestion>"


def external(url):
    return f"<ExternalQuestion><ExternalURL>{url}</ExternalURL></ExternalQuestion>"


@pytest.mark.parametrize(
    ("xml", "named"),
    [
        (page("<crowd-form><CROWD-Polygon name=a>"), "<crowd-polygon>"),
        (form(question("q", "<FileUploadAnswer/>")), "FileUploadAnswer"),
        (form(question("q", text(), "<EmbeddedBinary/>")), "EmbeddedBinary"),
        (form(question("q", text(), "<FormattedContent>&lt;iframe></FormattedContent>")), "iframe"),
        (external("http://example.org/"), "https"),
    ],
)
def test_what_the_site_cannot_show_is_named(xml, named):
    with pytest.raises(UnsupportedQuestionError, match=named):
        check_question(xml)


@pytest.mark.parametrize(
    "xml",
    [
        form(),
        form(question("q", text()), question("q", text())),
        form(question("q", choice("a a"))),
        form(question("q", choice("a b", 3, 3))),
        form(question("q", text('<Length minLength="5" maxLength="4"/>'))),
        form(question("q", text('<AnswerFormatRegex regex="("/>'))),
        form(question("q", text('<AnswerFormatRegex regex="((a{999}){999}){999}"/>'))),
        *map(external, ["javascript:alert(1)", "https://a;b/", "https://u:p@a.org/", "/task"]),
        *map(external, ["https://a.org:x/", "https://*.org/", "https://2130706433/", ""]),
    ],
)
def test_a_question_that_nobody_could_answer_is_refused(xml):
    with pytest.raises(InputError):
        check_question(xml)


def test_good_questions_are_told_apart():
    quiet = page("<!-- <crowd-line> --><script>'<crowd-line>'</script><a title='<crowd-line>'>")
    for xml, expected in [
        (quiet, ("HTMLQuestion", None)),
        (f'\ufeff<?xml version="1.0"?>\n<!-- <a> -->{SURVEY}', ("QuestionForm", None)),
        (external("https://É.org:443/a?b#c"), ("ExternalQuestion", "https://xn--9ca.org/a?b#c")),
    ]:
        assert check_question(xml) == expected
        assert question_kind(xml) == expected[0]


def key(mapping="", name="pets", selections=("cat", "dog")):
    chosen = "".join(f"<SelectionIdentifier>{each}</SelectionIdentifier>" for each in selections)
    xml = (
        f"<AnswerKey><Question><QuestionIdentifier>{name}</QuestionIdentifier><AnswerOption>"
        f"{chosen}<AnswerScore>5</AnswerScore></AnswerOption><DefaultScore>-1</DefaultScore>"
        f"</Question>{mapping and f'<QualificationValueMapping>{mapping}'}"
        f"{mapping and '</QualificationValueMapping>'}</AnswerKey>"
    )
    return parse_answer_key(xml, parse_form(SURVEY))


@pytest.mark.parametrize(
    ("mapping", "right", "wrong"),
    [
        ("", 5, -1),
        (
            "<PercentageMapping><MaximumSummedScore>8</MaximumSummedScore></PercentageMapping>",
            63,
            -12,
        ),
        ("<ScaleMapping><SummedScoreMultiplier>2.2</SummedScoreMultiplier></ScaleMapping>", 11, -2),
        (
            "<RangeMapping><SummedScoreRange><InclusiveLowerBound>3</InclusiveLowerBound>"
            "<InclusiveUpperBound>5</InclusiveUpperBound><QualificationValue>70</QualificationValue>"
            "</SummedScoreRange><OutOfRangeQualificationValue>7</OutOfRangeQualificationValue>"
            "</RangeMapping>",
            70,
            7,
        ),
    ],
)
def test_only_the_exact_selections_score(mapping, right, wrong):
    score = key(mapping).score
    assert score({"pets": ["dog", "cat"]}) == right
    assert score({"pets": ["cat"]}) == score({"pets": ["cat", "dog", "fish"]}) == score({}) == wrong


@pytest.mark.parametrize("change", [{"name": "age"}, {"name": "typo"}, {"selections": ["cow"]}])
def test_a_key_that_no_worker_could_match_is_refused(change):
    with pytest.raises(InputError, match="AnswerKey"):
        key(**change)
