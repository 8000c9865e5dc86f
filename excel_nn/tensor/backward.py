"""Backpropagation, from the one rule that each operation has."""

from collections.abc import Mapping, Sequence

import numpy as np

from excel_nn.sheet.theme import Look
from excel_nn.tensor.core import Tensor, Tensorial, in_order, tensor
from excel_nn.tensor.operation import Shape
from excel_nn.tensor.sources import InCells


def gradients(
    result: Tensor, sources: Sequence[Tensor], seed: Tensorial = 1.0, keep: Mapping[Tensor, Look] = {}
) -> list[Tensor]:
    """How the sum of `seed` times `result` changes with each of the sources.

    The gradient of a tensor in `keep` gets cells of its own, which the gradients further back then read.
    """
    order, needed = in_order([result]), set(sources)
    for node in order:
        if not needed.isdisjoint(node.inputs):
            needed.add(node)
    # A rule that uses its own result, as y·(1 − y) does, should read the cell and not work it out again.
    in_cells = {node.inputs[0]: node for node in order if isinstance(node.operation, InCells) and node.inputs}
    found = {result: tensor(seed).broadcast_to(result.shape)}
    for node in (each for each in reversed(order) if each in found):
        if node in keep:
            found[node] = found[node].kept(keep[node])
        if not needed.isdisjoint(node.inputs):
            parts = node.operation.gradients(found[node], in_cells.get(node, node), *node.inputs)
            for source, part in zip(node.inputs, parts, strict=True):
                if part is not None and source in needed:
                    part = _summed_to(part, source.shape)
                    found[source] = found[source] + part if source in found else part
    return [found[source] if source in found else tensor(np.zeros(source.shape)) for source in sources]


def _summed_to(gradient: Tensor, shape: Shape) -> Tensor:
    """An element that was broadcast answers for all of its copies."""
    padded = (1,) * (len(gradient.shape) - len(shape)) + shape
    copies = [axis for axis, (own, size) in enumerate(zip(padded, gradient.shape, strict=True)) if own != size]
    summed = gradient.sum(copies) if copies else gradient
    return summed if summed.shape == shape else summed.reshape(*shape)
