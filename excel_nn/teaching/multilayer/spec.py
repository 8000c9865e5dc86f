"""The keys and inputs of a network that trains in the sheet, and how closely NumPy can vouch for its training."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.reference.multilayer import Architecture
from excel_nn.sheet import Cells, Rule
from excel_nn.teaching.lesson import (
    LISTED,
    TOLERANCE,
    UNVOUCHED,
    Inputs,
    Lesson,
    Results,
    Within,
    obeying,
    one_each,
)
from excel_nn.teaching.multilayer.passes import TIE
from excel_nn.teaching.multilayer.picked import CHOICES, Picker
from excel_nn.teaching.page import LessonBook
from excel_nn.teaching.samples import SEED

RATE = Rule(0.001, 100)
VALUE = Rule(-100, 100)
TARGET = Rule(0, 1, whole=True)

Value = Annotated[float, obeying(VALUE)]
Target = Annotated[int, obeying(TARGET)]
Pair = Annotated[list[Value], Field(min_length=2, max_length=2)]
Hidden = Annotated[list[Annotated[int, obeying(Rule(1, 8, whole=True))]], LISTED, Field(min_length=1, max_length=3)]

_JITTER = 1e-14
_CHAOS = 1e-6


class TrainingLesson(Lesson):
    # Of the initial weights.
    decimals: ClassVar[int] = 2

    hidden: Hidden
    activation: Literal["sigmoid", "tanh", "relu"]
    seed: Annotated[int, obeying(SEED)]
    initial_weights: list[Value] | None = None

    @field_validator("initial_weights")
    @classmethod
    def _one_for_each_weight(cls, weights: list[float] | None, info: ValidationInfo) -> list[float] | None:
        if weights is not None and "hidden" in info.data:
            one_each(weights, range(Architecture((2, *info.data["hidden"], 1), "tanh").weight_count), "weight")
        return weights

    def architecture(self, inputs: Inputs | None = None) -> Architecture:
        activation = CHOICES[int(inputs["activation"]) - 1] if inputs else self.activation
        return Architecture((2, *self.hidden, 1), activation)

    def luck(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, purpose])

    def start(self) -> list[float]:
        drawn = self.architecture().random_weights(self.luck(0)).round(self.decimals)
        return self.initial_weights or list(drawn.tolist())

    def start_and_picker(self, book: LessonBook) -> tuple[Cells, Picker]:
        """Add the inputs that every such lesson has."""
        start = book.input("initial_weights", [self.start()], VALUE, _("Initial weights"))
        return start, Picker(book, self.architecture())


def classes(sums: Floats) -> Floats:
    return np.where(sums > TIE, 1.0, 0.0)


def vouched(
    train: Callable[[float], Floats], results_of: Callable[[Floats], Mapping[str, Any]], stepwise: str
) -> Results:
    """The results of a history of weights, with as much slack as rounding can cause in it.

    Too large a rate makes training chaotic: the last digit of one step decides all later ones, in any engine. NumPy
    then cannot say what they should be. A second run, jittered, tells from which step on that is so. The result named
    `stepwise` has a row per step, so its rows before that step are still held to NumPy's.
    """
    history, jittered = train(0), train(_JITTER)
    drifts = np.maximum.accumulate(np.max(np.abs(history - jittered) / np.maximum(1, np.abs(history)), axis=1))
    shares = np.where(drifts < _CHAOS, TOLERANCE + 100 * drifts, UNVOUCHED)
    results: Results = {}
    for name, found in results_of(history).items():
        values = np.asarray(found, np.float64)
        share = shares[: len(values), np.newaxis] if name == stepwise else shares[-1]
        results[name] = Within(values, share * np.maximum(1, np.abs(np.nan_to_num(values))))
    return results
