"""What binds a table's rows to each other, so that one must not be scored by a model that learned another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from excel_nn.basics.errors import InputError
from excel_nn.tables.chronology import Chronology, chronology
from excel_nn.tables.numbers import is_blank
from excel_nn.tables.selection import ID_NAME, Selection
from excel_nn.tables.sources import entry_text
from excel_nn.tables.table import Column, Table

_FEWEST_GROUPS, _FEWEST_GROUPS_UNASKED = 3, 10


def _numbered(column: Column, rows: Sequence[int]) -> list[int]:
    """A row that names no group is one of its own."""
    numbers: dict[str | int, int] = {}
    names = (row if is_blank(column.entries[row]) else entry_text(column.entries[row]).casefold() for row in rows)
    return [numbers.setdefault(name, len(numbers)) for name in names]


@dataclass(frozen=True)
class Ties:
    """The column that names the rows' groups, a number for each row's group, and their order in time."""

    group: str
    groups: list[int] | None
    chronology: Chronology | None

    @classmethod
    def of(
        cls, table: Table, rows: Sequence[int], goal: Column, targets: Sequence[Any], used: Sequence[Column]
    ) -> "Ties":
        order = chronology(table, rows, goal, targets)
        if table.hints.group:
            groups = _numbered(column := table.column(table.hints.group), rows)
            if (count := len(set(groups))) < _FEWEST_GROUPS:
                raise InputError(
                    f"{table.path}: column '{column.name}' has {count} different value(s), "
                    f"but --group needs at least {_FEWEST_GROUPS}."
                )
            return cls(column.name, groups, order)
        # An identifier that repeats names a patient or a customer, though nobody has said so.
        for column in () if order and order.runs else table.columns:
            if ID_NAME.fullmatch(column.name) and column is not goal and column not in used:
                groups = _numbered(column, rows)
                if _FEWEST_GROUPS_UNASKED <= len(set(groups)) < len(groups):
                    return cls(column.name, groups, order)
        return cls("", None, order)

    def keys(self) -> dict[str, Any]:
        return {"groups": self.groups, "times": self.chronology and self.chronology.times}

    @property
    def split(self) -> str:
        """What "auto" means. A table that has groups is split by those."""
        return "time" if self.chronology and self.chronology.runs and not self.groups else "random"

    def told(self, selection: Selection) -> Selection:
        return replace(selection, group=self.group, time=self.chronology.column.name if self.chronology else "")
