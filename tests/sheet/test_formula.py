import operator

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import calculated, one_sheet

from excel_nn.engines import OpenBook, start
from excel_nn.sheet import Beside, Book, Cell, Cells, Gap, Grid, Sheet, Stack, Text, phrase
from excel_nn.sheet.functions import SUM
from excel_nn.sheet.writing import write


def rendered(formula):
    a, b = Cell(2), Cell(3)
    return dict(one_sheet(Grid([[a, b, Cell(formula(a, b))]])).formulas("Sheet"))[1, 4]


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (lambda a, b: a + b * a, "B1+C1*B1"),
        (lambda a, b: (a + b) * a, "(B1+C1)*B1"),
        (lambda a, b: a - (b - a), "B1-(C1-B1)"),
        (lambda a, b: -(a**2), "-(B1^2)"),
        (lambda a, b: (-a) ** 2, "(-B1)^2"),
        (lambda a, b: a + -(b**2), "B1+(-(C1^2))"),
        (lambda a, b: a * -1.5, "B1*(-1.5)"),
        (lambda a, b: (a > b) * 1, "(B1>C1)*1"),
        (lambda a, b: a * 1e-9 + 1e20, "B1*1E-09+1E+20"),
        (lambda a, b: phrase('"{a}" or {b}', a=a, b=a + b), '""""&B1&""" or "&B1+C1'),
    ],
)
def test_brackets_and_quotes(formula, text):
    assert rendered(formula) == text


def test_a_long_sentence_is_split_into_literals_that_excel_accepts():
    assert rendered(lambda a, b: phrase("{a}" + "x" * 300, a=a)) == f'B1&("{"x" * 255}"&"{"x" * 45}")'


def test_what_excel_refuses_is_refused():
    with pytest.raises(ValueError, match="characters"):
        rendered(lambda a, b: SUM(*[a] * 3000))
    for name in ("w11", "lr1", "r", "c", "r2c3", "two words"):
        with pytest.raises(ValueError, match="refuses"):
            Book().name(name, Cell(1))
    for name in ("History", "x" * 32, "a/b"):
        with pytest.raises(ValueError, match="refuses"):
            Sheet(name, Gap())


def test_a_formula_is_not_a_python_condition():
    with pytest.raises(TypeError, match="use IF"):
        bool(Cell(1) > 0)


def test_dollar_signs_are_those_that_filling_needs():
    rate, across, down = Cell(2), Cells.row([1, 2]), Cells.column([3, 4])
    table = Cells.grid([rate * x * y for x in across] for y in down)
    rows = [[rate, *across], *([y, *row] for y, row in zip(down, table.rows, strict=True))]
    assert dict(one_sheet(Grid(rows)).formulas("Sheet")) == {
        (2, 3): "$B$1*C$1*$B2",
        (2, 4): "$B$1*D$1*$B2",
        (3, 3): "$B$1*C$1*$B3",
        (3, 4): "$B$1*D$1*$B3",
    }


def test_references_use_names_and_cross_sheets():
    book = Book()
    rate, values = book.name("rate", Cell(2)), Cells.column([1, 2])
    book.sheets += [Sheet("Лист 1", Grid([[rate], *values.rows])), Sheet("Out", Grid([[Cell(rate * SUM(values))]]))]
    assert dict(write(book).package.formulas("Out")) == {(1, 2): "rate*SUM('Лист 1'!B2:B3)"}


def test_blocks_find_their_places():
    left, right, below = Cell(1), Cell(2), Cell(3)
    paragraph = Text("word " * 12)
    one_sheet(Stack(Beside(Stack(paragraph, Grid([[left]]), width=200), Grid([[right]])), Gap(), Grid([[below]])))
    assert [cell.area.address() for cell in (left, right, below)] == ["B4", "E1", "B6"]


def test_layout_mistakes_are_caught():
    cell = Cell(1)
    with pytest.raises(ValueError, match="placed twice"):
        one_sheet(Grid([[cell, cell]]))
    apart = Cells.column([1, 2])
    with pytest.raises(ValueError, match="laid out apart"):
        one_sheet(Grid([[apart[0]], [Cell(SUM(apart))], [apart[1]]]))


@pytest.mark.parametrize("text", ["=1+1", "#N/A", "_x0041_", "007", " padded ", "<b>&amp;", "Балмұздақ"])
def test_text_stays_text(text, engine):
    book = Book()
    label = Cell(text)
    echo = book.name("echo", label.echo())
    package = calculated(one_sheet(Grid([[label, echo]]), book))
    assert package.stored(echo.area) == [[text]]
    assert OpenBook(engine, package).values("echo") == [text]


VALUES = [1.5, -2.0, 0.25]
leaves = st.tuples(st.just("cell"), st.integers(0, 2)) | st.tuples(st.just("number"), st.sampled_from([-3, 0.5, 2]))
signs = st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv])
trees = st.recursive(
    leaves,
    lambda tree: (
        st.tuples(signs, tree, tree)
        | st.tuples(st.just(operator.neg), tree)
        | st.tuples(st.just(operator.pow), tree, st.tuples(st.just("number"), st.sampled_from([2, 3, -1])))
    ),
    max_leaves=8,
)


def evaluate(tree, cells):
    head, *rest = tree
    if head == "cell":
        return cells[rest[0]]
    return rest[0] if head == "number" else head(*(evaluate(branch, cells) for branch in rest))


@pytest.mark.parametrize("name", ["formulas", "formualizer"])
@settings(max_examples=200)
@given(tree=st.tuples(signs, trees, trees) | trees)
def test_any_expression_means_in_a_sheet_what_it_means_in_python(name, tree):
    try:
        expected = evaluate(tree, VALUES)
    except (ZeroDivisionError, OverflowError):
        assume(False)
    book, cells = Book(), Cells.row(VALUES)
    result = book.name("result", Cell(evaluate(tree, cells)))
    with start(name) as engine:
        assert OpenBook(engine, one_sheet(Grid([[*cells, result]]), book)).values("result") == [pytest.approx(expected)]


def test_a_range_whose_cells_are_permuted_is_refused():
    a, b, c, d = cells = Cells.column([1, 2, 3, 4])
    with pytest.raises(ValueError, match="another order"):
        one_sheet(Grid([[a, Cell(SUM(cells))], [c], [b], [d]]))


def test_a_cell_that_stands_nowhere_is_named():
    with pytest.raises(ValueError, match="A cell that holds 42 is used, but stands on no sheet"):
        one_sheet(Grid([[Cell(Cell(42) + 1)]]))


@pytest.mark.parametrize("last", [1, "1"], ids=["plain numbers", "one text"])
def test_a_sum_of_1100_terms(engine, last):
    book, terms = Book(), Cells.column([*[1] * 1099, last])
    total = book.name("total", Cell(sum(terms)))
    assert OpenBook(engine, one_sheet(Grid([*terms.rows, [total]]), book)).values("total") == [1100]
