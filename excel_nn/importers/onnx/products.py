"""Matrix products."""

import math
from string import ascii_uppercase

from excel_nn.importers.onnx.node import Array, Lowering, Node
from excel_nn.lessons.compiled.plan import Plan
from excel_nn.tensor import Tensor

Factor = Array | Tensor


def _factor(node: Node, index: int) -> Factor:
    value = node.inputs[index]
    return value if isinstance(value, Tensor) else node.numbers(index)


def _turned(factor: Factor) -> Factor:
    return factor.T if isinstance(factor, Tensor) else factor.mT


def multiplied(plan: Plan, left: Factor, right: Factor, label: str) -> Tensor:
    """Of two stacks of matrices, one of which may be weights."""
    if not isinstance(left, Tensor):
        if isinstance(right, Tensor):
            return multiplied(plan, right.T, left.mT, label).T
        left = plan.weights(left, label)
    return plan.product(left, right) if isinstance(right, Tensor) else plan.times_weights(left, right, label)


def _weights_label(node: Node) -> str:
    return node.label(isinstance(node.inputs[0], Tensor))


def _matmul(node: Node) -> Tensor:
    left, right = _factor(node, 0), _factor(node, 1)
    is_row, is_column = len(left.shape) == 1, len(right.shape) == 1
    result = multiplied(
        node.plan, left[None] if is_row else left, right[:, None] if is_column else right, _weights_label(node)
    )
    result = result[..., 0, :] if is_row else result
    return result[..., 0] if is_column else result


def _gemm(node: Node) -> Tensor:
    left, right = (
        _turned(_factor(node, index)) if node.attribute(name) else _factor(node, index)
        for index, name in enumerate(("transA", "transB"))
    )
    result: Tensor = multiplied(node.plan, left, right, _weights_label(node)) * node.attribute("alpha", 1.0)
    return result if node.given(2) is None else result + node.operand(2) * node.attribute("beta", 1.0)


def _einsum(node: Node) -> Tensor:
    factors = [_factor(node, index) for index in range(len(node.inputs))]
    equation, arrow, wanted = node.attribute("equation").replace(" ", "").partition("->")
    unused = "".join(letter for letter in ascii_uppercase if letter not in equation)
    terms = [
        term.replace("...", unused[: len(factor.shape) - len(term) + 3][::-1])
        for term, factor in zip(equation.split(","), factors, strict=True)
    ]
    every = "".join(terms)
    dots = "".join(sorted(set(every) & set(unused), reverse=True))
    once = "".join(sorted(letter for letter in every if every.count(letter) == 1 and letter not in dots))
    wanted = wanted.replace("...", dots) if arrow else dots + once
    sizes = {
        (letter, size)
        for term, it in zip(terms, factors, strict=True)
        for letter, size in zip(term, it.shape, strict=True)
    }
    is_summed_alone = any(letter not in wanted for letter in once)
    if (
        len(terms) != 2
        or is_summed_alone
        or len(sizes) > len(set(every))
        or any(len(set(it)) < len(it) for it in terms)
    ):
        raise node.refusal("other than as a product of two tensors")
    size = dict(sizes)
    shared = [letter for letter in terms[0] if letter in terms[1]]
    stacked, summed = ([letter for letter in shared if (letter in wanted) == stays] for stays in (True, False))
    rows, columns = ([letter for letter in term if letter not in shared] for term in terms)

    def as_matrices(index: int, *groups: list[str]) -> Factor:
        order = [terms[index].index(letter) for group in groups for letter in group]
        return factors[index].transpose(*order).reshape(*(math.prod(size[it] for it in group) for group in groups))

    result = multiplied(
        node.plan, as_matrices(0, stacked, rows, summed), as_matrices(1, stacked, summed, columns), _weights_label(node)
    )
    letters = [*stacked, *rows, *columns]
    return result.reshape(*(size[it] for it in letters)).transpose(*map(letters.index, wanted))


OPERATORS: dict[str, Lowering] = {"Einsum": _einsum, "Gemm": _gemm, "MatMul": _matmul}
