"""Statements that run so often that SQLAlchemy's work around each would outweigh the database's."""

from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa


@dataclass(frozen=True)
class _Compiled:
    sql: str
    constants: dict[str, Any]
    order: list[str] | None


class Prepared:
    """A statement that is compiled once and then goes straight to the driver.

    Parameters are text, numbers or None, and columns' Python defaults are not applied.
    Rows are named tuples.
    """

    def __init__(self, statement: "sa.Select[*tuple[Any, ...]] | sa.UpdateBase") -> None:
        self._statement = statement
        self._compiled: dict[tuple[str, ...], _Compiled] = {}
        self._readers: dict[str, Callable[[Any], Any]] = {}

    def all(self, db: sa.Connection, **values: object) -> list[Any]:
        cursor, rows = self._run(db, values, fetch=True)
        if db.dialect.name not in self._readers:
            self._readers[db.dialect.name] = self._reader(db.dialect, cursor.description)
        return list(map(self._readers[db.dialect.name], rows))

    def first(self, db: sa.Connection, **values: object) -> Any:
        rows = self.all(db, **values)
        return rows[0] if rows else None

    def change(self, db: sa.Connection, **values: object) -> int:
        """Return how many rows were inserted, updated or deleted."""
        return int(self._run(db, values, fetch=False)[0].rowcount)

    def _run(
        self, db: sa.Connection, values: Mapping[str, object], *, fetch: bool
    ) -> tuple[Any, list[Any]]:
        key = (db.dialect.name, *values)
        if key not in self._compiled:
            self._compiled[key] = self._compile(db.dialect, list(values))
        compiled = self._compiled[key]
        named = {**compiled.constants, **values}
        parameters = named if compiled.order is None else [named[name] for name in compiled.order]
        driver: Any = db.connection.dbapi_connection
        try:
            cursor = driver.execute(compiled.sql, parameters)
            return cursor, cursor.fetchall() if fetch else []
        except db.dialect.loaded_dbapi.Error as error:
            base = db.dialect.loaded_dbapi.Error
            raise sa.exc.DBAPIError.instance(compiled.sql, None, error, base) from error

    def _compile(self, dialect: sa.Dialect, names: list[str]) -> _Compiled:
        compiled = self._statement.compile(dialect=dialect, column_keys=names)
        constants = {
            name: bind.effective_value
            for bind, name in compiled.bind_names.items()
            if not bind.required
        }
        return _Compiled(str(compiled), constants, compiled.positiontup)

    def _reader(self, dialect: sa.Dialect, description: Any) -> Callable[[Any], Any]:
        row_type: Any = namedtuple("Row", [column[0] for column in description], rename=True)  # type: ignore[misc]
        columns = zip(self._statement.exported_columns, description, strict=True)
        converters = [
            (place, convert)
            for place, (column, facts) in enumerate(columns)
            if (convert := column.type.dialect_impl(dialect).result_processor(dialect, facts[1]))
        ]

        def read(row: Any) -> Any:
            cells = list(row)
            for place, convert in converters:
                cells[place] = convert(cells[place])
            return row_type._make(cells)

        return read
