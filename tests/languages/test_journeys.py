"""A worker goes from a link to a receipt in a real browser, and every page on the way is judged."""

import io
import re

import pytest
from babel.messages.pofile import read_po

from annotate.languages import catalogs
from annotate.study.folder.wording import load_languages
from tests.support.accessibility import LAPTOP, PHONE, SETUP, faults_of
from tests.support.lab import write_csv

pytestmark = pytest.mark.slow

TASK = """
name = "classify"
title = "{title}"
description = "{about}"
instructions_format = "markdown"
instructions = "**{title}**: {about}"
fields = [{{ name = "text", kind = "text" }}]
questions = [{{ name = "label", prompt = "{prompt}", options = ["{yes}", "{no}"] }}]
examples = [{{ item = {{ text = "{item} 7" }}, answers = {{ label = "{yes}" }}, why = "{about}" }}]
practice = [{{ item = {{ text = "{item} 8" }}, answers = {{ label = "{no}" }}, why = "{about}" }}]
entry_test = {{ items = [{{ item = {{ text = "{item} 9" }}, answers = {{ label = "{yes}" }} }}] }}
"""
CONTENT = {
    "ar": "هل الرأي إيجابي|اقرأ كل رأي ثم اختر.|هل هو إيجابي؟|نعم|لا|@user كان الطعام رائعًا!|ليلى",
    "es": "Opiniones|Lee cada opinión y elige.|¿Es positiva?|sí|no|La comida fue estupenda|Inés",
    "ru": "Отзывы|Прочтите отзыв и выберите.|Он хороший?|да|нет|Еда была отличной|Юлия",
}
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
SHOWN = """() => {
    const within = (root) => [...root.querySelectorAll("*")].flatMap(
        (each) => [each, ...(each.shadowRoot ? within(each.shadowRoot) : [])]);
    const own = (each) => [...each.childNodes].filter((n) => n.nodeType === 3).map((n) => n.data);
    const labels = ["aria-label", "alt", "title", "placeholder"];
    return within(document)
        .filter((each) => !each.closest("script, style, kbd, .languages a, .code"))
        .flatMap((each) => [...own(each), ...labels.map((name) => each.getAttribute(name) ?? "")])
        .join(" ");
}"""


def pseudo_catalog():
    """Every phrase in Cyrillic letters, filed as Russian so that dates and units are too."""
    catalog = read_po(io.StringIO(catalogs.text_to_fill("", "ru", "ru.po")))
    for message in list(catalog)[1:]:
        parts = re.split(r"(\{\w+\})", catalogs.forms(message.id)[-1])
        parts[::2] = (part.lower().translate(CYRILLIC) for part in parts[::2])
        text = "".join(parts)
        message.string = (text,) * catalog.num_plurals if message.pluralizable else text
    return catalogs.po_text(catalog)


@pytest.fixture
def study_in(new_lab, tmp_path):
    def make(code):
        names = "title", "about", "prompt", "yes", "no", "item", "worker"
        words = dict(zip(names, CONTENT[code].split("|"), strict=True))
        rows = [["text"], *([f"{words['item']} {n}"] for n in range(4))]
        lab = new_lab(
            source=write_csv(tmp_path / "items.csv", rows),
            create={"task": "classify", "options": [words["yes"], words["no"]], "votes": 1},
            items_per_hit=2,
            language=code,
        )
        (lab.folder / "task.toml").write_text(TASK.format(**words), "utf-8")
        (lab.folder / "consent.md").write_text("## {title}\n\n- {about}".format(**words), "utf-8")
        if code == "ru":
            lab.study.translate(code).write_text(pseudo_catalog(), "utf-8")
        lab.study.publish()
        lab.words, lab.language = words, load_languages(lab.folder, code)[0][code]
        return lab

    return make


class Worker:
    """Uses a mouse. `look` is given the page and a name for it."""

    def __init__(self, context, lab, look):
        context.add_init_script(SETUP)
        self.page, self.lab, self._look = context.new_page(), lab, look
        self.task, self.faults = self.page.frame_locator("#task"), []

    def look(self, name):
        self.page.wait_for_load_state()
        self.faults += self._look(self.page, f"{self.lab.language.code}-{name}")

    def control(self, english, within=None):
        name, scope = self.lab.language.gettext(english).unescape(), within or self.page
        button, link = (
            scope.get_by_role(role, name=name, exact=True) for role in ("button", "link")
        )
        return button.or_(link).first

    def go(self, english, name=None, within=None):
        with self.page.expect_navigation():
            self.use(self.control(english, within))
        if name:
            self.look(name)

    def use(self, control, key="Enter"):
        control.click()

    def answer_items(self):
        for option in self.task.locator(".item").get_by_label(self.lab.words["yes"]).all():
            self.page.wait_for_timeout(1200)  # The time to read an item.
            self.use(option)

    def come_in(self):
        page, words = self.page, self.lab.words
        page.goto(self.lab.study.invite_class(words["title"], places=2, base_url=self.lab.site))
        self.look("class")
        self.use(page.locator("[name=name]"), "End")
        page.keyboard.type(words["worker"])
        self.go("Join", "joined")
        self.go("I have saved it", "home")
        self.go("Start", "consent")
        self.go("I agree, start", "introduction")
        self.use(self.control("Start the practice", self.task))
        self.use(self.task.get_by_role("radio").first, "Space")
        self.use(self.control("Check", self.task))
        self.look("practice")
        self.use(self.control("Finish", self.task))
        self.go("Go on to the test", "before-test")
        self.go("Start the test", "test")
        self.use(page.get_by_role("radio").first, "Space")
        self.go("Send my answers", "passed")
        self.go("Start work", "work")

    def work(self):
        for name in ("second-task", "done"):
            self.answer_items()
            self.go("Submit", name, self.task)
        assert self.lab.study.votes()["label"].tolist() == [self.lab.words["yes"]] * 4

    def leave(self):
        self.go("History", "history")
        self.go("Account", "account")
        self.go("Close your account and erase your answers", "close")
        self.use(self.page.get_by_role("checkbox"), "Space")
        self.go("Close and erase", "receipt")
        (account,) = self.lab.study.payouts()
        assert self.page.locator(".code").inner_text() in account.name


class OnAPhone(Worker):
    def use(self, control, key=None):
        control.tap()


class AtAKeyboard(Worker):
    def use(self, control, key="Enter"):
        for _ in range(60):
            if control.evaluate("(it) => it.matches(':focus') && it.ownerDocument.hasFocus()"):
                return self.page.keyboard.press(key)
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {control}.")

    def answer_items(self):
        for done in range(2):
            self.page.wait_for_timeout(1200)
            self.page.keyboard.press("1")
            self.task.locator(".item :checked").nth(done).wait_for(state="attached")


def test_in_arabic_on_a_phone(browser, study_in):
    with browser.new_context(viewport=PHONE, has_touch=True, is_mobile=True) as phone:
        worker = OnAPhone(phone, study_in("ar"), faults_of)
        worker.come_in()
        for part in (worker.page.locator("body"), worker.task.locator(".item label").first):
            assert part.evaluate("(it) => getComputedStyle(it).direction") == "rtl"
        worker.work()
        worker.leave()
    assert worker.faults == []


def test_in_spanish_by_keyboard_alone(new_context, study_in):
    worker = AtAKeyboard(new_context(viewport=LAPTOP), study_in("es"), faults_of)
    worker.come_in()
    worker.work()
    worker.leave()
    assert worker.faults == []


def english_on(page, name):
    shown = " ".join(frame.evaluate(SHOWN) for frame in page.frames)
    return [
        f"{name}: {word}" for word in re.findall(r"\b[A-Za-z][a-z]+\b", shown) if word != "annotate"
    ]


def test_a_pseudo_language_leaves_no_english(new_context, study_in):
    lab = study_in("ru")
    worker = Worker(new_context(viewport=LAPTOP), lab, english_on)
    worker.come_in()
    worker.control("Submit", worker.task).click()
    worker.look("unanswered")
    worker.page.goto(lab.site + worker.control("Report a problem").get_attribute("href"))
    worker.look("report")
    worker.page.go_back()
    worker.work()
    first, second = lab.assignments()
    lab.api.reject_assignment(AssignmentId=first["AssignmentId"], RequesterFeedback="Нет.")
    lab.study.review()
    lab.study.bonus([second["WorkerId"]], "1.00", "Спасибо.")
    for path in ("/inbox", "/qualifications", f"/work/{first['AssignmentId']}", "/no", "/history"):
        worker.page.goto(lab.site + path)
        worker.look(path)
    worker.go("Appeal", "appeal")
    worker.go("Account")
    worker.go("Withdraw", "withdraw")
    worker.leave()

    assert worker.faults == []
    worker.page.goto(f"{worker.page.url}?language=en")
    assert "en: receipt" in english_on(worker.page, "en")
