"""The crowd elements that borrow our widgets, and the required slider, in Chromium."""

import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from annotate.market import standalone_page
from annotate.mturk.layout import layout_question
from annotate.mturk.xml import question_html
from tests.market.site.test_questions_browser import accept, received, wait_until_saved

pytestmark = pytest.mark.slow

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="200"/>'
ROW = {"url": "data:image/svg+xml," + quote(SVG), "text": "🐶 Zoë's in &lt;b&gt;東京 NewYork"}
PEAR = "{label: 'Pear', left: 10, top: 20, width: 30, height: 40,}"
BOX = """<crowd-form FORMAT><crowd-bounding-box name="b" src="${url}" header="Box it"
  labels="['Pear', 'Fig']" MORE></crowd-bounding-box></crowd-form>"""


@pytest.fixture
def task(page):
    return page.frame_locator("#task")


@pytest.fixture
def work_on(page, task, market, site, publish, client):
    """Start on a template. The result submits it and gives the answers."""

    def start(template, **row):
        hit = publish(Question=layout_question(template, ROW | row))
        page.goto(market.invite(["ann"], base_url=site)[0].url)
        page.goto(f"{site}/hits/{hit['HITId']}")
        accept(page)

        def submit():
            task.get_by_role("button", name="Submit").click()
            answers = received(page, client, hit)
            return json.loads(answers["taskAnswers"])[0] if "taskAnswers" in answers else answers

        return submit

    return start


def is_held_back(task):
    return not task.locator("form").evaluate("form => form.checkValidity()")


def test_a_drawn_box_is_in_the_images_pixels_and_survives_a_reload(page, task, work_on, market):
    submit = work_on(BOX)
    expect(task.get_by_text("Boxes: 0")).to_be_visible()
    assert is_held_back(task)
    task.get_by_role("button", name="Fig").click()
    x, y, width, height = task.locator("img").bounding_box().values()
    page.mouse.move(x + width / 4, y + height / 4)
    page.mouse.down()
    page.mouse.move(x + width * 3 / 4, y + height / 2)
    page.mouse.up()
    wait_until_saved(page, market, "Fig")
    page.reload()
    expect(task.get_by_text("Boxes: 1")).to_be_visible()

    assert submit()["b"] == {
        "boundingBoxes": [{"height": 50, "label": "Fig", "left": 100, "top": 50, "width": 200}],
        "inputImageProperties": {"height": 200, "width": 400},
    }


def test_given_boxes_come_back_under_dotted_names(task, work_on):
    template = BOX.replace("FORMAT", 'answer-format="flatten-objects"')
    submit = work_on(template.replace("MORE", f'initial-value="[{PEAR},]"'))
    expect(task.get_by_text("Boxes: 1")).to_be_visible()
    assert submit() == {
        "b.boundingBoxes": '[{"height":40,"label":"Pear","left":10,"top":20,"width":30}]',
        "b.initialValueModified": "false",
        "b.inputImageProperties.height": "200",
        "b.inputImageProperties.width": "400",
    }


@pytest.mark.parametrize(("given", "url"), [(f"[{PEAR}]", "data:,"), ("[{", ROW["url"])])
def test_what_cannot_be_shown_cannot_be_answered(task, work_on, given, url):
    work_on(BOX.replace("MORE", f'initial-value="{given}"'), url=url)
    expect(task.get_by_role("alert")).to_contain_text("did not load")
    assert is_held_back(task)


def test_entities_need_no_form_and_count_code_points(page, task, work_on, market):
    submit = work_on("""<crowd-entity-annotation name="e" header="Mark" text="${text}"
      labels="[{'label': 'per', 'fullDisplayName': 'Someone's name'}, {label: 'loc'}]"
      initial-value="[{label: 'loc', startOffset: 20, endOffset: 24}]">
      <crowd-input name="topic" label="Topic"></crowd-input></crowd-entity-annotation>""")
    expect(task.locator("u")).to_have_text(
        ["🐶", "Zoë", "'", "s", "in", "<", "b", ">", "東", "京", "New", "York"]
    )
    task.get_by_role("button", name="Someone's name").click()
    task.get_by_text("Zoë", exact=True).click()
    task.get_by_label("Topic").fill("12 trips")
    wait_until_saved(page, market, "trips")
    page.reload()
    expect(task.locator(".passage b")).to_have_count(2)

    entities = [
        {"startOffset": 2, "endOffset": 5, "label": "per"},
        {"startOffset": 20, "endOffset": 24, "label": "loc"},
    ]
    assert submit() == {"e": {"entities": entities}, "topic": "12 trips"}


def test_multi_selects_give_lists_of_labels(page, task, work_on, market):
    submit = work_on("""<crowd-form>
      <crowd-classifier-multi-select name="mood" categories="['Glad', 'Sad, very', 'Calm']">
        <classification-target>${text}</classification-target></crowd-classifier-multi-select>
      <crowd-image-classifier-multi-select name="pets" src="${url}" categories="['Cat']"
        exclusion-category="{ text: 'No pet' }"></crowd-image-classifier-multi-select>
      </crowd-form>""")
    task.get_by_label("Calm").check()
    page.keyboard.press("2")
    task.get_by_label("Cat").check()
    task.get_by_label("Cat").uncheck()
    assert is_held_back(task)
    task.get_by_label("No pet").check()
    wait_until_saved(page, market, '"[]"')
    page.reload()
    expect(task.get_by_label("No pet")).to_be_checked()
    assert submit() == {"mood": {"labels": ["Sad, very", "Calm"]}, "pets": {"labels": []}}


def test_overlays_are_drawn_and_a_comment_is_sent(page, task, work_on, market):
    submit = work_on(
        """<crowd-form><crowd-image-classifier name="a" src="${url}" categories="['Tight']"
        overlay="{'boundingBox': {labels: ['Pear'], value: [${pear}]},}">
        <worker-comment link-text="Say why" header="Why?">Be brief.</worker-comment>
        </crowd-image-classifier>
        <crowd-image-classifier name="b" src="${url}" categories="['Neat']"
        overlay='{"semanticSegmentation": {"src": "${url}",
          "labelMappings": {"Sky": {"color": "#0000ff"}},}}'>
        <worker-comment></worker-comment></crowd-image-classifier></crowd-form>""",
        pear=PEAR,
    )
    box = task.get_by_label("Pear: from 10, 20 to 40, 60")
    expect(box.get_by_text("Pear")).to_be_visible()
    image = task.locator(".sheet img").bounding_box()
    assert box.bounding_box()["width"] / image["width"] == pytest.approx(30 / 400, abs=0.002)
    expect(task.get_by_text("Sky")).to_have_css("border-left-color", "rgb(0, 0, 255)")
    under, mask = task.locator(".crowd-mask img").all()
    assert under.bounding_box() == mask.bounding_box()
    task.get_by_label("Tight").check()
    task.get_by_label("Neat").check()
    task.get_by_text("Say why").click()
    task.get_by_label("Why?").fill("It fits")
    wait_until_saved(page, market, "It fits")
    page.reload()
    expect(task.get_by_label("Why?")).to_be_visible()
    assert submit() == {"a": {"label": "Tight", "workerComment": "It fits"}, "b": {"label": "Neat"}}


def test_a_required_slider_must_be_touched_even_for_its_minimum(page, task, work_on, market):
    submit = work_on("""<crowd-form><crowd-slider name="a" min="1" max="9" required></crowd-slider>
      <crowd-slider name="b" min="1" max="9" required></crowd-slider>
      <crowd-slider name="c" value="4" required></crowd-slider></crowd-form>""")
    expect(task.locator("output")).to_have_text(["\N{EN DASH}", "\N{EN DASH}", "4"])
    task.get_by_role("slider", name="a").fill("7")
    wait_until_saved(page, market, '"7"')
    page.reload()
    expect(task.locator("output").first).to_have_text("7")
    assert is_held_back(task)
    task.get_by_role("slider", name="b").click(position={"x": 4, "y": 8})
    assert submit() == {"a": 7, "b": 1, "c": 4}


def test_a_saved_preview_holds_the_widgets(page, tmp_path):
    file = tmp_path / "preview.html"
    file.write_text(standalone_page(question_html(layout_question(BOX, ROW))), encoding="utf-8")
    page.goto(file.as_uri())
    page.get_by_role("button", name="Add a box").click()
    expect(page.get_by_text("Boxes: 1")).to_be_visible()
    page.keyboard.press("x")
    expect(page.get_by_text("Boxes: 0")).to_be_visible()
    page.keyboard.press("n")
    expect(page.get_by_role("button", name="Submit")).to_be_focused()
    assert page.locator("crowd-bounding-box").evaluate("box => box.value.boundingBoxes") == []
