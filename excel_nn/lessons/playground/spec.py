"""The playground's keys, and what NumPy makes of them."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.basics.errors import InputError
from excel_nn.reference import Floats, activations
from excel_nn.reference.multilayer import Architecture, binary_cross_entropy
from excel_nn.reference.scaling import scale
from excel_nn.reference.toy_data import SHAPES, toy_points
from excel_nn.reference.trainers import descend
from excel_nn.sheet import Rule
from excel_nn.tables import Limits, Table, labelled
from excel_nn.teaching.lesson import MAX_FORMULAS, FromTable, Inputs, Results, obeying
from excel_nn.teaching.multilayer.spec import (
    RATE,
    Target,
    TrainingLesson,
    classes,
    vouched,
)
from excel_nn.teaching.samples import PER_SAMPLE, Measurement

ROWS, FEWEST_ROWS = 90, 6
EVERY_TEST = 3

CHECKPOINTS = EARLY_STEPS = 10
TILES, MAP_EDGE = 17, 2.4


class Playground(TrainingLesson):
    limits = Limits(ROWS, advice="The network template takes more.")

    data_set: Literal["xor", "circle", "moons", "own"] = Field("circle")
    samples: Annotated[
        list[Annotated[list[Measurement], Field(min_length=2, max_length=2)]],
        Field(min_length=FEWEST_ROWS, max_length=ROWS),
    ]
    targets: Annotated[list[Target], PER_SAMPLE]
    learning_rate: Annotated[float, obeying(RATE)]
    steps: Annotated[int, obeying(Rule(CHECKPOINTS, 5000, whole=True))]
    shown_step: Annotated[int, obeying(Rule(0, 5000, whole=True))] = Field(default_factory=lambda keys: keys["steps"])

    @field_validator("steps")
    @classmethod
    def _is_affordable(cls, steps: int, info: ValidationInfo) -> int:
        hidden = info.data.get("hidden", [1])
        each = Architecture((2, *hidden, 1), "tanh").weight_count + 3 * sum(hidden) + 8
        if steps * each > MAX_FORMULAS:
            raise ValueError(
                f"with these hidden sizes at most {MAX_FORMULAS // each} steps fit in {MAX_FORMULAS:,} formulas"
            )
        return steps

    @field_validator("shown_step")
    @classmethod
    def _is_a_step(cls, step: int, info: ValidationInfo) -> int:
        if step > info.data.get("steps", step):
            raise ValueError(f"must be at most {info.data['steps']}, the number of steps")
        return step

    @classmethod
    def from_table(cls, table: Table, target: str, features: list[str]) -> FromTable:
        data = labelled(table, target, features)
        chosen = data.selection
        if (len(chosen.features), len(chosen.classes)) != (2, 2):
            raise InputError(
                f"{table.path}: the playground takes two features and two classes, not {len(chosen.features)} and "
                f"{len(chosen.classes)}. Choose with --features and --target, or use the network template."
            )
        targets = [chosen.classes.index(label) for label in data.labels]
        return FromTable({"samples": data.samples, "targets": targets}, {"data_set": "own"}, chosen)

    def draws(self) -> Floats:
        """Multiples of 2^-10 are exact in a cell, so every engine picks the same points."""
        return self.luck(1).integers(2**10, size=self.steps) / 2**10

    def checkpoints(self) -> list[int]:
        """Closer together at first, where the loss changes fastest."""
        return [max(n, round(self.steps * (n / CHECKPOINTS) ** 1.5)) for n in range(CHECKPOINTS + 1)]

    def expect(self, inputs: Inputs) -> Results:
        net, choice = self.architecture(inputs), int(inputs["data_set"]) - 1
        x, t = toy_points(SHAPES[choice], ROWS) if choice < len(SHAPES) else (inputs["samples"], inputs["targets"])
        is_filled = ~np.isnan(x.sum(axis=1) + t)
        x, t = x[is_filled], t[is_filled, np.newaxis]
        is_test = np.arange(1, len(t) + 1) % EVERY_TEST == 0
        x = scale(x, x[~is_test], "standard")
        picked = np.flatnonzero(~is_test)[(self.draws() * np.sum(~is_test)).astype(int), np.newaxis]
        edge = np.linspace(-MAP_EDGE, MAP_EDGE, TILES)
        tiles = np.array([(across, up) for up in edge[::-1] for across in edge])

        def train(jitter: float) -> Floats:
            batches = zip(x[picked], t[picked], strict=True)
            return descend(net, inputs["initial_weights"].ravel(), batches, float(inputs["learning_rate"]), jitter)

        def results_of(history: Floats) -> Results:
            shown, sums = history[int(inputs["shown_step"])], net.sums(history[self.checkpoints()], x)
            predictions = np.full(ROWS, np.nan)
            predictions[is_filled] = classes(net.sums(shown, x))[:, 0]
            is_right = predictions[is_filled] == t[:, 0]
            return {
                "early_weights": history[: EARLY_STEPS + 1],
                "trained_weights": history[-1],
                "shown_weights": shown,
                "losses": binary_cross_entropy(sums[:, ~is_test], t[~is_test])[0],
                "test_losses": binary_cross_entropy(sums[:, is_test], t[is_test])[0],
                "predictions": predictions,
                "training_accuracy": is_right[~is_test].mean(),
                "test_accuracy": is_right[is_test].mean(),
                "decision_map": activations.sigmoid(net.sums(shown, tiles)),
            }

        return vouched(train, results_of, stepwise="early_weights")

    def findings(self, results: Results) -> dict[str, Any]:
        return {name: float(results[name].values) for name in ("training_accuracy", "test_accuracy")}


SPEC = Playground
