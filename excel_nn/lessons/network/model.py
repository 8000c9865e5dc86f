"""A trained network with all that it needs to read raw rows, and NumPy's predictions with it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from excel_nn.reference import Floats
from excel_nn.reference.multilayer import Architecture
from excel_nn.reference.scaling import standardised
from excel_nn.sheet import Rule
from excel_nn.teaching.lesson import RECTANGULAR, Name, obeying
from excel_nn.teaching.samples import MAX_CLASSES, ClassLabel, Heading

WEIGHT = Rule(-1e30, 1e30)
RAW_NUMBER = Rule(-1e100, 1e100)
MAX_WEIGHTS, MAX_CATEGORIES, MAX_NODES = 200_000, 200, 1000

Number = Annotated[float, obeying(WEIGHT)]
Row = Sequence[object]


def category_key(value: object) -> str:
    """What the sheet compares: case and stray spaces do not count."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return " ".join(piece for piece in text.split(" ") if piece).lower()


class Feature(BaseModel):
    """Text becomes a 0 or 1 for each category. A number becomes (x - centre) / spread, held between any `bounds`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Heading
    categories: Annotated[list[Name], Field(max_length=MAX_CATEGORIES)] = []
    centre: Number = 0
    spread: Annotated[float, obeying(Rule(1e-100, 1e100))] = 1
    bounds: tuple[Number, Number] | None = None

    @property
    def width(self) -> int:
        return len(self.categories) or 1

    def coded(self, values: Row) -> Floats:
        """A row for each value; NaN for one that the network cannot take."""
        if self.categories:
            numbers = {category_key(name): number for number, name in enumerate(self.categories)}
            table = np.vstack([np.eye(len(numbers)), np.full(len(numbers), np.nan)])
            return table[[numbers.get(category_key("" if value is None else value), -1) for value in values]]
        raw = np.array(
            [value if isinstance(value, bool) or RAW_NUMBER.admits(value) else np.nan for value in values], np.float64
        )
        return np.clip(standardised(raw, self.centre, self.spread), *(self.bounds or (None, None)))[:, np.newaxis]


def coded(features: Sequence[Feature], rows: Sequence[Row]) -> Floats:
    return np.hstack([feature.coded([row[index] for row in rows]) for index, feature in enumerate(features)])


class Model(BaseModel):
    """A layer has a row per node, with the bias last. The last gives a sum per class, or else the target itself."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    features: Annotated[list[Feature], Field(min_length=1)]
    target: Heading
    classes: Annotated[list[ClassLabel], Field(max_length=MAX_CLASSES)]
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


def require_affordable(network: Architecture) -> None:
    if network.weight_count > MAX_WEIGHTS or max(network.sizes) > MAX_NODES:
        raise ValueError(
            f"a {'-'.join(map(str, network.sizes))} network is too large. The limits are {MAX_NODES:,} inputs or "
            f"nodes in a layer, and {MAX_WEIGHTS:,} weights"
        )


class Trials(BaseModel):
    """Rows that the network never saw, and the answer of a guesser that knows only the training targets."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    samples: Annotated[list[list[float | Name]], Field(min_length=1), RECTANGULAR]
    targets: list[ClassLabel | float]
    guess: ClassLabel | float

    def scores(self, model: Model, weights: Floats) -> tuple[float, float]:
        """The network's and the guesser's: accuracy for classes, else RMSE."""
        sums = model.architecture.sums(weights, coded(model.features, self.samples))
        if model.classes:
            right = [
                model.classes[index] == target for index, target in zip(sums.argmax(axis=1), self.targets, strict=True)
            ]
            return float(np.mean(right)), self.targets.count(self.guess) / len(self.targets)
        actual = np.array(self.targets, np.float64)
        ours, guessers = (float(np.sqrt(np.mean((actual - each) ** 2))) for each in (sums[:, 0], float(self.guess)))
        return ours, guessers
