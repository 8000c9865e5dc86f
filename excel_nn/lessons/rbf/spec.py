"""The RBF network's keys, and what NumPy makes of them."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from excel_nn.lessons.rbf.scoring import Scoring
from excel_nn.reference import Floats, Integers, rbf
from excel_nn.reference.scaling import Scaling, scale
from excel_nn.reference.splitting import Rows, Split, kin
from excel_nn.sheet import (
    Rule,
    theme,
)
from excel_nn.tables import Label, Labelled, distinct_labels
from excel_nn.teaching.lesson import NOTICE, Inputs, Practised, Results, obeying
from excel_nn.teaching.samples import (
    MAX_CLASSES,
    PER_SAMPLE,
    Classifier,
    ClassLabel,
    FeatureNames,
    Point,
    Samples,
)

SIGMA = Rule(0.001, 1e7)

BY_DIRECTION, BY_DISTANCE = 1, 2
ACROSS, DOWN = 17, 17
_MOST_SAMPLES_MAPPED = 60


def grid_points(samples: Floats) -> Floats:
    """Row by row from the top left: the samples' range, and one more tile on each side."""
    least, span = samples.min(axis=0), np.ptp(samples, axis=0)
    tile = np.where(span > 0, span, 1) / (ACROSS - 3, DOWN - 3)
    return np.array([least + tile * (i - 1, j - 1) for j in reversed(range(DOWN)) for i in range(ACROSS)])


def _class_numbers(labels: list[Label]) -> Integers:
    numbers = {label: number for number, label in enumerate(distinct_labels(labels), 1)}
    return np.array([numbers[label] for label in labels])


def _scaled(samples: list[list[float]], scaling: Scaling) -> Floats:
    return scale(np.array(samples), np.array(samples), scaling)


def _best_sigma(keys: dict[str, Any]) -> float:
    related = kin(keys["samples"], keys["classes"], keys["groups"])
    return rbf.best_sigma(_scaled(keys["samples"], keys["scaling"]), _class_numbers(keys["classes"]), related)


class Rbf(Classifier, Practised):
    table_keys = ("group",)

    samples: Samples
    classes: Annotated[list[ClassLabel], PER_SAMPLE]
    unknown_sample: Point
    feature_names: FeatureNames = Field(default_factory=list)
    groups: Annotated[list[int], PER_SAMPLE] | None = None
    times: Annotated[list[float], PER_SAMPLE] | None = None
    split: Split = "random"
    scaling: Scaling = Field("unit", validate_default=True)
    sigma: Annotated[float, obeying(SIGMA)] = Field(default_factory=_best_sigma)

    @field_validator("classes")
    @classmethod
    def _count_classes(cls, classes: list[Label]) -> list[Label]:
        if not 2 <= len(set(classes)) <= MAX_CLASSES:
            raise ValueError(f"must hold from 2 to {MAX_CLASSES} different classes, not {len(set(classes))}")
        return classes

    @field_validator("scaling")
    @classmethod
    def _has_directions(cls, scaling: Scaling, info: ValidationInfo) -> Scaling:
        if scaling == "unit" and {"samples", "unknown_sample"} <= info.data.keys():
            points = np.array([*info.data["samples"], info.data["unknown_sample"]])
            if points.shape[1] == 1:
                raise ValueError('"unit" leaves nothing of a single feature; use "standard"')
            if not np.linalg.norm(points, axis=1).all():
                raise ValueError('"unit" cannot scale the all-zero point in samples or unknown_sample; use "standard"')
        return scaling

    @classmethod
    def keys_from(cls, data: Labelled) -> tuple[dict[str, Any], dict[str, Any]]:
        filled = {"samples": data.samples, "classes": data.labels, "feature_names": data.selection.features}
        return filled | data.ties.keys(), {
            "split": data.ties.split,
            "scaling": "standard",
            "unknown_sample": data.samples[0],
        }

    @cached_property
    def labels(self) -> list[Label]:
        return distinct_labels(self.classes)

    @cached_property
    def class_numbers(self) -> Integers:
        return _class_numbers(self.classes)

    @cached_property
    def rows(self) -> Rows:
        times = np.array(self.times or range(len(self.samples)), np.float64) if self.split == "time" else None
        return Rows(kin(self.samples, self.classes, self.groups), self.class_numbers, times)

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(_scaled(self.samples, self.scaling), self.rows, self.sigma)

    @property
    def has_switch(self) -> bool:
        """Between directions and distance."""
        return self.scaling == "unit"

    def distance_sigma(self) -> float:
        return rbf.best_sigma(np.array(self.samples), self.class_numbers, self.rows.kin)

    @property
    def has_map(self) -> bool:
        is_small = len(self.samples) <= _MOST_SAMPLES_MAPPED and len(self.labels) <= len(theme.CLASS_TINTS)
        return is_small and len(self.unknown_sample) == 2

    def expect(self, inputs: Inputs) -> Results:
        samples, scaling, sigma = inputs["samples"], self.scaling, float(inputs["sigma"])
        if self.has_switch and inputs["comparison"] == BY_DISTANCE:
            scaling, sigma = "none", float(inputs["distance_sigma"])
        voters = inputs["sample_classes"].astype(np.int64), len(self.labels), sigma

        def distances(points: Floats) -> Floats:
            return rbf.squared_distances(scale(points, samples, scaling), scale(samples, samples, scaling))

        unknown = distances(inputs["unknown_sample"][np.newaxis])
        shares = rbf.class_shares(unknown, *voters)
        winner = int(rbf.winners(shares)[0])
        results = {
            "activations": rbf.activations(unknown, sigma),
            "class_sums": rbf.class_sums(unknown, *voters),
            "class_shares": shares,
            "winner_number": winner,
            "predicted_class": self.labels[winner - 1] if winner else NOTICE,
        }
        if self.has_map:
            results["decision_map"] = rbf.winners(rbf.class_shares(distances(grid_points(samples)), *voters))
        return results

    def findings(self, results: Results) -> dict[str, Any]:
        scores = self.scoring.findings(self.labels, has_groups=bool(self.groups))
        return {"sigma": self.sigma, "leave_one_out_accuracy": self.scoring.accuracy.value, "scores": scores}

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {"times": self.times if self.split == "time" else None}


SPEC = Rbf
