"""One training step laid out to be read: forward, loss, backward, update, and a check of every gradient."""

from excel_nn.lessons.common.diagram import NetworkDiagram
from excel_nn.lessons.common.page import LessonBook, note
from excel_nn.lessons.multilayer.descent import Descent
from excel_nn.lessons.multilayer.passes import (
    BACKWARD,
    OUTPUT,
    WEIGHT,
    Backward,
    Forward,
    cross_entropy,
    safe_rate,
    updated,
)
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Cells, Grid, Stack, Text, theme
from excel_nn.sheet.functions import ABS, IF, INDEX
from excel_nn.sheet.layout import Item, headers

NUDGE = 1e-5
_AGREEMENT = 1e-6
_PRECISE = theme.NUMBER.digits(8)


class Picture:
    """For a network with one hidden layer."""

    def __init__(self, book: LessonBook, descent: Descent, shown_step: Cell, rate: Cell) -> None:
        self.net = net = descent.net
        *x, self.target = descent.sample(INDEX(Cells.column(descent.picks), shown_step))
        self.x = Cells.column(Cell(each.content, theme.RESULT) for each in x)
        self._x_row = Cells.row(map(Cell.echo, self.x))
        self.weights = Cells.row(descent.after(shown_step - 1), WEIGHT)
        self.forward = Forward(net, self.weights, self.x)
        self.backward = Backward(self.forward, self.target)
        self.loss = book.name("shown_loss", Cell(cross_entropy(self.forward.total, self.target), OUTPUT))
        self.gradients = book.name(
            "gradients", Cells.column(Cell(each, BACKWARD.digits(5)) for each in self.backward.gradients)
        )
        self.old = Cells.column(map(Cell.echo, self.weights))
        self.rate = safe_rate(self.old, rate)
        self.new = book.name("new_weights", Cells.column(updated(self.old, self.rate, list(self.gradients))))

        self._nudge = Cell(NUDGE, theme.NUMBER.digits(5))
        self._nudged: list[list[Cell]] = []
        slopes = [
            (self._nudged_loss(index, 1) - self._nudged_loss(index, -1)) / (2 * self._nudge)
            for index in range(len(self.weights))
        ]
        self.numeric = book.name("numeric_gradients", Cells.column(slopes, theme.NUMBER.digits(5)))
        pairs = zip(self.gradients, self.numeric, strict=True)
        self.verdicts = Cells.column(
            (IF(ABS(a - b) <= _AGREEMENT * (1 + ABS(a)), "=", "≠") for a, b in pairs), theme.SIGN
        )
        book.highlight(self.verdicts, lambda index: self.verdicts[index].equals("≠"), theme.BAD)

        by_input = [Cells.grid(zip(*(node.weights for node in nodes), strict=True)) for nodes in self.forward.layers]
        values = [*self.forward.feeds, Cells.row([self.backward.output])]
        self.diagram = NetworkDiagram(values, by_input, rows=15, width=390)

    def _nudged_loss(self, index: int, sign: int) -> Cell:
        moved = (weight + self._nudge if sign > 0 else weight - self._nudge for weight in self.weights)
        pairs = enumerate(zip(self.weights, moved, strict=True))
        weights = Cells.row(
            Cell(new, theme.CORRECTION.digits(5)) if place == index else Cell(old, WEIGHT.digits(5))
            for place, (old, new) in pairs
        )
        forward = Forward(self.net, weights, self._x_row, compact=True)
        loss = Cell(cross_entropy(forward.total, self.target), _PRECISE)
        label = Cell(f"{self.net.weight_names[index]} {'+' if sign > 0 else '−'} ε", theme.LABEL)
        self._nudged.append([label, *weights, *forward.cells, loss])
        return loss

    def workings(self) -> Block:
        (hidden, (last,)), (sums,), outputs = self.forward.layers, self.forward.sums, self.forward.feeds[1]
        (deltas, (last_delta,)), names = self.backward.deltas, self.net.hidden_names
        # Sums and outputs are used as rows, so the nodes stand side by side.
        rows: list[list[Item]] = [[None, *headers([_("Value"), *names])]]
        down = [Cells.row(node.weights[index] for node in hidden) for index in range(2)]
        rows += [[name, value, *weights] for name, value, weights in zip(["x1", "x2"], self.x, down, strict=True)]
        rows += [
            [_("Bias"), None, *(node.bias for node in hidden)],
            [_("Sum Σ"), None, *sums],
            ["h = f(Σ)", None, *outputs, *headers([_("Bias"), "Σ", "y"])],
            [
                _("Weights to y"),
                None,
                *last.weights,
                last.bias,
                self.forward.total,
                self.backward.output,
            ],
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
        book.page(
            _("Gradient check"),
            _("Each gradient, checked without calculus"),
            _("Nudge one weight up and down by ε. The gradient should be (loss above − loss below) / 2ε."),
            note(_("With ReLU the two may differ where a sum is within ε of 0, since it has a corner there.")),
            Grid.fields(("ε", self._nudge), ("x1, x2", self._x_row), (_("Rate"), self.rate)),
            Grid([[None, *headers(titles)], *self._nudged]),
        )
