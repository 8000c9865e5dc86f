"""Arrays that are written as in NumPy, and become cell formulas."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Cells, Expr, Operand
from excel_nn.sheet.filling import Indices, Lane, Lines, Member, Unlike
from excel_nn.sheet.places import objects
from excel_nn.sheet.theme import NUMBER, Look
from excel_nn.tensor import elementwise, reductions, sources, views
from excel_nn.tensor.elementwise import Elementwise, Function
from excel_nn.tensor.operation import Operation, Shape

Tensorial: TypeAlias = "Tensor | Operand | Floats"
Axes = int | Sequence[int] | None


def _binary(function: Function, reflected: bool = False) -> Callable[[Tensor, Tensorial], Tensor]:
    return lambda self, other: mapped(function, other, self) if reflected else mapped(function, self, other)


class Tensor:
    """An operation on other tensors. It costs no cell until it is `kept`; till then it is part of other formulas."""

    __array_ufunc__ = None  # A NumPy array on the left hands over to the operators below.

    def __init__(self, operation: Operation, *inputs: Tensor) -> None:
        self.operation, self.inputs, self.shape = operation, inputs, operation.shape

    def apply(self, operation: Operation) -> Tensor:
        return Tensor(operation, self)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> bool:
        raise TypeError("A tensor has no truth value in Python; use where.")

    __add__, __radd__ = _binary(elementwise.ADD), _binary(elementwise.ADD, reflected=True)
    __sub__, __rsub__ = _binary(elementwise.SUBTRACT), _binary(elementwise.SUBTRACT, reflected=True)
    __mul__, __rmul__ = _binary(elementwise.MULTIPLY), _binary(elementwise.MULTIPLY, reflected=True)
    __truediv__, __rtruediv__ = _binary(elementwise.DIVIDE), _binary(elementwise.DIVIDE, reflected=True)
    __lt__, __le__ = _binary(elementwise.LESS), _binary(elementwise.AT_MOST)
    __gt__, __ge__ = _binary(elementwise.GREATER), _binary(elementwise.AT_LEAST)
    equals = _binary(elementwise.EQUAL)

    def __neg__(self) -> Tensor:
        return mapped(elementwise.NEGATE, self)

    def __abs__(self) -> Tensor:
        return mapped(elementwise.ABS, self)

    def __pow__(self, exponent: float) -> Tensor:
        return mapped(elementwise.power(exponent), self)

    def where(self, then: Tensorial, otherwise: Tensorial) -> Tensor:
        """`then` where this is not 0."""
        return mapped(elementwise.WHERE, self, then, otherwise)

    def __getitem__(self, index: Any) -> Tensor:
        return self.apply(views.Index(self.shape, index))

    def reshape(self, *shape: int) -> Tensor:
        return self.apply(views.Reshape(self.shape, shape))

    def transpose(self, *axes: int) -> Tensor:
        return self.apply(views.Transpose(self.shape, axes))

    def broadcast_to(self, shape: Shape) -> Tensor:
        return self if shape == self.shape else self.apply(views.Broadcast(self.shape, shape))

    @property
    def T(self) -> Tensor:
        """The last two axes swapped, so that a stack of matrices stays one."""
        return self.transpose(*range(len(self.shape) - 2), -1, -2) if self.shape[1:] else self

    def __matmul__(self, other: Tensorial) -> Tensor:
        right = tensor(other)
        if len(right.shape) == 1:
            return (self @ right[:, np.newaxis])[..., 0]
        if len(self.shape) == 1:
            return (self[np.newaxis] @ right)[..., 0, :]
        return Tensor(reductions.MatrixProduct(self.shape, right.T.shape), self, right.T)

    def __rmatmul__(self, other: Tensorial) -> Tensor:
        return tensor(other) @ self

    def _reduced(self, kind: Callable[[Shape], Operation], axis: Axes, keepdims: bool) -> Tensor:
        every = range(len(self.shape))
        taken = [every[each] for each in (every if axis is None else np.atleast_1d(axis))]
        rest = [each for each in every if each not in taken]
        lines = self.transpose(*rest, *taken).reshape(*(self.shape[each] for each in rest), -1)
        result = lines.apply(kind(lines.shape))
        return result.reshape(*(1 if each in taken else self.shape[each] for each in every)) if keepdims else result

    def sum(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self._reduced(reductions.Sum, axis, keepdims)

    def max(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        return self._reduced(reductions.Max, axis, keepdims)

    def mean(self, axis: Axes = None, keepdims: bool = False) -> Tensor:
        total = self.sum(axis, keepdims)
        return total / (self.size // total.size)

    def numpy(self, given: Mapping[Tensor, ArrayLike] = {}) -> Floats:
        return evaluated([self], given)[0]

    @cached_property
    def cells(self) -> NDArray[Any] | None:
        """The cells that hold it, in its shape; None if it is only a formula."""
        return self.operation.cells(*self.inputs)

    def _held(self) -> NDArray[Any]:
        if self.cells is None:
            raise ValueError("This tensor has no cells. Call kept() to give it some.")
        return self.cells

    @cached_property
    def lines(self) -> Lines:
        return Lines(self._held().reshape(-1, self.shape[-1]))

    @cached_property
    def _elements(self) -> Lines:
        return Lines(self._held().reshape(-1, 1))

    def formula(self, at: Indices) -> Operand:
        return self.operation.formula(at, *self.inputs) if self.cells is None else Lane(self._elements, at, 0)

    def _alike(self, at: Indices) -> Iterator[tuple[Operand, Indices]]:
        try:
            yield self.formula(at), at
        except Unlike as unlike:
            for group in unlike.groups:
                yield from self._alike(at[group])

    def formulas(self) -> list[Operand]:
        """Of each element, row by row. Elements that are worked alike share one formula, which is rendered once."""
        found: list[Operand] = [0.0] * self.size
        for formula, at in self._alike(np.arange(self.size)) if self.size else ():
            for number, position in enumerate(at.tolist()):
                found[position] = Member(formula, number) if isinstance(formula, Expr) else formula
        return found

    def kept(self, look: Look = NUMBER) -> Tensor:
        """The same numbers in new cells, which the caller places. Later formulas read those."""
        cells = objects((Cell(formula, look) for formula in self.formulas()), self.size)
        return self.apply(sources.InCells(cells.reshape(self.shape)))

    def fill(self, contents: Tensorial) -> None:
        """Write formulas into its cells. So one formula can make each row of a table from the row above."""
        for cell, formula in zip(self._held().flat, tensor(contents).broadcast_to(self.shape).formulas(), strict=True):
            cell.content = formula

    def cell(self) -> Cell:
        (only,) = self._held().flat
        return only  # type: ignore[no-any-return]

    def row(self) -> Cells:
        return Cells(self._held().flat, self.size)

    def column(self) -> Cells:
        return Cells(self._held().flat, 1)

    def grid(self) -> Cells:
        """A row for each index of the first axis."""
        return Cells(self._held().flat, self.size // len(self))


def tensor(source: Tensorial) -> Tensor:
    """Of a cell, a block of cells (always with two axes), numbers, or one formula."""
    if isinstance(source, Tensor):
        return source
    if isinstance(source, Cell | Cells):
        shape = (-1, source.width) if isinstance(source, Cells) else ()
        return Tensor(sources.InCells(objects(source, len(source)).reshape(shape)))
    if isinstance(source, Expr | str):
        return Tensor(sources.Written(source))
    return Tensor(sources.Numbers(np.asarray(source, np.float64)))


def vector(cells: Iterable[Cell]) -> Tensor:
    return tensor(Cells.row(cells))[0]


def blank(*shape: int, look: Look = NUMBER) -> Tensor:
    """Empty cells, to `fill` once the formulas that read them are known."""
    return Tensor(sources.InCells(objects((Cell(None, look) for _ in range(math.prod(shape))), -1).reshape(shape)))


def mapped(function: Function, *operands: Tensorial) -> Tensor:
    inputs = list(map(tensor, operands))
    return Tensor(Elementwise(function, [each.shape for each in inputs]), *inputs)


def per_cell(formula: Callable[..., Operand], *operands: Tensorial) -> Tensor:
    """Any formula of each element, such as a lookup. It has no NumPy meaning and no gradient."""
    return mapped(Function(None, formula, None), *operands)


def join(parts: Sequence[Tensor], axis: int = -1) -> Tensor:
    return Tensor(views.Join([part.shape for part in parts], axis), *parts)


def in_order(results: Iterable[Tensor], is_known: Callable[[Tensor], bool] = lambda node: False) -> list[Tensor]:
    """They and all that they are made of, each after its inputs."""
    order: list[Tensor] = []
    seen, pending = set(), [(result, False) for result in results]
    while pending:
        node, has_its_inputs = pending.pop()
        if has_its_inputs:
            order.append(node)
        elif node not in seen and not is_known(node):
            seen.add(node)
            pending += [(node, True), *((source, False) for source in node.inputs)]
    return order


def evaluated(results: Sequence[Tensor], given: Mapping[Tensor, ArrayLike] = {}) -> list[Floats]:
    """In NumPy. `given` values take the place of those tensors' own."""
    values = {node: np.asarray(value, np.float64).reshape(node.shape) for node, value in given.items()}
    for node in in_order(results, values.__contains__):
        values[node] = node.operation.numpy(*map(values.__getitem__, node.inputs))
    return [values[result] for result in results]
