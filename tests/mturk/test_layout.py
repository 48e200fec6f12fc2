import pytest

from annotate.mturk.layout import layout_question, placeholders
from annotate.mturk.xml import UnsupportedQuestionError, question_html


def test_known_names_are_filled_once_and_unescaped():
    template = "${a-1} ${2nd} ${a-1} <script>`${x.y} ${i}`</script>"
    page = question_html(layout_question(template, {"a-1": r"<b>${2nd}\1", "2nd": "🐶"}))
    assert r"<b>${2nd}\1 🐶 <b>${2nd}\1 <script>`${x.y} ${i}`</script>" in page
    assert placeholders(template) == ["a-1", "2nd", "i"]


@pytest.mark.parametrize(
    ("template", "wrapped"),
    [
        ("<input name=a>", True),
        ("<!-- <form> --><script>'<form>'</script><formula>", True),
        ("<FORM\naction=x></FORM>", False),
        ("<crowd-form></crowd-form>", False),
    ],
)
def test_only_a_template_without_a_form_is_given_one(template, wrapped):
    assert ('<form id="mturk_form"' in layout_question(template, {})) == wrapped


def test_an_unknown_crowd_element_is_named():
    with pytest.raises(UnsupportedQuestionError, match="<crowd-polygon>"):
        layout_question("<crowd-form><crowd-polygon>", {})


@pytest.mark.parametrize("overlay", ["'{ \"polygon\": {}}'", '"{&quot;polygon&quot;: {}}"'])
def test_an_overlay_that_cannot_be_drawn_is_named(overlay):
    with pytest.raises(UnsupportedQuestionError, match="polygon overlay"):
        layout_question(f"<crowd-form><crowd-image-classifier overlay={overlay}>", {})
