"""One neuron and one step of its training: the formulas that both perceptron templates share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from excel_nn.locales import _
from excel_nn.reference.perceptron import DECIMALS
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Rule, theme
from excel_nn.sheet.functions import IF, ROUND
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.lesson import Lesson, Name, obeying
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.samples import MEASUREMENT, PER_SAMPLE, FeatureNames, Samples
from excel_nn.tensor import Tensor, dot, per_cell, tensor

RATE = Rule(0.001, 1)
THRESHOLD = Rule(-100, 100)
TARGET = Rule(0, 1, whole=True)
WEIGHT = theme.NUMBER.digits(3)
CHANGE = theme.CORRECTION.digits(3)

_FOODS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@dataclass
class Controls:
    samples: Cells
    targets: Cells
    rate: Cell
    threshold: Cell


class NeuronLesson(Lesson):
    samples: Samples
    targets: Annotated[list[Annotated[int, obeying(TARGET)]], PER_SAMPLE]
    learning_rate: Annotated[float, obeying(RATE)]
    threshold: Annotated[float, obeying(THRESHOLD)]
    feature_names: FeatureNames = Field(default_factory=list)
    sample_names: Annotated[list[Name], PER_SAMPLE] = Field(default_factory=list)

    @property
    def about_foods(self) -> bool:
        return self.samples == _FOODS and not self.feature_names

    def features(self) -> list[str]:
        return self.feature_names or [f"S{number}" for number in range(1, len(self.samples[0]) + 1)]

    def names(self) -> Cells:
        names = self.sample_names
        if self.about_foods and not names:
            names = [_("Nothing"), _("Chocolate"), _("Salt"), _("Ice cream")]
        numbered = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        return Cells.column(numbered or [f"{number}." for number in range(1, len(self.samples) + 1)], theme.LABEL)

    def controls(self, book: LessonBook) -> Controls:
        return Controls(
            book.input("samples", self.samples, MEASUREMENT, _("Samples")),
            book.input("targets", self.targets, TARGET, _("Wanted")),
            book.input("learning_rate", self.learning_rate, RATE, _("Learning rate")),
            book.input("threshold", self.threshold, THRESHOLD, _("Threshold")),
        )

    def sample_table(
        self, book: LessonBook, controls: Controls, names: Cells, outputs: Cells, *workings: Column
    ) -> Block:
        book.highlight(outputs, lambda index: outputs[index].differs(controls.targets[index]), theme.BAD)
        return Grid.table(
            (_("Food") if self.about_foods else _("Sample"), names),
            (self.features(), controls.samples),
            (_("Wanted"), controls.targets),
            *workings,
            (_("Output"), outputs),
        )


def fires(total: Expr, threshold: Expr) -> Expr:
    return IF(ROUND(total - threshold, DECIMALS) >= 0, 1, 0)


class Step:
    """Show the neuron a sample: sum, output, error, and the change of each weight. A leading axis counts steps."""

    def __init__(self, inputs: Tensor, wanted: Tensor, weights: Tensor, controls: Controls) -> None:
        self.inputs, self.wanted, self.weights = inputs, wanted, weights
        self.total = dot(inputs, weights).kept(WEIGHT)
        self.output = per_cell(fires, self.total, controls.threshold).kept()
        self.error = (wanted - self.output).kept(theme.CORRECTION)
        self.changes = (tensor(controls.rate) * self.error[..., None] * inputs).kept(CHANGE)
        self.new_weights = weights + self.changes

    def picture(self, titles: Sequence[str], new_weights: Cells) -> Block:
        return Grid.fields(
            (None, headers(titles)),
            (_("Input x"), self.inputs.row()),
            (_("Weight w"), self.weights.row()),
            (_("Sum = Σ x·w"), self.total.row()),
            (_("Output o = IF(sum ≥ threshold, 1, 0)"), self.output.row()),
            (_("Wanted d"), self.wanted.row()),
            (_("Error e = d − o"), self.error.row()),
            (_("Change Δw = rate · e · x"), self.changes.row()),
            (_("New weight = w + Δw"), new_weights),
        )
