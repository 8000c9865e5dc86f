"""What a compiled formula is, and how it reads cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from excel_nn.xlsx import Area


class Unsupported(Exception):
    """This engine cannot evaluate a formula. That says nothing about the formula being right or wrong."""


class Scope(Protocol):
    """The cell that is being calculated, and the values around it."""

    cell: Area
    reads: Sequence[Area]

    def value(self, cell: Area) -> Any: ...

    def block(self, area: Area) -> Any: ...


Compiled = Callable[[Scope], Any]


@dataclass(frozen=True, slots=True)
class Read:
    index: int
    is_range: bool

    def __call__(self, scope: Scope) -> Any:
        return scope.block(scope.reads[self.index]) if self.is_range else scope.value(scope.reads[self.index])


def bare(value: Any) -> Any:
    """One value, out of its array and its NumPy type."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    return value.item() if isinstance(value, np.generic) else value


def as_array(value: Any) -> Any:
    """A function tells a cell's value from a typed one by its being an array."""
    if isinstance(value, np.ndarray):
        return value
    array = np.empty((1, 1), object)
    array[0, 0] = value
    return array
