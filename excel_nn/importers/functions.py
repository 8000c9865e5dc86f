"""From a Python function of tensors to a plan, with examples from the tensors' NumPy meaning."""

from collections.abc import Callable, Mapping, Sequence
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
from excel_nn.tensor.reductions import MatrixProduct, Max, Sum
from excel_nn.tensor.sources import InCells
from excel_nn.xlsx.limits import is_legal_name

Function = Callable[..., Mapping[str, Tensor]]
_NUMBER = Rule(-1e15, 1e15)
_EXAMPLES, _NUDGE = 3, 1e-6
# So many references, and a formula gets a cell.
_LONGEST = 6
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


class _Keeper:
    """Copies calculations so that each named step, and whatever would make a formula long, is read from cells."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._made = {port.cells: port.cells for port in plan.inputs}
        self._origins = {port.cells: Layer(port.name) for port in plan.inputs}
        self._lengths: dict[Tensor, int] = {}

    def in_cells(self, steps: Mapping[str, Tensor]) -> dict[str, Tensor]:
        found = {}
        for name, step in steps.items():
            self._plan.current = layer = Layer("", [name])
            for node in in_order([step], self._made.__contains__):
                self._made[node] = self._copied(node)
            found[name] = self._made[step] = self._plan.keep(self._made[step])
            read = (each for node in in_order([found[name]], self._origins.__contains__) for each in node.inputs)
            layer.sources = [self._origins[each] for each in read if each in self._origins]
            self._origins |= {part.cells: layer for part in layer.parts}
        # Gradients go on from the copies.
        self._made |= {each: each for each in in_order(found.values())}
        return found

    def _copied(self, node: Tensor) -> Tensor:
        plan, operation, inputs = self._plan, node.operation, [self._made[each] for each in node.inputs]
        if isinstance(operation, InCells):
            if not inputs:
                raise InputError("it uses cells of its own. Give them as inputs.")
            return plan.keep(inputs[0])
        length = sum(1 if plan.has_cells(each) else self._lengths.get(each, _LONGEST) for each in inputs)
        if isinstance(operation, MatrixProduct):
            copy, length = plan.product(inputs[0], inputs[1].T), _LONGEST // 2
        elif isinstance(operation, Sum | Max):
            copy, length = Tensor(operation, plan.lined(inputs[0])), 1
        else:
            copy = Tensor(operation, *inputs)
        self._lengths[copy] = length
        return plan.keep(copy) if length > _LONGEST and not plan.has_cells(copy) else copy


def _add_gradients(plan: Plan, keeper: _Keeper, steps: dict[str, Tensor], sources: Mapping[str, Tensor]) -> None:
    *earlier, last = steps
    wanted = {name: steps[name] for name in reversed(earlier)} | dict(sources)
    found = zip(wanted, gradients(steps[last], [*wanted.values()]), strict=True)
    kept = keeper.in_cells({f"∂{last} / ∂{name}": gradient for name, gradient in found})
    for name in sources:
        plan.output(f"gradient_{name}", label := f"∂{last} / ∂{name}", kept[label])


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
    kept = (keeper := _Keeper(plan)).in_cells(steps)
    plan.output(last, last, kept[last])
    if wanted:
        _add_gradients(plan, keeper, kept, {name: tensors[name] for name in wanted})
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
