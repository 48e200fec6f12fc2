"""One language: its phrases, and how it writes numbers, money and time."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from gettext import NullTranslations

from babel import Locale, dates, numbers, units
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup, escape

from annotate.errors import InputError
from annotate.languages import catalogs
from annotate.messages import PLACEHOLDER

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_LONGEST_PHRASE = 1200
_AMOUNT = re.compile(r"([A-Z]{3}) ([0-9]{1,12})\.([0-9]{2})")
# The phrases of these files are looked up in the browser.
_IN_BROWSER = re.compile(
    r"\.js$|^(annotate/tasks|annotate/questions|templates)/.*\.html$|/conversations\.py$"
)


class Language:
    """A phrase comes from the requester's catalog, else the shipped one, else it stays English."""

    def __init__(self, code: str, own: Mapping[str, str]) -> None:
        self.code = code
        self.locale = Locale.parse(code, sep="-")
        self.direction = self.locale.text_direction
        base = code.partition("-")[0]
        self.is_model_translated = base in catalogs.SHIPPED[1:]
        self._translations = NullTranslations()
        self._plain: dict[str, Markup] = {}
        for text in (own.get(code), own.get(base), catalogs.shipped_text(base)):
            if text:
                self._translations.add_fallback(catalogs.compiled(text, code, f"{code}.po"))

    def gettext(self, phrase: str, /, **values: object) -> Markup:
        """Translate a phrase as HTML. The translation is text, whoever wrote it."""
        if values:
            return self._filled(self._translations.gettext(phrase), values)
        if phrase not in self._plain:
            self._plain[phrase] = self._filled(self._translations.gettext(phrase), {})
        return self._plain[phrase]

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> Markup:
        return self._filled(
            self._translations.ngettext(one, many, count), values | {"count": count}
        )

    def recognise(self, text: str) -> str:
        """Translate text that `messages.phrase` made, as stored or raised. Other text stays."""
        if amount := _AMOUNT.fullmatch(text):
            return self.money(int(amount[2] + amount[3]), amount[1])
        for phrase, pattern in _patterns() if len(text) <= _LONGEST_PHRASE else ():
            if match := pattern.fullmatch(text):
                translation = self._translations.gettext(phrase)
                return PLACEHOLDER.sub(lambda name: self.recognise(match[name[1]]), translation)
        return text

    @cached_property
    def script_phrases(self) -> Markup:
        """The element from which static/phrases.js takes the translations."""
        used = (m for m in catalogs.phrases() if any(_IN_BROWSER.search(f) for f, _ in m.locations))
        pairs = (
            (phrase, self._translations.gettext(phrase)) for phrase in (str(m.id) for m in used)
        )
        changed = {phrase: translation for phrase, translation in pairs if translation != phrase}
        language = {"code": self.code, "direction": self.direction, "phrases": changed}
        element = Markup('<script type="application/json" id="annotate-phrases">{}</script>')
        return element.format(htmlsafe_json_dumps(language))

    def number(self, value: int) -> str:
        return _number(value, self.locale)

    def money(self, cents: int, currency: str) -> str:
        return _money(cents, currency, self.locale)

    def duration(self, seconds: float) -> str:
        """Give the two largest units, rounded down: never more time than a worker really has."""
        rest = max(int(seconds), 0) if seconds < 300 else int(seconds) // 60 * 60
        return _duration(rest, self.locale)

    def moment(self, seconds: float) -> str:
        when = datetime.fromtimestamp(seconds, UTC)
        day = dates.format_date(when, "medium", self.locale)
        return f"{day}, {dates.format_time(when, 'HH:mm zzz', locale=self.locale)}"

    def _filled(self, translation: str, values: Mapping[str, object]) -> Markup:
        def value(name: re.Match[str]) -> str:
            given = values.get(name[1], "")
            return escape(self.number(given) if isinstance(given, int) else given)

        return Markup(PLACEHOLDER.sub(value, escape(translation)))


class Languages:
    """What a study offers: the shipped languages, its own catalogs by code, and its choice."""

    def __init__(self, default: str | None = None, own: Mapping[str, str] | None = None) -> None:
        self.default, self.own = default, dict(own or {})
        self.codes = sorted({*catalogs.SHIPPED, *self.own, *filter(None, [default])})
        self._loaded: dict[str, Language] = {}

    def __getitem__(self, code: str) -> Language:
        if code not in self._loaded:
            self._loaded[code] = Language(code, self.own) if self.own else _shipped(code)
        return self._loaded[code]

    def choose(self, chosen: str | None, accepted: Iterable[str] = ()) -> Language:
        """Follow the worker's choice, else the study's, else the browser's."""
        known = {code.lower(): code for code in self.codes}
        for wish in filter(None, (chosen, self.default, *accepted)):
            if code := known.get(wish.lower()) or known.get(wish.lower().partition("-")[0]):
                return self[code]
        return self["en"]

    @cached_property
    def names(self) -> dict[str, str]:
        """Each language's name in that language, by code."""
        names = {
            code: Locale.parse(code, sep="-").get_display_name() or code for code in self.codes
        }
        return {code: name[0].upper() + name[1:] for code, name in names.items()}

    def dumps(self) -> str:
        """Write what a market needs to know, which is nothing for the shipped languages alone."""
        settings = {"default": self.default, "own": self.own}
        return json.dumps(settings, sort_keys=True) if self.default or self.own else ""

    @staticmethod
    def loads(text: str) -> "Languages":
        """Read and check what `dumps` wrote."""
        settings = None
        with suppress(ValueError, RecursionError):
            settings = json.loads(text)
        match settings:
            case {"default": str() | None as default, "own": dict(own)}:
                languages = Languages(default, own)
                for code in languages.codes:
                    if catalogs.language_code(code) != code:
                        raise InputError(f"Write {code!r} as {catalogs.language_code(code)!r}.")
                    catalogs.compiled(str(own.get(code, "")), code, f"{code}.po")
                return languages
        raise InputError("Give `default`, a language's code or null, and `own`, catalogs by code.")


@cache
def _shipped(code: str) -> Language:
    return Language(code, {})


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    """Pair each phrase of the Python code with what matches it, the most exact first."""

    def pattern(phrase: str) -> re.Pattern[str]:
        parts = PLACEHOLDER.split(phrase)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = (f"(?P<{name}>.+?)" for name in parts[1::2])
        return re.compile("".join(parts), re.DOTALL)

    made = (str(m.id) for m in catalogs.phrases() if any(f.endswith(".py") for f, _ in m.locations))
    return [(phrase, pattern(phrase)) for phrase in sorted(made, key=len, reverse=True)]


# Babel takes tens of microseconds for each, and a page repeats the same few.
@lru_cache(4096)
def _number(value: int, locale: Locale) -> str:
    return numbers.format_decimal(value, locale=locale)


@lru_cache(4096)
def _money(cents: int, currency: str, locale: Locale) -> str:
    amount = Decimal(cents) / 100
    text = numbers.format_currency(amount, currency, locale=locale, decimal_quantization=False)
    # Or "US$" would show as "$US".
    return text.replace("$", "$\u200e") if locale.text_direction == "rtl" else text


@lru_cache(4096)
def _duration(seconds: int, locale: Locale) -> str:
    parts: list[str] = []
    for unit, size in _UNITS.items():
        count, seconds = divmod(seconds, size)
        if count or (unit == "second" and not parts):
            parts.append(units.format_unit(count, f"duration-{unit}", locale=locale))
    return " ".join(parts[:2])
