from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.errors import StudyError
from annotate.mturk.xml import html_question
from annotate.questions.tables import Field
from annotate.tasks.model import parse_task
from annotate.tasks.render import render_page
from annotate.tasks.sample_pages import check_template
from annotate.tasks.scaffold import new_task

RELATIONS = new_task("relations")
MINIMAL = """{% for item in items %}
{{ item.p1 }} {{ item.p2 }}
{% for option in questions[0].options %}
<input type="radio" name="{{ input_name(item) }}" value="{{ option.key }}">
{% endfor %}
{% endfor %}"""


def edited(old, new):
    assert old in MINIMAL
    return parse_task(RELATIONS.toml_source, MINIMAL.replace(old, new))


def test_a_page_holds_the_display_fields_and_nothing_else():
    task = edited("{{ item.p2 }}", "{{ item|tojson }}")
    plain = {"p1": "hot", "p2": "cold"}
    assert render_page(task, [plain | {"id": "7", "label": "O"}]) == render_page(task, [plain])


def test_a_page_is_small_and_needs_nothing_from_outside():
    page = render_page(RELATIONS, [{"p1": "golden retriever", "p2": "animal"}] * 12)
    assert len(html_question(page).encode()) < 65_535 / 2
    assert "://" not in page


@given(st.text(st.characters() | st.sampled_from("\0\v\x1b\ud800\uffff]>")))
def test_any_text_can_be_published(text):
    page = render_page(RELATIONS, [{"p1": text, "p2": "kept"}])
    assert ">kept<" in ElementTree.fromstring(html_question(page).encode())[0].text


@pytest.mark.parametrize("name", ["items", "keys", "name", "position", "kind", "_x", "my text"])
def test_a_field_may_have_any_name(name):
    task = new_task("classify", fields=[Field(name=name)])
    check_template(task)
    assert ">the cell<" in render_page(task, [{name: "the cell"}])
    if name.isidentifier():
        dotted = parse_task(task.toml_source, f"<{{{{ items[0].{name} }}}}>")
        assert "<the cell>" in render_page(dotted, [{name: "the cell"}])


def test_a_missing_column_is_named():
    with pytest.raises(StudyError, match="no column 'p2'"):
        render_page(RELATIONS, [{"p1": "a"}])


@pytest.mark.parametrize(
    "shown",
    [
        "{{ item.p2|upper }}",
        "{{ item.p2|reverse }}",
        "{{ item['p2'][:2] }}",
        '<audio src="{{ item.p2 }}"></audio>',
        "{% if item.p2 %}{{ item.p2 }}{% endif %}",
    ],
)
def test_a_field_counts_as_shown_through_filters_and_markup(shown):
    check_template(edited("{{ item.p2 }}", shown))


@pytest.mark.parametrize(
    "unseen",
    [
        "",
        "{# {{ item.p2 }} #}",
        "<!-- {{ item.p2 }} -->",
        "{% if false %}{{ item.p2 }}{% endif %}",
        "{% if item.p2 %}yes{% endif %}",
        "{{ item.p2|length }}",
        '<input type="hidden" value="{{ item.p2 }}">',
        "<script>// {{ item.p2 }}</script>",
        "{{ items[0].p2 }}",
        "{% if loop.index < 11 %}{{ item.p2 }}{% endif %}",
    ],
)
def test_a_field_that_workers_cannot_see_is_refused(unseen):
    with pytest.raises(StudyError, match=r"task\.html never shows the field 'p2'"):
        check_template(edited("{{ item.p2 }}", unseen))


def test_an_image_printed_as_text_is_not_shown():
    task = new_task("classify", fields=[Field(name="p1", kind="image"), Field(name="p2")])
    with pytest.raises(StudyError, match=r"never shows the field 'p1'\. Put <img"):
        check_template(parse_task(task.toml_source, MINIMAL))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("item.p2", "item.label", ", line 2: item has no field 'label'"),
        ("item.p2", "p2", r", line 2: 'p2' is undefined. Write item\.p2"),
        ("item.p2", "item.p2|shout", ", line 2: .*shout"),
        ("item.p2", "1 / 0", ", line 2: ZeroDivisionError"),
        ("item.p2", "item.p2.__class__", ", line 2: SecurityError"),
        ("{{ item.p2 }}", "{{ item.p2 }", ", line 2: this is not valid Jinja"),
        ("{{ item.p2 }}", "{% include 'x.html' %}", ", line 2: TemplateNotFound"),
        ("option.key", "option.kee", ", line 4: .*Did you mean 'key'"),
        ("option.key", "option.name", ": the input relation_1 offers 'alternation'"),
        (".options", ".options[:7]", " has no input for option 'X'"),
        ("{{ input_name(item) }}", "relation_1", " has no input for question 'relation' on item 2"),
        ('type="radio"', 'type="checkbox"', " has no input"),
        ('type="radio"', 'type="radio" checked', ": .* a skipped item would count"),
        ("{{ item.p1 }}", "<form>{{ item.p1 }}", ": the page already has its <form>"),
    ],
)
def test_a_broken_template_is_explained(old, new, message):
    with pytest.raises(StudyError, match=rf"^task\.html{message}"):
        check_template(edited(old, new))
