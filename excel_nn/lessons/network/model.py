"""A trained network with all that it needs to read raw rows, and NumPy's predictions with it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from excel_nn.lessons.network.features import Number, Row, coded
from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.lessons.network.subject import USUAL_THRESHOLD, Subject
from excel_nn.reference import Floats, Integers
from excel_nn.reference.activations import softmax
from excel_nn.reference.multilayer import Architecture
from excel_nn.teaching.lesson import RECTANGULAR, Name
from excel_nn.teaching.samples import ClassLabel

MAX_WEIGHTS, MAX_NODES = 200_000, 1000


class Model(Subject):
    """A layer has a row per node, with the bias last. The last gives a sum per class, or else the target itself."""

    activation: Literal["sigmoid", "tanh", "relu", "identity"]
    layers: Annotated[list[Annotated[list[list[Number]], RECTANGULAR]], Field(min_length=1)]

    @model_validator(mode="after")
    def _layers_fit_together(self) -> Self:
        sizes = self.architecture.sizes
        shapes = [(nodes, inputs + 1) for inputs, nodes in pairwise(sizes)]
        if list(map(np.shape, self.layers)) != shapes or sizes[-1] != (len(self.classes) or 1):
            raise ValueError("its layers do not fit its features, its classes or each other")
        require_affordable(self.architecture)
        return self

    @property
    def architecture(self) -> Architecture:
        return Architecture((sum(each.width for each in self.features), *map(len, self.layers)), self.activation)

    def weights(self) -> Floats:
        return np.concatenate([np.ravel(layer) for layer in self.layers])

    @property
    def cells_per_row(self) -> int:
        return len(self.features) + sum(self.architecture.sizes) + 2 * len(self.classes) + 6

    @property
    def example(self) -> list[float | str]:
        return [each.categories[0] if each.categories else each.centre for each in self.features]

    def answers(self, rows: Sequence[Row], weights: Floats, percent: float) -> Floats:
        """The index of each row's class, or its number."""
        sums = self.architecture.sums(weights, coded(self.features, rows))
        return winners(sums, self.watched, percent).astype(np.float64) if self.classes else sums[:, 0]


AnyModel = Model | Pipeline


def outputs(sums: Floats) -> Floats:
    """The number, or the classes' probabilities."""
    return sums if sums.shape[1] == 1 else softmax(sums)


def winners(sums: Floats, watched: int | None, percent: float = USUAL_THRESHOLD) -> Integers:
    if watched is not None:
        is_named, sums = softmax(sums)[:, watched] >= percent / 100, sums.copy()
        sums[:, watched] = np.where(is_named, np.inf, -np.inf)
    return np.asarray(sums.argmax(axis=1))


def require_affordable(network: Architecture) -> None:
    if network.weight_count > MAX_WEIGHTS or max(network.sizes) > MAX_NODES:
        raise ValueError(
            f"a {'-'.join(map(str, network.sizes))} network is too large. The limits are {MAX_NODES:,} inputs or "
            f"nodes in a layer, and {MAX_WEIGHTS:,} weights"
        )


class Rest(BaseModel):
    """Held-out rows for which the sheet has no room: how many, and the network's and the guesser's totals on them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rows: int = 0
    ours: float = 0
    guessers: float = 0


class Trials(BaseModel):
    """Rows that the network never saw, and the answer of a guesser that knows only the training targets."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    samples: Annotated[list[list[float | Name | None]], Field(min_length=1), RECTANGULAR]
    targets: list[ClassLabel | float]
    guess: ClassLabel | float
    rest: Rest = Rest()

    @property
    def count(self) -> int:
        return len(self.targets) + self.rest.rows

    def sums(self, model: Model, weights: Floats) -> Floats:
        return model.architecture.sums(weights, coded(model.features, self.samples))

    def points(self, model: AnyModel, weights: Floats, percent: float = USUAL_THRESHOLD) -> Floats:
        """For the network and for the guesser, in each row: 1 if it is right, or for numbers the squared error."""
        ours, wanted = model.answers(self.samples, weights, percent), model.wanted(self.targets)
        if model.classes:
            answers = ours, model.classes.index(self.guess)  # type: ignore[arg-type]
            return np.array([wanted.argmax(axis=1) == each for each in answers], np.float64)
        return np.array([(wanted[:, 0] - each) ** 2 for each in (ours, float(self.guess))])

    def scores(self, model: AnyModel, weights: Floats, percent: float = USUAL_THRESHOLD) -> list[float]:
        """The network's and the guesser's: accuracy for classes, else RMSE."""
        totals = self.points(model, weights, percent).sum(axis=1)
        means = np.add(totals, [self.rest.ours, self.rest.guessers]) / self.count
        return list((means if model.classes else np.sqrt(means)).tolist())
