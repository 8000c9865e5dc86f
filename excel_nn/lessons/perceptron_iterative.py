"""The perceptron trained by hand, through circular formulas.

`w = w + Δw` runs once per iteration, and no application lets a workbook fix the number of those.
So each weight is a latch of two cells: clock 1 works out the next weight, and clock 0 takes it
over. Any number of iterations then makes exactly one step.
"""

from collections.abc import Iterator

import numpy as np
from pydantic import field_validator

from excel_nn.lessons.common.lesson import Inputs, Results, Trial
from excel_nn.lessons.common.page import LessonBook, chart_page, legend, note, prompts, section
from excel_nn.lessons.perceptron.boundary import decision_line, plane, wanted_names
from excel_nn.lessons.perceptron.neuron import WEIGHT, NeuronLesson, Step, fires
from excel_nn.locales import _
from excel_nn.models import Floats, perceptron
from excel_nn.sheet import Beside, Cell, Cells, Expr, Gap, Grid, Rule, Stack, Text, theme
from excel_nn.sheet.functions import COUNT, IF, INDEX, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.rules import Switch
from excel_nn.tensor import tensor, vector

MAX_SAMPLES = 12
_MOST_EPOCHS_TRIED = 110


class PerceptronIterative(NeuronLesson):
    @field_validator("samples")
    @classmethod
    def _small_enough_to_step_by_hand(cls, samples: list[list[float]]) -> list[list[float]]:
        if len(samples[0]) != 2 or len(samples) > MAX_SAMPLES:
            raise ValueError(
                f"must be at most {MAX_SAMPLES} rows of two numbers; for more, use the perceptron template"
            )
        return samples

    def expect(self, inputs: Inputs) -> Results:
        """Before the first step."""
        return self._state(inputs, np.zeros(2), int(inputs["sample_number"]), steps=0)

    def _state(self, inputs: Inputs, weights: Floats, number: int, steps: int) -> Results:
        return {
            "steps_taken": steps,
            "current_weights": weights,
            "weight_changes": self._learn(inputs, weights, number) - weights,
            "predictions": perceptron.outputs(inputs["samples"], weights, float(inputs["threshold"])),
        }

    def _learn(self, inputs: Inputs, weights: Floats, number: int) -> Floats:
        sample, target = inputs["samples"][number - 1], inputs["targets"][number - 1]
        return perceptron.learn(sample, target, weights, float(inputs["learning_rate"]), float(inputs["threshold"]))[1]

    def trials(self, inputs: Inputs) -> Iterator[Trial]:
        """Reset, then step through the samples until an epoch ends on weights that have stood before."""
        weights, steps = np.zeros(2), 0
        seen: set[tuple[float, ...]] = set()
        yield {"reset": 1, "clock": 0}, self.expect(inputs)
        yield {"reset": 0}, self.expect(inputs)
        while (state := tuple(weights.round(perceptron.DECIMALS))) not in seen and len(seen) < _MOST_EPOCHS_TRIED:
            seen.add(state)
            for number in range(1, len(self.samples) + 1):
                yield {"sample_number": number, "clock": 1}, self._state(inputs, weights, number, steps)
                weights, steps = self._learn(inputs, weights, number), steps + 1
                yield {"clock": 0}, self._state(inputs, weights, number, steps)

    def draw(self, book: LessonBook) -> None:
        book.iterates = True
        controls, names, titles = self.controls(book), self.names(), self.features()
        first_wanted = self.targets.index(max(self.targets)) + 1
        number = book.input("sample_number", first_wanted, Rule(1, len(names), whole=True), _("Sample number"))
        latches = _Latches(book)

        weights = book.name("current_weights", Cells.row(latches.cell(theme.RESULT.digits(3)) for _title in titles))
        inputs = Cells.row(INDEX(column, number) for column in controls.samples.columns)
        step = Step(vector(inputs), tensor(INDEX(controls.targets, number)).kept(), vector(weights), controls)
        book.name("weight_changes", step.changes.row())
        new_weights = step.new_weights.kept(WEIGHT).row()
        held_weights = Cells.row(map(latches.close, weights, new_weights))
        # Named as a range, since formualizer refuses a cell that refers to itself by name.
        steps = book.name("steps_taken", Cells.row([latches.cell(theme.RESULT)]))
        held_steps = latches.close(steps[0], steps[0] + 1)
        book.memory.append("steps_taken")

        outputs = (fires(SUMPRODUCT(sample, weights), controls.threshold) for sample in controls.samples.rows)
        predictions = book.name("predictions", Cells.column(outputs, theme.RESULT))
        advice = latches.advice(weights, is_done=SUMXMY2(predictions, controls.targets).equals(0))
        axes = plane(self.samples, titles)
        chart, points = decision_line(
            controls, [*weights], controls.threshold, axes, wanted_names(), rows=15, width=410
        )
        book.page(
            _("Perceptron"),
            _("Train a perceptron by hand"),
            _("Pick a sample, set the clock to 1, then back to 0: that is one step. Repeat until no output is wrong."),
            Beside(
                Stack(
                    section(_("1. What to learn"), self.sample_table(book, controls, names, predictions)),
                    section(_("2. How to learn"), Grid.fields(*map(book.field, ["learning_rate", "threshold"]))),
                    section(
                        _("3. Take a step"),
                        Grid.fields(*map(book.field, ["sample_number", "clock", "reset"]), (_("Steps taken"), steps)),
                        Text(book.name("verdict", Cell(advice, theme.VERDICT))),
                    ),
                    legend(),
                ),
                Stack(
                    section(_("One step of training"), step.picture(titles, new_weights)),
                    section(
                        _("Memory"),
                        note(_("Clock 1 copies the new weights here; clock 0 moves them up into w.")),
                        Grid.fields((_("Weights"), held_weights), (_("Steps taken"), held_steps)),
                    ),
                    prompts(
                        _("Stay on one sample that is wrong. How many steps does it take to put right?"),
                        _("Reset, and set the rate to 0.5. How many steps now?"),
                        _("Take a step on a sample that is right. Why do the weights stay?"),
                    ),
                ),
                Stack(
                    chart,
                    note(_("The line comes into view as the weights grow.")),
                    Gap(),
                    section(
                        _("A warning about circular references?"),
                        note(_("Excel: File → Options → Formulas → Enable iterative calculation.")),
                        note(_("On a Mac: Excel → Preferences → Calculation.")),
                        note(_("LibreOffice: Tools → Options → LibreOffice Calc → Calculate → Iterations.")),
                        note(_("Leave the count at 100, then reset.")),
                    ),
                ),
            ),
        )
        chart_page(book, points)


class _Latches:
    """Cells with memory. While an input is unusable they hold their values, so no training is lost."""

    def __init__(self, book: LessonBook) -> None:
        self.book = book
        self.clock = book.is_on(book.input("clock", 0, Switch(), _("Clock: 1, then 0")))
        self.reset = book.is_on(book.input("reset", 0, Switch(), _("Reset: 1, then 0")))

    def cell(self, look: theme.Look) -> Cell:
        return Cell(look=look, guarded=False)

    def close(self, current: Cell, following: Expr) -> Cell:
        """Make `current` become `following` on each tick of the clock. Give the cell that holds it meanwhile."""
        held = self.cell(theme.NUMBER.formatted_like(current.look))
        held.content = self.book.guarded(IF(self.reset, 0, IF(self.clock, following, held)), held)
        current.content = self.book.guarded(IF(self.reset, 0, IF(self.clock, current, held)), current)
        return held

    def advice(self, weights: Cells, is_done: Expr) -> Expr:
        done = _("Learned: every output is as wanted.")
        at_rest = IF(is_done, done, _("Some outputs are still wrong. Pick a sample and set the clock to 1."))
        ready = _("The new weights are ready. Set the clock to 0 to take them.")
        # LibreOffice empties circular cells when a name is defined.
        running = IF(COUNT(weights) < len(weights), _("The weights are lost. Reset."), IF(self.clock, ready, at_rest))
        return IF(self.reset, _("Reset is on. Set it back to 0."), running)


LESSON = PerceptronIterative
