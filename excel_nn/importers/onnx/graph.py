"""From a graph to a plan: constants are folded, and operators that follow each other share their cells."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import numpy as np
import onnx
from onnx import TensorProto

from excel_nn.importers.onnx import moving, pointwise, products, recurrent, reducing, resizing, windows
from excel_nn.importers.onnx.node import Lowering, Node, Unsupported, Value
from excel_nn.lessons.compiled.plan import Layer, Plan, TooLarge
from excel_nn.tensor import Tensor, tensor

# Their results are known without the values of their inputs: no cell holds an infinite or undefined number.
_KNOWN_FROM_SHAPES = {"IsInf", "IsNaN", "Shape", "Size"}
OPERATORS: dict[str, Lowering] = {
    name: lowering
    for module in (moving, pointwise, products, recurrent, reducing, resizing, windows)
    for name, lowering in module.OPERATORS.items()
}
_FUSING = pointwise.FUSING.keys() | reducing.FUSING
# In Keras a dense layer with its activation and batch normalisation is five operators.
_MOST_FUSED = 5
_MOST_STEPS = 1000
_NEVER_FOLDED = ("Bernoulli", "If", "Loop", "Multinomial", "Random", "Scan", "Sequence", "SplitToSequence")
_STANDARD = ("", "ai.onnx")


def _branches(node: onnx.NodeProto) -> dict[str, onnx.GraphProto]:
    return {each.name: each.g for each in node.attribute} if node.op_type in ("If", "Loop") else {}


def _reads(nodes: Iterable[onnx.NodeProto], apart_from: Container[str] = ()) -> Iterator[str]:
    for node in (node for node in nodes if node.op_type not in apart_from):
        yield from node.input
        for branch in _branches(node).values():
            yield from (*_reads(branch.node, apart_from), *(each.name for each in branch.output))


def needed(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The nodes that lead to an output, with no output that nothing reads."""
    wanted, nodes = {each.name for each in graph.output}, []
    for node in reversed(graph.node):
        if not wanted.isdisjoint(node.output):
            nodes.append(node)
            if node.op_type in ("Dropout", "MaxPool"):
                while node.output[-1] not in wanted:
                    del node.output[-1]
            wanted.update(_reads([node]))
    return nodes[::-1]


def unsupported(nodes: Iterable[onnx.NodeProto], varying: set[str]) -> set[str]:
    """`varying` has the names that depend on the inputs, and gains those that follow from them."""
    found = set()
    for node in nodes:
        operator = node.op_type
        if node.domain not in _STANDARD:
            found.add(f"{node.domain}.{operator}")
        elif operator == "If" and node.input[0] not in varying:
            found.update(*(unsupported(branch.node, varying) for branch in _branches(node).values()))
        elif operator == "Loop" and varying.isdisjoint(node.input[:2]):
            body = _branches(node)["body"]
            varying.update(each.name for each in body.input[2:])
            found.update(unsupported(body.node, varying))
        elif operator in _KNOWN_FROM_SHAPES or (
            varying.isdisjoint(node.input) and not operator.startswith(_NEVER_FOLDED)
        ):
            continue
        elif operator not in OPERATORS and operator != "CastLike":
            found.add(operator)
        varying.update(filter(None, node.output))
    return found


class Graph:
    """A value that has no cells yet belongs to an open layer, which the next operator may go on with."""

    def __init__(
        self, graph: onnx.GraphProto, opset: int, plan: Plan, inputs: Mapping[str, Tensor], whole: set[str]
    ) -> None:
        self._opset, self._plan, self._whole, self._typed = opset, plan, set(whole), set(inputs)
        self._values: dict[str, Value] = {"": None, **inputs}
        self._origins = {name: [Layer(name)] for name in inputs}
        self._open: dict[str, Layer] = {}
        self._uses = Counter([*_reads(graph.node, _KNOWN_FROM_SHAPES), *(each.name for each in graph.output)])
        self._steps = 0
        self._add(graph)

    def result(self, name: str) -> Tensor:
        self._close(name)
        self._plan.current = Layer(name, ["Output"], self._origins.get(name, []))
        value = self._values[name]
        return value if isinstance(value, Tensor) else tensor(np.asarray(value, np.float64))

    def _add(self, graph: onnx.GraphProto) -> None:
        self._values |= {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
        for proto in needed(graph):
            if proto.op_type == "Loop":
                self._unroll(proto)
            elif branches := _branches(proto):
                self._add(branch := branches["then_branch" if self._values[proto.input[0]] else "else_branch"])
                for inner, outer in zip(branch.output, proto.output, strict=True):
                    self._step(onnx.helper.make_node("Identity", [inner.name], [outer]))
            else:
                self._step(self._as_cast(proto) if proto.op_type == "CastLike" else proto)

    def _unroll(self, loop: onnx.NodeProto) -> None:
        """So Keras writes most recurrent layers. Each step gives new values to the names in the body."""
        body, node = _branches(loop)["body"], self._node(loop)
        counter, condition, *carried = (each.name for each in body.input)
        outputs = [each.name for each in body.output]
        gathered: dict[str, list[str]] = {name: [] for name in loop.output[len(carried) :]}
        for name in _reads([loop]):
            self._close(name)
        self._values[condition] = node.constant(1, np.array(True))
        self._bind(carried, loop.input[2:])
        for step in range(np.asarray(node.constant(0, _MOST_STEPS + 1)).item()):
            if isinstance(self._values[condition], Tensor):
                raise node.refusal("where its number of steps depends on the model's inputs")
            if not self._values[condition]:
                break
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise TooLarge("steps in its loops", _MOST_STEPS)
            self._values[counter] = np.array(step, np.int64)
            self._add(body)
            pieces = [f"{name} {step}" for name in gathered]
            self._bind([condition, *carried, *pieces], outputs)
            for names, piece in zip(gathered.values(), pieces, strict=True):
                self._values[piece] = self._values[piece][np.newaxis]  # type: ignore[index]
                names.append(piece)
        self._bind(loop.output[: len(carried)], carried)
        for name, pieces in gathered.items():
            self._step(onnx.helper.make_node("Concat", pieces, [name], axis=0))

    def _bind(self, names: Sequence[str], sources: Sequence[str]) -> None:
        """All at once, since a source may be one of the names."""
        for source in sources:
            self._close(source)
        pairs = [(name, source) for name, source in zip(names, sources, strict=True) if name]
        self._values |= {name: self._values[source] for name, source in pairs}
        self._origins |= {name: self._origins.get(source, []) for name, source in pairs}
        self._whole |= {name for name, source in pairs if source in self._whole}

    def _as_cast(self, proto: onnx.NodeProto) -> onnx.NodeProto:
        like = self._values[proto.input[1]]
        kind = TensorProto.INT64 if proto.input[1] in self._whole else TensorProto.FLOAT
        to = onnx.helper.np_dtype_to_tensor_dtype(like.dtype) if isinstance(like, np.ndarray) else kind
        return onnx.helper.make_node("Cast", proto.input[:1], proto.output, to=to)

    def _node(self, proto: onnx.NodeProto) -> Node:
        values = [self._values[name] for name in proto.input]
        is_whole = [
            value.dtype.kind in "biu" if isinstance(value, np.ndarray) else name in self._whole
            for name, value in zip(proto.input, values, strict=True)
        ]
        return Node(proto, values, is_whole, [name in self._typed for name in proto.input], self._opset, self._plan)

    def _step(self, proto: onnx.NodeProto) -> None:
        node = self._node(proto)
        varying = [name for name in proto.input if isinstance(self._values[name], Tensor)]
        if not varying or proto.op_type in _KNOWN_FROM_SHAPES:
            moving.refuse_to_swell(node)
            known = [np.broadcast_to(np.float32(0), it.shape) if isinstance(it, Tensor) else it for it in node.inputs]
            self._values |= zip(filter(None, proto.output), node.evaluated(known), strict=True)
            return
        if any(value is not None and not value.size for value in node.inputs[:1]) and proto.op_type != "Concat":
            raise node.refusal("on an empty tensor")
        self._plan.current = layer = self._layer_for(proto, varying)
        found = OPERATORS[proto.op_type](node := self._node(proto))
        for name, value in zip(proto.output, found if isinstance(found, list) else [found], strict=False):
            if name and isinstance(value, Tensor):
                self._values[name], self._origins[name] = value, [layer] if layer.parts else layer.sources
                if not self._plan.has_cells(value):
                    self._open[name] = layer
        if self._gives_whole_numbers(node):
            self._whole.update(proto.output)
        if proto.op_type in ("Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze") and node.is_typed[0]:
            self._typed.update(proto.output)

    def _gives_whole_numbers(self, node: Node) -> bool:
        if node.proto.op_type == "Cast":
            return node.attribute("to") not in (TensorProto.FLOAT, TensorProto.DOUBLE)
        like = {"OneHot": 2, "Where": 1}.get(node.proto.op_type, 0)
        return node.proto.op_type in pointwise.GIVE_WHOLE_NUMBERS or node.is_whole[like]

    def _layer_for(self, proto: onnx.NodeProto, varying: list[str]) -> Layer:
        may_fuse = (name for name in varying if name in self._open and self._uses[name] == 1)
        fused = next(may_fuse, "") if proto.op_type in _FUSING else ""
        if fused and len(self._open[fused].operations) >= _MOST_FUSED:
            fused = ""
        layer = self._open.pop(fused) if fused else Layer(proto.name or proto.output[0])
        for name in (name for name in varying if name != fused):
            self._close(name)
            layer.sources += self._origins[name]
        layer.operations.append(proto.op_type)
        return layer

    def _close(self, name: str) -> None:
        if name in self._open and isinstance(value := self._values[name], Tensor):
            self._plan.current = layer = self._open.pop(name)
            self._values[name], self._origins[name] = self._plan.keep(value), [layer]


def refuse_unsupported(graph: onnx.GraphProto, inputs: Iterable[str]) -> None:
    if found := sorted(unsupported(needed(graph), set(inputs))):
        raise Unsupported(
            f"{'these operators are' if found[1:] else 'this operator is'} not supported: {', '.join(found)}."
        )
