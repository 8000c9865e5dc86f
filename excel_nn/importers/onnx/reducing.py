"""Operators over whole axes: reductions, softmax and normalisation."""

from collections.abc import Callable, Iterable

import numpy as np

from excel_nn.importers.onnx.node import Lowering, Node
from excel_nn.lessons.compiled.plan import SHORT, Plan
from excel_nn.sheet.functions import MATCH, MAX, MIN, SUMSQ
from excel_nn.tensor import Tensor, exp, log, per_cell, sqrt, tensor, whole_lines

# From lines along the last axis, to one number for each.
Summary = Callable[[Plan, Tensor], Tensor]


class _Lines:
    """A tensor with some of its axes run together at the end."""

    def __init__(self, x: Tensor, axes: Iterable[int]) -> None:
        taken = sorted({axis % len(x.shape) for axis in axes})
        self._order = [axis for axis in range(len(x.shape)) if axis not in taken] + taken
        self._turned = x.transpose(*self._order)
        self.lines = self._turned.reshape(*self._turned.shape[: len(x.shape) - len(taken)], -1)
        self.reduced_shape = [1 if axis in taken else size for axis, size in enumerate(x.shape)]

    def back(self, lines: Tensor) -> Tensor:
        return lines.reshape(*self._turned.shape).transpose(*np.argsort(self._order).tolist())


def _sum(plan: Plan, lines: Tensor) -> Tensor:
    return plan.lined(lines).sum(-1)


def _mean(plan: Plan, lines: Tensor) -> Tensor:
    return plan.lined(lines).mean(-1)


def _largest(plan: Plan, lines: Tensor) -> Tensor:
    return plan.lined(lines).max(-1)


def _ranges(plan: Plan, lines: Tensor, must_be_straight: bool = False) -> Tensor:
    width = plan.width_of_lines(lines)
    is_fit = width in (1, lines.shape[-1]) if must_be_straight else width
    return whole_lines(lines if is_fit else plan.in_rows(lines))


def _squares(plan: Plan, lines: Tensor) -> Tensor:
    return per_cell(SUMSQ, _ranges(plan, lines))


def _powers(plan: Plan, lines: Tensor) -> tuple[Tensor, Tensor]:
    """The largest of each line, and EXP of each element less that, which cannot overflow."""
    largest = plan.keep(_largest(plan, lines), "max")[..., None]
    return largest, plan.keep(exp(lines - largest), "EXP(x − max)")


def _log_sum_exp(plan: Plan, lines: Tensor) -> Tensor:
    largest, powers = _powers(plan, lines)
    return largest[..., 0] + log(powers.sum(-1))


def _reduction(summary: Summary, axes_of: Callable[[Node], Iterable[int] | None] = lambda node: None) -> Lowering:
    def lowered(node: Node) -> Tensor:
        x = node.held(0)
        axes = [*(axes_of(node) or np.ravel(node.constant(1, node.attribute("axes", []))).tolist())]
        if node.is_whole[0] and summary is _mean:
            raise node.refusal("on whole numbers")
        cut = _Lines(x, axes or ([] if node.attribute("noop_with_empty_axes") else range(len(x.shape))))
        result = summary(node.plan, cut.lines)
        return result.reshape(*cut.reduced_shape) if node.attribute("keepdims", 1) else result

    return lowered


def _place_of(extreme: Callable[..., object]) -> Lowering:
    def lowered(node: Node) -> Tensor:
        if node.attribute("select_last_index"):
            raise node.refusal("with select_last_index")
        cut = _Lines(node.held(0), [node.attribute("axis", 0)])
        places = per_cell(
            lambda it: MATCH(extreme(it), it, 0) - 1, _ranges(node.plan, cut.lines, must_be_straight=True)
        )
        return places.reshape(*cut.reduced_shape) if node.attribute("keepdims", 1) else places

    return lowered


def _running_sum(node: Node) -> Tensor:
    cut = _Lines(node.held(0), [node.constant(1).item()])
    way, sums = -1 if node.attribute("reverse") else 1, node.plan.table(cut.lines.shape)
    terms, ordered = cut.lines[..., ::way], sums[..., ::way]
    is_exclusive = node.attribute("exclusive")
    node.plan.fill(ordered[..., 0], tensor(0) if is_exclusive else terms[..., 0])
    node.plan.fill(ordered[..., 1:], ordered[..., :-1] + (terms[..., :-1] if is_exclusive else terms[..., 1:]))
    return cut.back(sums)


def _softmax(node: Node) -> Tensor:
    x, plan = node.held(0), node.plan
    axis = node.attribute("axis", -1 if node.opset >= 13 else 1) % len(x.shape)
    cut = _Lines(x, [axis] if node.opset >= 13 else range(axis, len(x.shape)))
    largest, powers = _powers(plan, lines := plan.lined(cut.lines))
    total = powers.sum(-1) if lines.shape[-1] <= SHORT else plan.keep(powers.sum(-1), "Σ")
    is_log = node.proto.op_type == "LogSoftmax"
    return cut.back(lines - largest - log(total)[..., None] if is_log else powers / total[..., None])


def _standardised(node: Node, x: Tensor, axes: Iterable[int], centres: bool = True) -> list[Tensor]:
    """With the means, and one over each deviation."""
    plan, cut = node.plan, _Lines(x, axes)
    lines, mean = cut.lines, tensor(np.zeros(cut.lines.shape[:-1]))
    if centres:
        mean = plan.keep(_mean(plan, lines), "μ")
        lines = plan.keep(lines - mean[..., None], "x − μ")
    spread = plan.keep(sqrt(_squares(plan, lines) / lines.shape[-1] + node.attribute("epsilon", 1e-5)), "σ")
    return [cut.back(lines / spread[..., None]), *(each.reshape(*cut.reduced_shape) for each in (mean, 1 / spread))]


def _layer_norm(node: Node) -> list[Tensor]:
    x = node.held(0)
    axes = range(node.attribute("axis", -1) % len(x.shape), len(x.shape))
    standard, *statistics = _standardised(node, x, axes, centres=node.proto.op_type != "RMSNormalization")
    scaled = standard * node.operand(1)
    return [scaled if node.given(2) is None else scaled + node.operand(2), *statistics]


def _by_channel(values: Tensor, x: Tensor) -> Tensor:
    return values.reshape(-1, *[1] * (len(x.shape) - 2))


def _group_norm(node: Node) -> Tensor:
    x = node.held(0)
    groups = x.reshape(x.shape[0], node.attribute("num_groups", x.shape[1]), -1)
    scale, shift = node.operand(1), node.operand(2)
    # Before opset 21 there is a scale for each group, and then for each channel.
    standard = _standardised(node, groups, [2])[0].reshape(x.shape[0], scale.size, -1)
    return (standard * scale[:, None] + shift[:, None]).reshape(*x.shape)


def _batch_norm(node: Node) -> Tensor:
    if node.attribute("training_mode") or node.wants(1):
        raise node.refusal("in training. Export the model after calling eval()")
    x = node.operand(0)
    scale, shift, mean, variance = map(node.numbers, range(1, 5))
    factor = scale / np.sqrt(variance + node.attribute("epsilon", 1e-5))
    times, plus = node.plan.operand(factor, "γ / σ"), node.plan.operand(shift - mean * factor, "β − μ · γ / σ")
    return x * _by_channel(times, x) + _by_channel(plus, x)


def _spatial(node: Node) -> Iterable[int]:
    return range(2, len(node.held(0).shape))


FUSING = {"BatchNormalization"}
OPERATORS: dict[str, Lowering] = {
    "ArgMax": _place_of(MAX),
    "ArgMin": _place_of(MIN),
    "BatchNormalization": _batch_norm,
    "CumSum": _running_sum,
    "GlobalAveragePool": _reduction(_mean, _spatial),
    "GlobalMaxPool": _reduction(_largest, _spatial),
    "GroupNormalization": _group_norm,
    "InstanceNormalization": _group_norm,
    "LayerNormalization": _layer_norm,
    "LogSoftmax": _softmax,
    "RMSNormalization": _layer_norm,
    "ReduceL1": _reduction(lambda plan, lines: _sum(plan, abs(lines))),
    "ReduceL2": _reduction(lambda plan, lines: sqrt(_squares(plan, lines))),
    "ReduceLogSumExp": _reduction(_log_sum_exp),
    "ReduceMax": _reduction(_largest),
    "ReduceMean": _reduction(_mean),
    "ReduceMin": _reduction(lambda plan, lines: per_cell(MIN, _ranges(plan, lines))),
    "ReduceSum": _reduction(_sum),
    "ReduceSumSquare": _reduction(_squares),
    "Softmax": _softmax,
}
