"""The text box in real browsers."""

import base64

import pytest

from annotate.tasks.model import parse_task
from annotate.tasks.scaffold import new_task
from tests.questions.text.recordings import tone
from tests.support.accessibility import PHONE, SETUP, faults_of

pytestmark = pytest.mark.slow

TRANSCRIBE = new_task("transcribe")
CLIP = {"audio": "data:audio/wav;base64," + base64.b64encode(tone(1, seconds=20)).decode()}
TRANSLATE = """
name = "translate"
title = "Translate"
description = "Translate each sentence."
instructions = "Keep the meaning."
fields = ["text"]

[[questions]]
name = "arabic"
kind = "text"
prompt = "In Arabic?"
min_length = 3
max_length = 5

[[examples]]
item = { text = "a book" }
answers = { arabic = "كتاب" }

[[practice]]
item = { text = "a pen" }
answers = { arabic = "قلم" }
why = "One word is enough."
"""


def translation(extra=""):
    source = TRANSLATE.replace("max_length = 5", f"max_length = 5\n{extra}")
    return parse_task(source, TRANSCRIBE.html_source)


def test_a_page_is_transcribed_by_keyboard_alone(worker):
    worker.open(TRANSCRIBE, [CLIP, CLIP])
    page, playing = worker.page, "[...document.querySelectorAll('audio')].map((a) => !a.paused)"

    worker.press("a ? Escape")
    assert page.evaluate(playing) == [True, False]
    worker.press("Shift+Enter b Enter Escape")
    assert page.evaluate(playing) == [False, True]
    worker.press("Escape c Enter")
    assert page.evaluate(playing) == [False, False]
    worker.press("Enter")

    assert worker.posted() == {"transcript_1": "a?\r\nb", "transcript_2": "c"}


def test_the_page_counts_as_the_server_does(worker):
    task = translation()
    worker.open(task, [{"text": "a cat"}])
    box = worker.page.locator("main textarea")

    for text in (" ", "ab ", "a\nb", "😀😀", "a\nb\n😀", "\x85abcde\n", "abcde\ufeff", "abcdef"):
        box.fill(text)
        accepted = task.questions[0].parse(text.replace("\n", "\r\n"), {}) is not None
        assert box.evaluate("box => box.validity.valid") == accepted, text
    worker.page.get_by_role("button", name="Submit").click()

    assert worker.page.get_by_role("alert").inner_text() == "Characters over the limit: 1"
    assert box.input_value() == "abcdef"


def test_spaces_leave_an_optional_question_unanswered(worker):
    worker.open(translation("required = false"), [{"text": "a cat"}])

    worker.page.locator("main textarea").click()
    worker.press("Space Enter Enter")

    assert worker.posted() == {}


def test_practice_and_an_example_on_a_phone(new_worker):
    worker = new_worker(viewport=PHONE, has_touch=True, color_scheme="dark")
    page = worker.page
    page.add_init_script(SETUP)
    worker.open(translation(), [{"text": "a cat"}])
    assert "كتاب" in page.locator(".example").text_content()

    worker.tap_on(page.get_by_role("button", name="Try the practice"))
    page.locator("dialog textarea").fill("قلم")
    worker.tap_on(page.get_by_role("button", name="Check"))
    assert page.locator("dialog [role=status]").inner_text() == "Right.\nOne word is enough."
    assert faults_of(page, "text-practice") == []
    worker.tap_on(page.get_by_role("button", name="Finish"))
    worker.tap_on(page.locator("main textarea"))
    page.keyboard.insert_text("قطة")
    assert faults_of(page, "text-phone") == []
    worker.tap_on(page.get_by_role("button", name="Submit"))

    assert worker.posted() == {"arabic_1": "قطة"}
