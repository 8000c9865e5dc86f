"""What binds a table's rows to each other, so that one must not be scored by a model that learned another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.tables.chronology import Chronology, chronology
from excel_nn.tables.numbers import is_blank
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table

_FEWEST_GROUPS = 3


@dataclass(frozen=True)
class Ties:
    """A number for each row's group, and its place in time."""

    groups: list[int] | None
    chronology: Chronology | None

    @classmethod
    def of(cls, table: Table, rows: Sequence[int], goal: Column, targets: Sequence[Any]) -> "Ties":
        groups = None
        if table.hints.group:
            column, numbers = table.column(table.hints.group), dict[str | int, int]()
            # A row that names no group is one of its own.
            names = (
                row if is_blank(column.entries[row]) else entry_text(column.entries[row]).casefold() for row in rows
            )
            groups = [numbers.setdefault(name, len(numbers)) for name in names]
            if len(numbers) < _FEWEST_GROUPS:
                raise InputError(
                    f"{table.path}: column '{column.name}' has {len(numbers)} different value(s), "
                    f"but --group needs at least {_FEWEST_GROUPS}."
                )
        return cls(groups, chronology(table, rows, goal, targets))

    def keys(self) -> dict[str, Any]:
        return {"groups": self.groups, "times": self.chronology and self.chronology.times}

    @property
    def split(self) -> str:
        """What "auto" means. A table that has groups is split by those."""
        return "time" if self.chronology and self.chronology.runs and not self.groups else "random"

    @property
    def time(self) -> str:
        return self.chronology.column.name if self.chronology else ""
