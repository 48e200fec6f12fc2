"""What a new study is made from, once its task has been fitted to its items."""

from dataclasses import dataclass, field
from pathlib import Path

from annotate.tables.read import Table
from annotate.tasks.model import Task


@dataclass(frozen=True)
class Start:
    task: Task
    table: Table
    columns: dict[str, str]
    """The table's column for each of the task's fields."""
    notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """More files for the study's folder, by name."""
    media: dict[str, Path] = field(default_factory=dict)
    """Files to keep besides those that the items show."""
    items_per_hit: int | None = None
    quality: dict[str, object] = field(default_factory=dict)
    """Settings under [quality]."""
