"""Operators on each element: activations, arithmetic and comparisons."""

import math
import operator
from collections.abc import Callable
from functools import reduce

import numpy as np
from onnx import TensorProto

from excel_nn.importers.onnx.node import Lowering, Node
from excel_nn.sheet.functions import COS, INT, NORMSDIST, SIN
from excel_nn.tensor import Tensor, clamped_sigmoid, exp, log, maximum, minimum, per_cell, relu, sqrt, tanh, tensor


def _of_one(function: Callable[[Tensor], Tensor]) -> Lowering:
    return lambda node: function(node.operand(0))


def _of_all(function: Callable[[Tensor, Tensor], Tensor]) -> Lowering:
    return lambda node: reduce(function, map(node.operand, range(len(node.inputs))))


def _truncated(x: Tensor) -> Tensor:
    return (x < 0).where(-per_cell(INT, -x), per_cell(INT, x))


def _between(x: Tensor, low: Tensor | float, high: Tensor | float) -> Tensor:
    return minimum(maximum(x, low), high)


def softplus(x: Tensor) -> Tensor:
    return maximum(x, 0) + log(1 + exp(-abs(x)))


def _clip(node: Node) -> Tensor:
    x = node.operand(0)
    for index, name, function in ((1, "min", maximum), (2, "max", minimum)):
        bound = node.attribute(name) if node.given(index) is None else node.operand(index)
        x = x if bound is None else function(x, bound)
    return x


def _divide(node: Node) -> Tensor:
    quotient = node.operand(0) / node.operand(1)
    return _truncated(node.plan.keep(quotient)) if node.is_whole[0] else quotient


def _power(node: Node) -> Tensor:
    exponent = node.inputs[1]
    if node.is_whole[0]:
        raise node.refusal("on whole numbers")
    if isinstance(exponent, Tensor) or exponent is None or exponent.size > 1:
        return per_cell(operator.pow, node.held(0), node.held(1))
    return node.operand(0) ** float(exponent.flat[0]) + tensor(0 * exponent)


def _cast(node: Node) -> Tensor:
    x, kind = node.operand(0), node.attribute("to")
    if kind == TensorProto.BOOL:
        return x.equals(0).where(0, 1) if node.is_whole[0] else abs(x) > 0
    if kind in (TensorProto.INT32, TensorProto.INT64):
        return x if node.is_whole[0] else _truncated(x)
    if kind not in (TensorProto.FLOAT, TensorProto.DOUBLE):
        raise node.refusal(f"to {TensorProto.DataType.Name(kind).lower()}")
    return x


def _where(node: Node) -> Tensor:
    test = node.inputs[0]
    return (test if isinstance(test, Tensor) else tensor(node.numbers(0))).where(node.operand(1), node.operand(2))


def _one_hot(node: Node) -> Tensor:
    places = node.operand(0) if node.is_whole[0] else node.plan.keep(_truncated(node.operand(0)))
    depth, (off, on) = int(node.constant(1).item()), node.numbers(2).tolist()
    node.plan.spend(places.size * depth)
    hot = (places < 0).where(places + depth, places)[..., None].equals(np.arange(float(depth))).where(on, off)
    order = list(range(len(places.shape)))
    order.insert(node.attribute("axis", -1) % len(hot.shape), -1)
    return hot.transpose(*order)


def _dropout(node: Node) -> Tensor:
    if node.constant(2, False) or node.wants(1):
        raise node.refusal("in training. Export the model after calling eval()")
    return node.operand(0)


def _gelu(node: Node) -> Tensor:
    x = node.operand(0)
    if node.attribute("approximate") == "tanh":
        return x * (1 + tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2
    return x * per_cell(NORMSDIST, x)


def _bent(below: Callable[[Tensor, Node], Tensor]) -> Lowering:
    return lambda node: (node.operand(0) > 0).where(node.operand(0), below(node.operand(0), node))


_elu = _bent(lambda x, node: node.attribute("alpha", 1.0) * (exp(x) - 1))


def _selu(node: Node) -> Tensor:
    x, alpha = node.operand(0), node.attribute("alpha", 1.67326319217681884765625)
    return (x > 0).where(x, alpha * (exp(x) - 1)) * node.attribute("gamma", 1.05070102214813232421875)  # type: ignore[no-any-return]


# Each of these names its operand once, so it can share a cell with the operator before it.
FUSING: dict[str, Lowering] = {
    "Abs": _of_one(abs),
    "Add": _of_all(operator.add),
    "And": _of_all(operator.mul),
    "Ceil": _of_one(lambda x: -per_cell(INT, -x)),
    "Clip": _clip,
    "Cos": _of_one(lambda x: per_cell(COS, x)),
    "Div": _divide,
    "Dropout": _dropout,
    "Equal": _of_all(lambda a, b: a.equals(b)),
    "Erf": _of_one(lambda x: 2 * per_cell(NORMSDIST, x * math.sqrt(2)) - 1),
    "Erfc": _of_one(lambda x: 2 * per_cell(NORMSDIST, x * -math.sqrt(2))),
    "Exp": _of_one(exp),
    "Floor": _of_one(lambda x: per_cell(INT, x)),
    "Greater": _of_all(operator.gt),
    "GreaterOrEqual": _of_all(operator.ge),
    "HardSigmoid": lambda it: _between(it.operand(0) * it.attribute("alpha", 0.2) + it.attribute("beta", 0.5), 0, 1),
    "Identity": _of_one(lambda x: x),
    "Less": _of_all(operator.lt),
    "LessOrEqual": _of_all(operator.le),
    "Log": _of_one(log),
    "Max": _of_all(maximum),
    "Mean": lambda node: reduce(operator.add, map(node.operand, range(len(node.inputs)))) / len(node.inputs),
    "Min": _of_all(minimum),
    "Mul": _of_all(operator.mul),
    "Neg": _of_one(operator.neg),
    "Not": _of_one(lambda x: 1 - x),
    "Or": _of_all(maximum),
    "Pow": _power,
    "Reciprocal": _of_one(lambda x: 1 / x),
    "Relu": _of_one(relu),
    "Sigmoid": _of_one(clamped_sigmoid),
    "Sin": _of_one(lambda x: per_cell(SIN, x)),
    "Sqrt": _of_one(sqrt),
    "Sub": _of_all(operator.sub),
    "Sum": _of_all(operator.add),
    "Tanh": _of_one(tanh),
    "Where": _where,
    "Xor": _of_all(lambda a, b: abs(a - b)),
}
OPERATORS: dict[str, Lowering] = FUSING | {
    "Cast": _cast,
    "Celu": _bent(lambda x, node: node.attribute("alpha", 1.0) * (exp(x / node.attribute("alpha", 1.0)) - 1)),
    "Elu": _elu,
    "Gelu": _gelu,
    "HardSwish": _of_one(lambda x: x * _between(x / 6 + 0.5, 0, 1)),
    "LeakyRelu": _bent(lambda x, node: x * node.attribute("alpha", 0.01)),
    "Mish": _of_one(lambda x: x * tanh(softplus(x))),
    "OneHot": _one_hot,
    "PRelu": _bent(lambda x, node: x * node.operand(1)),
    "Selu": _selu,
    "Sign": _of_one(lambda x: (x > 0) - (x < 0)),
    "Softplus": _of_one(softplus),
    "Softsign": _of_one(lambda x: x / (1 + abs(x))),
    "Swish": lambda node: node.operand(0) * clamped_sigmoid(node.operand(0) * node.attribute("alpha", 1.0)),
    "ThresholdedRelu": lambda node: (node.operand(0) > node.attribute("alpha", 1.0)).where(node.operand(0), 0),
}
GIVE_WHOLE_NUMBERS = {
    "And",
    "ArgMax",
    "ArgMin",
    "Equal",
    "Greater",
    "GreaterOrEqual",
    "Less",
    "LessOrEqual",
    "Not",
    "Or",
}
