"""The tables that rows are pasted into: where each feature stands, and how a row that is out of place is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from excel_nn.lessons.network.features import Feature, Row, is_outside
from excel_nn.lessons.network.model import AnyModel, Model
from excel_nn.tables.numbers import readings
from excel_nn.tables.selection import IDENTIFIER
from excel_nn.teaching.samples import Heading

# Columns that are watched to the right of a table.
MARGIN = 3
# So many features at each end of a row tell whether it is shifted.
_PROBES = 6
_WIDEST_TABLE = 2000


class TableColumn(BaseModel):
    """A column of the user's table. `feature` is its index among the features; `left_out` says why it is none."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Heading | None = None
    feature: int | None = None
    is_target: bool = False
    left_out: str = ""
    percent: bool = False


@dataclass(frozen=True)
class Form:
    """`rows` is the name of its cells. The names of its results, and of its margin, start with `prefix`."""

    model: AnyModel
    columns: Sequence[TableColumn]
    rows: str = "new_samples"
    prefix: str = ""

    @cached_property
    def places(self) -> list[int]:
        """The column of each feature."""
        found = {column.feature: place for place, column in enumerate(self.columns)}
        return [found[index] for index in range(len(self.model.features))]

    @cached_property
    def probes(self) -> list[int]:
        """A feature whose range is not known tells nothing."""
        features = self.model.features
        known = sorted((i for i, it in enumerate(features) if it.fill is not None), key=self.places.__getitem__)
        return list(dict.fromkeys(known[:_PROBES] + known[-_PROBES:]))

    @cached_property
    def slips(self) -> list[list[int]]:
        """Where the features would be if a row had slipped to either side, or had been pasted without the rest."""
        places, before = self.places, min(self.places)
        packed = np.argsort(np.argsort(places)).tolist()
        ways = [packed, *([place + step for place in places] for step in (-2, -1, 1, 2, -before, before))]
        possible = (tuple(way) for way in ways if min(way) >= 0 and max(way) < len(self.columns) + MARGIN)
        return [list(way) for way in dict.fromkeys(possible) if list(way) != places and self.probes]

    @property
    def after_blank_id(self) -> int | None:
        """The column after the features, if a row that fills it has slipped unless its identifier is there too."""
        has_id = self.columns[0].left_out == IDENTIFIER
        return max(self.places) + 1 if has_id else None

    @property
    def wordy_target(self) -> int | None:
        """The target's column, if a number in it must have slipped there."""
        is_wordy = self.model.classes and not any(readings(str(label)) for label in self.model.classes)
        return next((place for place, column in enumerate(self.columns) if column.is_target and is_wordy), None)

    def probed(self, way: list[int]) -> list[tuple[int, int, bool]]:
        """Each probe's feature and column, and whether a gap is in order there."""
        features = self.model.features
        return [(at, way[at], features[at].marks_gaps and way[at] in self.places) for at in self.probes]

    def is_shifted(self, rows: Sequence[Row]) -> Any:
        """Whether the values of each row, with its margin, would suit the features better in other places."""
        columns = list(zip(*rows, strict=True))

        def misfits(way: list[int]) -> Any:
            probed = self.probed(way)
            return np.sum([_misfits(self.model.features[at], columns[place], gap) for at, place, gap in probed], axis=0)

        if not self.slips:
            return np.zeros(len(rows), bool)
        own = misfits(self.places)
        if (after := self.after_blank_id) is not None:
            own += [is_empty(row[0]) and not is_empty(row[after]) for row in rows]
        if (target := self.wordy_target) is not None:
            own += [isinstance(value, float | int) for value in columns[target]]
        return np.min(list(map(misfits, self.slips)), axis=0) < own


def is_empty(value: object) -> bool:
    return value is None or value == ""


def _misfits(feature: Feature, values: Row, gap_fits: bool) -> Any:
    read = feature.read(values)
    return np.isinf(read) | is_outside(read, feature.usual) | (np.isnan(read) & (not gap_fits))


def forms_of(model: AnyModel, table: Sequence[TableColumn]) -> list[Form]:
    """`new_samples` has only the features. Unless they stand side by side in the table, they need a form apart."""
    if not isinstance(model, Model):
        # A pipeline takes the whole rows that it was fitted on.
        return [Form(model, table)]
    percents = {column.feature for column in table if column.percent}
    bare = [TableColumn(name=it.name, feature=at, percent=at in percents) for at, it in enumerate(model.features)]
    if not 0 < len(table) <= _WIDEST_TABLE:
        return [Form(model, bare)]
    whole = Form(model, table, "table_rows")
    if whole.places == list(range(whole.places[0], whole.places[0] + len(bare))):
        return [whole]
    return [Form(model, table, "table_rows", "table_"), Form(model, bare)]
