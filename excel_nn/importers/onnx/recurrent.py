"""RNN, LSTM and GRU, as tables with a row for each step: one formula makes each row from the row above."""

from collections.abc import Callable

import numpy as np

from excel_nn.importers.onnx.node import Array, Lowering, Node
from excel_nn.tensor import Tensor, clamped_sigmoid, join, relu, tanh, tensor

_FUNCTIONS = {"Sigmoid": clamped_sigmoid, "Tanh": tanh, "Relu": relu}
_USUAL = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
_X, _W, _R, _B, _LENGTHS, _FIRST_H, _FIRST_C, _PEEPHOLES = range(8)


class _Direction:
    """Its tensors have the axes step, sample and node. A backward one takes the steps from the last."""

    def __init__(self, node: Node, x: Tensor, index: int, arrow: str) -> None:
        self.node, self.plan, self.index, self.arrow = node, node.plan, index, arrow
        self.x, self.recurrent = x, node.numbers(_R)[index]
        rows, self.size = self.recurrent.shape
        self.biases = np.zeros((2, rows)) if node.given(_B) is None else node.numbers(_B)[index].reshape(2, rows)
        usual = _USUAL[node.proto.op_type]
        names = [each.decode() for each in node.attribute("activations", [])][index * len(usual) :] or usual
        if strangers := set(names) - _FUNCTIONS.keys():
            raise node.refusal(f"with the activation {min(strangers)}")
        self.functions = [_FUNCTIONS[name] for name in names]

    def states(self, first: int, label: str) -> Tensor:
        """A row for the start, and one after each step."""
        table = self.plan.table((len(self.x) + 1, self.x.shape[1], self.size), f"{label} {self.arrow}")
        start = tensor(0)
        if self.node.given(first) is not None:
            start = self.node.operand(first)
            start = start[:, self.index] if self.node.attribute("layout") else start[self.index]
        self.plan.fill(table[0], start)
        return table

    def from_inputs(self, biases: Array, gates: slice = slice(None)) -> Tensor:
        weights = self.node.numbers(_W)[self.index][gates]
        return self.plan.times_weights(self.x, weights.T, f"W {self.arrow}") + self.bias(biases[gates])

    def from_states(self, states: Tensor, gates: slice = slice(None)) -> Tensor:
        return self.plan.times_weights(states, self.recurrent[gates].T, f"R {self.arrow}")

    def bias(self, values: Array) -> Tensor:
        return self.plan.operand(values, f"b {self.arrow}")

    def gate(self, number: int) -> slice:
        return slice(number * self.size, (number + 1) * self.size)

    def keep(self, value: Tensor, label: str) -> Tensor:
        return self.plan.keep(value, f"{label} {self.arrow}")


def _rnn(it: _Direction) -> list[Tensor]:
    h = it.states(_FIRST_H, "h")
    it.plan.fill(h[1:], it.functions[0](it.from_inputs(it.biases.sum(0)) + it.from_states(h[:-1])))
    return [h]


def _gru(it: _Direction) -> list[Tensor]:
    h, (f, g) = it.states(_FIRST_H, "h"), it.functions[:2]
    sums = (it.from_inputs(it.biases.sum(0), it.gate(n)) + it.from_states(h[:-1], it.gate(n)) for n in range(2))
    update, reset = map(it.keep, map(f, sums), "zr")
    if it.node.attribute("linear_before_reset"):
        past = reset * (it.from_states(h[:-1], it.gate(2)) + it.bias(it.biases[1, it.gate(2)]))
        candidate = it.from_inputs(it.biases[0], it.gate(2)) + past
    else:
        past = it.from_states(it.keep(reset * h[:-1], "r · h"), it.gate(2))
        candidate = it.from_inputs(it.biases.sum(0), it.gate(2)) + past
    it.plan.fill(h[1:], (1 - update) * it.keep(g(candidate), "n") + update * h[:-1])
    return [h]


def _lstm(it: _Direction) -> list[Tensor]:
    h, c, (f, g, squash) = it.states(_FIRST_H, "h"), it.states(_FIRST_C, "c"), it.functions[:3]
    sums = [it.from_inputs(it.biases.sum(0), it.gate(n)) + it.from_states(h[:-1], it.gate(n)) for n in range(4)]
    if it.node.given(_PEEPHOLES) is not None:
        for n, seen in enumerate((c[:-1], c[1:], c[:-1])):
            sums[n] += it.plan.operand(it.node.numbers(_PEEPHOLES)[it.index, it.gate(n)], "P") * seen
    entry, exit_, forget = map(it.keep, map(f, sums[:3]), "iof")
    it.plan.fill(c[1:], forget * c[:-1] + entry * it.keep(g(sums[3]), "g"))
    it.plan.fill(h[1:], exit_ * squash(c[1:]))
    return [h, c]


def _recurrent(cell: Callable[[_Direction], list[Tensor]]) -> Lowering:
    def lowered(node: Node) -> list[Tensor]:
        if node.attribute("clip") or node.attribute("input_forget"):
            raise node.refusal("with clip or input_forget")
        is_batch_first, direction = node.attribute("layout"), node.attribute("direction", "forward")
        x = node.held(_X).transpose(1, 0, 2) if is_batch_first else node.held(_X)
        if np.any(node.constant(_LENGTHS, len(x)) != len(x)):
            raise node.refusal("on sequences of several lengths")
        x, steps, lasts = node.plan.lined(x), [], []
        for index, way in enumerate({"forward": [1], "reverse": [-1], "bidirectional": [1, -1]}[direction]):
            states = cell(_Direction(node, x[::way], index, "←" * (way < 0)))
            steps.append(states[0][1:][::way][:, None])
            lasts.append([each[-1:] for each in states])
        every, ends = join(steps, 1), [join(each, 0) for each in zip(*lasts, strict=True)]
        if is_batch_first:
            return [every.transpose(2, 0, 1, 3), *(each.transpose(1, 0, 2) for each in ends)]
        return [every, *ends]

    return lowered


OPERATORS: dict[str, Lowering] = {"GRU": _recurrent(_gru), "LSTM": _recurrent(_lstm), "RNN": _recurrent(_rnn)}
