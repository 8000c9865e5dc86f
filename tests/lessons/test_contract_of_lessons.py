"""What every workbook is to a reader: plain formulas, no results while an input is bad, a fit to screen and paper."""

import re
import shutil
import subprocess

import openpyxl
import pytest
from support import CASES, TEMPLATES, drawing_of, quickly

import excel_nn
from excel_nn.engines.libreoffice.link import installation
from excel_nn.lessons import lesson_type
from excel_nn.locales import LANGUAGES
from excel_nn.sheet.rules import Options
from excel_nn.teaching.page import BAD_INPUT, INPUTS_CHANGED
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.package import MAIN
from excel_nn.xlsx.styles import cells_styled

LESSONS = [case for case, (template, _) in CASES.items() if not lesson_type(template).is_tool]
every_lesson = pytest.mark.parametrize("case", LESSONS)
every_template = pytest.mark.parametrize("template", TEMPLATES)
every_language = pytest.mark.parametrize("lang", LANGUAGES)

NOT_PLAIN = re.compile(
    r'""|IFERROR|\bIS[A-Z]+\(|\dE-\d|0\.0000|[-+]\d+[-+]\d+(?![\d.*/])|[*/^]1\b(?!\)$)|[-+]0\b(?!\.)'
)
DEVICE = re.compile(r"700|ROUND\(")
# Alone in a cell, a device is what its caption says.
LONE_DEVICE = re.compile(r"MAX\(_cell0,-700\.0\)|ROUND\(_cell0,[\d.]+\)", re.IGNORECASE)


def sheets_of(path):
    """How each sheet was drawn, in the workbook's order."""
    package = Package.open(path)
    drawn = {sheet.name: sheet for sheet in drawing_of(package)[1].sheets}
    return {name: drawn[name] for name in package.sheets if name in drawn}


def faults_of(formula, workings):
    if len("=" + formula.text) > 60:
        yield "too long"
    if NOT_PLAIN.search(formula.text) or (DEVICE.search(formula.shape) and not LONE_DEVICE.fullmatch(formula.shape)):
        yield "not plain"
    if formula.shape.lower() != "_cell0" and any(area.sheet in workings for area in formula.reads):
        yield "reads workings"


@pytest.mark.parametrize(
    ("case", "lang"), [(case, lang) for case in LESSONS for lang in (LANGUAGES if case in TEMPLATES else ["kk"])]
)
def test_a_lessons_formulas_are_plain(built, case, lang):
    """On the first sheet and in training tables, and as shipped on every sheet that is not workings."""
    sheets, faults = sheets_of(path := built(case, lang).path), {}
    first = next(iter(sheets))
    read = [name for name, it in sheets.items() if not it.is_workings and not it.hidden]
    read = [name for name in read if case in TEMPLATES or name == first or name == "Оқыту"]
    for cell, formula in Contents.of(Package.open(path)).formulas.items():
        if cell.sheet in read:
            workings = [
                name for name, it in sheets.items() if it.is_guarded or (it.is_workings and cell.sheet == first)
            ]
            faults |= {(fault, formula.shape): f"{cell}: {formula.text}" for fault in faults_of(formula, workings)}
    assert faults == {}


@pytest.mark.parametrize("lang", LANGUAGES[1:])
@every_template
def test_no_formula_shows_an_english_name(built, template, lang):
    package = Package.open(built(template, lang).path)
    words = {
        word for it in read_record(package).blueprint.shapes for word in re.findall(r'"[^"]*"|[A-Za-z_]\w*', it.text)
    }
    assert words.isdisjoint(package.names)


@pytest.mark.parametrize("case", CASES)
def test_conditional_formats_read_their_own_sheet_only(built, case):
    package = Package.open(built(case).path)
    for part in package.sheets.values():
        for rule in package.xml(part).iterfind(f".//{MAIN}cfRule/{MAIN}formula"):
            formula = re.sub('"[^"]*"', "", rule.text)
            assert "!" not in formula
            assert set(re.findall(r"\w+", formula)).isdisjoint(package.names)


@every_lesson
def test_a_bad_input_hides_every_result_and_empties_the_charts(built, case):
    path = built(case).path
    book, sheets = quickly(path), sheets_of(path)
    package, formulas = book.package, Contents.of(book.package).formulas
    name, entry = next(iter(drawing_of(package)[1].inputs.items()))
    book.set(name, ["two"] * entry.values.size)
    assert book.values("self_check_code") == [BAD_INPUT]
    unseen = {cell for cell, _ in cells_styled(package, lambda style: style.number_format == ";;;")}
    for sheet in (title for title, it in sheets.items() if not it.hidden and not it.is_guarded):
        hidden = set()
        for veil in package.xml(package.sheets[sheet]).iterfind(f"{MAIN}conditionalFormatting/*[@stopIfTrue='1']"):
            switch, value = veil.findtext(f"{MAIN}formula").split("=")
            assert (veil.get("priority"), book.read(Area.parse(switch, sheet))) == ("1", [[int(value)]])
            hidden |= {at for each in veil.getparent().get("sqref").split() for at in Area.parse(each).positions()}
        in_view = [cell for cell in formulas if cell.sheet == sheet and cell not in unseen and cell[1:3] not in hidden]
        # The status line, what the guard itself reads, and the memory of a circle.
        assert all(
            "(" + name + ")" in str(book.read(cell)) or sheets[sheet].is_workings or cell in formulas[cell].reads
            for cell in in_view
        )
    names = [it.name for plot in read_record(package).blueprint.plots for it in plot.series if it.name in formulas]
    assert {book.read(cell)[0][0] for cell in names} <= {"?"}
    plotted = (area for plot in read_record(package).blueprint.plots for it in plot.series for area in (it.x, it.y))
    assert {book.read(cell)[0][0] for area in plotted for cell in area.cells() if cell in formulas} <= {""}


@pytest.mark.parametrize("case", CASES)
def test_workings_come_last(built, case):
    in_order = [sheet.is_workings for sheet in sheets_of(built(case).path).values() if not sheet.hidden]
    assert in_order == sorted(in_order)
    assert not in_order[0]


@pytest.mark.parametrize("lang", ["en", "kk"])
@pytest.mark.parametrize(
    ("case", "name", "number"),
    [
        ("perceptron", "use_bias", 1),
        ("rbf", "comparison", 2),
        ("backprop-wide", "activation", 1),
        ("playground-deep", "data_set", 3),
    ],
)
def test_a_choice_is_a_list_of_words_and_run_takes_their_numbers(built, case, name, number, lang):
    package = Package.open(path := built(case, lang).path)
    rule, area = read_record(package).blueprint.inputs[name].rule, package.area(name)
    assert isinstance(rule, Options)
    lists = openpyxl.load_workbook(path, read_only=False)[area.sheet].data_validations.dataValidation
    assert [it.formula1 for it in lists if area.address() in it.sqref] == ['"' + ",".join(rule.words) + '"']
    word = rule.words[number - int(rule.low)]
    by_number, by_word = (
        excel_nn.run(path, {name: it}, [name, "self_check_code", "self_check"]) for it in (number, word.upper())
    )
    assert by_number == by_word
    assert (by_number[name], by_number["self_check_code"]) == (word, INPUTS_CHANGED)
    with pytest.raises(excel_nn.InputError, match=rule.words[0]):
        excel_nn.run(path, inputs={name: 7})


@every_language
@every_template
def test_the_first_sheet_fits_a_small_window(built, template, lang):
    """A maximised one on a screen of 1366 by 768. A table to paste into may run on."""
    sheet = openpyxl.load_workbook(built(template, lang).path).worksheets[0]
    rows = [*(chart.anchor.to.row for chart in sheet._charts), *(each.max_row for each in sheet.merged_cells)]
    if not lesson_type(template).is_tool:
        rows.append(sheet.max_row)
    points = (
        sheet.row_dimensions[row].height or sheet.sheet_format.defaultRowHeight for row in range(1, max(rows) + 1)
    )
    zoom = sheet.sheet_view.zoomScale / 100
    assert zoom >= 0.75
    assert zoom * sum(points) / 0.75 <= 470
    assert zoom * sum(column.width for column in [*sheet.column_dimensions.values()][:-1]) * 7 <= 1195


@pytest.mark.parametrize("lang", ["en", "ru"])
@every_template
def test_every_sheet_prints_on_numbered_pages_with_its_headings(built, template, lang):
    package = Package.open(built(template, lang).path)
    workbook = package.xml("xl/workbook.xml")
    titled = {int(it.get("localSheetId")) for it in workbook.iterfind(".//*[@name='_xlnm.Print_Titles']")}
    for number, sheet in enumerate(workbook.iter(f"{MAIN}sheet")):
        if sheet.get("state") == "visible":
            root = package.xml(package.sheets[sheet.get("name")])
            assert root.find(f"{MAIN}pageSetup").get("paperSize") == {"en": "1", "ru": "9"}[lang]
            assert "&P" in root.findtext(f".//{MAIN}oddFooter")
            assert (number in titled) == (root.find(f".//{MAIN}pane") is not None)


def test_a_workbook_prints_about_a_page_for_each_sheet(built, tmp_path, needs_libreoffice):
    paths = [shutil.copy(built(template, "ru").path, tmp_path) for template in TEMPLATES]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run([installation()[0], profile, "--convert-to", "pdf", "--outdir", tmp_path, *paths], check=True)
    pages = {it.stem: len(re.findall(rb"/Type ?/Page\b", it.read_bytes())) for it in tmp_path.glob("*.pdf")}
    assert len(pages) == len(TEMPLATES)
    assert all(2 <= count <= (14 if lesson_type(name).is_tool else 8) for name, count in pages.items()), pages
