"""A binary classifier's forward pass, backward pass and update, for weights that lie in one row."""

from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from excel_nn.lessons.common.neurons import Activation, Node, layer, sigmoid
from excel_nn.models.multilayer import Architecture
from excel_nn.models.trainers import RUNAWAY
from excel_nn.sheet import Cell, Cells, Expr, Operand, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import ABS, EXP, IF, LN, MAX, SUMSQ

FORWARD = theme.NUMBER.digits(3)
OUTPUT = theme.RESULT.digits(3)
BACKWARD = theme.CORRECTION.digits(3)
WEIGHT = theme.NUMBER.digits(3)
# A sum this close to 0 is a tie, whichever way it was rounded.
TIE = 1e-9


def cross_entropy(total: Expr, target: Expr) -> Expr:
    """−ln y for a target of 1 and −ln(1 − y) for 0, from the sum behind y, so that it is never ln 0."""
    return MAX(total, 0) - total * target + LN(1 + EXP(-ABS(total)))


def predicted_class(total: Expr) -> Expr:
    return IF(total > TIE, 1, 0)


class Net:
    def __init__(self, architecture: Architecture, activation: Activation) -> None:
        self.sizes, self.activation = architecture.sizes, activation
        letters = "hgk"[: len(self.sizes) - 2]
        self.hidden = [
            [f"{letter}{n + 1}" for n in range(size)] for letter, size in zip(letters, self.sizes[1:], strict=False)
        ]
        self.hidden_names = [name for names in self.hidden for name in names]
        self.weight_names = [
            f"{source}→{node}" if source else f"b {node}"
            for sources, nodes in pairwise([["x1", "x2"], *self.hidden, ["y"]])
            for node in nodes
            for source in [*sources, ""]
        ]

    def nodes(self, weights: Iterable[Cell]) -> list[list[Node]]:
        cells = iter(weights)
        return [
            [Node.with_bias_last(islice(cells, inputs + 1)) for _ in range(size)]
            for inputs, size in pairwise(self.sizes)
        ]

    def forward_names(self, compact: bool = False) -> list[str]:
        names = (name for names in self.hidden for name in [*(f"Σ {each}" for each in names if not compact), *names])
        return [*names, "Σ y"]

    def backward_names(self) -> list[str]:
        return ["y", "δ y", *(f"δ {name}" for names in reversed(self.hidden) for name in names)]


class Forward:
    """`feeds` are the inputs of each layer, and `total` is the output node's sum.

    `compact` gives a node one cell. `upright` says that each hidden layer is laid out as a column.
    """

    def __init__(
        self, net: Net, weights: Iterable[Cell], inputs: Cells, compact: bool = False, upright: bool = False
    ) -> None:
        self.net, self.layers = net, net.nodes(weights)
        for depth in range(len(self.layers) if upright else inputs.width == 1):
            self.layers[depth] = [node._replace(weights=Cells.column(node.weights)) for node in self.layers[depth]]
        self.feeds, self.sums = [inputs], []
        self.cells: list[Cell] = []
        for nodes in self.layers[:-1]:
            if compact:
                outputs = Cells.row((net.activation.of(node.sum(self.feeds[-1])) for node in nodes), FORWARD)
            else:
                sums, outputs = layer(self.feeds[-1], nodes, net.activation, (FORWARD, OUTPUT))
                self.sums.append(sums)
                self.cells.extend(sums)
            self.feeds.append(Cells.column(outputs) if upright else outputs)
            self.cells.extend(outputs)
        self.total = Cell(self.layers[-1][0].sum(self.feeds[-1]), FORWARD)
        self.cells.append(self.total)


class Backward:
    """A node's δ is how the loss changes with its sum. `gradients` follow the order of the weights."""

    def __init__(self, forward: Forward, target: Expr) -> None:
        self.output = Cell(sigmoid(forward.total), OUTPUT)
        self.deltas = [Cells.row([self.output - target], BACKWARD)]
        for nodes, feeds in zip(forward.layers[:0:-1], forward.feeds[:0:-1], strict=True):
            blames = (
                chain("+", (delta * node.weights[index] for delta, node in zip(self.deltas[0], nodes, strict=True)))
                for index in range(len(feeds))
            )
            slopes = map(forward.net.activation.slope, feeds)
            self.deltas.insert(0, Cells.row(map(_times, blames, slopes), BACKWARD))
        self.cells = [self.output, *(delta for deltas in reversed(self.deltas) for delta in deltas)]
        self.gradients = [
            gradient
            for deltas, feeds in zip(self.deltas, forward.feeds, strict=True)
            for delta in deltas
            for gradient in [*(delta * feed for feed in feeds), delta]
        ]


def _times(*factors: Operand) -> Operand:
    return chain("*", factors)


def safe_rate(weights: Cells, rate: Cell) -> Cell:
    """0 once the weights have run away, so that nothing overflows."""
    return Cell(IF(SUMSQ(weights) <= RUNAWAY, rate, 0), theme.INDEX)


def updated(weights: Cells, rate: Cell, gradients: Sequence[Expr]) -> Cells:
    return Cells.row((weight - rate * gradient for weight, gradient in zip(weights, gradients, strict=True)), WEIGHT)
