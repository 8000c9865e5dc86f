"""The task that all three trainers share, and what each reports of itself."""

from dataclasses import dataclass
from functools import reduce
from operator import add

from excel_nn.lessons.multilayer.passes import OUTPUT, Forward, Net, cross_entropy
from excel_nn.locales import _
from excel_nn.models.trainers import DECIMALS
from excel_nn.sheet import Cell, Cells, Expr
from excel_nn.sheet.functions import ROUND


@dataclass
class Evaluation:
    """One set of weights, tried on every sample."""

    passes: list[Forward]
    loss: Cell

    @property
    def cells(self) -> list[Cell]:
        return [self.loss, *(cell for each in self.passes for cell in each.cells)]


@dataclass
class Task:
    net: Net
    samples: Cells
    targets: Cells
    start: Cells

    def mean(self, terms: list[Expr]) -> Expr:
        return reduce(add, terms) / len(terms)

    def evaluate(self, weights: Cells, to_compare: bool = True) -> Evaluation:
        """A loss that is to be compared is rounded, so that its last digit never decides."""
        passes = [Forward(self.net, weights, x, compact=True) for x in self.samples.rows]
        loss = self.mean([cross_entropy(each.total, t) for each, t in zip(passes, self.targets, strict=True)])
        return Evaluation(passes, Cell(ROUND(loss, DECIMALS) if to_compare else loss, OUTPUT.digits(4)))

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
    sums: list[Expr]
