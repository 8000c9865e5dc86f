"""Steps that mix columns: weighted sums, products, lengths and shares."""

from typing import Annotated, Literal

import numpy as np

from excel_nn.lessons.network.features import Number
from excel_nn.lessons.network.pipeline.preparing import kept_within_reach, within_reach
from excel_nn.lessons.network.pipeline.step import Figures, Quantity, Step, Work
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.reference import activations as reference
from excel_nn.sheet import Cells, Expr, Operand
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import MAX, MIN, SQRT, SUMSQ
from excel_nn.teaching.layers import Dense
from excel_nn.teaching.lesson import RECTANGULAR
from excel_nn.tensor import CLAMPED_ACTIVATIONS, Tensor, clamped_sigmoid, join, per_cell, softmax, tensor, whole_lines

# Scores this close are equal. Applications differ in the last digits of a sum, and must not differ in the answer.
TIE = 1e-13
# scikit-learn leaves a shorter row as it is.
_LEAST_LENGTH = 10 * float(np.finfo(np.float64).eps)


class Weigh(Step):
    """A row of `weights` for each result, with the bias last. Those of a step that `is_layer` may be edited."""

    kind: Literal["weigh"] = "weigh"
    weights: Annotated[list[list[Number]], RECTANGULAR]
    activation: Literal["sigmoid", "tanh", "relu", "identity"] = "identity"
    is_layer: bool = True

    def numpy(self, x: Floats) -> Floats:
        weights = np.array(self.weights)
        return reference.ACTIVATIONS[self.activation].of(x @ weights[:, :-1].T + weights[:, -1])

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        sums = Dense.from_nodes(tensor(figures))(work.block(given))
        return work.results(CLAMPED_ACTIVATIONS[self.activation](sums), self.names)

    def caption(self) -> str:
        if self.activation == "identity":
            return _("Weighted sums, each with its bias.")
        name = {"sigmoid": _("sigmoid"), "relu": "ReLU", "tanh": "tanh"}[self.activation]
        return _("A row for each node, and a column for each of its inputs. The activation is {name}.").format(
            name=name
        )

    def figures(self, input_names: list[str]) -> Figures:
        return Figures(self.names, [*input_names, _("Bias")], self.weights)

    def sizes(self, of_inputs: Floats, results: Floats) -> Floats:
        weights = np.abs(self.weights)
        sizes = of_inputs @ weights[:, :-1].T + weights[:, -1]
        return np.asarray(sizes if self.activation in ("identity", "relu") else np.minimum(sizes, 1000))


class Multiply(Step):
    """`factors` has, for each result, the numbers of the inputs whose product it is."""

    kind: Literal["multiply"] = "multiply"
    can_refuse = True

    factors: list[list[int]]

    def numpy(self, x: Floats) -> Floats:
        return within_reach(np.zeros(1), np.column_stack([x[:, each].prod(axis=1) for each in self.factors]))

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x = work.cells(given)

        def product(factors: list[int]) -> Tensor:
            if not factors:
                return tensor(1.0).broadcast_to((len(x), 1))
            return per_cell(lambda *cells: chain("*", cells), *(x[:, at, None] for at in factors))

        return kept_within_reach(join(list(map(product, self.factors))), self.names, work)

    def caption(self) -> str:
        return _("Powers and products of the columns.")


class Normalise(Step):
    kind: Literal["normalise"] = "normalise"
    norm: Literal["l1", "l2", "max"]

    def numpy(self, x: Floats) -> Floats:
        lengths = np.linalg.norm(x, {"l1": 1, "l2": 2, "max": np.inf}[self.norm], axis=1, keepdims=True)
        return np.asarray(x / np.where(lengths < _LEAST_LENGTH, 1, lengths))

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        def of_range(line: Expr) -> Operand:
            return SQRT(SUMSQ(line)) if self.norm == "l2" else MAX(MAX(line), -MIN(line))

        x = work.block(given)
        if self.norm == "l1":
            lengths = work.keep(abs(x), [f"|{it.name}|" for it in given]).sum(-1, keepdims=True)
        else:
            lengths = per_cell(of_range, whole_lines(x)[:, None])
        lengths = work.keep(lengths, [_("Length")])
        return work.results((lengths < _LEAST_LENGTH).where(x, x / lengths), self.names)

    def caption(self) -> str:
        return _("Each row is divided by its length.")

    @property
    def cells_per_row(self) -> int:
        return 3 * len(self.names) + 1


class Share(Step):
    """From sums to probabilities. With `each` a sum is a label of its own; with `rest` those are scaled to 1."""

    kind: Literal["share"] = "share"
    way: Literal["softmax", "each", "rest"] = "softmax"

    def numpy(self, x: Floats) -> Floats:
        if self.way == "softmax":
            return reference.softmax(x)
        each = reference.sigmoid(np.maximum(x, -700))
        return each if self.way == "each" else each / each.sum(axis=1, keepdims=True)

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        x, names = work.block(given), [f"P\n{name}" for name in self.names]
        if self.way == "softmax":
            titles = iter([[_("Largest")], [f"EXP\n{name}" for name in self.names]])
            return work.results(softmax(x, lambda step: work.keep(step, next(titles))), names)
        if self.way == "each":
            return work.results(clamped_sigmoid(x), names)
        each = work.keep(clamped_sigmoid(x), [f"σ\n{name}" for name in self.names])
        return work.results(each / each.sum(-1, keepdims=True), names)

    def caption(self) -> str:
        if self.way == "softmax":
            return _("A class's probability is its EXP over the sum of all of them.")
        return _("The probabilities come from the sigmoid of each sum.")

    def sizes(self, of_inputs: Floats, results: Floats) -> Floats:
        return np.asarray(of_inputs.max(axis=1, keepdims=True) * 4 * results * (1 - results))

    @property
    def cells_per_row(self) -> int:
        return 3 * len(self.names) + 1


class Reach(Step):
    """1 if a score reaches the threshold, or if it `must_pass`, exceeds it."""

    kind: Literal["reach"] = "reach"
    threshold: Number
    must_pass: bool = False

    def numpy(self, x: Floats) -> Floats:
        margins = x - self.threshold
        return np.asarray(margins > TIE if self.must_pass else margins >= -TIE, np.float64)

    def formulas(self, given: list[Quantity], figures: Cells, work: Work) -> list[Quantity]:
        margins = work.cells(given) - tensor(figures)
        return work.results(margins > TIE if self.must_pass else margins >= -TIE, self.names)

    def caption(self) -> str:
        return _("1 above the threshold, and else 0.") if self.must_pass else _("1 from the threshold up, and else 0.")

    def figures(self, input_names: list[str]) -> Figures:
        return Figures(input_names[:1], [_("Threshold")], [[self.threshold]])
