"""The shipped catalogs are whole and current, and a requester's own are checked."""

import re

import jinja2
import pytest

from annotate.errors import InputError
from annotate.languages import catalogs
from annotate.languages.language import Languages
from annotate.market.rules.refusals import Refusal
from annotate.messages import phrase
from tests.support import phrases

PAGES = sorted((phrases.CHECKOUT / "annotate/market/site/pages").glob("*.html"))


def test_the_catalogs_hold_exactly_the_phrases_of_the_code():
    stale = [path.name for path, text in phrases.files().items() if path.read_text("utf-8") != text]
    assert stale == [], "Run `make phrases`, and translate what it adds."


@pytest.mark.parametrize("code", ["es", "fr", "de", "pt", "zh", "ja", "hi", "ar"])
def test_every_phrase_is_translated(code):
    translations = catalogs.compiled(catalogs.shipped_text(code), code, code)
    translated = {key[0] if isinstance(key, tuple) else key for key in translations._catalog}
    assert {catalogs.forms(each.id)[0] for each in catalogs.phrases()} - translated == set()
    assert Languages()[code].is_model_translated


def test_no_phrase_says_hit():
    assert [each.id for each in catalogs.phrases() if re.search(r"\bHITs?\b", str(each.id))] == []


def words_outside_the_catalog(template):
    template = re.sub("{% block layout %}.*?{% endblock %}", "", template)
    parts = jinja2.Environment().parse(template).find_all(jinja2.nodes.TemplateData)
    html = "".join(part.data for part in parts)
    labels = re.findall(r'(?:aria-label|alt|title|placeholder)="([^"]*)"', html)
    text = re.sub(r'<script>.*?</script>|<[^>]*>|&\w+;|[\w-]+="[^"]*"', " ", html)
    return set(re.findall("[A-Za-z]{2,}", " ".join([text, *labels]))) - {"annotate"}


def test_no_page_has_words_of_its_own():
    assert words_outside_the_catalog('<a title="Go">{{ _("Work") }} now</a>') == {"Go", "now"}
    words = {page.name: words_outside_the_catalog(page.read_text("utf-8")) for page in PAGES}
    assert {name: left for name, left in words.items() if left} == {}


def test_every_refusal_is_known_again():
    arabic = Languages()["ar"]
    texts = {text for refusal in Refusal for text in (refusal.title, *refusal.sentences)}
    assert [text for text in texts if arabic.recognise(text) == text] == []


def test_stored_text_is_translated_with_its_values_and_other_text_stays():
    spanish = Languages()["es"]
    subject = spanish.recognise(phrase("A bonus for you: {amount}", amount="EUR 1234.50"))
    assert "bonus for" not in subject
    assert "1.234,50\xa0€" in subject
    assert spanish.recognise("Please read the {guide} again.") == "Please read the {guide} again."


def test_plurals_money_and_time_follow_the_language():
    arabic, german = Languages()["ar"], Languages()["de"]
    forms = (arabic.ngettext("{count} task", "{count} tasks", n) for n in (1, 2, 3, 11))
    assert len({re.sub(r"\d+", "", form) for form in forms}) >= 3
    assert (arabic.direction, german.direction) == ("rtl", "ltr")
    assert german.money(123_450, "EUR") == "1.234,50\xa0€"
    assert Languages()["ja"].money(50_000, "JPY") == "￥500"
    assert german.duration(5400) == "1 Stunde 30 Minuten"
    assert german.moment(0) == "01.01.1970, 00:00 UTC"


@pytest.mark.parametrize(
    ("chosen", "study", "browser", "shown"),
    [
        ("ja", "es", ["fr"], "ja"),
        (None, "es", ["fr"], "es"),
        (None, None, ["xx", "pt-BR", "fr"], "pt"),
        ("../x", None, ["xx"], "en"),
    ],
)
def test_the_worker_comes_before_the_study_and_the_browser(chosen, study, browser, shown):
    assert Languages(study).choose(chosen, browser).code == shown


def test_a_requesters_translation_is_text():
    own = 'msgid "Hello, {name}"\nmsgstr "<b>{name}</b> %s"'
    greeting = Languages(own={"es": own})["es"].gettext("Hello, {name}", name="<i>")
    assert greeting == "&lt;b&gt;&lt;i&gt;&lt;/b&gt; %s"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('msgid "Hello, {name}"\nmsgstr "Hola"', "es.po, line 1: the translation lacks {name}"),
        ('\nmsgid "Work"\nmsgstr "{name}"', "es.po, line 2: the phrase has no {name}"),
        ("Work = Trabajo", "es.po, line 1: this is not a .po line"),
        ("#" * 500_001, "es.po has over 500,000 characters"),
    ],
    ids=["lacking", "extra", "not po", "long"],
)
def test_a_faulty_catalog_is_refused_with_its_place(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        catalogs.compiled(text, "es", "es.po")


def test_a_page_is_given_the_speakers_of_a_conversation():
    assert '"Assistant": "Asistente"' in Languages()["es"].script_phrases
