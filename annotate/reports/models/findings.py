"""What every result about a model shares: several tables, and the same as plain values."""

import json
from abc import abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotate.tables.tabular import Rendered, Tabular


@dataclass(frozen=True)
class Findings(Rendered):
    """The base of the results about models. They print as tables."""

    question: str
    simulated: bool
    notes: list[str]

    @abstractmethod
    def _tables(self) -> list[Tabular]: ...

    def to_dict(self) -> dict[str, Any]:
        """Return plain values that `json.dumps` accepts.

        >>> judged.compare_models().to_dict()["epsilon"]
        0.1
        """
        return asdict(self)

    def render(self, format: str = "text") -> str:
        """Return the tables as text, markdown, latex or json, or the first as csv.

        >>> print(judged.compare_models().render("csv"))
        Model,Items,...
        """
        if format == "json":
            return json.dumps(self.to_dict(), indent=2, allow_nan=False)
        tables = tables_of(self)[: 1 if format == "csv" else None]
        return "\n\n".join(table.render(format) for table in tables)


def tables_of(findings: Findings) -> list[Tabular]:
    first, *others = findings._tables()
    notes = [*first.notes, *findings.notes]
    return [replace(first, notes=notes, simulated=findings.simulated), *others]


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
