"""Four neurons vote on one unknown sample."""

from collections.abc import Mapping
from random import Random
from typing import Literal, Self

import numpy as np

from excel_nn.lessons.rbf import spec
from excel_nn.lessons.rbf.voting import class_sum, exponent, winner
from excel_nn.locales import _
from excel_nn.reference import rbf
from excel_nn.reference.scaling import scale
from excel_nn.sheet import Cell, Cells
from excel_nn.sheet.functions import EXP
from excel_nn.teaching.exercise import Exercise, Given, Numbers, Task, column, listed, pick
from excel_nn.teaching.scaling import Scaler

_CLASSES = (1, 1, 2, 2)
_SAMPLES = range(1, len(_CLASSES) + 1)
_UNIT_POINTS = [(a * s, b) for x, y in ((0.6, 0.8), (0.28, 0.96)) for a, b in ((x, y), (y, x)) for s in (1, -1)]
_WHOLE_LENGTHS = [
    (a * s, b) for x, y in ((3, 4), (6, 8), (1.5, 2), (9, 12), (7, 24)) for a, b in ((x, y), (y, x)) for s in (1, -1)
]


class Rbf(Exercise):
    scaling: Literal["unit", "none"]

    @classmethod
    def of(cls, lesson: spec.Rbf) -> Self:
        return cls(scaling="unit" if lesson.scaling == "unit" else "none")

    def title(self) -> str:
        return _("The nearest samples vote")

    def givens(self) -> list[Given]:
        sample, values = _("Sample"), range(1, 7)
        return [
            *(Given(f"unknown_{n}", _("Unknown") + f": x{n}", values) for n in (1, 2)),
            *(Given(f"sample_{s}_{n}", f"{sample} {s}: w{n}", values) for s in _SAMPLES for n in (1, 2)),
            *(Given(f"class_{s}", f"{sample} {s}: " + _("class"), [each]) for s, each in enumerate(_CLASSES, 1)),
            Given("sigma", _("Width σ"), [0.5, 0.6, 0.8] if self.scaling == "unit" else [1.5, 2, 2.5, 3]),
        ]

    def draw_numbers(self, luck: Random) -> Numbers:
        given = super().draw_numbers(luck)
        if self.scaling == "unit":
            given["unknown_1"], given["unknown_2"] = map(float, pick(luck, _WHOLE_LENGTHS))
            for s in _SAMPLES:
                given[f"sample_{s}_1"], given[f"sample_{s}_2"] = pick(luck, _UNIT_POINTS)
        return given

    def tasks(self, given: Mapping[str, Cell]) -> list[Task]:
        point, tasks, equation = column(given, "unknown"), [], "−((x1 − w1)² + (x2 − w2)²) / (2σ²)"
        if self.scaling == "unit":
            (length,), scaled = Scaler(point, [], "unit").scale(point)
            point, equation = Cells.column(scaled), "(w1 · u1 + w2 · u2 − 1) / σ²"
            tasks = [
                Task("length", _("Length") + " |x|", _("The square root of x1² + x2². Use SQRT."), length),
                *(Task(f"unit_{n}", _("At length 1") + f": u{n}", f"x{n} / |x|", it) for n, it in enumerate(point, 1)),
            ]
        exponents = [
            Cell(exponent(column(given, f"sample_{s}_"), point, given["sigma"], self.scaling)) for s in _SAMPLES
        ]
        activations = Cells.column(map(EXP, exponents))
        sums = Cells.column(class_sum(column(given, "class"), number, activations) for number in (1, 2))
        for s, cell in enumerate(exponents, 1):
            hint = _("{equation}, with sample {number}").format(equation=equation, number=s)
            tasks.append(Task(f"exponent_{s}", _("Exponent") + f" z{s}", hint, cell))
        adding = _("Add φ over the samples of class {number}. Try SUMIF.")
        return [
            *tasks,
            *(Task(f"phi_{s}", _("Activation") + f" φ{s}", f"EXP(z{s})", it) for s, it in enumerate(activations, 1)),
            *(Task(f"vote_{n}", _("Class") + f" {n}: Σφ", adding.format(number=n), it) for n, it in enumerate(sums, 1)),
            Task("winner", _("Winner no."), _("The class with the larger sum. Use IF or MATCH."), Cell(winner(sums))),
        ]

    def answers(self, given: Numbers) -> Numbers:
        x, samples = np.array([listed(given, "unknown")]), np.reshape(listed(given, "sample"), (-1, 2))
        point, sigma = scale(x, samples, self.scaling), given["sigma"]
        distances = rbf.squared_distances(point, samples)
        activations, sums = rbf.activations(distances, sigma), rbf.class_sums(distances, np.array(_CLASSES), 2, sigma)
        found = {"length": float(np.linalg.norm(x))} if self.scaling == "unit" else {}
        rows = {"unit": point} if self.scaling == "unit" else {}
        for name, values in (rows | {"exponent": np.log(activations), "phi": activations, "vote": sums}).items():
            found |= {f"{name}_{n}": value for n, value in enumerate(values[0].tolist(), 1)}
        return found | {"winner": float(rbf.winners(sums)[0])}

    def may_repeat(self) -> tuple[str, ...]:
        return ("winner",)

    def margins(self, given: Numbers, answers: Numbers) -> list[float]:
        return [answers["vote_1"] - answers["vote_2"]]


EXERCISE = Rbf
