"""Training unrolled, one step a row, and what each epoch comes to."""

from excel_nn.lessons.common.page import LessonBook, counting, note
from excel_nn.lessons.perceptron.neuron import WEIGHT, Controls, Step
from excel_nn.locales import _
from excel_nn.models.perceptron import DECIMALS
from excel_nn.sheet import Cell, Cells, Expr, Grid, Operand, theme
from excel_nn.sheet.functions import COUNTIF, IF, IFERROR, INDEX, MATCH, MAX, ROUND, SUMPRODUCT, SUMSQ, SUMXMY2


class Training:
    """`features` has a row per sample. The bias is one more input, the last."""

    def __init__(self, features: Cells, controls: Controls, bias_input: Expr, order: list[int], epochs: int) -> None:
        self.order, self.epochs = order, counting(epochs)
        self.steps: list[Step] = []
        samples, ends, errors = features.rows, [], []
        weights: list[Operand] = [0] * (features.width + 1)
        for _epoch in range(epochs):
            for index in order:
                inputs = Cells.row([*map(Cell.echo, samples[index]), bias_input])
                self.steps.append(Step(inputs, controls.targets[index].echo(), Cells.row(weights, WEIGHT), controls))
                weights = [*self.steps[-1].new_weights()]
            ends.append(weights)
            errors.append(SUMSQ(Cells.column(step.error for step in self.steps[-len(order) :])))

        self.inputs = Cells.grid(step.inputs for step in self.steps)
        self.wanted = Cells.column(step.wanted for step in self.steps)
        self.weights = Cells.grid(step.weights for step in self.steps)
        self.step_epochs = Cells.column((epoch for epoch in range(1, epochs + 1) for _index in order), theme.INDEX)
        self.step_samples = Cells.column((index + 1 for _epoch in range(epochs) for index in order), theme.INDEX)

        self.errors = Cells.column(errors, theme.CORRECTION)
        self.end_weights = Cells.grid(ends, WEIGHT)
        rows = self.end_weights.rows
        self.right = Cells.column(_count_right(features, row, controls) for row in rows)
        self.repeats = Cells.column(IF(ROUND(SUMXMY2(row, rows[-1]), 2 * DECIMALS).equals(0), 1, 0) for row in rows)
        self.most_right = Cell(MAX(self.right), theme.RESULT)
        self.best = Cells.column(
            IF(right.equals(self.most_right), epoch, 0) for right, epoch in zip(self.right, self.epochs, strict=True)
        )
        self.best_epoch = Cell(MAX(self.best))

    def epochs_needed(self) -> Expr:
        return IFERROR(MATCH(0, self.errors, 0), "—")

    def kept_weights(self) -> Cells:
        return Cells.row(
            (INDEX(column, self.best_epoch) for column in self.end_weights.columns), theme.RESULT.digits(3)
        )

    def goes_in_circles(self) -> Expr:
        """Weights that have stood before will do the same again, for ever."""
        return COUNTIF(self.repeats, 1) > 1

    def draw(self, book: LessonBook, titles: list[str]) -> None:
        steps, numbers = self.steps, counting(len(self.steps))
        errors = Cells.column(step.error for step in steps)
        book.highlight(errors, lambda index: errors[index].differs(0), theme.BAD)
        book.page(
            _("Training"),
            _("Training, one step a row"),
            _(
                "Each row starts from the weights of the row above, plus their changes. "
                "An epoch shows every sample once."
            ),
            note(_("ROUND(…, 9) in the output makes 0.7 + 0.1 reach a threshold of 0.8, as it does on paper.")),
            Grid.table(
                (_("Step no."), numbers),
                (_("Epoch"), self.step_epochs),
                (_("Sample"), self.step_samples),
                ([f"x\n{title}" for title in titles], self.inputs),
                ([f"w\n{title}" for title in titles], self.weights),
                (_("Sum") + "\nΣ x·w", [step.total for step in steps]),
                (_("Output") + "\no", [step.output for step in steps]),
                (_("Wanted") + "\nd", self.wanted),
                (_("Error") + "\ne = d − o", errors),
                ([f"Δw\n{title}" for title in titles], [cell for step in steps for cell in step.changes]),
            ),
            freeze_above=numbers[0],
        )
        book.page(
            _("Epochs"),
            _("Training, one epoch a row"),
            _(
                "The neuron keeps the weights of the best epoch: "
                "the last of those that end with the most samples right."
            ),
            Grid.fields((_("Epoch kept"), self.best_epoch)),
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


def _count_right(features: Cells, weights: Cells, controls: Controls) -> Expr:
    *slopes, bias = weights
    sums = sum((column * slope for column, slope in zip(features.columns, slopes, strict=True)), start=bias)
    # The same test as `fires`; not every engine can ROUND a whole column at once.
    outputs = (sums - controls.threshold > -(10**-DECIMALS) / 2) * 1
    return SUMPRODUCT(outputs.equals(controls.targets) * 1)
