"""Training on one sample at a time, unrolled a step a row."""

from collections.abc import Callable, Sequence

from excel_nn.lessons.common.page import LessonBook, note
from excel_nn.lessons.multilayer.passes import WEIGHT, Backward, Forward, Net, safe_rate, updated
from excel_nn.locales import _
from excel_nn.models.trainers import RUNAWAY
from excel_nn.sheet import Cell, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import IF, INDEX, MAX, OR, SUMSQ
from excel_nn.sheet.layout import headers

# Training counts as unstable if the loss ever climbs to this many times its first value.
_UNSTABLE = 2


class Descent:
    """Row n holds the weights after n steps, and works the next step on the sample that `pick` names."""

    def __init__(
        self,
        net: Net,
        start: Cells,
        rate: Cell,
        columns: Sequence[Cells],
        pick: Callable[[int], list[Cell]],
        steps: int,
    ) -> None:
        """`columns` are the samples' x1, x2 and target. `pick` gives a step's cells, the sample's number last."""
        self.net, self.columns = net, columns
        self.weights = [Cells.row(Cell(weight, WEIGHT) for weight in start)]
        self.picks: list[Cell] = []
        self._rows: list[list[Cell]] = []
        for step in range(steps):
            choosing = pick(step)
            x1, x2, target = self.sample(choosing[-1])
            forward = Forward(net, self.weights[-1], Cells.row([x1, x2]))
            backward, step_rate = Backward(forward, target), safe_rate(self.weights[-1], rate)
            self._rows.append([*choosing, x1, x2, target, *forward.cells, *backward.cells, step_rate])
            self.picks.append(choosing[-1])
            self.weights.append(updated(self.weights[-1], step_rate, backward.gradients))
        self.history = Cells.grid(self.weights)

    def sample(self, number: Expr) -> list[Cell]:
        return [Cell(INDEX(column, number), theme.NUMBER.formatted_like(column[0].look)) for column in self.columns]

    def after(self, steps: Expr) -> list[Expr]:
        return [INDEX(column, steps + 1) for column in self.history.columns]

    def warning(self, book: LessonBook, losses: Cells, otherwise: Expr | str = "") -> Cell:
        is_unstable = OR(SUMSQ(self.weights[-1]) > RUNAWAY, MAX(losses) > _UNSTABLE * losses[0])
        text = _("The learning rate is too large: the loss grows instead of falling. Make it smaller.")
        warning = book.name("training_message", Cell(IF(is_unstable, text, otherwise), theme.NOTE))
        book.highlight(warning, lambda _index: warning.equals(text), theme.BAD)
        return warning

    def draw(self, book: LessonBook, start: Cells, choosing: list[str], shown: Expr) -> None:
        net = self.net
        book.name("weight_history", self.history)
        book.name("trained_weights", self.weights[-1])
        done = Cells.column(range(len(self.weights)), theme.INDEX)
        book.highlight(done, lambda index: done[index].equals(shown), theme.STANDOUT)
        working = [*choosing, "x1", "x2", "t", *net.forward_names(), *net.backward_names(), _("Rate")]
        rows = zip(done, self.weights, [*self._rows, []], strict=True)
        book.page(
            _("Training"),
            _("Training, a step a row"),
            _("Each row takes one sample forward and its error backward, and hands new weights to the row below."),
            note(
                _(
                    "Σ is a node's sum, b its bias, t the target. "
                    "New weight = weight − rate · δ of its node · its input."
                )
            ),
            Grid(
                [
                    headers([_("Steps\ndone"), *net.weight_names, *working]),
                    [Cell(_("Start"), theme.LABEL), *start],
                    *([number, *weights, *cells] for number, weights, cells in rows),
                ]
            ),
            freeze_above=start[0],
        )
