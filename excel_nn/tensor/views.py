"""Operations that only move elements, and so cost no cell."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.reference import Floats
from excel_nn.sheet import Operand
from excel_nn.sheet.filling import Indices, alike
from excel_nn.sheet.formula import chain
from excel_nn.tensor.operation import Node, Operation, Shape, positions


class View(Operation):
    """Its NumPy meaning, applied to cells or to positions, is its formula too."""

    def __init__(self, before: Shape) -> None:
        self.before = before
        self.shape = np.shape(self.numpy(np.broadcast_to(np.float64(0), before)))

    @cached_property
    def sources(self) -> Indices:
        return np.ravel(self.numpy(positions(self.before)))  # type: ignore[arg-type]

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        found: Operand = inputs[0].formula(self.sources[at])
        return found

    def cells(self, *inputs: Node) -> NDArray[Any] | None:
        return None if inputs[0].cells is None else inputs[0].cells.ravel()[self.sources].reshape(self.shape)


class Reshape(View):
    def __init__(self, before: Shape, after: Shape) -> None:
        self._after = after
        super().__init__(before)

    def numpy(self, *values: Floats) -> Floats:
        return values[0].reshape(self._after)

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient.reshape(*self.before)]


class Transpose(View):
    def __init__(self, before: Shape, axes: Sequence[int]) -> None:
        self._axes = [axis % len(before) for axis in axes]
        super().__init__(before)

    def numpy(self, *values: Floats) -> Floats:
        return values[0].transpose(self._axes)

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient.transpose(*np.argsort(self._axes).tolist())]


class Broadcast(View):
    def __init__(self, before: Shape, after: Shape) -> None:
        self._after = after
        super().__init__(before)

    def numpy(self, *values: Floats) -> Floats:
        return np.broadcast_to(values[0], self._after)

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient]


class Index(View):
    """Any index that NumPy takes. It may pick an element many times."""

    def __init__(self, before: Shape, index: Any) -> None:
        self._index = index
        super().__init__(before)

    def numpy(self, *values: Floats) -> Floats:
        return np.asarray(values[0][self._index])

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient.apply(PutBack(self))]


class PutBack(Operation):
    """Each element goes to where an index took it from. Those that meet are added, and the rest is 0."""

    def __init__(self, index: Index) -> None:
        self._index, self.shape = index, index.before

    def numpy(self, *values: Floats) -> Floats:
        sums = np.bincount(self._index.sources, values[0].ravel(), int(np.prod(self.shape)))
        return sums.astype(np.float64).reshape(self.shape)

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        order = np.argsort(self._index.sources, kind="stable")
        first, end = (np.searchsorted(self._index.sources[order], at, side) for side in ("left", "right"))
        terms = [inputs[0].formula(order[first + term]) for term in range(alike(end - first))]
        return chain("+", terms) if terms else 0.0

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        return [gradient.apply(self._index)]


class Join(Operation):
    def __init__(self, shapes: Sequence[Shape], axis: int) -> None:
        self._shapes, self._axis = shapes, axis % len(shapes[0])
        self.shape = self.numpy(*(np.broadcast_to(np.False_, shape) for shape in shapes)).shape  # type: ignore[arg-type]

    def numpy(self, *values: Floats) -> Floats:
        return np.concatenate(values, self._axis)

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        parts = np.concatenate([np.full(shape, part) for part, shape in enumerate(self._shapes)], self._axis)
        within = np.concatenate(list(map(positions, self._shapes)), self._axis)
        found: Operand = inputs[alike(parts.flat[at])].formula(within.flat[at])
        return found

    def cells(self, *inputs: Node) -> NDArray[Any] | None:
        return None if any(each.cells is None for each in inputs) else self.numpy(*(each.cells for each in inputs))

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        edges = np.cumsum([0, *(shape[self._axis] for shape in self._shapes)]).tolist()
        return [gradient[(*[slice(None)] * self._axis, slice(*span))] for span in pairwise(edges)]
