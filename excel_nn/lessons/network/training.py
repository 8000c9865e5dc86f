"""Training a network on some rows and scoring it on the others; for a small table, again and again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from excel_nn.basics.progress import reporting_to
from excel_nn.lessons.network.features import Feature, Row, coded, feature_of
from excel_nn.lessons.network.model import AnyModel, Model, Trials, require_affordable
from excel_nn.lessons.network.scores import Answers, Scorer, Scores, importance
from excel_nn.lessons.network.subject import USUAL_THRESHOLD
from excel_nn.reference import Floats
from excel_nn.reference.learning import Recipe, learn
from excel_nn.reference.multilayer import Activation, Architecture
from excel_nn.reference.scaling import centre_and_spread, standardised
from excel_nn.reference.splitting import Mask, Rows, kin
from excel_nn.sheet.formula import SMALLEST
from excel_nn.tables import Label, distinct_labels
from excel_nn.teaching.class_scores import rare_class

# With fewer held out than these, of all rows or of the watched class, every row takes its turn.
_ENOUGH_HELD_OUT, _ENOUGH_OF_WATCHED, _MOST_ROWS_IN_TURNS = 500, 50, 20_000
# So few rows get this many rounds of turns.
_FEW_ROWS, _ROUNDS = 400, 3
# The second guesser of a series gives the mean of this last part of the training rows.
_RECENT = 0.05


class Fit(NamedTuple):
    features: list[Feature]
    network: Architecture
    weights: Floats
    recipe: Recipe
    # Of every row of the table.
    inputs: Floats


class Trained(NamedTuple):
    model: AnyModel
    trials: Trials | None
    scores: Scores | None


@dataclass
class Training:
    """`labels` is None where the target is a quantity. With `times`, the latest rows are held out."""

    samples: Sequence[Row]
    targets: Sequence[Any]
    labels: list[Label] | None
    names: list[str]
    target: str
    groups: Sequence[int] | None
    times: Sequence[float] | None
    watched_class: Label | None
    hidden: list[int]
    activation: Activation
    recipe: Recipe
    share: float

    @cached_property
    def _columns(self) -> list[tuple[Row, set[str]]]:
        """The values of each feature, and the texts among them."""
        return [(it, {value for value in set(it) if isinstance(value, str)}) for it in zip(*self.samples, strict=True)]

    @cached_property
    def _classes(self) -> list[Label]:
        return distinct_labels(self.labels or [])

    @cached_property
    def _wanted(self) -> Floats:
        if self.labels is None:
            return np.array(self.targets, np.float64)[:, np.newaxis]
        return np.eye(len(self._classes))[list(map(self._classes.index, self.labels))]

    @cached_property
    def _rows(self) -> Rows:
        times = None if self.times is None else np.array(self.times)
        return Rows(kin(self.samples, self.targets, self.groups), self._wanted.argmax(axis=1), times)

    @cached_property
    def _watched(self) -> int | None:
        spelled = [str(label).casefold() for label in self._classes]
        if self.watched_class is not None:
            if str(self.watched_class).casefold() not in spelled:
                raise ValueError(f"watched_class: '{self.target}' has no class '{self.watched_class}'")
            return spelled.index(str(self.watched_class).casefold())
        return rare_class(self._rows.classes)

    @cached_property
    def splits(self) -> list[Mask]:
        """The rows that each holds out. The first is that of the workbook's own network."""
        rows, count = self._rows, len(self.samples)
        if not self.share:
            return []
        different = len(np.unique(rows.kin))
        rounds = (
            _ROUNDS if different < _FEW_ROWS and count < 10 * _FEW_ROWS and self.recipe.trainer == "gradient" else 1
        )
        splits = list(rows.splits(self.share, rounds, np.random.default_rng(self.recipe.seed)))
        if rows.times is not None:
            if not splits:
                raise ValueError("each of the latest rows has a copy or its group among the earlier. Set split=random")
            return splits
        first = next((each for each in map(self._sparing_the_rare, splits) if each.any()), None)
        if first is None:
            return []
        scarce = self._watched is not None and self._wanted[first, self._watched].sum() < _ENOUGH_OF_WATCHED
        is_small = different * self.share < _ENOUGH_HELD_OUT or (scarce and count <= _MOST_ROWS_IN_TURNS)
        return [first, *(splits[1:] if is_small else [])]

    def _sparing_the_rare(self, held: Mask) -> Mask:
        """So that the workbook's network learns every class and category."""
        for values in [self._rows.classes.tolist(), *(column for column, texts in self._columns if texts)]:
            for value in sorted(set(values) - set(compress(values, ~held)) - {None}):
                held = held & (self._rows.kin != self._rows.kin[values.index(value)])
        return held

    def _fit(self, is_learned: Mask, recipe: Recipe) -> Fit:
        marks = is_learned.tolist()
        features = [
            feature_of(name, list(compress(column, marks)), texts)
            for name, (column, texts) in zip(self.names, self._columns, strict=True)
        ]
        sizes = sum(feature.width for feature in features), *self.hidden, self._wanted.shape[1]
        require_affordable(network := Architecture(sizes, self.activation))
        inputs = np.hstack([feature.coded(it) for feature, (it, _) in zip(features, self._columns, strict=True)])
        given, wanted = inputs[is_learned], self._wanted[is_learned]
        centre, spread = (0.0, 1.0) if self._classes else map(float, centre_and_spread(wanted[:, 0]))
        rows = self._rows.among(is_learned)
        weights, recipe = learn(network, given, standardised(wanted, centre, spread), rows, recipe)
        layers = network.layers(weights)
        # An input that was always 0 still has the weights that were drawn for it.
        layers[0][:, :-1] *= given.any(axis=0)
        layers[-1] *= spread
        layers[-1][:, -1] += centre
        return Fit(features, network, weights, recipe, inputs)

    def _guesses(self, held: Mask) -> Iterator[Floats]:
        """Each class's share, or the mean: of the training rows, and for a series also of the last of them."""
        known = self._wanted[~held]
        yield known.mean(axis=0)
        if self._rows.times is not None:
            yield known[np.argsort(self._rows.times[~held])[-1 - int(_RECENT * len(known)) :]].mean(axis=0)

    def _answers(self, first: Fit) -> Answers:
        parts = []
        for held in self.splits:
            # The weight decay was chosen once, on the first split's training rows.
            with reporting_to(None):
                fit = first if held is self.splits[0] else self._fit(~held, first.recipe)
            guesses = [np.tile(guess, (held.sum(), 1)) for guess in self._guesses(held)]
            sums = fit.network.sums(fit.weights, fit.inputs[held])
            parts.append([np.flatnonzero(held), sums, self._wanted[held], *guesses])
        rows, sums, wanted, *guesses = map(np.concatenate, zip(*parts, strict=True))
        return Answers(rows, sums, wanted, guesses)

    @cached_property
    def first_fit(self) -> Fit:
        return self._fit(~self.splits[0] if self.splits else np.ones(len(self.samples), bool), self.recipe)

    def trained(self) -> Trained:
        fit = self.first_fit
        model = Model(
            features=fit.features,
            target=self.target,
            classes=self._classes,
            activation=self.activation,
            layers=[layer.tolist() for layer in fit.network.layers(fit.weights)],
            watched=self._watched,
        )
        if not self.splits:
            return Trained(model, None, None)
        held, rows = self.splits[0], self._rows
        guess = next(self._guesses(held))
        trials = Trials(
            samples=list(compress(self.samples, held)),
            targets=list(compress(self.labels or self.targets, held)),
            guess=self._classes[guess.argmax()] if self._classes else float(guess[0]),
        )
        facts = {
            "splits": len(self.splits),
            "way": "time" if self.times else "groups" if self.groups else "random",
            "importance": importance(model, fit.inputs[held], self._wanted[held]),
        }
        answers = self._answers(fit)
        trial_of = np.zeros(len(held), np.int64)
        is_scored = np.isin(np.arange(len(held)), answers.rows)
        trial_of[is_scored] = rows.among(is_scored).trials()
        return Trained(model, trials, Scorer(answers, trial_of).scores(model.watched).model_copy(update=facts))


def scores_of(model: AnyModel, trials: Trials) -> Scores:
    """Of a model that was trained elsewhere, on rows that came with it."""
    rows, wanted = np.arange(len(trials.targets)), model.wanted(trials.targets)
    guesses = np.tile(wanted.mean(axis=0) if model.classes else float(trials.guess), (len(rows), 1))
    if isinstance(model, Model):
        inputs, sums = coded(model.features, trials.samples), trials.sums(model, model.weights())
    else:
        sums = model.outputs(inputs := model.read(trials.samples))
        # The sums whose softmax these probabilities are.
        sums = np.log(np.maximum(sums, SMALLEST)) if model.classes else sums
    named = model.answers(trials.samples, model.weights(), USUAL_THRESHOLD).astype(int) if model.classes else None
    answers = Answers(rows, sums, wanted, [guesses], named)
    scores = Scorer(answers, kin(trials.samples, trials.targets, None)).scores(model.watched)
    facts = {
        "baseline": trials.scores(model, model.weights())[1],
        "importance": importance(model, inputs, wanted),
    }
    return scores.model_copy(update=facts)
