"""Operators that slide a window: convolution and pooling. At an edge it is cut short, so padding has no cells."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from excel_nn.importers.onnx.node import Array, Lowering, Node
from excel_nn.lessons.compiled.plan import SHORT
from excel_nn.tensor import Tensor, join, tensor

# So many ranges, or twice as many single products, fit in a formula with room to spare.
_MOST_RANGES = 90


class _Axis(NamedTuple):
    size: int
    kernel: int
    stride: int
    dilation: int
    before: int
    after: int
    count: int  # type: ignore[assignment]

    def taps(self, output: int) -> list[tuple[int, int]]:
        """Each place in the kernel that meets the input, with that place in the input."""
        places = (output * self.stride - self.before + tap * self.dilation for tap in range(self.kernel))
        return [(tap, place) for tap, place in enumerate(places) if 0 <= place < self.size]

    def transposed_taps(self, output: int) -> list[tuple[int, int]]:
        """For a kernel that has been flipped."""
        reaches = (output + self.before - tap * self.dilation for tap in reversed(range(self.kernel)))
        steps = ((tap, *divmod(reach, self.stride)) for tap, reach in enumerate(reaches))
        return [(tap, place) for tap, place, rest in steps if not rest and 0 <= place < self.size]

    def padded_taps(self, output: int) -> int:
        return min(self.kernel, -(-(self.before + self.size + self.after - output * self.stride) // self.dilation))


def _axes(node: Node, sizes: Sequence[int], kernel: Sequence[int]) -> list[_Axis]:
    rank, automatic = len(sizes), node.attribute("auto_pad", "NOTSET")
    pads, shape = node.attribute("pads", [0] * 2 * rank), node.attribute("output_shape", [])[-rank:]
    axes = []
    for index, (size, length) in enumerate(zip(sizes, kernel, strict=True)):
        stride, dilation = (node.attribute(name, [1] * rank)[index] for name in ("strides", "dilations"))
        before, after = (0, 0) if automatic == "VALID" else (pads[index], pads[index + rank])
        span, is_same = (length - 1) * dilation + 1, automatic.startswith("SAME")
        if node.proto.op_type == "ConvTranspose":
            whole = stride * (size - 1) + span + node.attribute("output_padding", [0] * rank)[index]
            count = shape[index] if shape else size * stride if is_same else whole - before - after
            padding = max(0, whole - count)
        else:
            count = -(-size // stride) if is_same else (size + before + after - span) // stride + 1
            if node.attribute("ceil_mode") and not is_same and (size + before + after - span) % stride:
                count += count * stride < size + before
            padding = max(0, (count - 1) * stride + span - size)
        if is_same or shape:
            before = padding // 2 if automatic == "SAME_UPPER" else padding - padding // 2
            after = padding - before
        axes.append(_Axis(size, length, stride, dilation, before, after, count))
    return axes


def _flat(places: Sequence[Array], sizes: Sequence[int]) -> Array:
    """From a table of outputs and taps for each axis, to one table of places counted row by row."""
    flat = np.zeros((1, 1), np.intp)
    for each, size in zip(places, sizes, strict=True):
        joined = flat[:, None, :, None] * size + each[None, :, None, :]
        flat = joined.reshape(len(flat) * len(each), flat.shape[1] * each.shape[1])
    return flat


def _alike_windows(axes: list[_Axis], is_transposed: bool) -> Iterator[tuple[Array, Array, Array]]:
    """For each set of taps: the outputs that have it, the taps, and each of those outputs' places in the input."""
    along = []
    for axis in axes:
        kinds = defaultdict(list)
        for output in range(axis.count):
            pairs = axis.transposed_taps(output) if is_transposed else axis.taps(output)
            kinds[tuple(tap for tap, _ in pairs)].append([output, *(place for _, place in pairs)])
        along.append([(np.array([taps], np.intp), np.array(rows)) for taps, rows in kinds.items()])
    for kind in product(*along):
        yield (
            _flat([rows[:, :1] for _, rows in kind], [axis.count for axis in axes])[:, 0],
            _flat([taps for taps, _ in kind], [axis.kernel for axis in axes])[0],
            _flat([rows[:, 1:] for _, rows in kind], [axis.size for axis in axes]),
        )


def _slid(node: Node, kernel: Sequence[int], channels: int, of_windows: Callable[[Tensor, Array], Tensor]) -> Tensor:
    """`of_windows` goes from samples, channels, windows and taps to samples, so many channels and windows."""
    x, plan = node.held(0), node.plan
    axes = _axes(node, x.shape[2:], kernel)
    plan.spend(x.shape[0] * channels * math.prod(axis.count for axis in axes))
    pictures = x.reshape(*x.shape[:2], -1)
    if x.shape[1] * math.prod(kernel) > 4 * SHORT and plan.width_of_lines(x) != x.shape[-1]:
        pictures = plan.in_rows(x).reshape(*pictures.shape)
    parts, order = [], []
    for outputs, taps, places in _alike_windows(axes, node.proto.op_type == "ConvTranspose"):
        order.append(outputs)
        nothing = tensor(0).broadcast_to((x.shape[0], channels, len(outputs)))
        parts.append(of_windows(pictures[:, :, places], taps) if taps.size else nothing)
    whole = join(parts)[..., np.argsort(np.concatenate(order))] if parts[1:] else parts[0]
    return whole.reshape(x.shape[0], channels, *(axis.count for axis in axes))


def _convolution(node: Node) -> Tensor:
    plan, groups, kernels = node.plan, node.attribute("group", 1), node.numbers(1)
    if node.proto.op_type == "ConvTranspose":
        by_group = kernels.reshape(groups, -1, *kernels.shape[1:]).swapaxes(1, 2)
        kernels = np.flip(by_group.reshape(-1, *by_group.shape[2:]), tuple(range(2, kernels.ndim)))
    count, depth, *kernel = kernels.shape
    weights = plan.weights(kernels, node.label(1)).reshape(groups, count // groups, depth, -1)

    def of_windows(windows: Tensor, taps: Array) -> Tensor:
        samples, _, places, length = windows.shape
        filters = weights[..., taps]
        is_ranged = plan.width_of_lines(windows[:1, :1]) == plan.width_of_lines(filters[:1, :1, :1]) != 0
        cost = 1 if is_ranged else length
        plan.spend(samples * count * places * depth * cost, samples * count * places * depth * length)
        if cost > 2 * _MOST_RANGES:
            raise node.refusal(f"with a kernel of {length} places that do not lie side by side")
        products = windows.reshape(samples, groups, depth, places, length) @ filters.transpose(0, 2, 3, 1)
        step = _MOST_RANGES if is_ranged else 2 * _MOST_RANGES // cost
        sums = [products[:, :, start : start + step].sum(2).T for start in range(0, depth, step)]
        total = join([plan.keep(each, "Σ")[..., None] for each in sums]).sum(-1) if sums[1:] else sums[0]
        return total.reshape(samples, count, places)

    result = _slid(node, kernel, count, of_windows)
    return result if node.given(2) is None else result + node.operand(2).reshape(-1, *[1] * len(kernel))


def _pool(node: Node) -> Tensor:
    shape, kernel = node.held(0).shape, node.attribute("kernel_shape")
    if node.wants(1):
        raise node.refusal("with its indices as an output")
    counts_padding = node.attribute("count_include_pad")
    if counts_padding and node.attribute("ceil_mode") and max(node.attribute("dilations", [1])) > 1:
        raise node.refusal("with dilations, ceil_mode and count_include_pad at once, on which runtimes differ")

    def of_windows(windows: Tensor, taps: Array) -> Tensor:
        lines = windows if len(taps) <= _MOST_RANGES else node.plan.lined(windows)
        return lines.max(-1) if node.proto.op_type == "MaxPool" else lines.sum(-1) if counts_padding else lines.mean(-1)

    result = _slid(node, kernel, shape[1], of_windows)
    if counts_padding:
        counts = ([axis.padded_taps(output) for output in range(axis.count)] for axis in _axes(node, shape[2:], kernel))
        return result / tensor(np.prod(np.meshgrid(*counts, indexing="ij"), axis=0))
    return result


OPERATORS: dict[str, Lowering] = {
    "AveragePool": _pool,
    "Conv": _convolution,
    "ConvTranspose": _convolution,
    "MaxPool": _pool,
}
