"""Four neurons vote on one unknown sample."""

from random import Random
from typing import Literal, Self

import numpy as np

from excel_nn.lessons.rbf import spec
from excel_nn.lessons.rbf.voting import class_sum
from excel_nn.locales import _
from excel_nn.reference import rbf
from excel_nn.reference.scaling import scale
from excel_nn.sheet.functions import EXP, IF, SQRT
from excel_nn.sheet.layout import Item
from excel_nn.teaching.exercise import At, Exercise, Given, Numbers, Picture, Task, column, listed, pick, row
from excel_nn.teaching.paper import head, sign
from excel_nn.teaching.symbols import indexed

_CLASSES = (1, 1, 2, 2)
_SAMPLES = range(1, len(_CLASSES) + 1)
_UNIT_POINTS = [(a * s, b) for x, y in ((0.6, 0.8), (0.28, 0.96)) for a, b in ((x, y), (y, x)) for s in (1, -1)]
_WHOLE_LENGTHS = [
    (a * s, b) for x, y in ((3, 4), (6, 8), (1.5, 2), (9, 12), (7, 24)) for a, b in ((x, y), (y, x)) for s in (1, -1)
]


def _to_unit_length(at: At) -> list[Task]:
    (x1, x2), hint = row(at, "unknown"), _("At length 1") + ": u₁, u₂ = x / |x|"
    return [
        Task("length", _("Length") + " |x|", _("Length |x| = SQRT(x₁² + x₂²)"), SQRT(x1**2 + x2**2)),
        *(
            Task(f"unit_{n}", _("At length 1") + ": " + indexed("u", n), hint, x / at["length"])
            for n, x in enumerate((x1, x2), 1)
        ),
    ]


class Rbf(Exercise):
    scaling: Literal["unit", "none"]

    @classmethod
    def of(cls, lesson: spec.Rbf) -> Self:
        return cls(scaling="unit" if lesson.scaling == "unit" else "none")

    def title(self) -> str:
        return _("The nearest samples vote")

    def givens(self) -> list[Given]:
        values = range(1, 7)
        return [
            *(Given(f"unknown_{n}", values) for n in (1, 2)),
            *(Given(f"sample_{s}_{n}", values) for s in _SAMPLES for n in (1, 2)),
            *(Given(f"class_{s}", [each]) for s, each in enumerate(_CLASSES, 1)),
            Given("sigma", [0.5, 0.6, 0.8] if self.scaling == "unit" else [1.5, 2, 2.5, 3]),
        ]

    def draw_numbers(self, luck: Random) -> Numbers:
        given = super().draw_numbers(luck)
        if self.scaling == "unit":
            given["unknown_1"], given["unknown_2"] = map(float, pick(luck, _WHOLE_LENGTHS))
            for s in _SAMPLES:
                given[f"sample_{s}_1"], given[f"sample_{s}_2"] = pick(luck, _UNIT_POINTS)
        return given

    def tasks(self, at: At) -> list[Task]:
        classes, activations = column(at, "class"), column(at, "phi")
        adding, votes = _("Votes Σφ{index} = SUMIF(class, {number}, φ)"), ("vote_1", "vote_2")
        return [
            *(_to_unit_length(at) if self.scaling == "unit" else ()),
            *(self._exponent(at, s) for s in _SAMPLES),
            *(
                Task(
                    f"phi_{s}",
                    _("Activation") + " " + indexed("φ", s),
                    _("Activation") + " φ = EXP(z)",
                    EXP(z),
                    {"minus": EXP(-z)},
                )
                for s, z in enumerate(column(at, "exponent"), 1)
            ),
            *(
                Task(
                    name,
                    _("Class") + f" {n}: Σφ",
                    adding.format(index=indexed("", n), number=n),
                    class_sum(classes, n, activations),
                )
                for n, name in enumerate(votes, 1)
            ),
            Task(
                "winner",
                _("Winner no."),
                _("Winner = IF(Σφ₁ > Σφ₂, 1, 2)"),
                IF(at["vote_1"] > at["vote_2"], 1, 2),
                waits_for=votes,
            ),
        ]

    def _exponent(self, at: At, sample: int) -> Task:
        (w1, w2), sigma = row(at, f"sample_{sample}_"), at["sigma"]
        if self.scaling == "unit":
            hint, formula = "z = (w₁ · u₁ + w₂ · u₂ − 1) / σ²", (w1 * at["unit_1"] + w2 * at["unit_2"] - 1) / sigma**2
        else:
            x1, x2 = row(at, "unknown")
            hint, formula = (
                "z = −((x₁ − w₁)² + (x₂ − w₂)²) / (2σ²)",
                -((x1 - w1) ** 2 + (x2 - w2) ** 2) / (2 * sigma**2),
            )
        return Task(f"exponent_{sample}", _("Exponent") + " " + indexed("z", sample), hint, formula)

    def picture(self, at: At) -> Picture:
        unknown: Picture = [
            [None, head("x₁"), head("x₂")],
            [_("Unknown"), *row(at, "unknown")],
            [_("Width σ"), at["sigma"]],
        ]
        if self.scaling == "unit":
            unknown[1] += [sign("→"), at["length"], sign("→"), at["unit_1"]]
            unknown[2] += [*[None] * 4, at["unit_2"]]
        samples: Picture = [
            [
                _("Sample") + f" {s}",
                *row(at, f"sample_{s}_"),
                *(sign("→"), at[f"exponent_{s}"], sign("→"), at[f"phi_{s}"], sign(""), at[f"class_{s}"]),
            ]
            for s in _SAMPLES
        ]
        for number in (1, 2):
            samples[_CLASSES.index(number)] += [sign("→"), at[f"vote_{number}"]]
        samples[-1] += [None, sign("↓")]
        titles: list[Item] = [None, head("w₁"), head("w₂"), *[None] * 5, head(_("Class"))]
        return [*unknown, [], titles, *samples, [], [*[None] * 10, at["winner"]]]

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
