"""What every operation on tensors has."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from excel_nn.reference import Floats
from excel_nn.sheet import Operand
from excel_nn.sheet.filling import Indices

Shape = tuple[int, ...]
# A Tensor. That class is made of the operations, so they cannot name it.
Node = Any


class Operation:
    """Its NumPy meaning, its cell formula and its gradient rule. `shape` is that of its result."""

    shape: Shape

    def numpy(self, *values: Floats) -> Floats:
        raise NotImplementedError

    def formula(self, at: Indices, *inputs: Node) -> Operand:
        """One formula for the elements `at`, counted row by row. It may raise Unlike."""
        raise NotImplementedError

    def gradients(self, gradient: Node, result: Node, *inputs: Node) -> list[Node | None]:
        """From the gradient of the result to that of each input, or None where it is 0. It may still be broadcast."""
        raise NotImplementedError

    def cells(self, *inputs: Node) -> NDArray[Any] | None:
        """The cells that hold the result, if it needs no formula."""
        return None


def positions(shape: Shape) -> Indices:
    return np.arange(np.prod(shape, dtype=np.intp)).reshape(shape)


def before_broadcast(at: Indices, own: Shape, broadcast: Shape) -> Indices:
    return at if own == broadcast else np.broadcast_to(positions(own), broadcast).flat[at]
