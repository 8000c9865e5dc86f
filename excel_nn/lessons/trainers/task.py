"""The task that all three trainers share, and what each reports of itself."""

from dataclasses import dataclass

from excel_nn.locales import _
from excel_nn.reference.trainers import DECIMALS
from excel_nn.sheet import Cell, Cells, theme
from excel_nn.sheet.functions import INDEX, ROUND
from excel_nn.teaching.multilayer.passes import OUTPUT, Forward, Net, cross_entropy
from excel_nn.tensor import Tensor, join, per_cell, tensor, vector

DRAW = theme.INDEX.digits(2)


def labelled(kind: str, names: list[str]) -> list[str]:
    return [f"{kind}\n{name}" for name in names]


@dataclass
class Evaluation:
    """Sets of weights, each tried on every sample."""

    passes: Forward
    losses: Tensor

    @property
    def cells(self) -> Tensor:
        return join([self.losses[..., None], self.passes.cells.reshape(*self.losses.shape, -1)])


def in_row(table: Tensor, row: Cell) -> Tensor:
    """The row that a cell picks, as formulas."""
    return join([tensor(INDEX(column, row))[None] for column in table.grid().columns])


@dataclass
class Task:
    net: Net
    samples: Cells
    targets: Cells
    start: Cells

    def evaluate(self, weights: Tensor, to_compare: bool = True) -> Evaluation:
        """A loss that is to be compared is rounded, so that its last digit never decides."""
        passes = Forward(self.net, weights, tensor(self.samples), compact=True)
        losses = cross_entropy(passes.total, vector(self.targets)).mean(-1)
        return Evaluation(passes, (per_cell(ROUND, losses, DECIMALS) if to_compare else losses).kept(OUTPUT.digits(4)))

    def per_sample(self, names: list[str]) -> list[str]:
        return [f"{_('Sample')} {number}\n{name}" for number in range(1, len(self.targets) + 1) for name in names]

    def titles(self) -> list[str]:
        return [_("Loss"), *self.per_sample(self.net.forward_names(compact=True))]


@dataclass
class Outcome:
    """`losses` go with so many `evaluations`. `sums` are the output node's at the end, one for each sample."""

    history: Cells
    evaluations: Cells
    losses: Cells
    sums: Tensor
