"""The task that all three trainers share, and what each reports of itself."""

from collections.abc import Iterable
from dataclasses import dataclass

from excel_nn.locales import _
from excel_nn.reference.trainers import DECIMALS
from excel_nn.sheet import Block, Cell, Cells, Stack, theme
from excel_nn.sheet.functions import INDEX, ROUND
from excel_nn.teaching.multilayer.passes import INPUT_NAMES, OUTPUT, Forward, loss_of_sum, sum_loss_caption
from excel_nn.teaching.multilayer.picked import Picker
from excel_nn.teaching.page import in_a_line, note
from excel_nn.tensor import Tensor, join, per_cell, tensor, vector

DRAW = theme.INDEX.digits(2)


def labelled(kind: str, names: list[str]) -> list[str]:
    return [f"{kind}\n{name}" for name in names]


@dataclass
class Evaluation:
    """Sets of weights, each tried on every sample. `cells` stand under `Task.titles`."""

    passes: Forward
    losses: Tensor
    cells: Tensor


def in_row(table: Tensor, row: Cell) -> Tensor:
    """The row that a cell picks."""
    return vector(Cell(INDEX(column, row), theme.NUMBER.digits(3)) for column in table.grid().columns)


class Task:
    """For one trainer's sheet, with its own copy of the samples, so that its formulas stay short.

    Losses that it `compares` are rounded, so that their last digit never decides.
    """

    def __init__(self, picker: Picker, samples: Cells, targets: Cells, start: Cells, compares: bool) -> None:
        self.net, self.start, self._compares = picker.plain(), tensor(start), compares
        self._copy = join([tensor(samples), tensor(targets)]).kept(theme.INDEX)
        self.samples, self.targets = self._copy[:, :-1], self._copy[:, -1]

    def evaluate(self, weights: Tensor) -> Evaluation:
        passes = Forward(self.net, weights, self.samples)
        each = loss_of_sum(passes.total, self.targets).kept(theme.NUMBER.digits(4))
        means = [each.mean(-1).kept(OUTPUT.digits(4))]
        if self._compares:
            means.append(per_cell(ROUND, means[0], DECIMALS).kept(theme.INDEX.digits(4)))
        cells = join([passes.cells.reshape(*each.shape[:-1], -1), each, *(mean[..., None] for mean in means)])
        return Evaluation(passes, means[-1], cells)

    def per_sample(self, names: list[str]) -> list[str]:
        return [f"{_('Sample')} {number}\n{name}" for number in range(1, len(self.targets) + 1) for name in names]

    def titles(self) -> list[str]:
        means = [_("Mean loss"), *[_("Rounded")] * self._compares]
        return [*self.per_sample(self.net.forward_names()), *self.per_sample([_("Loss")]), *means]

    def given(self, *settings: tuple[str, Iterable[Cell]]) -> Block:
        rounding = _("The mean is rounded to 10 decimals, so that its last digit never decides.")
        samples = ((", ".join([*INPUT_NAMES, "t"]), row) for row in self._copy.grid().rows)
        return Stack(
            note(f"{sum_loss_caption()} {rounding * self._compares}".strip()),
            in_a_line(*settings, self.net.number_field(), *samples),
        )


@dataclass
class Outcome:
    """`losses` go with so many `evaluations`. `sums` are the output node's at the end, one for each sample."""

    history: Cells
    evaluations: Cells
    losses: Cells
    sums: Tensor
    # Of every set of weights that was tried.
    all_losses: Cells
