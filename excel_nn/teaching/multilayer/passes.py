"""A binary classifier's forward pass, backward pass and update, for many steps and samples at once."""

from functools import cached_property
from itertools import accumulate, pairwise

from excel_nn.locales import _
from excel_nn.reference.multilayer import Architecture
from excel_nn.reference.trainers import RUNAWAY
from excel_nn.sheet import Cell, theme
from excel_nn.sheet.functions import IF, SUMSQ
from excel_nn.teaching.layers import Dense, through
from excel_nn.teaching.symbols import indexed
from excel_nn.tensor import (
    Activation,
    Tensor,
    clamped,
    exp,
    gradients,
    join,
    log,
    maximum,
    per_cell,
    sigmoid,
    tensor,
    whole_lines,
)

INPUT_NAMES = [indexed("x", 1), indexed("x", 2)]
FORWARD = theme.NUMBER.digits(3)
OUTPUT = theme.RESULT.digits(3)
BACKWARD = theme.CORRECTION.digits(3)
WEIGHT = theme.NUMBER.digits(3)
# A sum this close to 0 is a tie, whichever way it was rounded.
TIE = 1e-9


def loss_of_output(output: Tensor, target: Tensor) -> Tensor:
    """Cross-entropy as it is taught. It has no value once a wrong output rounds to 0 or 1."""
    return -log(target.equals(1).where(output, 1 - output))


def loss_of_sum(total: Tensor, target: Tensor) -> Tensor:
    """The same from the sum behind the output, which may then be wrong by up to 709."""
    return log(1 + exp(target.equals(1).where(-total, total)))


def sum_loss_caption() -> str:
    return _("A sample's loss is −ln y, or −ln(1 − y) if t is 0. From the sum behind y, that is LN(1 + EXP(∓Σ y)).")


def sturdy_loss(total: Tensor, target: Tensor) -> Tensor:
    """The same for any sum, for workings."""
    return maximum(total, 0) - total * target + log(1 + exp(-abs(total)))


def predicted_class(total: Tensor) -> Tensor:
    return total > TIE


class Net:
    def __init__(self, architecture: Architecture, activation: Activation) -> None:
        self.sizes, self.activation = architecture.sizes, activation
        letters = "hgk"[: len(self.sizes) - 2]
        self.hidden = [
            [indexed(letter, n + 1) for n in range(size)] for letter, size in zip(letters, self.sizes[1:], strict=False)
        ]
        self.hidden_names = [name for names in self.hidden for name in names]
        self.weight_names = [
            f"{source}→{node}" if source else f"b {node}"
            for sources, nodes in pairwise([INPUT_NAMES, *self.hidden, ["y"]])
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
        hidden = (f"{kind} {name}" for names in reversed(self.hidden) for kind in ("f′", "δ") for name in names)
        return [_("Σ y, at\nleast −700"), "y", "δ y", *hidden]


class Forward:
    """Each set of weights on each row of inputs. `total` is the output node's sum; `compact` gives a node one cell."""

    def __init__(self, net: Net, weights: Tensor, inputs: Tensor, compact: bool = False) -> None:
        self.net, self.weights, self.layers = net, weights, net.layers(weights)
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
    """A node's δ is how the loss changes with its sum. `gradients` are those of the weights, summed over the rows.

    In a training table it `clamps` the output's sum in a cell of its own.
    """

    def __init__(self, forward: Forward, target: Tensor, clamps: bool = False) -> None:
        self._total = clamped(forward.total).kept(theme.INDEX.digits(3)) if clamps else forward.total
        self.output = sigmoid(self._total).kept(OUTPUT)
        # The textbook's δ for a sigmoid with cross-entropy. The rest follows from it by the chain rule.
        self.last_delta = (self.output - target).kept(BACKWARD)
        sums = [each for each, _outputs in forward.hidden]
        self.gradients, *self.deltas = gradients(
            forward.total, [forward.weights, *sums], self.last_delta, keep=dict.fromkeys(sums, BACKWARD)
        )
        self.slopes = [tensor(forward.net.activation.slope(outputs)) for _sums, outputs in forward.hidden]

    @cached_property
    def cells(self) -> Tensor:
        """Under `Net.backward_names`."""
        hidden = (each for pair in reversed([*zip(self.slopes, self.deltas, strict=True)]) for each in pair)
        return join([*(each[..., None] for each in (self._total, self.output, self.last_delta)), *hidden])


def safe_rates(weights: Tensor, rate: Cell) -> Tensor:
    """A column that is 0 once the weights have run away."""
    return per_cell(lambda row: IF(SUMSQ(row) <= RUNAWAY, rate, 0), whole_lines(weights)).kept(theme.INDEX)[:, None]


def safeguards() -> str:
    return _(
        "Two grey columns are safeguards: EXP overflows if Σ y is far below −700, "
        "and the rate becomes 0 if the weights run away."
    )


def updated(weights: Tensor, rate: Tensor, gradient: Tensor) -> Tensor:
    return weights - rate * gradient
