"""What a worker looks at: images, recordings, Markdown, Arabic, and the page's own words.

Set SCREENSHOTS to a folder to keep a picture of each page.
"""

import io
import json
import os
import re
from pathlib import Path

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from annotate.languages.language import Language
from annotate.questions.tables import Field
from annotate.tasks.introduction import render_introduction
from annotate.tasks.media import inline_address
from annotate.tasks.model import bundled_tasks, parse_task
from annotate.tasks.render import render_page
from annotate.tasks.scaffold import new_task
from tests.support import phrases
from tests.support.accessibility import OVERFLOWS, RUN, SETUP

pytestmark = pytest.mark.slow

MEDIA = Path(__file__).parents[1] / "data" / "media"
LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 375, "height": 667}
CHAT = f"""## Sorting
Use `sorted`, as [the manual](https://example.org) says. <script>alert(1)</script>

```python
{"names = sorted(names, key=str.casefold)  # " * 3}
```

| Way | In place |
|---|--:|
| sorted | no |
"""


def classify(kind, more="", **settings):
    settings = {"options": ["good", "bad"]} | settings
    task = new_task("classify", fields=[Field(name="raw_name", kind=kind)], **settings)
    return parse_task(task.toml_source + more, task.html_source)


def practice(value):
    item = f"item = {{ raw_name = {json.dumps(value)} }}"
    return f'[[practice]]\n{item}\nanswers = {{ label = "good" }}\nwhy = "12"\n'


def screenshot():
    image, file = Image.new("RGB", (1170, 2532), "#dfe8f5"), io.BytesIO()
    for top in range(0, 2532, 120):
        ImageDraw.Draw(image).text((40, top), f"Small print at {top} " * 3, "black", font_size=44)
    image.save(file, "PNG")
    return inline_address(file.getvalue(), "image/png")


@pytest.fixture
def judge(worker, request):
    """`judge(name)` runs axe on a laptop and on a phone."""
    page = worker.page
    page.add_init_script(SETUP)

    def run(name):
        for device, size in (("phone", PHONE), ("laptop", LAPTOP)):
            page.set_viewport_size(size)
            assert page.evaluate(RUN) == []
            assert not page.evaluate(OVERFLOWS)
            if folder := os.environ.get("SCREENSHOTS"):
                browser = request.node.callspec.params["new_context"]
                page.screenshot(path=f"{folder}/{name}-{device}-{browser}.png")

    return run


def width(image):
    return image.bounding_box()["width"]


def test_an_image_is_legible_and_zooms_by_keyboard_and_mouse(worker, judge):
    page = worker.page
    worker.open(classify("image"), [{"raw_name": screenshot()}])
    judge("image")
    small, large = page.get_by_role("button", name="The image to label"), page.locator("dialog img")
    assert width(small) >= 375
    small.press("Enter")
    assert width(large) == 1170
    worker.press("1 + + -")
    assert width(large) == 1755
    judge("viewer")
    worker.press("Escape")
    expect(small).to_be_focused()
    assert worker.chosen() == []

    small.click()
    page.mouse.move(600, 500)
    page.mouse.down()
    page.mouse.move(600, 200)
    page.mouse.up()
    assert page.locator(".stage").evaluate("stage => stage.scrollTop") == pytest.approx(300, abs=1)
    page.get_by_role("button", name="Zoom out").click()
    assert width(large) == 780
    page.get_by_role("button", name="Close").click()
    expect(large).to_be_hidden()


def test_an_image_zooms_by_touch_inside_the_practice(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True)
    page, image = worker.page, screenshot()
    worker.open(classify("image", practice(image)), [{"raw_name": image}])
    worker.tap_on(page.get_by_role("button", name="Try the practice"))
    worker.tap_on(page.locator(".exercise img"))
    large = page.locator(".stage img")
    before = width(large)
    worker.tap_on(page.get_by_role("button", name="Zoom in"))
    assert width(large) == pytest.approx(before * 1.5, abs=1)
    for event, finger, x in (("down", 7, 100), ("down", 8, 200), ("move", 8, 300)):
        touch = {"pointerId": finger, "pointerType": "touch", "clientX": x, "clientY": 300}
        large.dispatch_event(f"pointer{event}", touch)
    assert width(large) == pytest.approx(before * 3, abs=2)
    worker.press("Escape")
    expect(large).to_be_hidden()
    expect(page.locator(".exercise")).to_be_visible()


def test_markdown_shows_code_and_tables_and_runs_nothing(worker, judge):
    worker.open(classify("markdown"), [{"raw_name": CHAT}])
    item = worker.page.locator(".item")
    assert item.locator("pre code, table, a[target=_blank]").count() == 3
    assert "<script>alert(1)</script>" in item.inner_text()
    judge("markdown")


@pytest.mark.parametrize(("kind", "name"), [("audio", "tone.mp3"), ("video", "vp9.webm")])
def test_a_hosted_recording_loads_in_the_sandbox(worker, judge, new_lab, tmp_path, kind, name):
    (tmp_path / "in.csv").write_text(f"{kind}\n{MEDIA / name}\n")
    lab = new_lab(source=tmp_path / "in.csv", create={"task": "classify", "options": ["a", "b"]})
    lab.study.publish()
    (address,) = re.findall(r'src="(/media/\w+)"', lab.hits()[0]["Question"])
    rows = [{"raw_name": lab.site + address}, {"raw_name": f"{lab.site}/media/gone"}]
    worker.open(classify(kind), rows)
    player = worker.page.locator(kind).first
    expect(player).not_to_have_js_property("readyState", 0)
    assert player.evaluate("player => player.seekable.end(0)") > 0.4
    expect(worker.page.get_by_text("did not load")).to_have_count(1)
    judge(kind)


def test_arabic_runs_right_to_left(worker, judge):
    task = classify("text", options=["إيجابي", "سلبي", "محايد"], prompt="ما رأي الكاتب؟")
    texts = {
        "@user_name هذا الفيلم رائع!": "rtl",
        "https://example.org/a-long-address خبر جيد.": "rtl",
        "RT @user: لم يعجبني الطعام.": "rtl",
        "@user The word سلام means peace.": "ltr",
    }
    worker.open(task, [{"raw_name": text} for text in texts])
    ways = "all => all.map((each) => getComputedStyle(each).direction)"
    assert worker.page.locator(".text").evaluate_all(ways) == list(texts.values())
    assert worker.page.locator(".text").all_inner_texts() == list(texts)
    first, second = (worker.page.locator("label").nth(n).bounding_box()["x"] for n in (0, 1))
    assert first > second
    judge("arabic")


def test_the_layout_runs_the_way_of_the_title(worker):
    task = classify("text")
    toml = task.toml_source.replace(task.title, "اختر التصنيف")
    worker.open(parse_task(toml, task.html_source), [{"raw_name": "a"}])
    title, count = (worker.page.locator(part).bounding_box()["x"] for part in ("h1", "output"))
    assert title > count


def test_a_caption_shows_and_a_column_name_does_not(worker):
    fields = [Field(name="user_msg", caption="Question"), Field(name="model_out")]
    worker.open(new_task("classify", fields=fields), [{"user_msg": "a", "model_out": "b"}])
    assert worker.page.inner_text("#item-1").split() == ["Question", "a", "b"]


LISTEN = "window.told = []; addEventListener('message', ({data}) => told.push(data.annotate))"


@pytest.mark.parametrize("name", bundled_tasks())
def test_an_introduction_without_practice_is_done_at_once(worker, judge, tmp_path, name):
    task = new_task(name)
    worker.page.add_init_script(LISTEN)
    worker.show(render_introduction(task, tmp_path, inline_address))
    assert worker.page.locator(".example").count() == len(task.examples)
    assert worker.page.locator("form, input").count() == 0
    assert "introduced" in worker.page.evaluate("told")
    judge(f"introduction-{name}")


def test_an_introduction_is_done_when_the_practice_is_finished(worker, judge, tmp_path):
    page = worker.page
    page.add_init_script(LISTEN)
    worker.show(render_introduction(classify("markdown", practice(CHAT)), tmp_path, None))
    judge("introduction")
    for last in ("Close", "Finish"):
        assert "introduced" not in page.evaluate("told")
        page.get_by_role("button", name="Start the practice").click()
        page.get_by_label("bad").check()
        page.get_by_role("button", name="Check").click()
        judge("practice")
        page.get_by_role("button", name=last, exact=True).click()
    assert (
        page.evaluate("new Promise((done) => setTimeout(done, 0, told))").count("introduced") == 1
    )


WORDS = """function words(root) {
    return [...root.querySelectorAll(":not(script, style, kbd, title)")]
        .flatMap((each) => [
            ...[...each.childNodes].filter((node) => node.nodeType === 3).map((node) => node.data),
            each.alt, each.title, each.ariaLabel,
            ...(each.shadowRoot ? words(each.shadowRoot) : []),
        ]);
}"""


def test_every_word_of_the_pages_own_is_translated(worker):
    """The task is all digits, and the language puts its phrases in brackets."""
    found = {message.id for message in phrases.template() if isinstance(message.id, str)}
    given = json.dumps({"code": "es", "phrases": {phrase: f"[{phrase}]" for phrase in found}})
    image = screenshot()
    toml = f"""
        name = "a"
        title = "1"
        description = "2"
        instructions = "3"
        fields = [{{ name = "raw_name", kind = "image" }}]
        [[questions]]
        name = "label"
        prompt = "4"
        options = [{{ name = "good", text = "5" }}, 6]
        {practice(image)}"""
    task = parse_task(toml, new_task("classify").html_source)
    html = render_page(task, [{"raw_name": image}, {"raw_name": "/gone"}], preview=True)
    site = f'<script type="application/json" id="annotate-phrases">{given}</script>'
    worker.show(html.replace("<head>", f"<head>{site}"))
    page = worker.page
    page.click("[type=submit]")
    page.click(".open")
    page.locator(".exercise input").last.check()
    page.click(".next")
    page.click(".exercise img")

    words = " ".join(filter(None, page.evaluate(f"() => ({WORDS})(document)")))

    assert "[Not quite. The answer is “5”.]" in words
    assert "[Zoom in]" in words
    assert re.findall("[A-Za-z]+", re.sub(r"\[.*?\]", "", words)) == []
    assert "HIT" not in words


def test_a_page_carries_its_studys_language(worker):
    language = Language("ar", {})
    worker.open(classify("text"), [{"raw_name": "a"}], language=language)
    assert worker.page.evaluate("[document.dir, annotateLanguage.code]") == ["rtl", "ar"]
