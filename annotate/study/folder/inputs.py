"""The files of a study that its user edits, each read when it is first needed."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path

from annotate.errors import StudyError
from annotate.files import check_output
from annotate.languages.language import Languages
from annotate.study.folder.both_orders import check_ids, with_reversed
from annotate.study.folder.candidates import CANDIDATES_FILE
from annotate.study.folder.controls import GOLD_FILE, Control, load_controls, own_gold
from annotate.study.folder.digest import digest
from annotate.study.folder.items import ITEMS_FILE, Item, load_items
from annotate.study.folder.memory import Memory
from annotate.study.folder.sampling import MIX_FILE, PREDICTIONS_FILE, SAMPLE_FILE, load_mix
from annotate.study.folder.settings import SETTINGS_FILE, load_settings
from annotate.study.folder.wording import CONSENT_FILES, catalog_paths, load_languages
from annotate.tasks.model import TASK_FILE, TEMPLATE_FILE, Task, load_task


class Inputs:
    """Reads a study's files lazily, so that a half-edited one never stops collecting."""

    def __init__(
        self,
        folder: Path,
        memory: Memory | None = None,
        published: Callable[[], Iterable[Task]] = tuple,
    ) -> None:
        self.folder = folder
        self.memory = memory or Memory()
        self.settings = load_settings(folder)
        self._published = published

    def override(
        self, *, id: str = "", currency: str = "", columns: list[str] | None = None
    ) -> None:
        """Take these in place of what study.toml says."""
        settings = self.settings
        pay = settings.pay.model_copy(update={"currency": currency or settings.pay.currency})
        items = settings.items.model_copy(update={"columns": columns or settings.items.columns})
        self.settings = settings.model_copy(
            update={"id": id or settings.id, "pay": pay, "items": items}
        )

    @cached_property
    def task(self) -> Task:
        return load_task(self.folder, self._published)

    @cached_property
    def columns(self) -> dict[str, str]:
        """The column of items.csv behind each of the task's fields."""
        fields = [field.name for field in self.task.fields]
        columns = self.settings.items.columns or fields
        if len(columns) != len(fields):
            raise StudyError(
                f"{self.folder / SETTINGS_FILE}: `columns` under [items] names "
                f"{', '.join(columns)}, but the task has the fields {', '.join(fields)}. "
                "Name one column for each field."
            )
        return dict(zip(fields, columns, strict=True))

    @cached_property
    def languages(self) -> tuple[Languages, list[str]]:
        """The study's languages, and notes on what in them has no effect."""
        default = self.settings.language
        basis = (
            default,
            [(path, self._content(path.absolute())) for path in catalog_paths(self.folder)],
        )
        return self.memory.once("languages", basis, partial(load_languages, self.folder, default))

    @cached_property
    def items(self) -> list[Item]:
        load = partial(load_items, self.folder, self.columns, self.task)
        basis = self._content(ITEMS_FILE), self.columns, self.task
        return self.memory.once("items", basis, load)

    @cached_property
    def asked(self) -> list[Item]:
        """The items as pages show them: with `both_orders`, two for each row."""

        def ask() -> list[Item]:
            if self.task.both_orders:
                check_ids(self.folder / ITEMS_FILE, (item.id for item in self.items))
            left = self.left_to_a_model
            return with_reversed(self.task, [item for item in self.items if item.id not in left])

        return self.memory.once("asked", (self.items, self.task, self.left_to_a_model), ask)

    @cached_property
    def left_to_a_model(self) -> frozenset[str]:
        """The ids of the items that no person is to be asked about."""

        def load() -> frozenset[str]:
            return frozenset(mix.labels if (mix := load_mix(self.folder)) else ())

        content = (self.folder / MIX_FILE).exists() and self._content(MIX_FILE)
        return self.memory.once("mix", content, load)

    @cached_property
    def single_ids(self) -> frozenset[str]:
        """The asked items that a team's `overlap` leaves to one annotator each."""
        settings = self.settings
        if settings.team.overlap == 1:
            return frozenset()
        drawn = sorted(self.items, key=lambda item: digest(settings.seed, "overlap", item.id))
        single = drawn[round(settings.team.overlap * len(drawn)) :]
        return frozenset(item.id for item in with_reversed(self.task, single))

    @cached_property
    def controls(self) -> list[Control]:
        gold = self.settings.quality.gold
        load = partial(load_controls, self.folder, gold, self.task, self.columns)
        own = (name := own_gold(gold)) and self._content(name)
        return self.memory.once("controls", (gold, own, self.columns, self.task), load)

    def _content(self, name: str | Path) -> object:
        """Return a file's bytes, or what equals nothing, so that its reader says what is wrong."""
        try:
            return (self.folder / name).read_bytes()
        except OSError:
            return object()


def output_path(folder: Path, chosen: Path | None, default_name: str) -> Path:
    """Choose where a result goes: in out/ by default, and never over one of the study's inputs."""
    if chosen is None:
        return folder / "out" / default_name
    return check_output(chosen, default_name, input_paths(folder))


def input_paths(folder: Path) -> list[Path]:
    gold = own_gold(load_settings(folder).quality.gold) or GOLD_FILE
    own = [SETTINGS_FILE, TASK_FILE, TEMPLATE_FILE, ITEMS_FILE, CANDIDATES_FILE, GOLD_FILE, gold]
    own += (SAMPLE_FILE, MIX_FILE, PREDICTIONS_FILE) * (folder / SAMPLE_FILE).exists()
    return [*(folder / name for name in (*own, *CONSENT_FILES)), *catalog_paths(folder)]
