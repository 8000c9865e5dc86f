"""How often each trainer in a sheet succeeds over 50 seeds, with all other settings as shipped.

The NumPy twins of the workbooks are run; the tests hold them equal to the formulas.

python benchmarks/seeds.py
"""

from typing import Any

import numpy as np

from excel_nn.making.specs import Source
from excel_nn.reference.toy_data import SHAPES
from excel_nn.teaching.lesson import Cellwise, Results

SEEDS = range(50)


def results(template: str, seed: int, **numbers: float) -> tuple[Any, Results]:
    lesson: Any = Source.read(template).settle({"seed": seed}).lesson
    keys = lesson.model_dump() | {"activation": 2, "initial_weights": lesson.start()} | numbers
    inputs = {name: np.array(value, float) for name, value in keys.items() if isinstance(value, int | float | list)}
    return lesson, lesson.expect(inputs)


def numbers_of(result: object) -> list[float]:
    return [value for value, _ in Cellwise.of(result).pairs]


def show(name: str, good: list[int]) -> None:
    print(f"{name}: {len(good)} of {len(SEEDS)}; the first are {good[:5]}", flush=True)


def main() -> None:
    runs = [results("backprop", seed) for seed in SEEDS]
    show(
        "backprop",
        [seed for seed, (lesson, found) in enumerate(runs) if numbers_of(found["predictions"]) == lesson.targets],
    )
    runs = [results("trainers", seed) for seed in SEEDS]
    for family in ("gradient", "stochastic", "genetic"):
        name = f"{family}_predictions"
        show(family, [seed for seed, (lesson, found) in enumerate(runs) if numbers_of(found[name]) == lesson.targets])
    for number, shape in enumerate(SHAPES, 1):
        scores = (results("playground", seed, data_set=number)[1] for seed in SEEDS)
        names = ("training_accuracy", "test_accuracy")
        show(shape, [seed for seed, found in enumerate(scores) if min(found[name].values for name in names) >= 0.95])


if __name__ == "__main__":
    main()
