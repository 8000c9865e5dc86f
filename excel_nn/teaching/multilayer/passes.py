"""A binary classifier's forward pass, backward pass and update, for many steps and samples at once."""

from itertools import accumulate, pairwise

from excel_nn.reference.multilayer import Architecture
from excel_nn.reference.trainers import RUNAWAY
from excel_nn.sheet import Cell, Cells, theme
from excel_nn.sheet.functions import IF, SUMSQ
from excel_nn.teaching.layers import Dense, Stage, through
from excel_nn.tensor import Tensor, exp, gradients, join, log, maximum, sigmoid, vector

FORWARD = theme.NUMBER.digits(3)
OUTPUT = theme.RESULT.digits(3)
BACKWARD = theme.CORRECTION.digits(3)
WEIGHT = theme.NUMBER.digits(3)
# A sum this close to 0 is a tie, whichever way it was rounded.
TIE = 1e-9


def cross_entropy(total: Tensor, target: Tensor) -> Tensor:
    """−ln y for a target of 1 and −ln(1 − y) for 0, from the sum behind y, so that it is never ln 0."""
    return maximum(total, 0) - total * target + log(1 + exp(-abs(total)))


def predicted_class(total: Tensor) -> Tensor:
    return total > TIE


class Net:
    def __init__(self, architecture: Architecture, activation: Stage) -> None:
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

    def layers(self, weights: Tensor) -> list[Dense]:
        """Along their last axis, the weights go node by node."""
        shapes = [(nodes, inputs + 1) for inputs, nodes in pairwise(self.sizes)]
        spans = pairwise(accumulate((nodes * each for nodes, each in shapes), initial=0))
        return [
            Dense.from_nodes(weights[..., start:end].reshape(*weights.shape[:-1], *shape))
            for (start, end), shape in zip(spans, shapes, strict=True)
        ]

    def forward_names(self, compact: bool = False) -> list[str]:
        names = (name for names in self.hidden for name in [*(f"Σ {each}" for each in names if not compact), *names])
        return [*names, "Σ y"]

    def backward_names(self) -> list[str]:
        return ["y", "δ y", *(f"δ {name}" for names in reversed(self.hidden) for name in names)]


class Forward:
    """Each set of weights on each row of inputs. `total` is the output node's sum; `compact` gives a node one cell."""

    def __init__(self, net: Net, weights: Tensor, inputs: Tensor, compact: bool = False) -> None:
        self.weights, self.layers = weights, net.layers(weights)
        self.hidden = list(
            through(
                self.layers[:-1],
                inputs,
                activate=lambda sums: net.activation(sums).kept(FORWARD if compact else OUTPUT),
                keep_sums=lambda sums: sums if compact else sums.kept(FORWARD),
            )
        )
        self.total = self.layers[-1](self.hidden[-1][1])[..., 0].kept(FORWARD)
        shown = (each for sums, outputs in self.hidden for each in ([outputs] if compact else [sums, outputs]))
        self.cells = join([*shown, self.total[..., None]])


class Backward:
    """A node's δ is how the loss changes with its sum. `gradients` are those of the weights, summed over the rows."""

    def __init__(self, forward: Forward, target: Tensor) -> None:
        self.output = sigmoid(forward.total).kept(OUTPUT)
        # The textbook's δ for a sigmoid with cross-entropy. The rest follows from it by the chain rule.
        self.last_delta = (self.output - target).kept(BACKWARD)
        sums = [each for each, _outputs in forward.hidden]
        self.gradients, *self.deltas = gradients(
            forward.total, [forward.weights, *sums], self.last_delta, keep=dict.fromkeys(sums, BACKWARD)
        )
        self.cells = join([self.output[..., None], self.last_delta[..., None], *reversed(self.deltas)])


def safe_rate(weights: Cells, rate: Cell) -> Cell:
    """0 once the weights have run away, so that nothing overflows."""
    return Cell(IF(SUMSQ(weights) <= RUNAWAY, rate, 0), theme.INDEX)


def safe_rates(weights: Tensor, rate: Cell) -> Tensor:
    return vector(safe_rate(row, rate) for row in weights.grid().rows)[:, None]


def updated(weights: Tensor, rate: Tensor, gradient: Tensor) -> Tensor:
    return weights - rate * gradient
