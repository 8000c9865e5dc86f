"""Trees, forests and boosters, as one table of nodes that splits just where they do."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from excel_nn.importers.estimators.draft import MAX_CELLS_PER_ROW, Column, Draft, kind_of, require_at_most
from excel_nn.importers.estimators.encoders import encoded
from excel_nn.lessons.network.pipeline.preparing import Encode
from excel_nn.lessons.network.pipeline.trees import Trees, in_two_parts
from excel_nn.reference import Floats, Integers
from excel_nn.sheet.formula import stored_number

MAX_TREE_NODES = 100_000
_SMALLER = "Fit fewer or smaller trees, as with max_depth or min_samples_leaf."
# Beyond any value that a step gives.
_FAR = 1e250


class Tree(NamedTuple):
    """An entry for each node. A leaf has no column, which is -1."""

    column: Integers
    threshold: Floats
    left: Integers
    right: Integers
    gap_goes_left: Any
    values: Floats
    depth: int


def _require_small(nodes: Sequence[int], depths: Sequence[int]) -> None:
    require_at_most(MAX_TREE_NODES, sum(nodes), "nodes in its trees", _SMALLER)
    require_at_most(MAX_CELLS_PER_ROW, sum(depths), "levels in its trees", _SMALLER)


@np.errstate(over="ignore")
def boundaries(way: Callable[[Floats], Floats], thresholds: Floats, precision: type) -> Floats:
    """The greatest x for which way(x), once cast to this precision, is at most each threshold. Found by halving."""

    def number(rank: Integers) -> Floats:
        """Doubles are in the order of their bits."""
        return np.asarray(np.sign(rank) * np.abs(rank).view(np.float64))

    high = np.full(len(thresholds), _FAR).view(np.int64)
    low = -high
    for _ in range(64):
        middle = (low >> 1) + (high >> 1) + (low & high & 1)
        goes_left = way(number(middle)).astype(precision) <= thresholds
        low, high = np.where(goes_left, middle, low), np.where(goes_left, high, middle)
    return number(low)


def _added(
    draft: Draft, model: Any, columns: list[Column], trees: list[Tree], precision: type, **keys: Any
) -> list[Column]:
    """Scalers and imputers are folded into the splits, since their rounding could move a value across one."""
    column, threshold, left, right, gap_goes_left, values = (
        np.concatenate(it) for it in list(zip(*trees, strict=True))[:-1]
    )
    inputs: dict[Column, int] = {}
    numbers, parts = np.ones(len(column), int), np.zeros((len(column), 2))
    for at in np.unique(column[column >= 0]):
        own, (source, way) = column == at, columns[at].traced()
        numbers[own] = inputs.setdefault(source, len(inputs) + 1)
        different, places = np.unique(threshold[own], return_inverse=True)
        edges = boundaries(way, different, precision).tolist()
        parts[own] = np.array(list(map(in_two_parts, edges)))[places]
        if not np.isnan(fill := way(np.array([np.nan])).astype(precision)[0]):
            gap_goes_left[own] = fill <= threshold[own]
        if source.raw:
            source.raw.boundaries += [edge for edge in edges if abs(edge) < 1e30]
    itself = np.concatenate([np.arange(len(tree.column)) for tree in trees])
    left, right = (np.where(column < 0, itself, each) + 1 for each in (left, right))
    links = np.column_stack([left, right, np.where(gap_goes_left, left, right)]).tolist()
    leaves = np.where(column[:, np.newaxis] < 0, values, 0).tolist()
    nodes = [
        [number, *(it or 0 for it in part), *link, *(stored_number(it) or 0 for it in leaf)]
        for number, part, link, leaf in zip(numbers.tolist(), parts.tolist(), links, leaves, strict=True)
    ]
    keys |= {"counts": [len(tree.column) for tree in trees], "depths": [max(1, tree.depth) for tree in trees]}
    return draft.add(Trees, model, list(inputs) or columns[:1], nodes=nodes, **keys)


def _grown(estimators: Sequence[Any], rate: float = 1) -> list[Tree]:
    trees = [each.tree_ for each in estimators]
    _require_small([it.node_count for it in trees], [it.max_depth for it in trees])
    return [
        Tree(
            np.where(it.children_left < 0, -1, it.feature),
            *(it.threshold, it.children_left, it.children_right, it.missing_go_to_left.astype(bool)),
            values=rate * it.value.reshape(it.node_count, -1),
            depth=it.max_depth,
        )
        for it in trees
    ]


def averaged(draft: Draft, model: Any, columns: list[Column], names: list[str]) -> list[Column]:
    """A tree or a forest."""
    trees = _grown(getattr(model, "estimators_", [model]))
    return _added(draft, model, columns, trees, np.float32, names=names, starts=[0] * len(names), divisor=len(trees))


def boosted(draft: Draft, model: Any, columns: list[Column], names: list[str]) -> list[Column]:
    if kind_of(model).startswith("Hist"):
        return _of_histograms(draft, model, columns, names)
    trees = _grown(model.estimators_.ravel(), model.learning_rate)
    starts = model._raw_predict_init(np.zeros((1, len(columns))))[0].tolist()
    return _added(draft, model, columns, trees, np.float32, names=names, starts=starts)


def _of_histograms(draft: Draft, model: Any, columns: list[Column], names: list[str]) -> list[Column]:
    predictors = [each for stage in model._predictors for each in stage]
    depths = [int(each.nodes["depth"].max()) for each in predictors]
    _require_small([len(each.nodes) for each in predictors], depths)
    if model._preprocessor is not None:
        # It numbers the categories itself, and puts their columns first.
        coded, plain = ([columns[at] for at in np.flatnonzero(model.is_categorical_ == it)] for it in (True, False))
        columns = encoded(draft, model._preprocessor.named_transformers_["encoder"], coded, model) + plain
    sets, trees = _Sets(draft, columns), []
    for predictor, depth in zip(predictors, depths, strict=True):
        nodes = predictor.nodes
        column, threshold = np.where(nodes["is_leaf"], -1, nodes["feature_idx"]), nodes["num_threshold"].copy()
        for at in np.flatnonzero(nodes["is_categorical"] & ~nodes["is_leaf"].astype(bool)):
            bits = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][at]].astype("<u4").view(np.uint8)
            column[at], threshold[at] = sets.number_of(column[at], np.unpackbits(bits, bitorder="little")), 0.5
        links = nodes["left"].astype(int), nodes["right"].astype(int), nodes["missing_go_to_left"].astype(bool)
        trees.append(Tree(column, threshold, *links, nodes["value"][:, np.newaxis], depth))
    starts = np.ravel(model._baseline_prediction).tolist()
    return _added(draft, model, sets.columns, trees, np.float64, names=names, starts=starts)


class _Sets:
    """A split by categories becomes one more column of their encoding: 0 for those that go left, and 1 for the rest."""

    def __init__(self, draft: Draft, columns: list[Column]) -> None:
        self.columns = list(columns)
        self._entries = {entry.outputs[0]: entry for entry in draft.entries}
        self._numbers: dict[tuple[int, bytes], int] = {}

    def number_of(self, at: int, goes_left: Any) -> int:
        if (key := (at, goes_left.tobytes())) not in self._numbers:
            entry = self._entries[self.columns[at]]
            step = entry.step
            assert isinstance(step, Encode)
            for row in [*step.table, step.gap or [], step.unknown or []]:
                row.append(None if row[0] is None else 1.0 - goes_left[int(row[0])].item())
            step.names.append(f"{step.column}\n{len(step.names)}")
            entry.outputs.append(Column(step.names[-1]))
            self._numbers[key] = len(self.columns)
            self.columns.append(entry.outputs[-1])
        return self._numbers[key]
