"""How good a network is, from its answers for rows that it never saw."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict

from excel_nn.lessons.network.model import AnyModel, Model, outputs, winners
from excel_nn.lessons.network.subject import THRESHOLDS
from excel_nn.reference import Floats, Integers
from excel_nn.reference.intervals import Estimate, is_surely_positive, root_mean, share
from excel_nn.teaching.class_scores import ClassScore

# A smaller gain over the mean is of no use, however sure.
_USEFUL_RMSE = 0.98
_ROWS_TO_SHUFFLE = 1000
# Shown for the precision of a class that is never the answer.
NO_SHARE = "—"


class Answers(NamedTuple):
    """A line for each time that a row was held out. `guesses` has the outputs of each guesser, the plainest first."""

    rows: Integers
    sums: Floats
    wanted: Floats
    guesses: Sequence[Floats]
    # The classes that were named, unless the sums alone tell.
    named: Integers | None = None


class Cut(ClassScore):
    """The watched class at one threshold."""

    accuracy: Estimate


class Scores(BaseModel):
    """`score` and `baseline` are accuracies, or RMSEs. `rows` were held out, in one or more of the `splits`."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    rows: int
    splits: int = 1
    way: Literal["given", "random", "groups", "time"] = "given"
    score: Estimate
    baseline: float
    is_useful: bool
    classes: list[ClassScore] = []
    cuts: list[Cut] = []
    # The share of each feature in what is lost when one is shuffled.
    importance: list[float] = []


class Scorer:
    """A row counts once, however often it was held out. `trials` has a number for each row of the table."""

    def __init__(self, answers: Answers, trials: Integers) -> None:
        self.answers = answers
        rows, self._lines, self._turns = np.unique(answers.rows, return_inverse=True, return_counts=True)
        self.trials, self.truth = trials[rows], answers.wanted.argmax(axis=1)

    def per_row(self, values: ArrayLike) -> Floats:
        return np.bincount(self._lines, np.asarray(values)) / self._turns

    def _squares(self, given: Floats) -> Floats:
        return self.per_row(((given - self.answers.wanted) ** 2).sum(axis=1))

    def _accuracy(self, named: Integers) -> Estimate:
        found = share(self.per_row(named == self.truth), np.ones(len(self.trials)), self.trials)
        assert found
        return found

    def _tallies(self, index: int, named: Integers) -> tuple[Floats, Floats, Floats, Integers]:
        own, called = self.truth == index, named == index
        return self.per_row(own), self.per_row(called), self.per_row(own & called), self.trials

    def scores(self, watched: int | None) -> Scores:
        sums, guesses = self.answers.sums, self.answers.guesses
        ours, guessers = self._squares(outputs(sums)), list(map(self._squares, guesses))
        # For classes by the probabilities: with a rare one, a good network is hardly right more often than a guesser.
        # For numbers by the sizes of the errors, since a few large squares would drown all the rest.
        power = 0.5 if sums.shape[1] == 1 else 1
        is_useful = all(
            is_surely_positive(each**power - ours**power, self.trials) and ours.mean() < _USEFUL_RMSE**2 * each.mean()
            for each in guessers
        )
        if sums.shape[1] == 1:
            score, baseline = root_mean(ours, self.trials), float(np.sqrt(guessers[0].mean()))
            return Scores(rows=len(ours), score=score, baseline=baseline, is_useful=is_useful)
        named = winners(sums, watched) if self.answers.named is None else self.answers.named
        guessed = [each.argmax(axis=1) for each in guesses]
        gains = (self.per_row(1.0 * (named == self.truth) - (each == self.truth)) for each in guessed)
        return Scores(
            rows=len(ours),
            score=self._accuracy(named),
            baseline=self._accuracy(guessed[0]).value,
            is_useful=is_useful or all(is_surely_positive(gain, self.trials) for gain in gains),
            classes=[ClassScore.of(*self._tallies(index, named)) for index in range(sums.shape[1])],
            cuts=[] if watched is None else self._cuts(watched),
        )

    def _cuts(self, watched: int) -> list[Cut]:
        chances, cuts = outputs(self.answers.sums)[:, watched], list[Cut]()
        others, before = winners(self.answers.sums, watched, percent=np.inf), -1
        for percent in THRESHOLDS:
            is_named = chances >= percent / 100
            if before == (before := int(is_named.sum())):
                cuts.append(cuts[-1])
            else:
                named = np.where(is_named, watched, others)
                cuts.append(Cut.of(*self._tallies(watched, named), accuracy=self._accuracy(named)))
        return cuts


def cut_at(scores: Scores, percent: float) -> Cut:
    return scores.cuts[THRESHOLDS.index(int(percent))]


def importance(model: AnyModel, inputs: Floats, wanted: Floats) -> list[float]:
    """By how much worse the answers get when one feature is shuffled among the rows."""
    weights, rng = model.weights(), np.random.default_rng(0)
    rows = np.resize(rng.permutation(len(inputs)), _ROWS_TO_SHUFFLE)
    inputs, wanted, others = inputs[rows], wanted[rows], rng.permutation(len(rows))

    def error(given: Floats) -> float:
        found = outputs(model.architecture.sums(weights, given)) if isinstance(model, Model) else model.outputs(given)
        return float(np.nansum((found - wanted) ** 2))

    before, losses, start = error(inputs), [], 0
    for feature in model.features:
        own, start = inputs[:, start : start + feature.width], start + feature.width
        kept = own.copy()
        own[:] = kept[others]
        losses.append(max(0, error(inputs) - before))
        own[:] = kept
    return [round(loss / (sum(losses) or 1), 3) for loss in losses]
