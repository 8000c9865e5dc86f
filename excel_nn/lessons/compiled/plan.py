"""Which tensors of a model get cells, layer by layer. No cell is made until the whole is known to be small enough."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from excel_nn.basics.errors import InputError
from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Rule
from excel_nn.sheet.filling import range_widths
from excel_nn.sheet.places import DOWN, NEXT_SHEET, Places, objects
from excel_nn.teaching.lesson import MAX_FORMULAS
from excel_nn.tensor import Tensor, tensor
from excel_nn.tensor.operation import Node, Shape
from excel_nn.tensor.sources import InCells
from excel_nn.tensor.views import Join, View

MAX_WEIGHTS = 1_200_000
# A reference in a formula is a term, and so are a hundred products within SUMPRODUCT.
MAX_TERMS, PRODUCTS_IN_A_TERM = 3_000_000, 100
WIDEST = 16_000
# A line of up to so many cells may be written out one by one. A longer one is copied if it is no range.
SHORT = 16
COPY = "copy"


class TooLarge(InputError):
    def __init__(self, what: str, limit: int) -> None:
        super().__init__(f"the model is too large: it needs more than {limit:,} {what}, which is the limit.")


class Reserved(InCells):
    """Cells that are made when they are first asked for. They will stand as panels, one for each matrix."""

    def __init__(self, shape: Shape, values: Floats | None = None) -> None:
        self.shape, self._values = shape, values

    def numpy(self, *values: Floats) -> Floats:
        return values[0] if self._values is None else self._values

    def cells(self, *inputs: Node) -> NDArray[Any]:
        size = math.prod(self.shape)
        contents = [None] * size if self._values is None else self._values.ravel().tolist()
        return objects(map(Cell, contents), size).reshape(self.shape)


def panel_shape(shape: Shape) -> tuple[int, int, int]:
    """So many panels of such a height and width."""
    *leading, width = shape or (1,)
    height = next((size for size in reversed(leading) if size > 1), 1)
    return math.prod(leading) // height, height, width


class Part(NamedTuple):
    label: str
    cells: Tensor


@dataclass(eq=False)
class Layer:
    name: str
    operations: list[str] = field(default_factory=list)
    sources: list["Layer"] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    weights: list[Part] = field(default_factory=list)


class Port(NamedTuple):
    """An input or an output: its defined name, its name in the model, and what an input may hold."""

    name: str
    label: str
    cells: Tensor
    rule: Rule | None = None


class Plan:
    """What is kept goes to the `current` layer."""

    def __init__(self) -> None:
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.layers: list[Layer] = []
        self.current = Layer("")
        self.formulas = self.weight_count = 0
        self._terms = 0.0
        self._fills: list[tuple[Tensor, Tensor]] = []
        self._weights: dict[tuple[Shape, bytes], Tensor] = {}
        self._places: dict[Tensor, Places | None] = {}

    def input(self, name: str, label: str, values: Floats, rule: Rule) -> Tensor:
        self._count(values.size)
        self.inputs.append(Port(name, label, self._reserve(Reserved(values.shape, values)), rule))
        return self.inputs[-1].cells

    def output(self, name: str, label: str, result: Tensor) -> None:
        """It is shown from one rectangle of cells."""
        rows = result.reshape(-1, *result.shape[-1:])
        if not self.has_cells(rows) or (rows.size > 1 and self.width_of_lines(rows.reshape(-1)) != rows.shape[-1]):
            rows = self.keep(rows)
        self._count(rows.size)
        self.outputs.append(Port(name, label, rows.reshape(*result.shape)))

    def keep(self, value: Tensor, label: str = "") -> Tensor:
        kept = self.table(value.shape, label, value)
        self.fill(kept, value)
        return kept

    def table(self, shape: Shape, label: str = "", *made_of: Tensor) -> Tensor:
        """Cells to `fill`."""
        self._count(math.prod(shape))
        return self._added(self.current.parts, label, self._reserve(Reserved(shape), *made_of))

    def fill(self, cells: Tensor, contents: Tensor) -> None:
        self._fills.append((cells, contents))

    def weights(self, values: NDArray[Any], label: str) -> Tensor:
        """Layers that use the same weights, as the steps of a loop do, read the same cells."""
        values = values.astype(np.float64)
        if (key := (values.shape, values.tobytes())) not in self._weights:
            self.weight_count += values.size
            if self.weight_count > MAX_WEIGHTS:
                raise TooLarge("weights", MAX_WEIGHTS)
            self._weights[key] = self._added(self.current.weights, label, self._reserve(Reserved(values.shape, values)))
        return self._weights[key]

    def operand(self, values: NDArray[Any], label: str) -> Tensor:
        """One number stands in the formulas, and several get cells."""
        if (values == values.flat[0]).all():
            return tensor(float(values.flat[0])).broadcast_to(values.shape)
        return self.weights(values, label)

    def spend(self, references: int, products: int = 0) -> None:
        self._terms += references + products / PRODUCTS_IN_A_TERM
        if self._terms > MAX_TERMS:
            raise TooLarge("terms in its formulas", MAX_TERMS)

    def has_cells(self, value: Tensor) -> bool:
        return self._places_of(value) is not None

    def held(self, value: Tensor) -> Tensor:
        return value if self.has_cells(value) else self.keep(value)

    def width_of_lines(self, value: Tensor) -> int:
        """Of the ranges that its lines along the last axis will be; 0 unless they are all ranges of one shape."""
        places = self._places_of(value)
        widths = set() if places is None else set(range_widths(places.reshape(-1, value.shape[-1])).tolist())
        return int(widths.pop()) if len(widths) == 1 else 0

    def in_rows(self, value: Tensor) -> Tensor:
        """In new cells, where each line is a row."""
        return self.keep(value, COPY if self.has_cells(value) else "")

    def lined(self, value: Tensor) -> Tensor:
        """In cells whose lines a function can take."""
        if value.shape[-1] <= SHORT:
            return self.held(value)
        return value if self.width_of_lines(value) else self.in_rows(value)

    def product(self, left: Tensor, right: Tensor) -> Tensor:
        """Of two stacks of matrices."""
        left, columns = self.lined(left), self.lined(right.T)
        widths, length = {self.width_of_lines(each) for each in (left, columns)}, left.shape[-1]
        if length > SHORT and len(widths) > 1:
            left, columns = (it if self.width_of_lines(it) == length else self.in_rows(it) for it in (left, columns))
            widths = {length}
        result = left @ columns.T
        self.spend(result.size * (1 if len(widths) == 1 and 0 not in widths else length), result.size * length)
        return result

    def times_weights(self, left: Tensor, weights: NDArray[Any], label: str) -> Tensor:
        """Each column of the weights is laid out in the shape of the lines that it multiplies."""
        left = self.lined(left)
        length, columns = left.shape[-1], weights.mT
        width = self.width_of_lines(left) or length
        if width == 1 < length:
            return self.product(left, self.weights(weights, label))
        laid = columns if width == length else columns.reshape(*columns.shape[:-1], -1, width)
        return self.product(left, self.weights(laid, label).reshape(*columns.shape).T)

    def parts(self) -> Iterator[Part]:
        return (part for layer in self.layers for part in layer.parts)

    def write_formulas(self) -> None:
        for cells, contents in self._fills:
            cells.fill(contents)

    def _count(self, formulas: int) -> None:
        self.formulas += formulas
        if self.formulas > MAX_FORMULAS:
            raise TooLarge("formulas", MAX_FORMULAS)

    def _added(self, parts: list[Part], label: str, cells: Tensor) -> Tensor:
        if not self.current.parts and not self.current.weights:
            self.layers.append(self.current)
        parts.append(Part(label, cells))
        return cells

    def _reserve(self, cells: Reserved, *made_of: Tensor) -> Tensor:
        """Give it places that lie as its cells will, so that it is known beforehand which lines will be ranges."""
        count, height, width = panel_shape(cells.shape)
        if width > WIDEST:
            raise TooLarge("columns for one row", WIDEST)
        rows = np.arange(count * (height + 1)).reshape(count, -1)[:, :height, np.newaxis]
        reserved = Tensor(cells, *made_of)
        self._places[reserved] = (len(self._places) * NEXT_SHEET + rows * DOWN + np.arange(width)).reshape(cells.shape)
        return reserved

    def _places_of(self, value: Tensor) -> Places | None:
        if value not in self._places:
            parts: list[Any] = [None]
            if isinstance(value.operation, View | Join):
                parts = list(map(self._places_of, value.inputs))
            found: Any = None if any(part is None for part in parts) else value.operation.numpy(*parts)
            self._places[value] = found
        return self._places[value]
