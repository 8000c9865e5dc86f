"""The fast path through `formulas`, against its stock ExcelModel."""

import formulas
import numpy as np
import pytest
from formulas.functions import XlError
from hypothesis import given, settings
from hypothesis import strategies as st
from schedula import EMPTY
from support import foreign

from excel_nn.engines import OpenBook
from excel_nn.engines.formulas.engine import Calculator, FormulasEngine
from excel_nn.engines.formulas.shapes import plain_shape
from excel_nn.xlsx import Area, CellError, Package
from excel_nn.xlsx.contents import Contents


def plain(raw):
    raw = np.asarray(raw, object).flat[0]
    return CellError(str(raw)) if isinstance(raw, XlError) else 0 if raw is EMPTY else raw


@pytest.mark.parametrize("case", ["activation", "layer", "rbf-line", "perceptron-plane"])
def test_every_cell_of_a_lesson_equals_the_stock_models(built, case, monkeypatch):
    def offset(cells, down, *_):
        return cells[int(np.ravel(down)[0]), 0]

    monkeypatch.setitem(formulas.get_functions(), "OFFSET", formulas.functions.wrap_func(offset))
    path = built(case).path
    solution, package = formulas.ExcelModel().loads(str(path)).finish().calculate(), Package.open(path)
    for cell, value in OpenBook(FormulasEngine(), package).values_at(Contents.of(package).formulas).items():
        stock = plain(solution[f"'[{path.name}]{cell.sheet.upper()}'!{cell.address()}"].value)
        assert value == (pytest.approx(stock, abs=1e-12) if type(value) is float else stock), cell


CELLS = {"A1": 2.5, "A2": -3.0, "A3": 0.0, "A4": "cat", "A5": True, "A6": None, "A7": 800.0}
LEAVES = st.sampled_from([*CELLS, "2", "0.5", '"cat"', "SUM(A1:A7)", "SUMPRODUCT(A1:A3,A1:A3)", "INDEX(A1:A7,2)"])
FORMS = [f"({{0}}{sign}{{1}})" for sign in ("+", "-", "*", "/", "=", "<>", "<", ">=", "&")]
FORMS += [f"{name}({{0}})" for name in ("ABS", "EXP", "LN", "SQRT", "TANH", "INT", "COUNT")]
FORMS += [
    "(-{0})",
    "({0}^2)",
    "MIN({0}*1,A4)",
    "MAX({0}*1,{1}*1)",
    "MAX(A5,A6,{0}+0)",
    'MIN({0}+0,"cat")',
    "MOD({0},{1})",
    "IF({0},{1},{2})",
    "IFERROR({0},{1})",
]
FORMS += ["CHOOSE(2,{0},{1})*1", "MATCH({0}*1,A1:A3,0)", "SUMSQ(A1:A3,{0}*1)", "AVERAGE(A1:A4,{0}*1)"]
A_FORM = st.integers(0, len(FORMS) - 1).map(FORMS.__getitem__)


@settings(max_examples=250)
@given(st.recursive(LEAVES, lambda inner: st.builds(str.format, A_FORM, inner, inner, inner), max_leaves=9))
def test_random_formulas_equal_the_stock_ones(formula):
    function = formulas.Parser().ast("=" + formula)[1].compile()
    values = {Area.parse(address): EMPTY if value is None else value for address, value in CELLS.items()}
    blocks = [np.array([[values[cell]] for cell in Area.parse(name).cells()], object) for name in function.inputs]
    with np.errstate(all="ignore"):
        stock = plain(function(*blocks))
    (value,) = OpenBook(FormulasEngine(), foreign(CELLS | {"B1": "=" + formula})).values("Sheet!B1")
    if isinstance(stock, str):
        # The stock parser keeps whole numbers as integers, which only their text could show.
        value, stock = value.replace(".0", ""), stock.replace(".0", "")
    assert value == (pytest.approx(stock, rel=1e-12) if type(value) is float else stock)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUMPRODUCT(--(A1:A3>-1))", 2),
        ("A1+-A2^2", 11.5),
        ("MIN(A1,A1=A1)", 1),
        ("---A1", -2.5),
        ("2*--A1^-1", 0.8),
        ("ROUND(0.285,2)", 0.29),
        ("1E3 + 1e-20*1E20", 1001),
        ("ROWS(A1:B3)+COLUMN()", 5),
    ],
)
def test_what_the_stock_model_gets_wrong(formula, expected):
    book = OpenBook(FormulasEngine(), foreign(CELLS | {"B1": "=" + formula}))
    assert book.values("Sheet!B1") == pytest.approx([expected], rel=1e-14)


def test_an_inexact_match_gives_the_last_of_equal_cells(engine):
    cells = {f"A{row}": value for row, value in enumerate([1, 2, 2, 2, 3], 1)}
    cells |= {
        f"B{row}": f"=MATCH({it})" for row, it in enumerate(["2,A1:A5", "2,A1:A5,1", "2.5,A1:A5", "2,A1:A5,0"], 1)
    }
    assert OpenBook(engine, foreign(cells)).values("Sheet!B1:B4") == [4, 4, 4, 2]


def test_index_of_an_empty_cell_is_empty_and_of_a_zero_is_zero(engine):
    forms = ['=INDEX(A1:A7,{})&"x"', '=INDEX(A1:B7,{},1)=""', "=ISBLANK(INDEX(A1:A7,{}))", "=INDEX(A1:A7,{})+1"]
    cells = {
        f"{column}{row}": form.format(index) for column, index in ("C6", "D3") for row, form in enumerate(forms, 1)
    }
    book = OpenBook(engine, foreign(CELLS | cells))
    assert book.values("Sheet!C1:C4") == ["x", True, True, 1]
    assert book.values("Sheet!D1:D4") == ["0x", False, False, 1]


@pytest.mark.parametrize("formula", ["SUM(INDEX(A1:B3,2,0))", "OFFSET(A1,1,0)", "SUM(A1:INDEX(A1:A3,2))"])
def test_what_it_cannot_do_is_refused_and_not_guessed(formula):
    (value,) = OpenBook(FormulasEngine(), foreign(CELLS | {"C1": f"=IFERROR({formula},0)"})).values("Sheet!C1")
    assert value.reason


NUMBERS = st.sampled_from(["A1", "A2", "A3", "A7", "2", "0.5", "1E200", "SUM(A1:A3)", "SUMPRODUCT(A1:A3,A1:A3)"])
PLAIN_FORMS = [f"({{0}}{sign}{{1}})" for sign in "+-*/^"] + [f"{name}({{0}})" for name in ("ABS", "EXP", "LN", "INT")]
PLAIN_FORMS += ["(-{0})", "SQRT({0})", "TANH({0})", "MIN({0},{1})", "MAX(A1:A3,{0})", "IF({0}>={1},{2},{0})"]
PLAIN_FORMS += ["IF({0},{1},{2})", "CHOOSE({0},{1},{2})", "INDEX(A1:A3,{0})", "MATCH({0},A1:A3,0)", "SUMSQ({0},{1})"]


@settings(max_examples=400)
@given(st.recursive(NUMBERS, lambda it: st.builds(str.format, st.sampled_from(PLAIN_FORMS), it, it, it), max_leaves=7))
def test_plain_python_gives_what_the_functions_of_formulas_give(text):
    contents, cell = Contents.of(foreign(CELLS | {"B1": "=" + text})), Area.cell("Sheet", 1, 2)
    formula = contents.formulas[cell]
    assert plain_shape(formula.shape)
    quick = Calculator(contents.values.get).evaluate(cell, formula)
    # As an array formula it takes the general way.
    general = Calculator(contents.values.get).evaluate(cell, formula._replace(spill=cell))
    assert quick == (pytest.approx(general, rel=1e-12) if type(general) is float else general)
