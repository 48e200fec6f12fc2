"""study.toml: what it may hold, and the commented file that a new study starts with."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from annotate.errors import StudyError
from annotate.files import MARKET_FILE, PRIVATE, bundled_path
from annotate.languages.catalogs import language_code
from annotate.mturk.extension import NO_TIME_LIMIT
from annotate.tables.text import read_text
from annotate.toml_files import duration, edited, parse_settings
from annotate.units import decimal_text, parse_cents

SETTINGS_FILE = "study.toml"
IN_PROCESS = "local", "lab"
"""The endpoints that need no server: the market in the study's folder, or in the one above."""

Cents = Annotated[int, BeforeValidator(lambda value: parse_cents(str(value)))]
Accuracy = Annotated[float, Field(gt=0, lt=1)]
_NONE_IS_NO_LIMIT = BeforeValidator(lambda time: f"{NO_TIME_LIMIT}s" if time == "none" else time)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class ItemSettings(_Section):
    columns: list[str] | None = None


class HitSettings(_Section):
    items_per_hit: int = Field(default=10, ge=1, le=200)
    votes_per_item: int = Field(default=5, ge=1, le=1000)
    max_hits_per_worker: int | None = Field(default=None, ge=1, le=1_000_000)
    time_allowed: Annotated[int, duration("30s"), _NONE_IS_NO_LIMIT] = 30 * 60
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
    count_typing: bool = False


class PaySettings(_Section):
    reward: Cents
    budget: Cents
    currency: str = Field(default="USD", pattern="^[A-Z]{3}$")
    auto_approve_after: Annotated[int, duration("0s", "30d")] = 3 * 86_400
    target_hourly: Cents | None = None


class TeamSettings(_Section):
    annotators: list[str] = []
    overlap: float = Field(default=1.0, ge=0, le=1)

    @field_validator("annotators")
    @classmethod
    def _are_distinct(cls, annotators: list[str]) -> list[str]:
        names = [" ".join(name.split()) for name in annotators]
        if "" in names or len({name.casefold() for name in names}) < len(names):
            raise ValueError("must give each colleague a name of their own")
        return names


class AdjudicationSettings(_Section):
    show_votes: bool = True


class MarketSettings(_Section):
    endpoint: str = "local"
    profile: str | None = None

    @field_validator("endpoint")
    @classmethod
    def _is_known(cls, endpoint: str) -> str:
        if endpoint in (*IN_PROCESS, "mturk", "mturk-sandbox"):
            return endpoint
        url = urlsplit(endpoint)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError('must be "local", "lab", "mturk-sandbox", "mturk" or an http(s) URL')
        if url.username or url.password or url.query:
            raise ValueError("must not hold a password or a query; keys go in the environment")
        return endpoint.rstrip("/")


class Settings(_Section):
    format: Literal[1]
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,48}$")
    seed: int = Field(ge=0)
    language: Annotated[str, AfterValidator(language_code)] | None = None
    items: ItemSettings = ItemSettings()
    hits: HitSettings = HitSettings()
    quality: QualitySettings = QualitySettings()
    pay: PaySettings
    team: TeamSettings = TeamSettings()
    adjudication: AdjudicationSettings = AdjudicationSettings()
    market: MarketSettings = MarketSettings()

    @model_validator(mode="after")
    def _one_way_to_save_votes(self) -> Self:
        if self.team.overlap < 1 and self.hits.stopping != "fixed":
            raise ValueError('`overlap` under [team] needs stopping = "fixed". Change one of them')
        return self


def market_folder(folder: Path, endpoint: str | None) -> Path | None:
    """Return the folder whose market a study's endpoint names, if it names one."""
    return {"local": folder, "lab": folder.resolve().parent}.get(endpoint or "")


def load_settings(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        if inside := [path.parent.name for path in sorted(folder.glob(f"*/{SETTINGS_FILE}"))]:
            raise StudyError(
                f"{folder} is not a study: it has no {SETTINGS_FILE}. Name one of the studies in "
                f"it, such as {folder / inside[0]}."
            )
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
    return parse_settings(read_text(path), Settings, name=str(path))


def settings_source(settings: Settings) -> str:
    """Write a new study.toml: the bundled one, with what `init` can choose."""
    for_team: dict[tuple[str | int, ...], object] = {
        ("hits", "time_allowed"): "none",
        ("hits", "lifetime"): "365d",
        ("team", "annotators"): settings.team.annotators,
        ("team", "overlap"): settings.team.overlap,
    }
    return edited(
        read_text(bundled_path("templates", "shared", SETTINGS_FILE)),
        {
            ("id",): settings.id,
            ("seed",): settings.seed,
            ("items", "columns"): settings.items.columns,
            ("hits", "items_per_hit"): settings.hits.items_per_hit,
            ("hits", "votes_per_item"): settings.hits.votes_per_item,
            ("quality", "gold"): settings.quality.gold,
            ("quality", "min_accuracy"): settings.quality.min_accuracy,
            ("quality", "on_fail"): settings.quality.on_fail,
            ("quality", "rule"): settings.quality.rule,
            ("pay", "reward"): decimal_text(settings.pay.reward),
            ("pay", "budget"): decimal_text(settings.pay.budget),
            **(for_team if settings.team.annotators else {}),
        },
    )
