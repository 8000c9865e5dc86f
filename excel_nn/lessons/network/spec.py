"""The network template's keys, its training, and what NumPy expects of its sheets."""

import math
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, ValidationError, model_validator

from excel_nn.basics.errors import InputError
from excel_nn.lessons.network.example import made_up_fruit
from excel_nn.lessons.network.expected import expected_of
from excel_nn.lessons.network.features import is_outside
from excel_nn.lessons.network.findings import findings_of
from excel_nn.lessons.network.forms import Form, TableColumn, forms_of
from excel_nn.lessons.network.model import MAX_NODES, AnyModel, Rest, Trials
from excel_nn.lessons.network.scores import NO_SHARE, Scores, cut_at
from excel_nn.lessons.network.subject import USUAL_THRESHOLD
from excel_nn.lessons.network.task import FEWEST_ROWS, checked_names, class_labels
from excel_nn.lessons.network.training import Trained, Training, scores_of
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.reference.intervals import Estimate
from excel_nn.reference.learning import USUAL_NODES, USUAL_STEPS, Recipe, Trainer
from excel_nn.reference.splitting import Split
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.tables import Limits, Table
from excel_nn.tables.examples import examples
from excel_nn.teaching.lesson import (
    LISTED,
    MAX_FORMULAS,
    RECTANGULAR,
    FromTable,
    Inputs,
    Lesson,
    Name,
    Results,
    obeying,
)
from excel_nn.teaching.samples import PER_SAMPLE, SEED, ClassLabel, Heading

MAX_ROWS = 100_000
_FORMULAS_FOR_TRIALS, _FEWEST_TRIALS_SHOWN = 30_000, 10


class Network(Lesson):
    is_tool = True
    limits = Limits(MAX_ROWS, MAX_NODES)
    table_keys = ("group", "categories")

    samples: (
        Annotated[list[list[float | Name | None]], Field(min_length=1, max_length=MAX_ROWS), RECTANGULAR] | None
    ) = None
    targets: list[float | Name] | None = None
    feature_names: list[Heading] | None = None
    target_name: Heading = Field("y")
    groups: Annotated[list[int], PER_SAMPLE] | None = None
    times: Annotated[list[float], PER_SAMPLE] | None = None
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
    split: Split = "random"
    watched_class: ClassLabel | bool | None = None
    new_rows: Annotated[int, obeying(Rule(1, 10_000, whole=True))]
    # What a table leaves.
    table_columns: list[TableColumn] = Field(default_factory=list)
    # What training leaves. Given these, nothing is trained.
    model: AnyModel | None = None
    held_out: Trials | None = None
    held_out_scores: tuple[int, float, float] | None = None
    scores: Scores | None = None
    training_rows: int | None = None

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
                f"{table.path}: a network needs at least {FEWEST_ROWS} rows with a target and a feature, but there "
                f"are {len(data.samples)}."
            )
        filled = {"samples": data.samples, "targets": data.targets, "feature_names": data.selection.features}
        filled |= data.ties.keys() | {"table_columns": data.columns}
        return FromTable(filled, {"target_name": data.selection.target, "split": data.ties.split}, data.selection)

    @cached_property
    def training(self) -> Training:
        samples, targets = self.samples or [], self.targets or []
        return Training(
            samples=samples,
            targets=targets,
            names=checked_names(samples, targets, self.feature_names, self.target_name),
            labels=class_labels(targets, self.target_name, self.task),
            target=self.target_name,
            groups=self.groups,
            times=(self.times or range(len(samples))) if self.split == "time" else None,
            watched_class=self.watched_class,
            hidden=[USUAL_NODES[self.trainer]] if self.hidden is None else self.hidden,
            activation=self.activation,
            recipe=Recipe(self.trainer, self.seed, self.steps or USUAL_STEPS[self.trainer], self.weight_decay),
            share=self.held_out_share,
        )

    @cached_property
    def trained(self) -> Trained:
        try:
            found = Trained(self.model, self.held_out, self._given_scores()) if self.model else self.training.trained()
            forms = len(forms_of(found.model, self.table_columns))
            if forms * self.new_rows * found.model.cells_per_row > MAX_FORMULAS:
                raise ValueError(f"{self.new_rows} new rows of this model would take over {MAX_FORMULAS:,} formulas")
        except ValidationError as error:
            raise InputError(f"network: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from error
        except ValueError as error:
            raise InputError(f"network: {error}.") from error
        return found

    def _given_scores(self) -> Scores | None:
        if self.scores or not (self.model and self.held_out):
            return self.scores
        scores = scores_of(self.model, self.held_out)
        if not self.held_out_scores:
            return scores
        # A workbook of 0.4.0 or before has the score of all held-out rows, but may hold only some of them.
        (count, ours, guessers), (_, low, high) = self.held_out_scores, scores.score
        whole = {"rows": count, "score": Estimate(ours, min(low, ours), max(high, ours)), "baseline": guessers}
        return scores.model_copy(update=whole)

    @cached_property
    def forms(self) -> list[Form]:
        return forms_of(self.trained.model, self.table_columns)

    @property
    def has_percent_target(self) -> bool:
        return not self.trained.model.classes and any(it.is_target and it.percent for it in self.table_columns)

    @property
    def rows_learned(self) -> int | None:
        held = self.trained.trials
        return self.training_rows if self.model else len(self.samples or []) - (held.count if held else 0)

    @cached_property
    def shown_trials(self) -> Trials | None:
        """As many of the held-out rows as the sheet can afford, rounded as cells hold them."""
        model, trials, _ = self.trained
        if trials is None:
            return None
        total = len(trials.targets)
        count = min(total, max(_FEWEST_TRIALS_SHOWN, _FORMULAS_FOR_TRIALS // model.cells_per_row))
        rows, rest = np.linspace(0, total - 1, count).astype(int).tolist(), trials.rest
        if count < total:
            ours, guessers = np.delete(trials.points(model, model.weights()), rows, axis=1).sum(axis=1).tolist()
            rest = Rest(rows=trials.count - count, ours=rest.ours + ours, guessers=rest.guessers + guessers)

        def stored(value: Any) -> Any:
            return stored_number(value) if isinstance(value, float) else value

        return Trials(
            samples=[list(map(stored, trials.samples[row])) for row in rows],
            targets=[stored(trials.targets[row]) for row in rows],
            guess=stored(trials.guess),
            rest=rest,
        )

    def first_rows(self) -> list[list[Any]]:
        """What a form starts with: held-out rows that call for no remark, or else an average one."""
        features, samples = self.trained.model.features, self.shown_trials.samples if self.shown_trials else []
        read = [(it, it.read([sample[at] for sample in samples])) for at, it in enumerate(features)]
        is_odd = np.any([~np.isfinite(values) | is_outside(values, it.usual) for it, values in read], axis=0)
        if plain := [sample for sample, odd in zip(samples, is_odd, strict=True) if not odd]:
            return [plain[row] for row in sorted({0, len(plain) // 2, len(plain) - 1})][: self.new_rows]
        return [list(self.trained.model.example)]

    def recorded(self) -> dict[str, Any]:
        """The training rows stay out of the workbook."""
        (model, _, scores), trials = self.trained, self.shown_trials
        return (
            super().recorded()
            | dict.fromkeys(["samples", "targets", "groups", "times"])
            | {
                "table_columns": [column.model_dump(exclude_defaults=True) for column in self.table_columns],
                "model": model.model_dump(),
                "held_out": trials and trials.model_dump(),
                "scores": scores and scores.model_dump(),
                "training_rows": self.rows_learned,
            }
        )

    def findings(self, results: Results) -> dict[str, Any]:
        took_numbers = self.task is None and bool(self.targets) and not isinstance((self.targets or [""])[0], str)
        return findings_of(
            self.trained, took_numbers, bool(self.samples and self.held_out_share), self.has_percent_target
        )

    def expect(self, inputs: Inputs) -> Results:
        model, _, scores = self.trained
        weights = np.concatenate([[], *(inputs[f"weights_{depth + 1}"].ravel() for depth in range(len(model.layers)))])
        percent = USUAL_THRESHOLD if model.watched is None else math.floor(100 * inputs["threshold"] + 0.5 + 1e-12)
        results: Results = {}
        for form in self.forms:
            results |= expected_of(form, inputs, weights, percent)
        if (trials := self.shown_trials) and scores:
            measure = "accuracy" if model.classes else "rmse"
            ours, guessers = trials.scores(model, weights, percent)
            results |= {f"held_out_{measure}": ours, f"baseline_{measure}": guessers}
            results[f"expected_{measure}"] = list(scores.score)
        if scores and scores.cuts:
            cut = cut_at(scores, percent)
            shares = {"accuracy": cut.accuracy, "recall": cut.recall, "precision": cut.precision}
            results |= {f"expected_{name}": list(each or [NO_SHARE] * 3) for name, each in shares.items()}
        return results


SPEC = Network
