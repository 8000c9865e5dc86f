"""The forward pass through layers of neurons, written once for every template."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from excel_nn.tensor import Tensor

# Takes a tensor a step further: through a function, or into cells.
Stage = Callable[[Tensor], Tensor]


class Dense(NamedTuple):
    """`weights` has a row for each input and a column for each node. Both may have leading axes."""

    weights: Tensor
    bias: Tensor | None = None

    @classmethod
    def from_nodes(cls, nodes: Tensor) -> "Dense":
        """From a row for each node, with the bias last."""
        return cls(nodes[..., :-1].T, nodes[..., -1:].T)

    def __call__(self, inputs: Tensor) -> Tensor:
        return inputs @ self.weights if self.bias is None else inputs @ self.weights + self.bias


def through(
    layers: Iterable[Dense], inputs: Tensor, activate: Stage, keep_sums: Stage
) -> Iterator[tuple[Tensor, Tensor]]:
    """The sums and the outputs of each layer."""
    for layer in layers:
        sums = keep_sums(layer(inputs))
        inputs = activate(sums)
        yield sums, inputs
