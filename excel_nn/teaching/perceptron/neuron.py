"""One neuron and one step of its training: the formulas that both perceptron templates share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from excel_nn.locales import _
from excel_nn.reference.perceptron import DECIMALS
from excel_nn.sheet import Block, Cell, Cells, Expr, Grid, Rule, theme
from excel_nn.sheet.functions import IF, ROUND
from excel_nn.sheet.layout import Column, headers
from excel_nn.teaching.lesson import Lesson, Name, obeying
from excel_nn.teaching.page import LessonBook, note, section
from excel_nn.teaching.samples import MEASUREMENT, PER_SAMPLE, FeatureNames, Samples
from excel_nn.tensor import Tensor, dot, per_cell, tensor

RATE = Rule(0.001, 1)
THRESHOLD = Rule(-100, 100)
TARGET = Rule(0, 1, whole=True)
WEIGHT = theme.NUMBER.digits(3)
ROUNDED = theme.INDEX.digits(3)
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
        return self.samples == _FOODS and not self.feature_names and not self.sample_names

    def features(self) -> list[str]:
        if self.about_foods:
            return [_("Sweet"), _("Cold")]
        return self.feature_names or [f"S{number}" for number in range(1, len(self.samples[0]) + 1)]

    def names(self) -> Cells:
        names = [_("Salt"), _("Ice"), _("Chocolate"), _("Ice cream")] if self.about_foods else self.sample_names
        numbered = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        return Cells.column(numbered or [f"{number}." for number in range(1, len(self.samples) + 1)], theme.LABEL)

    def controls(self, book: LessonBook) -> Controls:
        return Controls(
            book.input("samples", self.samples, MEASUREMENT, _("Samples")),
            book.input("targets", self.targets, TARGET, _("Wanted")),
            book.input("learning_rate", self.learning_rate, RATE, _("Learning rate")),
            # Rounded as the sums are, or a sum of 1/3 would fall short of a threshold of 1/3.
            Cell(on_paper(book.input("threshold", self.threshold, THRESHOLD, _("Threshold"))), theme.INDEX),
        )

    def settings(self, book: LessonBook, controls: Controls, *more: str) -> Block:
        label, threshold = book.field("threshold")
        rounded = [*threshold, Cell(_("rounded:"), theme.BESIDE), controls.threshold]
        return Grid.fields(book.field("learning_rate"), (label, rounded), *map(book.field, more))

    def kind(self) -> str:
        return _("Food") if self.about_foods else _("Sample")

    def task(self, controls: Controls, names: Cells) -> Block:
        story = _("The neuron learns which foods to like. It knows only if each is sweet and if it is cold: 1 is yes.")
        if not self.about_foods:
            story = _("The neuron learns to give each sample the output that is wanted.")
        return section(_("1. What to learn"), note(story), Grid.table(*self.sample_columns(controls, names)))

    def sample_columns(self, controls: Controls, names: Cells) -> list[Column]:
        return [(self.kind(), names), (self.features(), controls.samples), (_("Wanted"), controls.targets)]


def on_paper(total: Expr) -> Expr:
    """So that 0.7 + 0.1 reaches a threshold of 0.8."""
    return ROUND(total, DECIMALS)


def fires(total: Expr, threshold: Expr) -> Expr:
    return IF(total >= threshold, 1, 0)


class Answers:
    """What the neuron says to every sample. Wrong outputs stand out."""

    def __init__(self, book: LessonBook, sums: Iterable[Expr], controls: Controls) -> None:
        self.sums = Cells.column(sums, WEIGHT)
        self.rounded = Cells.column(map(on_paper, self.sums), ROUNDED)
        outputs = Cells.column((fires(total, controls.threshold) for total in self.rounded), theme.RESULT)
        self.outputs = book.name("predictions", outputs)
        book.highlight(outputs, lambda index: outputs[index].differs(controls.targets[index]), theme.BAD)

    def columns(self) -> list[Column]:
        return [(_("Sum"), self.sums), (_("Rounded"), self.rounded), (_("Output"), self.outputs)]


class Step:
    """Show the neuron a sample: sum, output, error, and the change of each weight. A leading axis counts steps."""

    def __init__(self, inputs: Tensor, wanted: Tensor, weights: Tensor, controls: Controls) -> None:
        self.inputs, self.wanted, self.weights = inputs, wanted, weights
        self.total = dot(inputs, weights).kept(WEIGHT)
        self.rounded = per_cell(on_paper, self.total).kept(ROUNDED)
        self.output = per_cell(fires, self.rounded, controls.threshold).kept()
        self.error = (wanted - self.output).kept(theme.CORRECTION)
        self.changes = (tensor(controls.rate) * self.error[..., None] * inputs).kept(CHANGE)
        self.new_weights = weights + self.changes

    def picture(self, titles: Sequence[str], new_weights: Cells) -> Block:
        return Grid.fields(
            (None, headers(titles)),
            (_("Input x"), self.inputs.row()),
            (_("Weight w"), self.weights.row()),
            (_("Sum = Σ x·w"), self.total.row()),
            (_("The sum, rounded to 9 decimals"), self.rounded.row()),
            (_("Output o = IF(sum ≥ threshold, 1, 0)"), self.output.row()),
            (_("Wanted d"), self.wanted.row()),
            (_("Error e = d − o"), self.error.row()),
            (_("Change Δw = rate · e · x"), self.changes.row()),
            (_("New weight = w + Δw"), new_weights),
        )
