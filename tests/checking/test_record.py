"""The record that a workbook carries, and what `check` finds with it beside formulas."""

import io
import re
from pathlib import Path

import openpyxl
import pytest
from support import CASES, ROOT, calculated, edited_in, rearranged

import excel_nn
from excel_nn import InputError
from excel_nn.checking.bench import Bench
from excel_nn.checking.change import Change
from excel_nn.lessons.layer import sheets as layer_sheets
from excel_nn.lessons.layer.spec import Layer
from excel_nn.sheet import Cell, Grid, Rule
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.formula_text import Formula
from excel_nn.xlsx.storing import reader_of, store
from excel_nn.xlsx.styles import NO_DIGITS, decimals_shown


def checked(package, **options):
    Path("book.xlsx").write_bytes(package.zip())
    return excel_nn.check("book.xlsx", time_limit=0, **options)


def found(package):
    return [(each.kind, each.cell) for each in checked(package).problems["formulas"]]


def with_text(package, part, old, new):
    assert old in package.parts[part]
    return Package(package.parts | {part: package.parts[part].replace(old, new, 1)}, package.label)


def retyped(package, cells):
    return store(package, reader_of(Contents.of(package).values), {cell: [[value]] for cell, value in cells.items()})


@pytest.mark.parametrize("case", CASES)
def test_the_record_gives_back_every_formula_and_is_small(built, case):
    package = Package.open(built(case).path)
    blueprint = read_record(package).blueprint
    in_file = {Area.cell(sheet, *at): text for sheet in package.sheets for at, text in package.formulas(sheet)}
    assert dict(blueprint.formulas()) == in_file
    assert len({shape.text for shape in blueprint.shapes}) < 300
    size = sum(len(text) for (text,) in package.stored(package.area("excel_nn_blueprint")))
    assert size < 8000 + len(in_file) + 12 * len(blueprint.numbers.places)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("excel_nn_blueprint", lambda text: text[:900] + text[900].swapcase() + "AA" + text[903:]),
        ("excel_nn_blueprint", lambda text: text[:-8]),
        ("excel_nn_blueprint", lambda text: None),
        ("excel_nn_record", lambda text: text.replace("1.1", "1.2")),
        ("excel_nn_record", lambda text: text.replace('"format":4', '"format":2')),
    ],
    ids=["a letter", "cut short", "cleared", "another spec", "passed off as older"],
)
def test_an_altered_record_is_noticed(built, here, name, change):
    package = Package.open(built("layer").path)
    cell = package.area(name)
    with pytest.raises(InputError, match="has been altered"):
        checked(retyped(package, {cell: change(Contents.of(package).values[cell])}))


def test_a_missing_record_is_noticed(built, here):
    with pytest.raises(InputError, match="has been deleted"):
        checked(with_text(Package.open(built("layer").path), "xl/workbook.xml", b"excel_nn_blueprint", b"other"))


@pytest.mark.parametrize("release", [None, "0.1.0", "0.3.0"])
def test_a_lesson_may_gain_cells_inputs_and_results(built, here, monkeypatch, release):
    path = ROOT / "tests" / "released" / release / "layer.xlsx" if release else built("layer").path
    draw, expect = layer_sheets.draw, Layer.expect

    def draw_more(spec, book):
        gain = book.input("gain", 2, Rule(0, 9), "Gain")
        book.page("First", "New", "New", Grid([[gain, book.name("doubled", Cell(2 * gain))]]))
        draw(spec, book)

    monkeypatch.setattr(layer_sheets, "draw", draw_more)
    monkeypatch.setattr(Layer, "expect", lambda self, inputs: expect(self, inputs) | {"doubled": 2 * inputs["gain"]})
    assert excel_nn.check(path, strict=True, time_limit=0).passed
    assert excel_nn.run(excel_nn.build(path, "new.xlsx").path, get="doubled") == {"doubled": 4}


def test_an_older_format_is_held_to_numpy_and_says_what_was_not_compared(here):
    package = Package.open(ROOT / "tests" / "released" / "0.3.0" / "layer.xlsx")
    assert "other cells were not compared" in checked(package, strict=True).notes[0]
    wrong = calculated(with_text(package, package.sheets["Layer"], b"1/(1+EXP", b"1/(2+EXP"))
    assert found(wrong) == [("result", str(next(package.area("outputs").cells())))]


def test_an_older_format_with_inserted_rows_passes(here, libreoffice):
    assert checked(rearranged(libreoffice, Package.open(ROOT / "tests" / "released" / "0.3.0" / "layer.xlsx"))).passed


def test_a_chart_of_the_wrong_column_fails_even_with_a_true_cache(built, here):
    package = Package.open(built("activation").path)
    right, wrong = (plot.series[0].y for plot in read_record(package).blueprint.plots[1:])
    part = "xl/charts/chart2.xml"
    assert found(calculated(with_text(package, part, right.absolute().encode(), wrong.absolute().encode()))) == [
        ("chart", str(right))
    ]


def test_a_false_chart_cache_fails(built, here):
    package = Package.open(built("activation").path)
    ((kind, cell),) = found(with_text(package, "xl/charts/chart2.xml", b">-5.9<", b">5.9<"))
    assert (kind, Contents.of(package).values[package.area(cell)]) == ("chart", -5.9)


def test_manual_calculation_fails(built, here):
    package = Package.open(built("layer").path)
    assert found(with_text(package, "xl/workbook.xml", b"<calcPr ", b'<calcPr calcMode="manual" ')) == [("setting", "")]


@pytest.mark.parametrize(
    ("case", "one", "other"), [("network", "apple", "pear"), ("network", "width, cm", "mass, g"), ("rbf", "x₁", "x₂")]
)
def test_swapped_headings_fail_and_reworded_ones_pass(built, here, case, one, other):
    package = Package.open(built(case).path)
    contents = Contents.of(package)
    texts = {cell: text for cell, text in contents.values.items() if cell.sheet == contents.sheets[0]}
    first, second = (min(cell for cell in texts if texts[cell] == text) for text in (one, other))
    assert sorted(found(calculated(retyped(package, {first: other, second: one})))) == sorted(
        ("label", str(cell)) for cell in (first, second)
    )
    assert found(calculated(retyped(package, {first: "my own word"}))) == []


def test_class_names_swapped_in_a_legend_fail(built, here):
    package, part = Package.open(built("rbf-line").path), "xl/charts/chart1.xml"
    swapped = re.sub(rb"kind ([01])", lambda name: b"kind %d" % (1 - int(name[1])), package.parts[part])
    assert {kind for kind, _ in found(Package(package.parts | {part: swapped}, "book"))} == {"chart"}


@pytest.mark.parametrize(("code", "misleads"), [("0", True), ('"1"', True), ("0.00", False), ("0%", False)])
def test_a_format_that_shows_another_number_is_a_warning(built, here, code, misleads):
    book = openpyxl.load_workbook(built("layer").path)
    cell = next(Package.open(built("layer").path).area("outputs").cells())
    book[cell.sheet][cell.address()].number_format = code
    book.save(buffer := io.BytesIO())
    report = checked(Package.unzip(buffer.getvalue()))
    assert (report.passed, [each.cell for each in report.warnings]) == (True, [str(cell)] * misleads)


def test_decimals_of_number_formats():
    codes = ["0", "#,##0.00", "0.0%", "#,##0,", '[Red]0.0" m2"', ";;;", "yyyy-mm-dd", "_-* #,##0_-;0.00"]
    assert list(map(decimals_shown, codes)) == [0, 2, 3, -3, 1, NO_DIGITS, NO_DIGITS, 0]


@pytest.mark.parametrize(
    ("case", "sheet", "lines", "first", "last"),
    [
        ("activation", "Values", "Rows", 20, 60),
        ("activation", "Values", "Rows", 0, 200),
        ("activation", "Values", "Columns", 1, 2),
        ("activation", "Values", "Columns", 3, 4),
        ("activation", "Activation", "Rows", 5, 6),
        ("layer", "Workings", "Rows", 6, 7),
        ("layer", "Workings", "Rows", 17, 19),
        ("layer", "Workings", "Columns", 3, 4),
    ],
)
def test_hidden_rows_and_columns_pass(built, here, libreoffice, case, sheet, lines, first, last):
    script = f"for n in range({first}, {last}): book.Sheets[{sheet!r}].{lines}.getByIndex(n).IsVisible = False"
    assert found(edited_in(libreoffice, Package.open(built(case).path), script)) == []


def test_a_false_chart_cache_fails_beyond_hidden_rows(built, here, libreoffice):
    script = "for n in range(20, 60): book.Sheets['Values'].Rows.getByIndex(n).IsVisible = False"
    package = edited_in(libreoffice, Package.open(built("activation").path), script)
    part = min(name for name, content in package.parts.items() if "charts/" in name and b">5.9<" in content)
    assert found(with_text(package, part, b">5.9<", b">7<")) == [("chart", "Values!B125")]
    # Stored afresh, the copy has the hidden rows again.
    assert found(calculated(package)) == []


@pytest.mark.parametrize("engines", [[], ["formualizer"], ["libreoffice"]])
@pytest.mark.parametrize(("sheet", "adds_one"), [("Solutions", False), ("Practice", False), ("Solutions", True)])
def test_a_deleted_sheet_fails_by_its_name(built, here, libreoffice, sheet, adds_one, engines):
    script = f"book.Sheets.removeByName({sheet!r})\n"
    script += "book.Sheets.insertNewByName('Mine', 1); book.Sheets['Mine']['A1'].Value = 1" * adds_one
    report = checked(edited_in(libreoffice, Package.open(built("layer").path), script), engines=engines)
    ((problem,),) = report.problems.values()
    assert (report.outcome, problem.message, report.notes) == ("fail", f"the sheet '{sheet}' has been deleted", [])


@pytest.mark.parametrize("error", [InputError("LibreOffice failed to read"), RuntimeError("out of its depth")])
def test_an_engines_error_names_the_file_and_the_next_is_checked(built, here, monkeypatch, error):
    def open_all_but_one(bench, name, package, usual=Bench.open):
        if package.label == "a.xlsx":
            raise error
        return usual(bench, name, package)

    monkeypatch.setattr(Bench, "open", open_all_but_one)
    for name in ("a.xlsx", "b.xlsx"):
        Path(name).write_bytes(built("layer").path.read_bytes())
    first, second = excel_nn.check_all(".", time_limit=0)
    assert first.error.startswith("a.xlsx: ")
    assert str(error) in first.error
    assert second.passed


def test_libreoffice_names_a_sheet_that_it_lacks(built, libreoffice):
    libreoffice.open(Package.open(built("layer").path))
    with pytest.raises(InputError, match="no sheet 'Gone'"):
        libreoffice.read(Area.cell("Gone", 1, 1))


@pytest.mark.parametrize("spelled", [str.upper, " {}\xa0".format, lambda text: text.title().replace(" ", "  ")])
@pytest.mark.parametrize(("case", "one", "other"), [("network", "width, cm", "mass, g"), ("rbf", "x₁", "x₂")])
def test_swapped_headings_fail_in_any_case_and_spacing(built, here, case, one, other, spelled):
    package = Package.open(built(case).path)
    contents = Contents.of(package)
    texts = {cell: text for cell, text in contents.values.items() if cell.sheet == contents.sheets[0]}
    first, second = (min(cell for cell in texts if texts[cell] == text) for text in (one, other))
    swapped = calculated(retyped(package, {first: spelled(other), second: spelled(one)}))
    assert sorted(found(swapped)) == sorted(("label", str(cell)) for cell in (first, second))
    assert found(calculated(retyped(package, {first: spelled(one), second: spelled(other)}))) == []


def test_class_names_swapped_in_a_legend_fail_in_any_case(built, here):
    package, part = Package.open(built("rbf-line").path), "xl/charts/chart1.xml"
    swapped = re.sub(rb"kind ([01])", lambda name: b"Kind  %d" % (1 - int(name[1])), package.parts[part])
    assert {kind for kind, _ in found(Package(package.parts | {part: swapped}, "book"))} == {"chart"}
    assert found(Package(package.parts | {part: package.parts[part].replace(b"kind ", b"Kind ")}, "book")) == []


@pytest.mark.parametrize(("texts", "is_reworded"), [('"No ","YES"', False), ('"Yes","NO "', True)])
def test_messages_swapped_in_a_formula_are_no_rewording_in_any_case(texts, is_reworded):
    cell = Area.cell("Sheet", 1, 1)
    was, now = (Formula("", f"IF(TRUE,{each})", ()) for each in ('"yes","no"', texts))
    assert Change(cell, was, now, False, cell).is_reworded == is_reworded


@pytest.mark.parametrize(
    ("code", "value", "seen"),
    [
        *((code, 0.731, None) for code in ["# ?/?", "# ??/??", "?/???", "# ?/4", "# ??/100", "##0.0E+0", "0.00E-00"]),
        ("# ?/?", 0.02, "0"),
        ("# ?/2", 0.731, "0.5"),
        *((code, 0.731, "-0.731") for code in ["-0.000", r"\-0.000", '"\u2212"0.000', "0.000-", "-General"]),
        *(
            (code, 0.731, None)
            for code in ["0.000;-0.000", '0.000" m-2"', "_-* 0.000_-", "[$-409]0.000", '"x-ray "0.00']
        ),
        *((code, -0.731, None) for code in ["0.000", "0.00;-0.00", "0.00;(0.00)", "0.00;[Red]0.00", "# ?/?"]),
        ("0.000;0.000", -0.731, "0.731"),
        ("0.000;-0", -0.731, "-1"),
        ("0.000;", -0.731, "no number"),
        ("[<0]-0.000;0.000", 0.731, None),
        ("h:mm", 0.731, "no number"),
    ],
)
def test_fractions_signs_and_sections_of_a_format(built, here, code, value, seen):
    package = Package.open(built("layer").path)
    book, cell = openpyxl.load_workbook(built("layer").path), next(package.area("inputs").cells())
    book[cell.sheet][cell.address()].value, book[cell.sheet][cell.address()].number_format = value, code
    book.save(buffer := io.BytesIO())
    messages = [each.message for each in checked(Package.unzip(buffer.getvalue())).warnings]
    assert messages == [f"its format '{code}' shows {value} as {seen}"] * bool(seen)
