"""`run` gives the value that Excel is documented to give, through whichever engine it takes, or refuses."""

import io
import math

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table
from support import CASES, foreign

import excel_nn
from excel_nn import InputError
from excel_nn.engines import OpenBook, start, trust
from excel_nn.engines.demands import Operands
from excel_nn.engines.libreoffice import link as libreoffice_link
from excel_nn.xlsx import Package
from excel_nn.xlsx.closeness import same
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.package import MAIN

CELLS = {"A1": 1, "A2": 2, "B1": 3, "B2": 4, "C1": "3", "C2": True, "D1": "Я", "E1": 0.7, "E2": 0.1}


@pytest.fixture
def no_libreoffice(monkeypatch):
    monkeypatch.setattr(libreoffice_link, "installation", lambda: None)


def saved(here, cells):
    (here / "book.xlsx").write_bytes((cells if isinstance(cells, Package) else foreign(CELLS | cells)).zip())
    return "book.xlsx"


def result(here, cells, inputs=(), **options):
    return excel_nn.run(saved(here, cells), inputs, "Sheet!H1", **options)["Sheet!H1"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("IFERROR(SUM(MMULT(A1:B2,A1:A2)),0)", 17),
        ("SUMPRODUCT(SUMIF(A1:A2,A1:A2,B1:B2))", 7),
        ("SUMPRODUCT(EXP(A1:A2))", math.e + math.e**2),
        ('IFERROR(SUMPRODUCT(A1:A2,A1:B1),"no")', "no"),
        ("IF(E1+E2>=0.8,1,0)", 1),
        ('IF(G1=0,"balanced","off")', "balanced"),
        ('LEN(1/3&"")', 17),
        ('"Total: "&100*1.1', "Total: 110"),
        ("LEN(E1+E2)", 3),
        ("RIGHT(100*1.1,2)&LEFT(E1+E2,5)&MID(E1+E2,3,9)&UPPER(E1+E2)&LOWER(E1+E2)", "100.880.80.8"),
        ('A1/10^5&" "&A1/10^30&" "&A1*10^17', "0.00001 1E-30 100000000000000000"),
        ("INT(0.29*100)", 29),
        ("EOMONTH(45322,A1)+WEEKDAY(45322)", 45351 + 4),
        ("NPV(A1,B1:B2)", 3 / 2 + 4 / 4),
        ('PROPER("red ink")', "Red Ink"),
        ('SUBSTITUTE("ink","k","n")', "inn"),
        ('COUNTIF(A1:B2,"<>"&A1)', 3),
        ('IF(D1="я",1,0)', 1),
        ("SUM(A1:C1)", 4),
        ("_xlfn.SINGLE(B1:B2)*POW(2,3)", 24),
    ],
)
@pytest.mark.parametrize("engine", ["formualizer", "formulas"])
def test_another_engine_steps_in(here, no_libreoffice, formula, expected, engine):
    assert result(here, {"G1": "=E1+E2-0.8", "H1": "=" + formula}, engine=engine) == pytest.approx(expected)


def test_a_copy_keeps_a_text_to_the_letter(here, no_libreoffice):
    cells = {"H1": ('="Total: "&100*1.1', "Total: 110")}
    assert result(here, cells, output="copy.xlsx") == "Total: 110"
    copy = Package.open(here / "copy.xlsx")
    assert copy.stored(copy.area("Sheet!H1")) == [["Total: 110"]]


@pytest.mark.parametrize("engine", ["formualizer", "formulas"])
def test_true_as_libreoffice_saves_it_can_be_set(here, no_libreoffice, engine):
    cells = {"G1": ("=TRUE()", True), "H1": ("=IF(G1,1,2)", 1)}
    assert result(here, cells, {"Sheet!G1": False}, engine=engine, output="copy.xlsx") == 2
    assert excel_nn.run("copy.xlsx", get="Sheet!G1") == {"Sheet!G1": False}


def test_libreoffice_steps_in_last_and_true_stays_true(here, needs_libreoffice):
    cells = {"F1": 1, "G1": 0, "H1": "=MATCH(1,F1:G1)=1"}
    assert result(here, cells) is True
    assert result(here, {"H1": "=PMT(A1,2,-3)"}) == pytest.approx(4)


@pytest.mark.parametrize(
    "formula",
    [
        "MATCH(1,A1:B1)",
        "IFERROR(NOSUCH(A1),0)",
        "SUM(A1:C2)+C1",
        "H1+1",
        pytest.param("+".join(["A2"] * 300), id="deep"),
        "PMT(A1,2,3)",
    ],
)
def test_what_no_engine_can_be_trusted_with_is_refused_by_name(here, no_libreoffice, formula):
    with pytest.raises(InputError, match=r"cannot evaluate Sheet!H1.*Install LibreOffice"):
        result(here, {"H1": "=" + formula})


def test_a_doubt_counts_only_for_the_cells_that_follow_from_it(here, no_libreoffice):
    cells = {"G1": "=IFERROR(NOSUCH(A1),0)", "G2": "=G1+1", "H1": "=A1+1"}
    assert result(here, cells) == 2
    with pytest.raises(InputError, match="Sheet!G1"):
        excel_nn.run("book.xlsx", get="Sheet!G2")


def test_an_unlisted_function_is_believed_once_it_has_matched_its_stored_value(here, no_libreoffice):
    assert result(here, {"H1": ("=PMT(A1,2,-3)", 4)}, {"Sheet!A1": 2}) == pytest.approx(6.75)
    with pytest.raises(InputError, match="PMT"):
        result(here, {"H1": ("=PMT(A1,2,-3)", 5)}, {"Sheet!A1": 2})


def test_excels_own_value_stays_where_no_edit_reaches(here, no_libreoffice):
    cells = {"G1": ("=IFERROR(NOSUCH(B1),0)", 40), "H1": ("=G1+A1", 41)}
    assert result(here, cells, {"Sheet!A1": 2}, output="copy.xlsx") == 42
    copy = Package.open(here / "copy.xlsx")
    assert copy.stored(copy.area("Sheet!G1:H1")) == [[40, 42]]
    assert len(list(copy.formulas("Sheet"))) == 2


def test_table_references_follow_an_edit(here, no_libreoffice):
    book = openpyxl.Workbook()
    for row in [["Price", "No. [#]", "Sum"], [2, 3], [5, 7]]:
        book.active.append(row)
    book.active["C2"] = book.active["C3"] = "=T[[#This Row],[Price]]*T[[#This Row],[No. '['#']]]"
    book.active["H1"] = "=SUM(T[Sum])+SUM(T[[Price]:[No. '['#']]])"
    book.active.add_table(Table(displayName="T", ref="A1:C3"))
    book.save(buffer := io.BytesIO())
    assert result(here, Package.unzip(buffer.getvalue()), {"Sheet!A3": 10}) == 6 + 70 + 22


def test_macros_are_not_written_under_a_name_that_excel_refuses(here):
    package = foreign({"A1": 1, "A2": "=A1*2"})
    plain, with_macros = b"openxmlformats-officedocument.spreadsheetml.sheet.main", b"ms-excel.sheet.macroEnabled.main"
    package.parts["[Content_Types].xml"] = package.parts["[Content_Types].xml"].replace(plain, with_macros)
    (here / "book.xlsm").write_bytes(package.zip())
    with pytest.raises(InputError, match=r"Call the copy x\.xlsm"):
        excel_nn.run("book.xlsm", output="x.xlsx")
    excel_nn.run("book.xlsm", output="x.xlsm")
    excel_nn.run("book.xlsm", output="folder")
    assert sorted(path.name for path in here.rglob("*.*")) == ["book.xlsm", "book.xlsm", "x.xlsm"]


@pytest.mark.parametrize("case", CASES)
def test_our_workbooks_run_after_a_program_has_dropped_their_stored_values(built, here, no_libreoffice, case):
    package = Package.open(built(case, "ru").path)
    roots = {part: package.xml(part) for part in package.sheets.values()}
    for formula in (each for root in roots.values() for each in root.iter(f"{MAIN}f")):
        formula.getparent().remove(formula.getnext())
    found, expected = (
        excel_nn.run(saved(here, package.with_parts(roots)), output="copy"),
        excel_nn.run(built(case, "ru").path),
    )
    assert found.keys() == expected.keys()
    assert found["self_check"] == expected["self_check"]


VALUES = st.sampled_from([0.0, 1.0, 2.0, -3.0, 2.5, 1 / 3, "cat", "Cat", "Я", "я", "3", True, None])
LISTED = [name for name, each in trust.FUNCTIONS.items() if each.engines == trust.ALL and each.takes in ("r", "z")]
FORMULAS = [f"={name.replace('STDEV.', '_xlfn.STDEV.').replace('VAR.', '_xlfn.VAR.')}(A1:A4)" for name in LISTED]
FORMULAS += ["=A1=A2", "=A1<A2", "=A1+A2", "=A1&A2", "=IF(A1,A2,A3)", "=COUNTIF(A1:A3,A4)", "=MATCH(A4,A1:A3,0)"]
FORMULAS += ["=SUMIF(A1:A2,A4,A2:A3)", "=SUMPRODUCT(A1:A2,A3:A4)", "=SUMXMY2(A1:A2,A3:A4)", "=ROUND(A1,A2)"]
FORMULAS += ["=MOD(A1,A2)", "=ISNUMBER(A1)", "=LOWER(A1)", "=UPPER(A1)", "=LEFT(A1,A2)", "=SUMPRODUCT((A1:A3=A4)*1)"]
FORMULAS += ["=EXACT(A1,A2)"]
FORMULAS += [f'=COUNTIF(A1:A3,"{sign}"&A4)' for sign in ("<>", "=", ">")]


@given(values=st.lists(VALUES, min_size=4, max_size=4))
def test_engines_that_are_trusted_with_a_formula_agree_on_it(libreoffice, values):
    package = foreign({f"B{row}": formula for row, formula in enumerate(FORMULAS, 1)})
    formulas, found = Contents.of(package).formulas, {}
    with start("formulas") as formulas_engine, start("formualizer") as formualizer:
        for name, engine in {
            "formulas": formulas_engine,
            "formualizer": formualizer,
            "libreoffice": libreoffice,
        }.items():
            book = OpenBook(engine, package)
            book.set("Sheet!A1:A4", values)
            found[name] = book.values_at(formulas)
    operands = Operands(dict(zip(package.area("Sheet!A1:A4").cells(), values, strict=True)))
    for cell, formula in formulas.items():
        first, *others = [found[name][cell] for name in found if not operands.doubts(name, formula)] or [None]
        assert all(same(first, each) or type(first) is type(each) is excel_nn.xlsx.CellError for each in others), (
            formula
        )
