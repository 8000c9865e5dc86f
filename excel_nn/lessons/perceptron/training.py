"""Training unrolled, one step a row, and what each epoch comes to."""

from functools import partial

from excel_nn.locales import _
from excel_nn.reference.perceptron import DECIMALS
from excel_nn.sheet import Cell, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import COUNTIF, IFERROR, INDEX, MATCH, MAX, ROUND, SUMPRODUCT, SUMSQ, SUMXMY2
from excel_nn.teaching.page import LessonBook, counting, in_a_line, note
from excel_nn.teaching.perceptron.neuron import WEIGHT, Controls, Step
from excel_nn.tensor import blank, join, per_cell, tensor, vector, whole_lines


class Training:
    """`features` has a row per sample. The bias is one more input, the last."""

    def __init__(self, features: Cells, controls: Controls, bias_input: Cell, order: list[int], epochs: int) -> None:
        self.order, self.epochs = order, counting(epochs)
        picks, count = order * epochs, len(order)
        samples = tensor(features)[picks].kept(theme.NUMBER.formatted_like(features[0].look))
        inputs = join([samples, tensor(bias_input).broadcast_to((len(picks), 1)).kept()])
        weights = blank(*inputs.shape, look=WEIGHT)
        self.steps = steps = Step(inputs, vector(controls.targets)[picks].kept(), weights, controls)
        weights[0].fill(0)
        weights[1:].fill(steps.new_weights[:-1])

        self.inputs, self.wanted, self.weights = inputs.grid(), steps.wanted.column(), weights.grid()
        self.step_epochs = Cells.column((epoch for epoch in range(1, epochs + 1) for _index in order), theme.INDEX)
        self.step_samples = Cells.column((index + 1 for _epoch in range(epochs) for index in order), theme.INDEX)

        self.errors = per_cell(SUMSQ, whole_lines(steps.error.reshape(epochs, count))).kept(theme.CORRECTION).column()
        ends = steps.new_weights[count - 1 :: count].kept(WEIGHT)
        right = per_cell(partial(_count_right, features, controls), *(ends[:, n] for n in range(ends.shape[1]))).kept()
        self.end_weights, self.right = ends.grid(), right.column()
        gaps = per_cell(lambda row: ROUND(SUMXMY2(row, ends[-1].row()), 2 * DECIMALS), whole_lines(ends))
        self.repeats = gaps.equals(0).kept().column()
        self.most_right = Cell(MAX(self.right))
        self.best = right.equals(self.most_right).where(vector(self.epochs), 0).kept().column()
        self.best_epoch = Cell(MAX(self.best))
        self.epochs_needed = Cell(IFERROR(MATCH(0, self.errors, 0), "—"))
        self.kept_weights = Cells.row((INDEX(column, self.best_epoch) for column in self.end_weights.columns), WEIGHT)

    def goes_in_circles(self) -> Expr:
        """Weights that have stood before will do the same again, for ever."""
        return COUNTIF(self.repeats, 1) > 1

    def draw(self, book: LessonBook, titles: list[str]) -> None:
        steps, numbers = self.steps, counting(len(self.wanted))
        errors = steps.error.column()
        book.highlight(errors, lambda index: errors[index].differs(0), theme.BAD)
        book.page(
            _("Training"),
            _("Training, one step a row"),
            _(
                "Each row starts from the weights of the row above, plus their changes. "
                "An epoch shows every sample once."
            ),
            note(_("The sum is rounded to 9 decimals, so that 0.7 + 0.1 reaches a threshold of 0.8, as on paper.")),
            Grid.table(
                (_("Step no."), numbers),
                (_("Epoch"), self.step_epochs),
                (_("Sample"), self.step_samples),
                ([f"x\n{title}" for title in titles], self.inputs),
                ([f"w\n{title}" for title in titles], self.weights),
                (_("Sum") + "\nΣ x·w", steps.total.column()),
                (_("Rounded"), steps.rounded.column()),
                (_("Output") + "\no", steps.output.column()),
                (_("Wanted") + "\nd", self.wanted),
                (_("Error") + "\ne = d − o", errors),
                ([f"Δw\n{title}" for title in titles], steps.changes.grid()),
            ),
            freeze_above=numbers[0],
            is_long=True,
        )
        book.workings(
            _("Epochs"),
            _("Training, one epoch a row"),
            _(
                "The neuron keeps the weights of the best epoch: "
                "the last of those that end with the most samples right."
            ),
            in_a_line(
                (_("Epoch kept"), self.best_epoch),
                (_("Its weights"), self.kept_weights),
                (_("Samples right"), self.most_right),
                (_("Epochs needed"), self.epochs_needed),
            ),
            Grid.table(
                (_("Epoch"), self.epochs),
                (_("Errors"), self.errors),
                ([f"w\n{title}" for title in titles], self.end_weights),
                (_("Samples right\nwith these weights"), self.right),
                (_("Among the best"), self.best),
                (_("Same weights as\nthe last epoch"), self.repeats),
            ),
            freeze_above=self.epochs[0],
        )


def _count_right(features: Cells, controls: Controls, *weights: Expr) -> Expr:
    *slopes, bias = weights
    sums = sum((column * slope for column, slope in zip(features.columns, slopes, strict=True)), start=bias)
    # The same test as `fires`; not every engine can ROUND a whole column at once.
    outputs = (sums - controls.threshold > -(10**-DECIMALS) / 2) * 1
    return SUMPRODUCT(outputs.equals(controls.targets) * 1)
