"""Where ONNX's reference evaluator departs from the standard, these take its place. None shares code with a formula."""

# mypy: allow-untyped-calls
import math
from typing import Any

import numpy as np
from onnx.reference.op_run import OpRun
from onnx.reference.ops import op_average_pool, op_batch_normalization, op_conv_transpose, op_loop, op_max_pool


def _with_pads(x: Any, given: dict[str, Any]) -> dict[str, Any]:
    """In the place of a pool's auto_pad, which it miscounts."""
    if not given["auto_pad"].startswith("SAME"):
        return given
    strides, spans = (
        np.array(given["strides"] or 1),
        (np.array(given["kernel_shape"]) - 1) * (given["dilations"] or 1) + 1,
    )
    total = np.maximum(spans - 1 - (np.array(x.shape[2:]) - 1) % strides, 0)
    before = (total + (given["auto_pad"] == "SAME_LOWER")) // 2
    return given | {"auto_pad": "NOTSET", "pads": [*before, *(total - before)]}


class AveragePool(op_average_pool.AveragePool_19):
    """With ceil_mode it shifts the windows, though only the last may hang over. It passes over NaN."""

    def _run(self, x: Any, **given: Any) -> Any:  # type: ignore[override]
        given = _with_pads(x, given)
        (shifted,), rank = super()._run(x, **given), x.ndim - 2
        if not given["ceil_mode"]:
            return (shifted,)
        pads = np.reshape(given["pads"] or [0] * 2 * rank, (2, rank)).T
        padded = np.pad(x, [(0, 0), (0, 0), *pads], constant_values=0 if given["count_include_pad"] else np.nan)
        given |= {"ceil_mode": 0, "count_include_pad": 0, "pads": [0] * rank + (given["strides"] or [1] * rank)}
        return (super()._run(padded, **given)[0][tuple(map(slice, shifted.shape))],)


class BatchNormalization(op_batch_normalization.BatchNormalization_14):
    """Before opset 14 it mixes in the statistics of the batch, as in training."""

    def _run(self, *inputs: Any, **given: Any) -> Any:
        x, scale, shift, mean, variance = inputs
        return super()._run(x, scale, shift, mean, variance, given["epsilon"], training_mode=0)


class ConvTranspose(op_conv_transpose.ConvTranspose):
    """It gives groups the wrong kernels and biases."""

    def _run(self, x: Any, kernels: Any, biases: Any = None, **given: Any) -> Any:  # type: ignore[override]
        count, of_a_group = given.pop("group"), super()._run
        shares = (
            np.split(x, count, 1),
            np.split(kernels, count),
            [None] * count if biases is None else np.split(biases, count),
        )
        return (np.concatenate([of_a_group(*each, group=1, **given)[0] for each in zip(*shares, strict=True)], 1),)


class Erfc(OpRun):
    """It is not in the standard, but Keras writes it for GELU."""

    def _run(self, x: Any) -> Any:
        return (np.vectorize(math.erfc, [x.dtype])(x),)


class Loop(op_loop.Loop):
    """It joins the steps' outputs along their first axis instead of a new one, and never starts without a condition."""

    def _run(self, most: Any, goes_on: Any, *carried: Any, context: Any, body: Any, **given: Any) -> Any:  # type: ignore[override]
        goes_on, steps = np.array(True) if goes_on is None else goes_on, list[Any]()
        while goes_on and (most is None or len(steps) < most):
            inputs = dict(zip(body.input_names, (np.array(len(steps), np.int64), goes_on, *carried), strict=True))
            goes_on, *outputs = body.run(None, context | inputs)
            carried = tuple(outputs[: len(carried)])
            steps.append(outputs[len(carried) :])
        return (*carried, *map(np.stack, zip(*steps, strict=True)))


class MaxPool(op_max_pool.MaxPool):
    """Its shortcut for a stride of 1 misplaces the padding."""

    def _run(self, x: Any, **given: Any) -> Any:  # type: ignore[override]
        return self._max_pool(x, **_with_pads(x, given))


CORRECTIONS: list[type[OpRun]] = [AveragePool, BatchNormalization, ConvTranspose, Erfc, Loop, MaxPool]
