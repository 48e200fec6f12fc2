"""Lets a pandas DataFrame stand wherever a table's path does."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from annotate.errors import InputError
from annotate.tables.grid import as_text

if TYPE_CHECKING:
    import pandas as pd

AnyTable: TypeAlias = "str | PathLike[str] | pd.DataFrame"


class FramePath(type(Path())):  # type: ignore[misc]  # Path has no subclasses before Python 3.12
    """A name for messages, such as `<items DataFrame>`, that carries the cells as text."""

    cells: "pd.DataFrame"
    original: "pd.DataFrame"
    beside = Path()

    @property
    def with_returns(self) -> dict[str, str]:
        """The cells that held a carriage return, each by how `cells` has it."""
        texts = (c for c in self.original.to_numpy().flat if isinstance(c, str) and "\r" in c)
        return {text.replace("\r\n", "\n"): text for text in texts}

    @property
    def parent(self) -> Path:
        """The folder in which the images that it names are looked for."""
        return self.beside


def table_path(table: object, argument: str, name: str = "") -> Path:
    """Return the path to read for an argument of the public API."""
    if isinstance(table, str | PathLike):
        return table if isinstance(table, Path) else Path(table)
    import pandas as pd

    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"`{argument}` is of type {type(table).__name__}. "
            "Give the path of a table, or a pandas DataFrame."
        )
    path = FramePath(name or f"<{argument} DataFrame>")
    frame = with_named_index(table)
    names = [str(column).strip() for column in frame.columns]
    if not names or "" in names or len(set(names)) < len(names):
        raise InputError(f"{path} has the columns {names[:20]}. Give every column its own name.")
    columns = (_column_text(column).array for _, column in frame.items())
    path.cells = pd.DataFrame(dict(zip(names, columns, strict=True)))
    path.original = frame
    return path


def frame_beside(frame: "pd.DataFrame", path: Path) -> Path:
    """Let some rows of a file stand for it: in messages, and as the place of their media."""
    rows = table_path(frame, "", path.name)
    assert isinstance(rows, FramePath)
    rows.beside = path.parent
    return rows


def table_paths(tables: object, argument: str) -> list[Path]:
    """Return the paths to read for an argument that takes one table or several."""
    is_one = isinstance(tables, str | bytes | Mapping) or hasattr(tables, "columns")
    if is_one or not isinstance(tables, Iterable):
        return [table_path(tables, argument, "<DataFrame>")]
    return [table_path(each, argument, f"<DataFrame {n}>") for n, each in enumerate(tables, 1)]


def with_named_index(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Make the index a column if it has a name."""
    is_named = any(name is not None and name not in frame.columns for name in frame.index.names)
    return frame.reset_index(allow_duplicates=True) if is_named else frame


def _column_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    if column.dtype.kind == "O" and column.dtype != "str":
        column = column.astype(object).map(_cell_text, na_action="ignore")
    text = column.astype("str").fillna("").str.replace("\r\n", "\n")
    # pandas turns whole numbers with gaps into floats.
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if getattr(value, "ndim", 0):  # a list, as it comes from Parquet
        value = value.tolist()
    return as_text(value) if isinstance(value, list | dict) else str(value)
