"""One training step laid out to be read: forward, loss, backward, update, and a check of every gradient."""

import numpy as np

from excel_nn.lessons.backprop.spec import NUDGE
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Grid, Stack, Text, theme
from excel_nn.sheet.functions import ABS, IF, INDEX
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.diagram import NetworkDiagram
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import (
    BACKWARD,
    OUTPUT,
    WEIGHT,
    Backward,
    Forward,
    cross_entropy,
    safe_rate,
    updated,
)
from excel_nn.teaching.page import LessonBook, note
from excel_nn.tensor import Tensor, join, tensor

_AGREEMENT = 1e-6
_PRECISE = theme.NUMBER.digits(8)


class Picture:
    """For a network with one hidden layer."""

    def __init__(self, book: LessonBook, descent: Descent, shown_step: Cell, rate: Cell) -> None:
        self.net = net = descent.net
        sample = descent.sample(tensor(INDEX(descent.picks.column(), shown_step)))
        self.x, self.target = sample[:-1].column(), sample[-1].cell()
        for cell in self.x:
            cell.look = theme.RESULT
        self.weights = descent.after(shown_step - 1)
        self.forward = Forward(net, self.weights, sample[None, :-1])
        self.backward = Backward(self.forward, sample[-1])
        self.loss = book.name("shown_loss", cross_entropy(self.forward.total, sample[-1]).kept(OUTPUT).cell())
        gradients, old = self.backward.gradients.kept(BACKWARD.digits(5)), self.weights.kept(WEIGHT)
        self.gradients, self.old = book.name("gradients", gradients.column()), old.column()
        self.rate = safe_rate(self.old, rate)
        self.new = book.name("new_weights", updated(old, tensor(self.rate), gradients).kept(WEIGHT).column())

        self._nudge, self._x_row = Cell(NUDGE, theme.NUMBER.digits(5)), sample[None, :-1].kept()
        above, below = (losses := self._nudged_losses())[:, 0], losses[:, 1]
        slopes = ((above - below) / (2 * tensor(self._nudge))).kept(theme.NUMBER.digits(5))
        self.numeric = book.name("numeric_gradients", slopes.column())
        pairs = zip(self.gradients, self.numeric, strict=True)
        self.verdicts = Cells.column(
            (IF(ABS(a - b) <= _AGREEMENT * (1 + ABS(a)), "=", "≠") for a, b in pairs), theme.SIGN
        )
        book.highlight(self.verdicts, lambda index: self.verdicts[index].equals("≠"), theme.BAD)

        values = [self.x, self.forward.hidden[0][1].row(), self.backward.output.row()]
        self.diagram = NetworkDiagram(values, [each.weights.grid() for each in self.forward.layers], rows=15, width=390)

    def _nudged_losses(self) -> Tensor:
        """For each weight, with that one a little higher and a little lower."""
        count, nudge = len(self.weights), tensor(self._nudge)
        is_nudged = np.broadcast_to(np.eye(count, dtype=bool)[:, np.newaxis], (count, 2, count))
        moved = join([(self.weights + nudge)[None], (self.weights - nudge)[None]], axis=0)
        weights = tensor(is_nudged).where(moved, self.weights).kept(WEIGHT.digits(5))
        for cell in weights[is_nudged].row():
            cell.look = theme.CORRECTION.digits(5)
        forward = Forward(self.net, weights, self._x_row, compact=True)
        losses = cross_entropy(forward.total, tensor(self.target)).kept(_PRECISE)
        self._nudged = join([weights, forward.cells[:, :, 0], losses]).reshape(2 * count, -1).grid()
        return losses[..., 0]

    def workings(self) -> Block:
        (hidden, last), ((sums, outputs),), names = self.forward.layers, self.forward.hidden, self.net.hidden_names
        assert hidden.bias is not None and last.bias is not None
        (deltas,), last_delta = (each.row() for each in self.backward.deltas), self.backward.last_delta.cell()
        rows: list[list[Item]] = [[None, *headers([_("Value"), *names])]]
        down = zip(["x1", "x2"], self.x, hidden.weights.grid().rows, strict=True)
        rows += [[name, value, *weights] for name, value, weights in down]
        ends = [last.bias.cell(), self.forward.total.cell(), self.backward.output.cell()]
        rows += [
            [_("Bias"), None, *hidden.bias.row()],
            [_("Sum Σ"), None, *sums.row()],
            ["h = f(Σ)", None, *outputs.row(), *headers([_("Bias"), "Σ", "y"])],
            [_("Weights to y"), None, *last.weights.row(), *ends],
        ]
        update = Grid.table(
            (_("Weight"), Cells.column(self.net.weight_names, theme.LABEL)),
            (_("Old"), self.old),
            (_("Gradient"), self.gradients),
            ("", self.verdicts),
            (_("Check"), self.numeric),
            (_("New"), self.new),
        )
        return Stack(
            Text(_("1. Forward: Σ = inputs · weights + bias; y = sigmoid(Σ)"), theme.HEADING),
            Grid(rows),
            Text(_("2. Loss: −ln y if the target t is 1, else −ln(1 − y)"), theme.HEADING),
            Grid([[_("Target t"), self.target, _("Loss"), self.loss]]),
            Text(_("3. Backward: δy = y − t;  δh = δy · weight · f′"), theme.HEADING),
            Grid([[None, *headers(["δ y", *(f"δ {name}" for name in names)])], [None, last_delta, *deltas]]),
            Text(_("4. Update: gradient = δ · input; new = old − rate · gradient"), theme.HEADING),
            update,
        )

    def draw_check(self, book: LessonBook) -> None:
        titles = [*self.net.weight_names, *self.net.forward_names(compact=True), _("Loss")]
        labels = [f"{name} {sign} ε" for name in self.net.weight_names for sign in "+−"]
        book.page(
            _("Gradient check"),
            _("Each gradient, checked without calculus"),
            _("Nudge one weight up and down by ε. The gradient should be (loss above − loss below) / 2ε."),
            note(_("With ReLU the two may differ where a sum is within ε of 0, since it has a corner there.")),
            Grid.fields(("ε", self._nudge), ("x1, x2", self._x_row.row()), (_("Rate"), self.rate)),
            Grid(
                [
                    [None, *headers(titles)],
                    *([label, *row] for label, row in zip(labels, self._nudged.rows, strict=True)),
                ]
            ),
        )
