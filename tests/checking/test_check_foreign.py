"""Checking other people's workbooks against their stored values."""

import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from openpyxl.worksheet.formula import ArrayFormula
from support import cli, foreign

import excel_nn
from excel_nn import Counts
from excel_nn.checking.portability import lint
from excel_nn.engines.libreoffice import link as libreoffice_link
from excel_nn.xlsx import Area, CellError, Package
from excel_nn.xlsx.dependencies import Dependencies
from excel_nn.xlsx.formula_text import Formula
from excel_nn.xlsx.package import MAIN


def checked(package, *engines, **options):
    Path("book.xlsx").write_bytes((package if isinstance(package, Package) else foreign(package)).zip())
    return excel_nn.check("book.xlsx", engines, **{"time_limit": 0} | options)


@pytest.fixture
def no_libreoffice(here, monkeypatch):
    monkeypatch.setattr(libreoffice_link, "installation", lambda: None)


def test_a_right_workbook_passes_and_the_report_says_what_was_not_checked(here):
    report = checked({"A1": 2, "A2": ("=A1*3", 6), "A3": ('=A2&" cats"', "6 cats"), "A4": ("=A2>1", True)})
    assert (report.passed, report.mathematics_checked, report.counts) == (True, False, {"formulas": Counts(right=3)})
    result = cli("check", "book.xlsx")
    assert result.returncode == 0
    assert "not the mathematics" in result.stdout


STALE = {"A1": 5, "A2": ("=A1*3", 6), "A3": ("=A2+1", 7), "A4": ("=SUM(A2:A3)", 13), "B1": ("=1+1", 2)}


@pytest.mark.parametrize("engine", ["formulas", "formualizer", "libreoffice"])
def test_only_the_first_stale_cell_is_named(here, engine, needs_libreoffice):
    report = checked(STALE, engine)
    (problem,) = report.problems[engine]
    assert (problem.cell, problem.formula, problem.expected, problem.actual) == ("Sheet!A2", "=A1*3", 15, 6)
    assert (report.outcome, report.counts[engine]) == ("fail", Counts(right=1, wrong=3))
    assert "libreoffice" in problem.message


def test_plain_arithmetic_is_blamed_without_libreoffice_too(no_libreoffice):
    assert checked(STALE).outcome == "fail"


def test_digits_in_a_text_count_but_the_decimal_mark_does_not(no_libreoffice):
    assert checked({"A1": ('="00"&2', "2")}).outcome == "fail"
    assert checked({"A1": ('="is "&1/2', "is 0,5")}).outcome == "pass"


def test_a_circle_is_held_only_to_its_iteration_step(no_libreoffice):
    package = foreign({"A1": ("=1000+A2", 1111.1111), "A2": ("=0.1*A1", 111.11111)})
    settings = package.xml("xl/workbook.xml")
    settings.find(f"{MAIN}calcPr").set("iterate", "1")
    assert checked(package.with_parts({"xl/workbook.xml": settings})).counts == {"formualizer": Counts(right=2)}


def test_a_tiny_number_is_held_to_its_own_size(no_libreoffice):
    assert checked({"A1": 1e-20, "A2": ("=A1*2", 3e-20)}).outcome == "fail"
    assert checked({"A1": 0.1, "A2": 0.3, "A3": ("=A1*3-A2", 0)}).outcome == "pass"


# Excel's binary search stops at the first cell; the headless engines go on to the second.
UNSORTED = {"A1": 1, "B1": 0, "C1": ("=MATCH(1,A1:B1)", 1), "D1": ("=C1+1", 2)}


def test_libreoffice_is_asked_before_the_workbook_is_blamed(here, needs_libreoffice):
    report = checked(UNSORTED)
    assert report.passed
    assert "libreoffice" in report.notes[0]


def test_without_libreoffice_that_is_undecided(no_libreoffice):
    report = checked(UNSORTED)
    assert (report.outcome, report.counts["formulas"]) == ("undecided", Counts(unevaluated=2))
    assert "install LibreOffice" in report.problems["formulas"][0].message


@pytest.mark.parametrize(
    "cells",
    [
        {"A1": ("=NOSUCH(1)", 1), "A2": ("=A1+1", 2)},
        {"A1": ("=IFERROR(NOSUCH(1),0)", 1), "A2": ("=A1+1", 2)},
        {"A1": ("=1+)", 1), "A2": ("=A1+1", 2)},
        {"A1": ("=A2-1", 1), "A2": ("=A1+1", 2)},
        {"A1": ("=[1]Other!A1", 1), "A2": ("=A1+1", 2)},
        {"A1": "=1+1", "A2": "=A1+1"},
    ],
    ids=["unknown", "hidden by IFERROR", "syntax", "circle", "link", "nothing stored"],
)
def test_what_cannot_be_evaluated_is_neither_right_nor_wrong(here, cells):
    report = checked(cells)
    assert (report.outcome, report.counts["formulas"]) == ("undecided", Counts(unevaluated=2))


@pytest.mark.parametrize(
    "cells",
    [
        {"A1": ('=AND("TRUE")', True)},
        {"A1": ("=LOG(10,1)", CellError("#DIV/0!"))},
        {"A1": "3", "A2": 4, "A3": ("=COUNTIF(A1:A2,3)+ISEVEN(A1)", 9)},
        {"A1": ("=DAY(60)", 7)},
        {"A1": ("=ROMAN(499,2)", "none of theirs")},
    ],
    ids=["text for a condition", "an edge", "a number as text", "a day in 1900", "an unlisted function"],
)
def test_engines_that_agree_do_not_blame_the_workbook_where_excel_may_differ(here, cells, needs_libreoffice):
    report = checked(cells)
    assert report.outcome == "undecided"
    assert "Excel may differ" in report.problems["formulas"][0].message


@pytest.mark.parametrize(
    "formula",
    ["SUM(A1:A4)", "ROUND(A1/A2,2)", 'SUMIF(B1:B2,"cat",A1:A2)', "VLOOKUP(4,A1:A2,1,FALSE)", "IF(A1>A2,0,LN(A2))"],
)
def test_a_stale_value_in_an_ordinary_formula_fails(no_libreoffice, formula):
    cells = {"A1": 2.5, "A2": 4, "A3": "a heading", "B1": "cat", "B2": "dog", "C1": ("=" + formula, 999)}
    assert checked(cells).outcome == "fail"


def test_rounding_to_an_absurd_number_of_digits_ends(no_libreoffice):
    assert checked({"A1": ("=TRUNC(5,1E+50)+ROUND(5,-1E+50)+ROUNDUP(0.1+0.2,1)", 5.3)}, time_limit=20).passed


def test_a_workbook_that_never_ends_costs_only_its_time_limit(here):
    (here / "a.xlsx").write_bytes(foreign({"A1": ('=_xlfn.REGEXTEST(REPT("a",60)&"!","(a|aa)+$")', 1)}).zip())
    (here / "b.xlsx").write_bytes(foreign({"A1": ("=1+1", 2)}).zip())
    endless, next_one = excel_nn.check_all(".", time_limit=6)
    assert (endless.outcome, next_one.outcome) == ("undecided", "pass")
    assert "within 6 seconds" in endless.problems["formulas"][0].message


def test_a_workbook_without_formulas_gets_a_warning(here):
    assert "nothing was checked" in checked({"A1": 1}).warnings[0].message
    assert not checked({"A1": 1}, strict=True).passed


def test_undecided_is_status_1(here):
    checked({"A1": "=1+1"})
    result = cli("check", "book.xlsx")
    assert (result.returncode, result.stdout.split()[0]) == (1, "UNDECIDED")


def test_volatile_cells_and_their_dependents_are_set_aside(no_libreoffice):
    cells = {"A1": ("=RAND()", 0.5), "A2": ("=SUM(A1:B1)", 0.5), "A3": ("=luck*2", 1), "A4": ('="RAND()"', "RAND()")}
    report = checked(foreign(cells, {"luck": "NOW()"}))
    assert (report.passed, report.counts["formulas"]) == (True, Counts(right=1, volatile=3))


def test_an_error_that_the_application_stored_too_is_a_warning(no_libreoffice):
    cells = {"A1": ("=1/0", CellError("#DIV/0!")), "A2": ("=A1+1", CellError("#DIV/0!"))}
    report = checked(cells)
    assert (report.passed, list(map(str, report.warnings))) == (True, ["Sheet!A1: shows the error #DIV/0!"])
    assert checked(cells, strict=True).outcome == "fail"


def test_arrays_shared_formulas_names_and_far_cells_need_no_second_engine(no_libreoffice):
    cells = {"A1": 1, "A2": 2, "B1": (ArrayFormula("B1:B2", "=A1:A2*rate"), 10), "B2": (None, 20)}
    cells |= {"C1": ("=$A$1+B1", 11), "C2": ("=0", 21), "D1": ("=sum('It''s'!b:b)+ROW(D1)+twice", 51), "XFD9000": 1}
    package = foreign(cells, {"rate": "10", "twice": "rate*'It''s'!$A$2"}, title="It's")
    root = package.xml(part := package.sheets["It's"])
    first, second = (root.find(f".//*[@r='{address}']/{MAIN}f") for address in ("C1", "C2"))
    first.attrib.update({"t": "shared", "si": "0", "ref": "C1:C2"})
    second.attrib.update({"t": "shared", "si": "0"})
    second.text = None
    report = checked(package.with_parts({part: root}))
    assert (report.counts["formulas"], report.notes) == (Counts(right=5), [])


def test_a_chain_far_deeper_than_pythons_recursion_limit(no_libreoffice):
    depth = 5000
    cells = {f"A{row}": (f"=A{row + 1}+1", depth - row + 1) for row in range(1, depth + 1)}
    assert checked(cells).counts["formulas"] == Counts(right=depth)


def test_no_link_is_followed(here, needs_libreoffice):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

        do_HEAD = do_OPTIONS = do_PROPFIND = do_GET

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        cells = {"A1": (f'=_xlfn.WEBSERVICE("{address}/a")', "x"), "A2": (f"='{address}/[b.xlsx]S'!A1", 1)}
        report = checked(cells, "libreoffice")
        server.shutdown()
    assert (requests, report.counts["libreoffice"]) == ([], Counts(unevaluated=2))


@given(st.integers(0, 10**6))
def test_the_order_puts_every_formula_after_what_it_reads(seed):
    rng = random.Random(seed)
    cells = list(Area("", 1, 1, 6, 3).cells())

    def area():
        top, left = rng.randint(1, 6), rng.randint(1, 4)
        return Area("", top, left, top + rng.choice([0, 0, 0, 2]), left + rng.choice([0, 0, 0, 1]))

    formulas = {
        cell: Formula("", "", tuple(area() for _ in range(rng.randint(0, 1)))) for cell in rng.sample(cells, 12)
    }
    upstream = {
        at: {cell for read in each.reads for cell in read.cells()} & formulas.keys() for at, each in formulas.items()
    }
    for _ in formulas:
        upstream = {cell: found.union(*(upstream[each] for each in found)) for cell, found in upstream.items()}
    found, circular = Dependencies(formulas), {cell for cell in formulas if cell in upstream[cell]}
    assert sorted(found.order) == sorted(formulas)
    assert found.circular <= circular
    assert bool(found.circular) == bool(circular)
    if not circular:
        assert all(upstream[cell] <= set(found.order[:rank]) for rank, cell in enumerate(found.order))
        source = found.order[0]
        assert found.downstream([source]) == {source} | {cell for cell in formulas if source in upstream[cell]}


@pytest.mark.parametrize(
    ("formula", "trap"),
    [
        ("_xlfn.XLOOKUP(1,A1:A2,A1:A2)", "XLOOKUP is newer than Excel 2007"),
        ("CONCAT(A1)", "has no function CONCAT"),
        ("SUMPRODUCT(A1:A2,TRANSPOSE(B1:C1))", "one value is expected"),
        ("SUMPRODUCT(IF(A1:A2>0,1,0))", "one value is expected"),
        ("SUM(A1:A2*2)", "one value is expected"),
        ("MAX(ABS(A1:A2))", "one value is expected"),
        ("A1:A2", "one value is expected"),
        ('COUNTIF(A1:A2,">0.1")', "read by the locale"),
        ('TEXT(A1,"dd.mm.yyyy")', "depend on the locale"),
        ("+".join(["1"] * 4200), "8,192 characters"),
        ('"' + "a" * 256 + '"', "255 characters"),
        ("ABS(" * 65 + "1" + ")" * 65, "nested 64 deep"),
        ("SUM(Sales[2024])", "table reference"),
        ("Table9['#x]", "table reference"),
        ("SUM(T[[#This Row],[a'[b|c]])", "table reference"),
        ("IF(A1,#N/A,#DIV/0!)+#SPILL!+'a|b'!A1", None),
        ("SUM(1", "do not match"),
        ('COUNTIF(A1:A2,">"&0.1)+COUNTIF(A1:A2,">1")', None),
        ("SUMPRODUCT(--(A1:A2>0),EXP(A1:A2))+SUM(IF(B1,A1:A2,B1:B2),(A1:A2))", None),
        ('IF(SUM(A1:A2)>0,"LET(a[1]",INDEX(A1:A2,1))', None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_lint_on_formulas(formula, trap):
    warnings = lint(foreign({"D5": "=" + formula}))
    assert [(each.cell, trap in each.message) for each in warnings] == [("Sheet!D5", True)] * bool(trap)


def test_the_lint_on_names():
    names = dict.fromkeys(["c1", "w11", "R", "r2c2", "rate", "RATE", "abcd1", "скорость", "_xlnm.Print_Area"], "1")
    found = " ".join(map(str, lint(foreign({}, names, title="History"))))
    assert found.count("not portable") == 6
    assert all(word in found for word in ("name c1", "name w11", "name R ", "r2c2", "rate is defined twice", "History"))


def test_the_lint_on_a_chart_of_a_missing_sheet(built):
    package = Package.open(built("layer").path)
    chart = package.xml("xl/charts/chart1.xml")
    next(chart.iter("{*}f")).text = "'Gone'!$A$1"
    assert "sheet 'Gone'" in str(*lint(package.with_parts({"xl/charts/chart1.xml": chart})))


@pytest.mark.parametrize("damage", [b"<v>many</v>", b"<v>2"])
def test_a_damaged_sheet_is_one_clear_error(here, damage):
    package = foreign({"A1": 2})
    part = package.sheets["Sheet"]
    package.parts[part] = etree.tostring(package.xml(part)).replace(b"<v>2</v>", damage)
    with pytest.raises(excel_nn.InputError, match="damaged"):
        checked(package)


def test_the_fixture_sets_inputs_and_reads_results(built, pytester):
    pytester.makepyfile(f"""
        import pytest

        def test_right(workbook):
            book = workbook({str(built("layer").path)!r})
            book["inputs"] = [0, 0]
            assert book["outputs"] == pytest.approx([0.5, 0.5])

        def test_wrong(workbook):
            assert workbook({str(built("layer").path)!r}, "formualizer")["outputs"] == [0.5, 0.5]
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)


def test_cells_are_reached_by_address_and_an_unevaluated_one_raises(here):
    checked({"A1": 1, "A2": "=A1*2", "A3": "=NOSUCH()"})
    with excel_nn.open_workbook("book.xlsx") as book:
        book["sheet!a1"] = 4
        assert book["Sheet!A1:A2"] == [4, 8]
        with pytest.raises(excel_nn.InputError, match="NOSUCH"):
            book["Sheet!A3"]
