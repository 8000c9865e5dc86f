"""Functions of tensors, and the layers that are made of them."""

from collections.abc import Callable

from excel_nn.sheet import Cells
from excel_nn.sheet.functions import INDEX
from excel_nn.tensor import elementwise
from excel_nn.tensor.core import Tensor, Tensorial, mapped, per_cell
from excel_nn.tensor.sources import WholeLines


def exp(x: Tensorial) -> Tensor:
    return mapped(elementwise.EXP, x)


def log(x: Tensorial) -> Tensor:
    return mapped(elementwise.LOG, x)


def sqrt(x: Tensorial) -> Tensor:
    return mapped(elementwise.SQRT, x)


def maximum(a: Tensorial, b: Tensorial) -> Tensor:
    return mapped(elementwise.MAXIMUM, a, b)


def minimum(a: Tensorial, b: Tensorial) -> Tensor:
    return mapped(elementwise.MINIMUM, a, b)


def softmax(scores: Tensor, keep: Callable[[Tensor], Tensor] = lambda step: step) -> Tensor:
    """Along the last axis. `keep` may give cells to its steps: the largest score, and then the powers."""
    powers = keep(exp(scores - keep(scores.max(-1, keepdims=True))))
    return powers / powers.sum(-1, keepdims=True)


def dot(a: Tensor, b: Tensor) -> Tensor:
    """Along the last axis."""
    return (a[..., None, :] @ b[..., None])[..., 0, 0]


def looked_up(table: Cells, numbers: Tensor) -> Tensor:
    """The cells of a row or a column that these numbers pick, counting from 1. It is a formula only."""
    return per_cell(lambda number: INDEX(table, number), numbers)


def whole_lines(x: Tensor) -> Tensor:
    """Without its last axis: to `per_cell`, every line along that is one range."""
    return x.apply(WholeLines(x.shape))
