"""One node of a graph, as the function that turns it into tensors sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from excel_nn.basics.errors import InputError
from excel_nn.importers.onnx.corrections import CORRECTIONS
from excel_nn.lessons.compiled.plan import Plan
from excel_nn.tensor import Tensor

Array = NDArray[Any]
# What is known when the model is compiled is an array; what depends on its inputs is a tensor.
Value = Array | Tensor | None
# It stands for infinity, as in a mask. Sums of several still fit in a cell.
_HUGE = 1e300


class Unsupported(InputError):
    pass


@dataclass
class Node:
    """`is_whole` tells which of its inputs hold whole numbers, and `is_typed` which are the model's own inputs."""

    proto: onnx.NodeProto
    inputs: list[Value]
    is_whole: list[bool]
    is_typed: list[bool]
    opset: int
    plan: Plan

    def refusal(self, what: str) -> Unsupported:
        return Unsupported(f"the operator {self.proto.op_type} is not supported {what}.")

    def attribute(self, name: str, default: Any = None) -> Any:
        for each in self.proto.attribute:
            if each.name == name:
                value = onnx.helper.get_attribute_value(each)
                return value.decode() if isinstance(value, bytes) else value
        return default

    def given(self, index: int) -> Value:
        return self.inputs[index] if index < len(self.inputs) else None

    def wants(self, output: int) -> bool:
        return output < len(self.proto.output) and bool(self.proto.output[output])

    def label(self, index: int) -> str:
        return str(self.proto.input[index])

    def constant(self, index: int, default: Any = None) -> Any:
        if isinstance(value := self.given(index), Tensor):
            raise self.refusal(f"where its input {index + 1} depends on the model's inputs")
        return default if value is None else value

    def numbers(self, index: int) -> Array:
        values = np.asarray(self.constant(index), np.float64)
        if np.isnan(values).any():
            raise self.refusal("on a constant that is not a number")
        return np.asarray(values.clip(-_HUGE, _HUGE))

    def operand(self, index: int) -> Tensor:
        value = self.inputs[index]
        return value if isinstance(value, Tensor) else self.plan.operand(self.numbers(index), self.label(index))

    def held(self, index: int) -> Tensor:
        """In cells."""
        value = self.inputs[index]
        return (
            self.plan.held(value)
            if isinstance(value, Tensor)
            else self.plan.weights(self.numbers(index), self.label(index))
        )

    def evaluated(self, inputs: Sequence[Any]) -> list[Array]:
        """By ONNX's own implementation."""
        names = [f"input_{index}" if name else "" for index, name in enumerate(self.proto.input)]
        proto = onnx.helper.make_node(self.proto.op_type, names, self.proto.output)
        proto.attribute.extend(self.proto.attribute)
        feeds = {name: value for name, value in zip(names, inputs, strict=True) if name}
        given, wanted = [
            [onnx.helper.make_empty_tensor_value_info(it) for it in side if it] for side in (feeds, proto.output)
        ]
        graph = onnx.helper.make_graph([proto], "node", given, wanted)
        evaluator = ReferenceEvaluator(graph, opsets={"": self.opset}, new_ops=CORRECTIONS)
        with np.errstate(all="ignore"):
            return [np.asarray(each) for each in evaluator.run(None, feeds)]


Lowering = Callable[[Node], Value | Sequence[Value]]
