"""The network template's keys, its training, and what NumPy expects of its sheets."""

from collections import Counter
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationError, model_validator

from excel_nn.basics.errors import InputError
from excel_nn.lessons.network.example import made_up_fruit
from excel_nn.lessons.network.model import (
    MAX_NODES,
    Model,
    Trials,
    category_key,
    coded,
    require_affordable,
)
from excel_nn.lessons.network.training import FEWEST_ROWS, checked_names, class_labels, feature_of, rows_held_out
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.reference import Floats
from excel_nn.reference.activations import softmax
from excel_nn.reference.learning import USUAL_NODES, USUAL_STEPS, Trainer, learn
from excel_nn.reference.multilayer import Architecture
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Limits, Table, distinct_labels
from excel_nn.tables.examples import examples
from excel_nn.teaching.lesson import (
    LISTED,
    MAX_FORMULAS,
    NOTICE,
    RECTANGULAR,
    TOLERANCE,
    Cellwise,
    FromTable,
    Inputs,
    Lesson,
    Name,
    Results,
    Within,
    obeying,
)
from excel_nn.teaching.samples import SEED, Heading

MAX_ROWS = 100_000
_FORMULAS_FOR_TRIALS, _FEWEST_TRIALS_SHOWN = 30_000, 10
# A smaller gain over the mean is within chance.
USEFUL_RMSE = 0.98


def cells_per_row(model: Model) -> int:
    return len(model.features) + sum(model.architecture.sizes) + 2 * len(model.classes) + 6


class Network(Lesson):
    is_tool = True
    limits = Limits(MAX_ROWS, MAX_NODES)

    samples: Annotated[list[list[float | Name]], Field(min_length=1), RECTANGULAR] | None = None
    targets: list[float | Name] | None = None
    feature_names: list[Heading] | None = None
    target_name: Heading = Field("y")
    task: Literal["classes", "number"] | None = None
    hidden: (
        Annotated[list[Annotated[int, obeying(Rule(1, MAX_NODES, whole=True))]], LISTED, Field(max_length=20)] | None
    ) = None
    activation: Literal["sigmoid", "tanh", "relu"]
    trainer: Trainer
    steps: Annotated[int, obeying(Rule(1, 1e6, whole=True))] | None = None
    weight_decay: Annotated[float, obeying(Rule(0, 1000))] | None = None
    seed: Annotated[int, obeying(SEED)]
    held_out_share: Annotated[float, obeying(Rule(0, 0.5))]
    new_rows: Annotated[int, obeying(Rule(50, 10_000, whole=True))]
    # What training leaves. Given these, nothing is trained.
    model: Model | None = None
    held_out: Trials | None = None
    held_out_scores: tuple[int, float, float] | None = None

    @model_validator(mode="before")
    @classmethod
    def _fall_back_on_fruit(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if keys.get("model") or keys.get("samples") is not None or keys.get("targets") is not None:
            return keys
        with speaking(keys["lang"].lower() if str(keys.get("lang")).lower() in LANGUAGES else "en"):
            return made_up_fruit() | keys

    @classmethod
    def from_table(cls, table: Table, target: str, features: list[str]) -> FromTable:
        data = examples(table, target, features)
        if len(data.samples) < FEWEST_ROWS:
            raise InputError(
                f"{table.path}: a network needs at least {FEWEST_ROWS} complete rows, but there are "
                f"{len(data.samples)}."
            )
        filled = {"samples": data.samples, "targets": data.targets, "feature_names": data.selection.features}
        return FromTable(filled, {"target_name": data.selection.target}, data.selection)

    @cached_property
    def trained(self) -> tuple[Model, Trials | None]:
        try:
            model, trials = (self.model, self.held_out) if self.model else self._train()
            if self.new_rows * cells_per_row(model) > MAX_FORMULAS:
                raise ValueError(f"{self.new_rows} new rows of this network would take over {MAX_FORMULAS:,} formulas")
        except ValidationError as error:
            raise InputError(f"network: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from error
        except ValueError as error:
            raise InputError(f"network: {error}.") from error
        return model, trials

    def _train(self) -> tuple[Model, Trials | None]:
        samples, targets = self.samples or [], self.targets or []
        names = checked_names(samples, targets, self.feature_names, self.target_name)
        labels = class_labels(targets, self.target_name, self.task)
        is_held = rows_held_out(samples, labels, self.held_out_share, self.seed)
        has_classes, outcomes = labels is not None, list[Any](labels or targets)
        (rows, answers), (held_rows, held_answers) = (
            ([samples[row] for row in np.flatnonzero(part)], [outcomes[row] for row in np.flatnonzero(part)])
            for part in (~is_held, is_held)
        )
        features = list(map(feature_of, names, zip(*rows, strict=True)))
        classes = distinct_labels(answers) if has_classes else []
        if has_classes:
            guess = Counter(answers).most_common(1)[0][0]
            wanted = np.eye(len(classes))[list(map(classes.index, answers))]
        else:
            target = feature_of(self.target_name, answers)
            guess, wanted = target.centre, target.coded(answers)
        inputs = coded(features, rows)
        hidden = [USUAL_NODES[self.trainer]] if self.hidden is None else self.hidden
        network = Architecture((inputs.shape[1], *hidden, wanted.shape[1]), self.activation)
        require_affordable(network)
        steps = self.steps or USUAL_STEPS[self.trainer]
        layers = network.layers(learn(network, inputs, wanted, self.trainer, self.seed, steps, self.weight_decay))
        if not has_classes:
            layers[-1] = layers[-1] * target.spread
            layers[-1][0, -1] += target.centre
        model = Model(
            features=features,
            target=self.target_name,
            classes=classes,
            activation=self.activation,
            layers=[layer.tolist() for layer in layers],
        )
        return model, Trials(samples=held_rows, targets=held_answers, guess=guess) if held_rows else None

    @cached_property
    def shown_trials(self) -> Trials | None:
        """As many of the held-out rows as the sheet can afford, rounded as cells hold them."""
        model, trials = self.trained
        if trials is None:
            return None
        count = min(len(trials.targets), max(_FEWEST_TRIALS_SHOWN, _FORMULAS_FOR_TRIALS // cells_per_row(model)))
        rows = np.linspace(0, len(trials.targets) - 1, count).astype(int).tolist()

        def stored(value: Any) -> Any:
            return stored_number(value) if isinstance(value, float) else value

        samples = [list(map(stored, trials.samples[row])) for row in rows]
        return Trials(
            samples=samples, targets=[stored(trials.targets[row]) for row in rows], guess=stored(trials.guess)
        )

    @cached_property
    def overall(self) -> tuple[int, float, float] | None:
        """The number of held-out rows, and the network's and the guesser's score on all of them."""
        model, trials = self.trained
        if self.held_out_scores or trials is None:
            return self.held_out_scores
        return len(trials.targets), *trials.scores(model, model.weights())

    def first_rows(self) -> list[list[Any]]:
        """What the table of new rows starts with."""
        if self.shown_trials:
            samples = self.shown_trials.samples
            return [samples[row] for row in sorted({0, len(samples) // 2, len(samples) - 1})]
        return [[each.categories[0] if each.categories else each.centre for each in self.trained[0].features]]

    def recorded(self) -> dict[str, Any]:
        """The training rows stay out of the workbook."""
        left = {"model": self.trained[0].model_dump(), "held_out": self.shown_trials and self.shown_trials.model_dump()}
        return super().recorded() | left | {"held_out_scores": self.overall, "samples": None, "targets": None}

    def findings(self, results: Results) -> dict[str, Any]:
        classes, advice = self.trained[0].classes, []
        if classes and self.task is None and self.targets and not isinstance(self.targets[0], str):
            listed = ", ".join(map(str, classes))
            advice.append(f"The target was taken as the classes {listed}. For a quantity, add --set task=number.")
        if not self.overall:
            return {"advice": advice}
        _rows, ours, guessers = self.overall
        if not (ours > guessers if classes else ours < USEFUL_RMSE * guessers):
            advice.append("The network does no better than guessing. It may need other features, or more rows.")
        measure = "accuracy" if classes else "rmse"
        names = "held_out_rows", f"held_out_{measure}", f"baseline_{measure}"
        return dict(zip(names, self.overall, strict=True)) | {"advice": advice}

    def expect(self, inputs: Inputs) -> Results:
        model, rows = self.trained[0], inputs["new_samples"].tolist()
        weights = np.concatenate([inputs[f"weights_{depth}"].ravel() for depth in range(1, len(model.layers) + 1)])
        given = coded(model.features, rows)
        sums = model.architecture.sums(weights, given)
        rounding = _rounding(model, weights, given)
        slack = TOLERANCE * np.maximum(1, np.abs(sums)) + rounding
        answers: list[tuple[Any, float]] = []
        for row, row_sums, row_slack in zip(rows, sums, slack, strict=True):
            if np.isnan(row_sums).any():
                answers.append((NOTICE if any(value is not None and category_key(value) for value in row) else "", 0))
            else:
                answers.append((model.classes[row_sums.argmax()], 0) if model.classes else (row_sums[0], row_slack[0]))
        results: Results = {"predictions": Cellwise(answers)}
        if model.classes:
            shares = softmax(sums)
            share_slack = np.nan_to_num(rounding.max(axis=1, keepdims=True) * 4 * shares * (1 - shares))
            results["probabilities"] = Within(shares, TOLERANCE + share_slack)
        if trials := self.shown_trials:
            measure = "accuracy" if model.classes else "rmse"
            results |= dict(
                zip([f"held_out_{measure}", f"baseline_{measure}"], trials.scores(model, weights), strict=True)
            )
        return results


def _rounding(model: Model, weights: Floats, inputs: Floats) -> Floats:
    """How far rounding can move the last sums: a small share of what they would be if nothing cancelled."""
    network = model.architecture
    unbounded = network.activation in ("relu", "identity")
    sizes = Architecture(network.sizes, "identity" if unbounded else "tanh").sums(np.abs(weights), np.abs(inputs))
    return 1e-14 * sizes


SPEC = Network
