"""Training on one sample at a time, unrolled a step a row."""

from collections.abc import Iterable, Sequence

from excel_nn.locales import _
from excel_nn.reference.trainers import RUNAWAY
from excel_nn.sheet import Cell, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import IF, INDEX, MAX, OR, SUMSQ
from excel_nn.sheet.layout import headers
from excel_nn.teaching.multilayer.passes import INPUT_NAMES, WEIGHT, Backward, Forward, safe_rates, safeguards, updated
from excel_nn.teaching.multilayer.picked import Picker, overflow_advice
from excel_nn.teaching.page import LessonBook, in_a_line, note
from excel_nn.tensor import Tensor, blank, join, looked_up, vector

# Training counts as unstable if the loss ever climbs to this many times its first value.
_UNSTABLE = 2


class Descent:
    """Row n holds the weights after n steps, and works the next step on the sample that is picked for it."""

    def __init__(self, picker: Picker, start: Cells, rate: Cell, columns: Sequence[Cells], picking: Tensor) -> None:
        """`columns` are the samples' x1, x2 and target. `picking` has each step's cells, the sample's number last."""
        self.net, self.columns, self.picks = picker.plain(), columns, picking[:, -1]
        self._rate = rate.echo()
        self.weights = blank(len(picking) + 1, len(start), look=WEIGHT)
        before, sample = self.weights[:-1], self.sample(self.picks[:, None])
        forward = Forward(self.net, before, sample[..., :-1])
        backward, rates = Backward(forward, sample[..., -1], clamps=True), safe_rates(before, self._rate)
        self.weights[0].fill(vector(start))
        self.weights[1:].fill(updated(before, rates, backward.gradients))
        self._workings = join([picking, sample[:, 0], forward.cells[:, 0], backward.cells[:, 0], rates])
        self.history = self.weights.grid()

    def sample(self, numbers: Tensor) -> Tensor:
        """With one more axis, for x1, x2 and the target."""
        return join(
            [
                looked_up(column, numbers[..., None]).kept(theme.NUMBER.formatted_like(column[0].look))
                for column in self.columns
            ]
        )

    def before(self, step: Expr) -> Tensor:
        return vector(Cell(INDEX(column, step), WEIGHT) for column in self.history.columns)

    def warning(self, book: LessonBook, losses: Cells, look: theme.Look, otherwise: Expr | str = "") -> Cell:
        is_unstable = OR(SUMSQ(self.weights[-1].row()) > RUNAWAY, MAX(losses) > _UNSTABLE * losses[0])
        text = _("The learning rate is too large: the loss grows instead of falling. Make it smaller.")
        warning = book.name("training_message", book.composed(IF(is_unstable, text, otherwise), look))
        book.highlight(warning, lambda _index: warning.equals(text), theme.BAD)
        return warning

    def draw(self, book: LessonBook, start: Cells, choosing: list[str], shown: Expr) -> None:
        net = self.net
        book.name("weight_history", self.history)
        book.require_finite("learning_rate", book.name("trained_weights", self.weights[-1].row()), overflow_advice())
        done = Cells.column(range(len(self.weights)), theme.INDEX)
        book.highlight(done, lambda index: done[index].equals(shown), theme.STANDOUT)
        working = [*choosing, *INPUT_NAMES, "t", *net.forward_names(), *net.backward_names(), _("Rate")]
        workings: list[Iterable[Cell]] = [*self._workings.grid().rows, []]
        rows = zip(done, self.history.rows, workings, strict=True)
        book.page(
            _("Training"),
            _("Training, a step a row"),
            _("Each row takes one sample forward and its error backward, and hands new weights to the row below."),
            note(
                _(
                    "Σ is a node's sum, b its bias, f′ its slope, t the target. "
                    "New weight = weight − rate · δ of its node · its input."
                )
            ),
            note(safeguards()),
            in_a_line((_("Learning rate"), self._rate), net.number_field(), net.least_field()),
            Grid(
                [
                    headers([_("Steps\ndone"), *net.weight_names, *working]),
                    [Cell(_("Start"), theme.LABEL), *start],
                    *([number, *weights, *cells] for number, weights, cells in rows),
                ]
            ),
            freeze_above=start[0],
            is_long=True,
        )
