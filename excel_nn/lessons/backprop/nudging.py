"""The sheet that finds each gradient again, without calculus."""

import numpy as np

from excel_nn.lessons.backprop.spec import NUDGE
from excel_nn.locales import _
from excel_nn.sheet import Cell, Expr, Grid, theme
from excel_nn.sheet.functions import MAX
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.multilayer.passes import BACKWARD, INPUT_NAMES, WEIGHT, Forward, loss_of_sum, sum_loss_caption
from excel_nn.teaching.multilayer.picked import PlainNet
from excel_nn.teaching.page import LessonBook, in_a_line, note
from excel_nn.tensor import Tensor, join, tensor

_PRECISE = theme.NUMBER.digits(8)


class Nudging:
    """The step's loss with each weight a little higher and a little lower. `sample` has the target last."""

    def __init__(self, book: LessonBook, net: PlainNet, weights: Tensor, sample: Tensor, gradients: Tensor) -> None:
        self.book, self.net, count = book, net, len(weights)
        self._nudge = tensor(Cell(NUDGE, theme.NUMBER.digits(5)))
        self.weights, self._sample = weights.kept(WEIGHT.digits(5)), sample.kept()
        is_nudged = np.broadcast_to(np.eye(count, dtype=bool)[:, np.newaxis], (count, 2, count))
        moved = join([(self.weights + self._nudge)[None], (self.weights - self._nudge)[None]], axis=0)
        nudged = tensor(is_nudged).where(moved, self.weights).kept(WEIGHT.digits(5))
        for cell in nudged[is_nudged].row():
            cell.look = theme.CORRECTION.digits(5)
        forward = Forward(net, nudged, self._sample[None, :-1])
        self._losses = losses = loss_of_sum(forward.total, self._sample[-1]).kept(_PRECISE)
        self._passes = join([nudged, forward.cells[:, :, 0], losses]).reshape(2 * count, -1)
        self.slopes = ((losses[:, 0, 0] - losses[:, 1, 0]) / (2 * self._nudge)).kept(theme.RESULT.digits(6))
        self._gradients = gradients.kept(BACKWARD.digits(6))

    def loss_if_target_is_0(self) -> Expr:
        return (1 - self._sample[-1].cell()) * MAX(self._losses.column())

    def draw(self) -> None:
        names, passes = self.net.weight_names, self._passes.grid().rows
        rows: list[list[Item]] = [
            [None, *headers([_("By nudging"), _("By δ"), *names, *self.net.forward_names(), _("Loss")])],
            [_("Old"), None, None, *self.weights.row()],
        ]
        both = zip(names, self.slopes.row(), self._gradients.row(), passes[::2], passes[1::2], strict=True)
        for name, slope, gradient, above, below in both:
            rows += [[f"{name} + ε", slope, gradient, *above], [f"{name} − ε", None, None, *below]]
        self.book.page(
            _("Gradient check"),
            _("Each gradient, checked without calculus"),
            _("Nudge one weight up and down by ε. The gradient should be (loss above − loss below) / 2ε."),
            note(_("With ReLU the two may differ where a sum is within ε of 0, since it has a corner there.")),
            note(sum_loss_caption()),
            in_a_line(
                ("ε", self._nudge.cell()), (", ".join([*INPUT_NAMES, "t"]), self._sample.row()), self.net.number_field()
            ),
            Grid(rows),
        )
