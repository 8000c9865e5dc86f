"""Functions of tensors, and the layers that are made of them."""

from collections.abc import Callable

from excel_nn.tensor import elementwise
from excel_nn.tensor.core import Tensor, Tensorial, mapped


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
