"""Every operation against NumPy in every engine, and every gradient rule against finite differences."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from support import one_sheet

import excel_nn.tensor as t
from excel_nn.engines import OpenBook
from excel_nn.sheet import Beside, Book, Cell, Cells, Grid, Stack
from excel_nn.sheet.functions import SUM
from excel_nn.sheet.theme import NUMBER
from excel_nn.tensor.operation import Operation
from excel_nn.tensor.sources import InCells

PLAIN = SimpleNamespace(
    **{name: getattr(np, name) for name in ("exp", "log", "sqrt", "maximum", "minimum", "tanh", "where")},
    sigmoid=special.expit,
    relu=lambda x: x * (x > 0),
    softmax=lambda x: special.softmax(x, -1),
    join=np.concatenate,
    swapped=lambda x: np.swapaxes(x, -1, -2),
    broadcast=np.broadcast_to,
    equal=np.equal,
    kept=lambda x: x,
)
OURS = SimpleNamespace(
    **{name: getattr(t, name) for name in t.__all__},
    where=t.Tensor.where,
    swapped=lambda x: x.T,
    broadcast=t.Tensor.broadcast_to,
    equal=t.Tensor.equals,
    kept=t.Tensor.kept,
)

# `a` and `b` are i by j by k, `m` is k by j, and `v` has k elements.
PROGRAMS = {
    "add": lambda f, a, b, m, v: a + v + 2,
    "subtract": lambda f, a, b, m, v: 1 - (v - a[:, :1]) - b,
    "multiply": lambda f, a, b, m, v: a * b * v * np.arange(len(v)),
    "divide": lambda f, a, b, m, v: a / v + 2 / b,
    "negate and power": lambda f, a, b, m, v: -(a**2) + (-b) ** 3 + v**-1 + a**1 * b**0,
    "exp, log and root": lambda f, a, b, m, v: f.exp(a) * f.log(abs(b)) + f.sqrt(abs(v)),
    "maximum and minimum": lambda f, a, b, m, v: f.maximum(a, v) * f.minimum(b, 0.01),
    "comparisons": lambda f, a, b, m, v: (a < b) * v + 2 * (a <= v) + 4 * (a > 0) + 8 * (b >= v) + f.equal(a, a),
    "where": lambda f, a, b, m, v: f.where(a > b, a * v, b),
    "activations": lambda f, a, b, m, v: f.sigmoid(a) + f.tanh(b) * f.relu(v),
    "index": lambda f, a, b, m, v: a[-1, ::-1, None, 0] * v[::2],
    "index with repeats": lambda f, a, b, m, v: a[:, :, [0, -1, 0]] * m[[0, 0, -1], 0],
    "reshape and transpose": lambda f, a, b, m, v: a.transpose(2, 0, 1).reshape(-1) * b.reshape(-1),
    "broadcast": lambda f, a, b, m, v: f.broadcast(v, a.shape),
    "join": lambda f, a, b, m, v: f.join([a, b * v, a[..., :1]], -1) * f.join([v, v, v[:1]], 0),
    "sum": lambda f, a, b, m, v: a.sum(-1) + b.sum((0, 2)) + (a * b).sum() + m.sum(0, keepdims=True),
    "mean": lambda f, a, b, m, v: a.mean(1) * b.mean(),
    "max": lambda f, a, b, m, v: a.max(-1) + (b * v).max(2) * m.max(0) + v.max(),
    "matrix product": lambda f, a, b, m, v: a @ m + a @ f.swapped(b) + (a * b) @ m,
    "with a vector": lambda f, a, b, m, v: a @ v + v @ m + v @ v + np.ones(len(v)) @ m,
    "softmax": lambda f, a, b, m, v: f.softmax(a),
    "attention": lambda f, a, b, m, v: f.kept(f.softmax(f.kept(a @ f.swapped(b) / 2))) @ b,
}
every_program = pytest.mark.parametrize("name", PROGRAMS)


def drawn(seed):
    """Clear of zero and of each other, where some of the functions have corners."""
    rng = np.random.default_rng(seed)
    i, j, k = rng.integers(1, 4, 3)
    shapes = [(i, j, k), (i, j, k), (k, j), (k,)]
    pool = iter(rng.permutation(np.arange(20, 200)) / 100 * rng.choice([-1, 1], 180))
    return [np.fromiter(pool, float, np.prod(shape)).reshape(shape) for shape in shapes], rng


def slopes(program, values, weights):
    found = []
    for value in values:
        slope = np.empty(value.shape)
        for at in np.ndindex(value.shape):
            ends, original = [], value[at]
            for value[at] in (original + 1e-6, original - 1e-6):
                ends.append(np.sum(weights * program(PLAIN, *values)))
            value[at], slope[at] = original, (ends[0] - ends[1]) / 2e-6
        found.append(slope)
    return found


@every_program
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_numpy_meanings_and_gradient_rules(name, seed):
    values, rng = drawn(seed)
    inputs = [t.tensor(np.zeros(value.shape)) for value in values]
    result, expected = PROGRAMS[name](OURS, *inputs), PROGRAMS[name](PLAIN, *values)
    weights = rng.normal(size=result.shape)
    found, *gradients = t.evaluated(
        [result, *t.gradients(result, inputs, weights)], dict(zip(inputs, values, strict=True))
    )
    np.testing.assert_allclose(found, expected, atol=1e-12, strict=True)
    for gradient, slope in zip(gradients, slopes(PROGRAMS[name], values, weights), strict=True):
        np.testing.assert_allclose(gradient, slope, rtol=1e-5, atol=1e-6, strict=True)


def scattered(cells, rng):
    """Across, down or shuffled: a formula must be right however its cells are laid out."""
    rows = cells.reshape(-1, cells.shape[-1])
    return Grid([rows, rows.T, rng.permuted(rows)][rng.integers(3)].tolist())


@every_program
def test_formulas_and_their_gradients_in_every_engine(name, engine):
    book, blocks, wanted = Book(), [], {}
    for seed in range(6):
        values, rng = drawn(seed)
        inputs = [t.tensor(value).kept() for value in values]
        result = PROGRAMS[name](OURS, *inputs).kept()
        weights = t.tensor(rng.normal(size=result.shape).round(2)).kept()
        steps = [
            node for node in t.core.in_order(result.inputs, inputs.__contains__) if type(node.operation) is InCells
        ]
        gradients = t.gradients(result, inputs + steps, weights, keep=dict.fromkeys(steps, NUMBER))
        gradients, steps = [each.kept() for each in gradients[:4]], steps + gradients[4:]
        expected = [PROGRAMS[name](PLAIN, *values), *slopes(PROGRAMS[name], values, weights.numpy())]
        blocks += [scattered(each.cells, rng) for each in (*inputs, *steps, weights.reshape(-1))]
        for each, numbers in zip([result, *gradients], expected, strict=True):
            blocks.append(Grid([book.name(f"found_{len(wanted)}", each.row())]))
            wanted[f"found_{len(wanted)}"] = numbers, 1e-12 if each is result else 1e-5
    opened = OpenBook(engine, one_sheet(Stack(*blocks), book))
    for found, (numbers, tolerance) in wanted.items():
        np.testing.assert_allclose(opened.values(found), np.ravel(numbers), rtol=tolerance, atol=tolerance)


def test_the_programs_use_every_operation():
    def kinds(kind):
        own = [each for each in kind.__subclasses__() if each.__module__.startswith("excel_nn.tensor")]
        return set().union(*map(kinds, own)) if own else {kind}

    inputs = [t.tensor(value).kept() for value in drawn(1)[0]]
    results = [program(OURS, *inputs) for program in PROGRAMS.values()]
    nodes = t.core.in_order(
        [
            *results,
            *(each for it in results for each in t.gradients(it, inputs)),
            t.tensor(""),
            t.whole_lines(inputs[0]),
        ]
    )
    assert {type(node.operation) for node in nodes} == kinds(Operation)


def test_a_gradient_of_a_gradient():
    x = t.tensor(np.array([0.5, 2.0]))
    (first,) = t.gradients(x[[0, 1, 1]] ** 3, [x])
    assert t.gradients(first, [x])[0].numpy().tolist() == [3, 24]


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_chosen_activation_has_that_ones_value_and_slope(number):
    names, x = ["sigmoid", "tanh", "relu"], t.tensor(values := np.array([-0.7, 0.4]))
    y, plain = (
        t.chosen_activation(Cell(number), [t.ACTIVATIONS[name] for name in names])(x),
        getattr(PLAIN, names[number - 1]),
    )
    assert y.numpy() == pytest.approx(plain(values))
    assert t.gradients(y, [x])[0].numpy() == pytest.approx((plain(values + 1e-6) - plain(values - 1e-6)) / 2e-6)


def texts(block, *tensors):
    found = dict(one_sheet(block).formulas("Sheet"))
    return [found[cell.area[1:3]] for each in tensors for cell in each.row()]


def test_lines_that_run_one_way_are_ranges_and_others_are_written_out():
    x, w = t.tensor(np.ones((2, 2))).kept(), t.tensor(np.ones((2, 2))).kept()
    ranged, written = (x @ w.T).kept(), (x @ w).kept()
    block = Beside(*(Grid(each.grid().rows) for each in (x, w, ranged, written)))
    assert texts(block, ranged[0], written[0, :1]) == [
        "SUMPRODUCT($B1:$C1,$E$1:$F$1)",
        "SUMPRODUCT($B1:$C1,$E$2:$F$2)",
        "$B1*E$1+$C1*E$2",
    ]


def test_backpropagation_reads_as_the_textbook_has_it():
    x, w, v, delta = (t.tensor(np.ones((1, 1))).kept() for _ in range(4))
    h = t.sigmoid(sums := x @ w).kept()
    inner, gradient = t.gradients(h @ v, [sums, w], delta, keep={sums: NUMBER})
    cells = t.join([x, w, v, delta, h, inner, gradient := gradient.kept()])
    assert texts(Grid([cells.row()]), inner, gradient) == ["E1*D1*(F1*(1-F1))", "G1*B1"]


def test_one_formula_makes_each_row_from_the_one_above(engine):
    book, table = Book(), t.blank(30, 2)
    table[0].fill(np.array([1, 2]))
    table[1:].fill(table[:-1] * 2 + table[:-1, ::-1])
    cells = book.name("table", table.grid())
    assert len({id(cell.content.formula) for cell in table[1:].row()}) == 1
    expected = np.linalg.matrix_power([[2, 1], [1, 2]], 29) @ [1, 2]
    assert OpenBook(engine, one_sheet(Grid(cells.rows), book)).values("table")[-2:] == expected.tolist()


def test_the_gradient_rules_train_on_arrays():
    x = np.random.default_rng(0).normal(size=(40, 3))
    w = t.tensor(value := np.zeros(3))
    (gradient,) = t.gradients(((x @ w - x @ [1, -2, 3]) ** 2).mean(), [w])
    for _ in range(200):
        value = value - 0.2 * gradient.numpy({w: value})
    assert value == pytest.approx([1, -2, 3])


def test_mistakes_are_named():
    x = t.tensor(Cells.row([1, 2]))
    with pytest.raises(ValueError, match="Rows of 2 cannot be multiplied by columns of 1"):
        x @ x
    with pytest.raises(ValueError, match="Call kept"):
        (x + 1).row()
    with pytest.raises(ValueError, match="stands on no sheet"):
        one_sheet(Grid([(x + 1).kept().row()]))
    with pytest.raises(ValueError, match="in another order"):
        one_sheet(Grid([x.row(), t.per_cell(SUM, t.whole_lines(x[:, ::-1])).kept().row()]))
    with pytest.raises(ValueError, match="no gradient"):
        t.gradients(t.per_cell(lambda cell: cell + 1, x), [x])
