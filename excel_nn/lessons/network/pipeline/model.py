"""A pipeline with all that it needs to read raw rows, and NumPy's predictions with it."""

from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from excel_nn.lessons.network.features import Row
from excel_nn.lessons.network.pipeline.mixing import TIE, Multiply, Normalise, Reach, Share, Weigh
from excel_nn.lessons.network.pipeline.preparing import Apply, Encode, Fill, Mark, Scale
from excel_nn.lessons.network.pipeline.trees import Trees
from excel_nn.lessons.network.subject import USUAL_THRESHOLD, Subject
from excel_nn.reference import Floats
from excel_nn.teaching.lesson import TOLERANCE, Name
from excel_nn.teaching.samples import Heading

AnyStep = Fill | Mark | Encode | Scale | Apply | Weigh | Multiply | Normalise | Share | Reach | Trees


class Outcome(NamedTuple):
    """NaN in a row that has no answer. A class is given by its index. A slack is what rounding may do."""

    answers: Floats
    answer_slack: Floats
    shares: Floats
    share_slack: Floats
    has_unknown: Any


class Pipeline(Subject):
    """`results` numbers the columns of the targets, or of the classes' votes; `shares`, those of the probabilities.

    One vote for two classes is 1 for the class `chosen`, and 0 for the other. `example` is a row that has an answer.
    """

    title: str
    steps: list[Annotated[AnyStep, Field(discriminator="kind")]]
    results: list[int]
    shares: list[int]
    chosen: int = 1
    several_targets: list[Heading]
    example: list[float | Name]

    @property
    def answer_names(self) -> list[str]:
        return self.several_targets or [self.target]

    @property
    def share_names(self) -> list[str]:
        return (super().share_names or self.several_targets) if self.shares else []

    @property
    def layers(self) -> list[list[list[float]]]:
        return [step.weights for step in self.steps if isinstance(step, Weigh) and step.is_layer]

    @property
    def cells_per_row(self) -> int:
        """An estimate. A step copies its inputs unless they have cells side by side."""
        count, without_cells = len(self.features), set[int]()
        total = count + len(self.results) + len(self.classes) + len(self.shares) + 8
        for step in self.steps:
            is_in_place = without_cells.isdisjoint(step.inputs) and all(np.diff(step.inputs) == 1)
            total += step.cells_per_row + (0 if is_in_place else len(step.inputs))
            without_cells.update(range(count, count + len(step.names)) if isinstance(step, Encode) else ())
            count += len(step.names)
        return total

    def weights(self) -> Floats:
        return np.concatenate([[], *map(np.ravel, self.layers)])

    def with_weights(self, weights: Floats) -> Self:
        steps = list(self.steps)
        for at, step in enumerate(steps):
            if isinstance(step, Weigh) and step.is_layer:
                own, weights = np.split(weights, [np.size(step.weights)])
                steps[at] = step.model_copy(update={"weights": own.reshape(len(step.names), -1).tolist()})
        return self.model_copy(update={"steps": steps})

    def read(self, rows: Sequence[Row]) -> Floats:
        """NaN for a gap, and infinite for what a feature does not take."""
        columns = zip(self.features, zip(*rows, strict=True), strict=True)
        read = np.column_stack([feature.read(column) for feature, column in columns])
        return np.where(np.isnan(read) & [not feature.takes_gaps for feature in self.features], np.inf, read)

    @np.errstate(all="ignore")
    def outcome(self, read: Floats, percent: float = USUAL_THRESHOLD) -> Outcome:
        columns, sizes = list(read.T), list(np.abs(read.T))
        is_refused, has_unknown = np.isinf(read).any(axis=1), np.zeros(len(read), bool)

        def taken(source: list[Floats], numbers: list[int]) -> Floats:
            return np.array([source[at] for at in numbers]).reshape(-1, len(read)).T

        for step in self.steps:
            results = step.numpy(given := taken(columns, step.inputs))
            is_refused |= np.isinf(results).any(axis=1)
            if isinstance(step, Encode):
                has_unknown |= step.lines(given) > len(step.keys)
            sizes += list(step.sizes(taken(sizes, step.inputs), results).T)
            columns += list(results.T)
        answers, shares = taken(columns, self.results), taken(columns, self.shares)
        slack = TOLERANCE * np.maximum(1, np.abs(answers)) + 1e-14 * taken(sizes, self.results)
        if self.watched is not None:
            answers = 1.0 * ((shares[:, [self.watched]] >= percent / 100) == (self.watched == self.chosen))
        if self.classes:
            answers, slack = self._winners(answers)[:, np.newaxis], np.zeros((len(read), 1))
        share_slack = TOLERANCE + 1e-14 * np.nan_to_num(taken(sizes, self.shares))
        answers[is_refused] = shares[is_refused] = np.nan
        return Outcome(answers, slack, shares, share_slack, has_unknown)

    def _winners(self, votes: Floats) -> Floats:
        if votes.shape[1] == 1:
            return np.where(votes[:, 0], self.chosen, 1.0 - self.chosen)
        return np.asarray((votes - votes.max(axis=1, keepdims=True) >= -TIE).argmax(axis=1), np.float64)

    def answers(self, rows: Sequence[Row], weights: Floats, percent: float) -> Floats:
        """The index of each row's class, or its number."""
        return self.with_weights(weights).outcome(self.read(rows), percent).answers[:, 0]

    def outputs(self, read: Floats) -> Floats:
        """The number, or the classes' probabilities. A model that has none is sure of its answer."""
        found = self.outcome(read)
        if not self.classes:
            return found.answers
        return found.shares if self.shares else 1.0 * (found.answers == np.arange(len(self.classes)))
