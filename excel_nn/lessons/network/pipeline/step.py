"""What every step has, and the rows of cells that the steps fill in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict

from excel_nn.lessons.network.reading import FIGURE
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.sheet import Cells, theme
from excel_nn.sheet.formula import stored_number
from excel_nn.sheet.functions import ISTEXT
from excel_nn.tensor import Tensor, join, per_cell

Stored = Annotated[float, AfterValidator(stored_number)]


@dataclass
class Quantity:
    """One number for each row. A gap is text in its cell. It has no `place` while it is only a formula."""

    values: Tensor
    name: str
    may_be_gap: bool = False
    place: int | None = None


class Work:
    """Columns of cells, from left to right. A row's are empty from the step that finds it has no answer."""

    def __init__(self, usable: Tensor) -> None:
        self.goes_on = usable.equals(1)
        self.parts: list[Tensor] = []
        self.titles: list[str] = []
        # The number of the complaint that stopped each row, or 0; None while no step can stop one.
        self.stop: Tensor | None = None
        self.complaints: list[str] = []
        # The name of a column, and 1 for each row in which it has a category that was never seen.
        self.unknown: list[tuple[str, Tensor]] = []

    def add(self, kept: Tensor, titles: Sequence[str]) -> Tensor:
        self.parts.append(kept)
        self.titles += titles
        return kept

    def keep(self, formulas: Tensor, titles: Sequence[str], look: theme.Look = FIGURE) -> Tensor:
        return self.add(self.goes_on.where(formulas, "").kept(look), titles)

    def results(self, formulas: Tensor, names: Sequence[str], may_be_gap: bool = False) -> list[Quantity]:
        start, kept = len(self.titles), self.keep(formulas, names)
        return [Quantity(kept[:, at, None], name, may_be_gap, start + at) for at, name in enumerate(names)]

    def cells(self, quantities: Sequence[Quantity]) -> Tensor:
        return join([it.values if it.place is not None else self.keep(it.values, [it.name]) for it in quantities])

    def block(self, quantities: Sequence[Quantity]) -> Tensor:
        """Side by side, so that each row is a range. They are copied unless they stand so already."""
        first = quantities[0].place
        if first is not None and [it.place for it in quantities] == list(range(first, first + len(quantities))):
            return self.cells(quantities)
        return join([self.keep(it.values, [it.name]) for it in quantities])

    def require(self, condition: Tensor, complaint: str) -> None:
        self.complaints.append(complaint)
        stop = self.goes_on.where(condition.where(0, len(self.complaints)), -1 if self.stop is None else self.stop)
        self.stop = self.add(stop.kept(theme.INDEX), [_("Stopped")])
        self.goes_on = self.stop.equals(0)


def is_gap(values: Tensor) -> Tensor:
    return per_cell(ISTEXT, values)


class Figures(NamedTuple):
    """A step's constants, with a label for each row and a heading for each column. None is a gap."""

    labels: Sequence[str]
    headings: Sequence[str]
    rows: Sequence[Sequence[float | str | None]]


class Step(BaseModel):
    """It reads the columns numbered `inputs`, and adds one for each of `names`. The features are the first columns.

    In NumPy a gap is NaN, and an infinite result says that the row has no answer. `title` names what was fitted.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    # Whether a row may fail it. Such a step counts even if nothing reads its results.
    can_refuse: ClassVar[bool] = False

    title: str
    inputs: list[int] = []
    names: list[str]

    def numpy(self, x: Floats) -> Floats:
        raise NotImplementedError

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        raise NotImplementedError

    def caption(self) -> str:
        raise NotImplementedError

    def figures(self, input_names: list[str]) -> Figures | None:
        return None

    def sizes(self, of_inputs: Floats, results: Floats) -> Floats:
        """What the results would be if nothing cancelled. Rounding moves them by a small share of that."""
        return np.abs(results)

    @property
    def cells_per_row(self) -> int:
        """Without copies of its inputs."""
        return len(self.names) + self.can_refuse
