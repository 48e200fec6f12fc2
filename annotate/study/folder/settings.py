"""study.toml: what it may hold, and the commented file that a new study starts with."""

import json
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from annotate.errors import StudyError
from annotate.files import MARKET_FILE, PRIVATE
from annotate.toml_files import duration, parse_settings, read_source
from annotate.units import decimal_text, parse_cents

SETTINGS_FILE = "study.toml"


Cents = Annotated[int, BeforeValidator(lambda value: parse_cents(str(value)))]
Accuracy = Annotated[float, Field(gt=0, lt=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class ItemSettings(_Section):
    columns: list[str] | None = None


class HitSettings(_Section):
    items_per_hit: int = Field(default=10, ge=1, le=200)
    votes_per_item: int = Field(default=5, ge=1, le=1000)
    max_hits_per_worker: int | None = Field(default=None, ge=1, le=1_000_000)
    time_allowed: Annotated[int, duration("30s", "365d")] = 30 * 60
    lifetime: Annotated[int, duration("30s", "365d")] = 7 * 86_400
    stopping: Literal["fixed", "lossless", "confident"] = "fixed"
    confidence: float = Field(default=0.9, gt=0.5, lt=1)


class QualitySettings(_Section):
    gold: str = Field(default="none", min_length=1)
    controls_per_hit: int = Field(default=2, ge=0, le=50)
    min_accuracy: float = Field(default=0.5, ge=0, le=1)
    min_controls: int = Field(default=10, ge=0)
    on_fail: Literal["reject", "exclude"] = "reject"
    rule: Literal["threshold", "sequential"] = "threshold"
    honest_accuracy: Accuracy | dict[str, Accuracy] | None = None


class PaySettings(_Section):
    reward: Cents
    budget: Cents
    currency: str = Field(default="USD", pattern="^[A-Z]{3}$")
    auto_approve_after: Annotated[int, duration("0s", "30d")] = 3 * 86_400
    target_hourly: Cents | None = None


class MarketSettings(_Section):
    endpoint: str = "local"
    profile: str | None = None

    @field_validator("endpoint")
    @classmethod
    def _is_known(cls, endpoint: str) -> str:
        if endpoint in ("local", "mturk", "mturk-sandbox"):
            return endpoint
        url = urlsplit(endpoint)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError('must be "local", "mturk-sandbox", "mturk" or an http(s) URL')
        if url.username or url.password or url.query:
            raise ValueError("must not hold a password or a query; keys go in the environment")
        return endpoint.rstrip("/")


class Settings(_Section):
    format: Literal[1]
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,48}$")
    seed: int = Field(ge=0)
    items: ItemSettings = ItemSettings()
    hits: HitSettings = HitSettings()
    quality: QualitySettings = QualitySettings()
    pay: PaySettings
    market: MarketSettings = MarketSettings()


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        if (folder / PRIVATE / MARKET_FILE).is_file():
            raise StudyError(
                f"{folder} holds a market but no study: it has no {SETTINGS_FILE}. If it had one, "
                "put it back. A script's answers are fetched by a script, under `annotate exec`, "
                "and `annotate payouts` lists what its workers are owed."
            )
        raise StudyError(
            f"{folder} is not a study: it has no {SETTINGS_FILE}. Name a study's folder, or "
            "make one with `annotate init FOLDER --items FILE`."
        )
    return parse_settings(read_source(path), Settings, name=str(path))


def settings_source(settings: Settings) -> str:
    """A new study.toml. Durations are always the defaults here; users edit them afterwards."""
    hits, quality, pay = settings.hits, settings.quality, settings.pay
    columns = json.dumps(settings.items.columns, ensure_ascii=False)
    return f'''\
format = 1
# Keeps this study's requests apart from all others. It is fixed once a HIT is published.
id = "{settings.id}"
# Decides which items share a HIT, where controls go, and how ties fall.
seed = {settings.seed}

[items]
# The columns of items.csv that fill the fields of task.toml, in order.
columns = {columns}

[hits]
items_per_hit = {hits.items_per_hit}
# Good votes that each item needs. Review replaces the votes that it leaves out.
# A task that shows both orders of a pair gives half of them to each.
votes_per_item = {hits.votes_per_item}
# "lossless" and "confident" start with fewer votes, and buy the rest only for items in doubt.
stopping = "{hits.stopping}"
# confidence = {hits.confidence}
# max_hits_per_worker = 100
# How long a worker may hold a HIT, and how long it stays on offer (s, m, h or d).
time_allowed = "30m"
lifetime = "7d"

[quality]
# Hidden controls: "wordnet" (relations only), a file such as "gold.csv", both
# ("wordnet+gold.csv"), or "none".
gold = "{quality.gold}"
controls_per_hit = {quality.controls_per_hit}
# Below this control accuracy a worker's votes are left out. Exactly this much passes.
min_accuracy = {quality.min_accuracy}
# Controls that a worker must have seen before being blocked or rejected.
min_controls = {quality.min_controls}
# "reject" withholds a failing worker's pay; "exclude" drops the votes but pays.
on_fail = "{quality.on_fail}"
# "sequential" fails at most 1% of the workers who have the honest accuracy, however often it looks.
# It takes the place of the two minimums. The accuracy is one number, or a table by kind of control.
rule = "{quality.rule}"
# honest_accuracy = 0.8

[pay]
# For one HIT by one worker. Use "0" for colleagues and volunteers.
reward = "{decimal_text(pay.reward)}"
# A hard cap on everything ordered, fees and replacements included.
budget = "{decimal_text(pay.budget)}"
# Fixed once anyone has taken a HIT.
currency = "{pay.currency}"
# Work that is not reviewed in this time is paid.
auto_approve_after = "3d"
# What an hour's work should earn: `publish` warns below it, and `bonus --top-up` pays up to it.
# target_hourly = "12.00"

[market]
# "local", the URL of a market, "mturk-sandbox" or "mturk".
endpoint = "local"
# A URL takes ANNOTATE_ACCESS_KEY_ID and ANNOTATE_SECRET_ACCESS_KEY, or this AWS profile.
# profile = "lab"
'''
