"""From a Python function of tensors to a plan, with examples from the tensors' NumPy meaning."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from excel_nn.basics.errors import InputError, VerificationError, unknown
from excel_nn.lessons.compiled.plan import Layer, Plan
from excel_nn.reference import Floats
from excel_nn.sheet import Rule
from excel_nn.sheet.formula import stored_number
from excel_nn.teaching.lesson import TOLERANCE
from excel_nn.tensor import Tensor, evaluated, gradients
from excel_nn.tensor.core import in_order
from excel_nn.tensor.sources import InCells
from excel_nn.xlsx.limits import is_legal_name

Function = Callable[..., Mapping[str, Tensor]]
_NUMBER = Rule(-1e15, 1e15)
_EXAMPLES, _NUDGE = 3, 1e-6
_TAKEN = ("inputs_ok", "input_problem", "self_check", "self_check_code")


def _checked_names(names: Sequence[str]) -> None:
    lowered = [name.lower() for name in (*_TAKEN, *names)]
    for name in names:
        if not is_legal_name(name):
            raise InputError(
                f"'{name}' cannot be a defined name: Excel takes w1 or c for a cell. Write w_1, or a word."
            )
        if lowered.count(name.lower()) > 1:
            raise InputError(f"the name '{name}' is taken. Excel does not tell capitals from small letters.")


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"the input {name} must be numbers, in rows of one length.") from error
    if not array.size or not (np.abs(array) <= _NUMBER.high).all():
        raise InputError(f"the input {name} must have in each place {_NUMBER.describe()}.")
    return np.asarray(np.vectorize(stored_number, [np.float64])(array))


def _in_cells(plan: Plan, steps: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The same calculation, in which each step, and whatever else was kept, is read from its cells."""
    names = {step: name for name, step in steps.items()}
    made = {port.cells: port.cells for port in plan.inputs}
    origins = {port.cells: [Layer(port.name)] for port in plan.inputs}
    for node in in_order(steps.values(), made.__contains__):
        inputs, is_kept = [made[each] for each in node.inputs], isinstance(node.operation, InCells)
        if is_kept and not inputs:
            raise InputError("it uses cells of its own. Give them as inputs.")
        made[node] = inputs[0] if is_kept else Tensor(node.operation, *inputs)
        origins[node] = [layer for each in node.inputs for layer in dict.fromkeys(origins[each])]
        if node in names or is_kept:
            plan.current = Layer(names.get(node, ""), [names.get(node, "…")], origins[node])
            made[node], origins[node] = plan.keep(made[node]), [plan.current]
    return {name: made[step] for name, step in steps.items()}


def _add_gradients(plan: Plan, steps: dict[str, Tensor], sources: Mapping[str, Tensor]) -> None:
    *earlier, (last, result) = steps.items()

    def keep(name: str, gradient: Tensor) -> Tensor:
        plan.current = Layer(name, [f"∂{last} / ∂{name}"], plan.layers[-1:])
        return plan.keep(gradient)

    keepers = {step: partial(keep, name) for name, step in earlier}
    for name, gradient in zip(sources, gradients(result, [*sources.values()], keep=keepers), strict=True):
        plan.output(f"gradient_{name}", f"∂{last} / ∂{name}", keep(name, gradient))


def _confirm_gradients(plan: Plan, sources: Sequence[Tensor], given: dict[Tensor, Floats]) -> None:
    """By a finite difference along one random direction for each source."""
    result, *found = (port.cells for port in plan.outputs)
    for source, gradient in zip(sources, evaluated(found, given), strict=True):
        step = _NUDGE * np.random.default_rng(0).normal(size=source.shape)
        above, below = (result.numpy(given | {source: given[source] + way * step}).sum() for way in (1, -1))
        if abs((above - below) / 2 - np.sum(gradient * step)) > 1e-4 * np.abs(gradient * step).sum() + 1e-13 * (
            1 + abs(above)
        ):
            raise VerificationError("a gradient disagrees with a finite difference.")


def traced(function: Function, inputs: Mapping[str, ArrayLike], wanted: Sequence[str]) -> tuple[Plan, dict[str, Any]]:
    """With the keys of the `Compiled` lesson."""
    plan, values = Plan(), {name: _numbers(name, each) for name, each in inputs.items()}
    if strangers := [name for name in wanted if name not in values]:
        raise InputError(f"gradients: there is {unknown('input', strangers[0], values)}")
    tensors = {name: plan.input(name, name, each, _NUMBER) for name, each in values.items()}
    steps = function(**tensors)
    if (
        not tensors
        or not isinstance(steps, Mapping)
        or not steps
        or not all(isinstance(it, Tensor) for it in steps.values())
    ):
        raise InputError('it must take inputs, and return its steps by name, as in {"hidden": hidden, "y": y}.')
    *_earlier, last = steps
    _checked_names([*values, last, *(f"gradient_{name}" for name in wanted)])
    kept = _in_cells(plan, steps)
    plan.output(last, last, kept[last])
    _add_gradients(plan, kept, {name: tensors[name] for name in wanted})
    luck, examples = np.random.default_rng(0), []
    for index in range(_EXAMPLES):
        # Nudged, so that no sum of round numbers lands on ReLU's corner, and not so far that a sign changes.
        given = {
            tensors[name]: _numbers(
                name, it * luck.uniform(0.9, 1, it.shape) + (it == 0) * luck.uniform(0, 0.01, it.shape)
            )
            if index
            else it
            for name, it in values.items()
        }
        with np.errstate(all="ignore"):
            found = evaluated([port.cells for port in plan.outputs], given)
        if not all(np.isfinite(each).all() for each in found):
            raise InputError("it gives an infinite or undefined number on these inputs or near them.")
        if index:
            _confirm_gradients(plan, [tensors[name] for name in wanted], given)
        results = {port.name: each.ravel().tolist() for port, each in zip(plan.outputs, found, strict=True)}
        examples.append(({name: given[each].ravel().tolist() for name, each in tensors.items()}, results))
    return plan, {"examples": examples, "tolerance": TOLERANCE}
