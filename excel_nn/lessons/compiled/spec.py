"""What a compiled workbook remembers of its model: some inputs, and the outputs that the model gave for them."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from pydantic import Field, PrivateAttr

from excel_nn.lessons.compiled.plan import Plan
from excel_nn.teaching.lesson import Cellwise, Inputs, Lesson, Name, Results, Trial

ANSWER = "predicted_class"
Example = tuple[dict[str, list[float | None]], dict[str, list[float | str]]]


class Compiled(Lesson):
    """Each example has its inputs' values and its results' by name, row by row. The workbook comes with the first.

    A table takes a sample in each row, and its rows need not all be filled. A result may be off by the share
    `tolerance` of its largest number. The plan is not recorded, since the cells are.
    """

    is_tool = True

    title: Name
    examples: list[Example]
    tolerance: float
    is_table: bool = False
    labels: list[Name] = Field(default_factory=list)
    _plan: Plan = PrivateAttr()

    def following(self, plan: Plan) -> Self:
        self._plan = plan
        return self

    @property
    def plan(self) -> Plan:
        return self._plan

    def _held_to(self, values: list[float | str]) -> Cellwise:
        largest = max((abs(value) for value in values if not isinstance(value, str)), default=0)
        return Cellwise([(value, self.tolerance * max(largest, 0.01)) for value in values])

    def expect(self, inputs: Inputs) -> Results:
        """For other inputs only the model could tell."""
        for given, results in map(self._trial, self.examples):
            if all(np.array_equal(inputs[name].ravel(), np.array(it, float), True) for name, it in given.items()):
                return results
        return {}

    def trials(self, inputs: Inputs) -> Iterator[Trial]:
        if as_it_is := self.expect(inputs):
            yield {}, as_it_is
        yield from map(self._trial, self.examples[bool(as_it_is) :])

    def further_examples(self) -> list[Trial]:
        return list(map(self._trial, self.examples[1:]))

    def _trial(self, example: Example) -> Trial:
        return example[0], {name: self._held_to(values) for name, values in example[1].items()}

    def findings(self, results: Results) -> dict[str, Any]:
        return {"layers": len(self.plan.layers), "weights": self.plan.weight_count}


SPEC = Compiled
