"""Backpropagation: one step as a picture, each gradient checked, and then step after step until XOR is learned."""

from typing import Annotated

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.lessons.common.lesson import Inputs, Practised, Results, Within, obeying
from excel_nn.lessons.common.page import LessonBook, chart_page, prompts, section
from excel_nn.lessons.common.samples import PER_SAMPLE
from excel_nn.lessons.multilayer.descent import Descent
from excel_nn.lessons.multilayer.passes import OUTPUT, Forward, Net, cross_entropy, predicted_class
from excel_nn.lessons.multilayer.picture import NUDGE, Picture
from excel_nn.lessons.multilayer.spec import (
    RATE,
    TARGET,
    VALUE,
    Hidden,
    Pair,
    Target,
    TrainingLesson,
    activation_field,
    classes,
    vouched,
)
from excel_nn.locales import _
from excel_nn.models import Floats, activations
from excel_nn.models.multilayer import binary_cross_entropy
from excel_nn.models.trainers import descend
from excel_nn.sheet import Axis, Beside, Cells, Chart, Gap, Grid, Rule, Series, Stack, Text, phrase, theme
from excel_nn.sheet.functions import IF, SUMPRODUCT
from excel_nn.sheet.layout import headers
from excel_nn.tensor import sigmoid, tensor, vector


class Backprop(TrainingLesson, Practised):
    decimals = 1

    hidden: Annotated[Hidden, Field(max_length=1)]
    samples: Annotated[list[Pair], Field(min_length=2, max_length=16)]
    targets: Annotated[list[Target], PER_SAMPLE]
    learning_rate: Annotated[float, obeying(RATE)]
    epochs: Annotated[int, obeying(Rule(1, 500, whole=True))]
    shown_step: Annotated[int, obeying(Rule(1, 8000, whole=True))]

    @field_validator("shown_step")
    @classmethod
    def _is_a_step(cls, step: int, info: ValidationInfo) -> int:
        if {"epochs", "samples"} <= info.data.keys() and step > (
            steps := info.data["epochs"] * len(info.data["samples"])
        ):
            raise ValueError(f"must be at most {steps}, the number of steps")
        return step

    def expect(self, inputs: Inputs) -> Results:
        net, x, t = self.architecture(inputs), inputs["samples"], inputs["targets"][:, np.newaxis]
        batches = list(zip(x[:, np.newaxis], t[:, np.newaxis], strict=True)) * self.epochs
        shown = int(inputs["shown_step"]) - 1

        def train(jitter: float) -> Floats:
            return descend(net, inputs["initial_weights"].ravel(), batches, float(inputs["learning_rate"]), jitter)

        def results_of(history: Floats) -> Results:
            sums = net.sums(history[-1], x)
            loss, gradient = net.gradient(history[shown], *batches[shown], binary_cross_entropy)
            nudges = NUDGE * np.eye(net.weight_count)
            above, below = (
                binary_cross_entropy(net.sums(history[shown] + each, batches[shown][0]), batches[shown][1])[0]
                for each in (nudges, -nudges)
            )
            return {
                "weight_history": history,
                "trained_weights": history[-1],
                "losses": binary_cross_entropy(net.sums(history[:: len(x)], x), t)[0],
                "outputs": activations.sigmoid(sums),
                "predictions": classes(sums),
                "shown_loss": loss,
                "gradients": gradient,
                "numeric_gradients": (above - below) / (2 * NUDGE),
                "new_weights": history[shown + 1],
            }

        results = vouched(train, results_of, stepwise="weight_history")
        # Dividing by a small nudge magnifies the rounding of the two losses.
        numeric = results["numeric_gradients"]
        results["numeric_gradients"] = Within(numeric.values, numeric.tolerance + 100 * results["shown_loss"].tolerance)
        return results

    def findings(self, results: Results) -> dict[str, float]:
        right = results["predictions"].values.ravel() == self.targets
        return {"final_loss": float(results["losses"].values[-1]), "training_accuracy": float(right.mean())}

    def draw(self, book: LessonBook) -> None:
        count = len(self.samples)
        samples = book.input("samples", self.samples, VALUE, _("Samples"))
        targets = book.input("targets", self.targets, TARGET, _("Target"))
        start, net = self.start_and_net(book)
        rate = book.input("learning_rate", self.learning_rate, RATE, _("Learning rate"))
        shown_step = book.input(
            "shown_step", self.shown_step, Rule(1, count * self.epochs, whole=True), _("Step shown")
        )

        in_turn = tensor(Cells.column(list(range(1, count + 1)) * self.epochs, theme.INDEX))
        descent = Descent(net, start, rate, [*samples.columns, targets], in_turn)
        passes = Forward(net, descent.weights[::count], tensor(samples), compact=True)
        mean_losses = cross_entropy(passes.total, vector(targets)).mean(-1)
        losses = book.name("losses", mean_losses.kept(OUTPUT.digits(4)).column())
        outputs = book.name("outputs", sigmoid(passes.total[-1]).kept(OUTPUT).column())
        predictions = book.name("predictions", predicted_class(passes.total[-1]).kept(theme.ANSWER).column())
        right = SUMPRODUCT(predictions.equals(targets) * 1)
        score = phrase(
            _("After {steps} steps, {right} of {count} samples are right."),
            steps=count * self.epochs,
            right=right,
            count=count,
        )
        message = descent.warning(book, losses, IF(right.equals(count), _("Learned: every sample is right."), score))
        picture = Picture(book, descent, shown_step, rate)
        steps = Cells.column(range(0, count * self.epochs + 1, count), theme.INDEX)
        curve = Series(_("Loss"), steps, losses, line=2.5)
        axes = Axis(_("Steps"), 0, count * self.epochs), Axis(_("Loss"), 0)
        book.page(
            _("Backpropagation"),
            _("Backpropagation, one step at a time"),
            _(
                "Blue numbers flow forward, from the inputs to the loss. "
                "Orange numbers flow back, and tell each weight how to change."
            ),
            Beside(
                Stack(
                    section(
                        _("Inputs"),
                        Grid.fields(book.field("shown_step"), book.field("learning_rate"), activation_field(book)),
                    ),
                    Chart(_("Mean loss"), [curve], *axes, rows=11, width=290),
                    Gap(),
                    prompts(
                        _("Show steps 1 to 4. Why is the gradient 0 where an input is 0?"),
                        _("Show the last step. Why is δ so small?"),
                        _("On the Training sheet, start every weight at 0. Why does it never learn?"),
                    ),
                ),
                picture.workings(),
                Stack(
                    picture.diagram.chart,
                    Gap(),
                    Text(_("The task, and what was learned"), theme.HEADING),
                    Grid.table((["x1", "x2"], samples), ("t", targets), ("y", outputs), (_("Answer"), predictions)),
                    Text(message),
                ),
            ),
        )
        picture.draw_check(book)
        descent.draw(book, start, [_("Sample")], shown_step - 1)
        _draw_losses(book, net, steps, losses, passes)
        chart_page(book, picture.diagram.points)


def _draw_losses(book: LessonBook, net: Net, steps: Cells, losses: Cells, passes: Forward) -> None:
    samples = range(1, passes.total.shape[1] + 1)
    titles = [f"{_('Sample')} {n}\n{name}" for n in samples for name in net.forward_names(compact=True)]
    rows = ([step, loss, *row] for step, loss, row in zip(steps, losses, passes.cells.grid().rows, strict=True))
    book.page(
        _("Loss"),
        _("The loss after each round of the samples"),
        _("Every sample goes through the network again, with the weights of that moment."),
        Grid([headers([_("Steps\ndone"), _("Mean loss"), *titles]), *rows]),
        freeze_above=steps[0],
    )


LESSON = Backprop
