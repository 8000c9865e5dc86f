"""Resize. ONNX's own implementation says which elements go into each result, and with what shares."""

from dataclasses import replace

import numpy as np
import onnx

from excel_nn.importers.onnx.moving import moved
from excel_nn.importers.onnx.node import Array, Lowering, Node
from excel_nn.tensor import Tensor, tensor

_MOST_TAPS = 16
_SCALES, _SIZES = 2, 3


def _shares(node: Node, size: int, kind: int, target: Array) -> Array:
    """Along one axis: a row for each result, and a column for each element."""
    names = ["x", "", "scales"] if kind == _SCALES else ["x", "", "", "sizes"]
    proto = onnx.helper.make_node("Resize", names, ["y"])
    proto.attribute.extend(each for each in node.proto.attribute if each.name != "axes")
    both = np.array([1 if kind == _SCALES else size, target], target.dtype)
    return replace(node, proto=proto).evaluated([np.eye(size), *[None] * (kind - 1), both])[0].T


def _resize(node: Node) -> Tensor | list[Tensor]:
    if node.attribute("coordinate_transformation_mode") == "tf_crop_and_resize":
        raise node.refusal("with cropping")
    if node.attribute("mode", "nearest") == "nearest":
        return moved(node, [0])
    if node.opset < 11 or node.attribute("keep_aspect_ratio_policy", "stretch") != "stretch":
        raise node.refusal("where it interpolates before opset 11, or keeps the aspect ratio")
    x, kind = node.held(0), _SCALES if node.given(_SIZES) is None else _SIZES
    for axis, target in zip(node.attribute("axes", range(len(x.shape))), node.constant(kind), strict=True):
        size = x.shape[axis]
        if target == (1 if kind == _SCALES else size):
            continue
        node.plan.spend(int(max(x.size, size**2) * (target if kind == _SCALES else target / size)))
        shares = _shares(node, size, kind, target)
        taps = np.argsort(shares == 0, stable=True)[:, : np.count_nonzero(shares, 1).max()]
        if taps.shape[1] > _MOST_TAPS:
            raise node.refusal(f"where it mixes more than {_MOST_TAPS} elements along an axis")
        order = list(range(len(x.shape)))
        order[axis], order[-1] = order[-1], order[axis]
        # A bilinear result names its four elements. With more, each axis has cells of its own.
        lines = (node.plan.held(x) if taps.shape[1] > 2 else x).transpose(*order)
        x = (lines[..., taps] * tensor(np.take_along_axis(shares, taps, 1))).sum(-1).transpose(*order)
    return x


OPERATORS: dict[str, Lowering] = {"Resize": _resize}
