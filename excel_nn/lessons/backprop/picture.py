"""One training step laid out to be read: forward, loss, backward and update."""

from excel_nn.lessons.backprop.nudging import Nudging
from excel_nn.locales import _
from excel_nn.reference.trainers import RUNAWAY
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Stack, Text, theme
from excel_nn.sheet.functions import ABS, INDEX, SUMSQ
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.diagram import Captions, NetworkDiagram
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import (
    BACKWARD,
    INPUT_NAMES,
    OUTPUT,
    WEIGHT,
    Backward,
    Forward,
    loss_of_output,
    updated,
)
from excel_nn.teaching.multilayer.picked import Picker, overflow_advice
from excel_nn.teaching.page import LessonBook, note, section
from excel_nn.tensor import tensor

_AGREEMENT = 1e-6
# At this loss, 1 − y has three digits left.
_SUREST = 30


class Picture:
    """For a network with one hidden layer."""

    def __init__(self, book: LessonBook, picker: Picker, descent: Descent, shown_step: Cell, rate: Cell) -> None:
        self.book, self.net = book, picker.plain()
        self.sample_number = Cell(INDEX(descent.picks.column(), shown_step), theme.INDEX)
        sample = descent.sample(tensor(self.sample_number))
        self.x, self.target = sample[:-1].column(), sample[-1].cell()
        for cell in self.x:
            cell.look = theme.RESULT
        weights = descent.before(shown_step)
        self.forward = Forward(self.net, weights, sample[None, :-1])
        self.backward = Backward(self.forward, sample[-1])
        self.loss = book.name("shown_loss", loss_of_output(self.backward.output, sample[-1]).kept(OUTPUT).cell())
        gradients, old = self.backward.gradients.kept(BACKWARD), weights.kept(WEIGHT)
        self.gradients, self.old = book.name("gradients", gradients.column()), old.column()
        self.new = book.name("new_weights", updated(old, tensor(rate), gradients).kept(WEIGHT).column())
        self.nudging = Nudging(book, picker.plain(), weights, sample, gradients)
        self.numeric = book.name("numeric_gradients", self.nudging.slopes.kept(theme.INDEX.digits(3)).column())
        book.require_finite("learning_rate", self.numeric, overflow_advice())
        book.require_of("learning_rate", SUMSQ(self.nudging.weights.row()) <= RUNAWAY, overflow_advice())
        too_sure = _("y is wrong and so near 1 that 1 − y is lost. Make it smaller, or start from smaller weights.")
        book.require_of("learning_rate", self.nudging.loss_if_target_is_0() < _SUREST, too_sure)

        def disagrees(index: int) -> Expr:
            gradient = self.gradients[index]
            return ABS(gradient - self.numeric[index]) > _AGREEMENT * (1 + ABS(gradient))

        book.highlight(self.numeric, disagrees, theme.BAD)

    def diagram(self, rows: int, width: int) -> Block:
        forward, backward = self.forward, self.backward
        hidden, last = (layer.bias.row() for layer in forward.layers if layer.bias is not None)
        captions = [
            Captions(INPUT_NAMES),
            Captions(self.net.hidden_names, hidden, backward.deltas[0].row()),
            Captions(["y"], last, backward.last_delta.row()),
        ]
        values = [self.x, forward.hidden[0][1].row(), backward.output.row()]
        weights = [each.weights.grid() for each in forward.layers]
        return NetworkDiagram(self.book, values, weights, rows, width, captions).chart

    def forward_part(self) -> Block:
        (hidden, last), ((sums, outputs),) = self.forward.layers, self.forward.hidden
        assert hidden.bias is not None and last.bias is not None
        rows: list[list[Item]] = [[None, *headers([_("Value"), *self.net.hidden_names])]]
        for name, value, weights in zip(INPUT_NAMES, self.x, hidden.weights.grid().rows, strict=True):
            rows.append([_("Input {name}, and its weights").format(name=name), value, *weights])
        rows += [
            [_("Bias b"), None, *hidden.bias.row()],
            [_("Σ = inputs · weights + b"), None, *sums.row()],
            ["h = f(Σ)", None, *outputs.row()],
        ]
        onward: list[list[Item]] = [
            [_("Weights from h to y"), None, *last.weights.row()],
            [_("Bias b"), last.bias.cell()],
            [_("Σ = h · weights + b"), self.forward.total.cell()],
            ["y = 1 / (1 + EXP(−Σ))", self.backward.output.cell()],
        ]
        functions = _("CHOOSE takes f: 1/(1+EXP(−Σ)), TANH(Σ) or MAX(Σ, 0)")
        loss = Grid.fields((_("Target t"), self.target), (_("Loss = −ln y, or −ln(1 − y) if t is 0"), self.loss))
        return Stack(
            section(_("1. Forward to the hidden nodes"), Grid(rows), note(functions)),
            section(_("2. Forward to the output"), Grid(onward)),
            section(_("3. How wrong is it?"), loss),
        )

    def backward_part(self) -> Block:
        backward, (label, least) = self.backward, self.net.least_field()
        (slopes,), (deltas,) = backward.slopes, backward.deltas
        rows: list[list[Item]] = [
            ["δ y = y − t", backward.last_delta.cell()],
            [None, *headers(self.net.hidden_names)],
            [_("Slope f′: h·(1−h), 1−h², or 1 if h > 0"), *slopes.row()],
            [_("δ h = δ y · weight · f′"), *deltas.row()],
            [Cell(label, theme.ASIDE), least],
        ]
        update = Grid.table(
            (_("Weight"), Cells.column(self.net.weight_names, theme.LABEL)),
            (_("Old"), self.old),
            (_("Gradient"), self.gradients),
            (_("New"), self.new),
            (_("Check"), self.numeric),
        )
        return Stack(
            section(_("4. Backward: who is to blame?"), Grid(rows)),
            Text(_("5. Correct the weights"), theme.HEADING),
            note(_("Gradient = δ of the node · its input. New weight = old − rate · gradient.")),
            update,
            note(_("Check: the gradient once more, found by nudging the weight.")),
        )
