import os
from pathlib import Path

import pytest
from support import also_through_xlwings, calculated, one_sheet, tampered

import excel_nn
from excel_nn import InputError
from excel_nn.engines import OpenBook, start
from excel_nn.sheet import Book, Cell, Cells, Grid, phrase
from excel_nn.sheet.formula import Call
from excel_nn.sheet.functions import MATCH, MAX, OFFSET
from excel_nn.xlsx import CellError


def with_result(formula, values=(1, 7, 3)):
    book = Book()
    given = book.name("given", Cells.column(values))
    return calculated(one_sheet(Grid([*given.rows, [book.name("result", Cell(formula(given)))]]), book))


@also_through_xlwings
def test_a_planted_stale_value_is_not_trusted(engine):
    package = tampered(with_result(lambda given: given[0] + given[0]), "result", lambda value: "999", tag="v")
    assert package.stored(package.area("result")) == [[999]]
    assert OpenBook(engine, package).values("result") == [2]


@also_through_xlwings
def test_offset_follows_match(engine):
    book = OpenBook(engine, with_result(lambda given: OFFSET(given, MATCH(MAX(given), given, 0) - 1, 0, 1, 1)))
    assert book.values("result") == [7]
    book.set("given", [1, 2, 9])
    assert book.values("result") == [9]


@also_through_xlwings
def test_numbers_text_and_blanks_can_be_set_and_read(engine):
    book = OpenBook(engine, with_result(lambda given: given[0] * 1))
    book.set("given", [1e-20, "=1+1", None])
    assert book.values("given") == [1e-20, "=1+1", None]
    assert book.values("result") == [1e-20]


@also_through_xlwings
def test_a_cell_that_the_file_leaves_empty_is_blank(engine):
    book = OpenBook(engine, with_result(lambda given: given[1] + 1, values=(1, None, 3)))
    assert book.values("given") + book.values("result") == [1, None, 3, 1]


@also_through_xlwings
def test_an_error_is_told_apart_from_a_number(engine):
    book = OpenBook(engine, with_result(lambda given: 1 / (given[0] - 1)))
    assert [(str(cell), error) for cell, error in book.errors()] == [("Sheet!B4", CellError("#DIV/0!"))]


@also_through_xlwings
def test_an_unknown_function_is_an_error(engine):
    assert OpenBook(engine, with_result(lambda given: Call("NOSUCH", given))).values("result") == [CellError("#NAME?")]


@also_through_xlwings
def test_text_that_looks_like_a_reference_is_left_alone(engine):
    package = with_result(lambda given: phrase("B1 given {value}", value=given[1]))
    assert OpenBook(engine, package).values("result") == ["B1 given 7"]


def test_the_russian_locale_is_really_in_force(russian_libreoffice):
    package = with_result(lambda given: phrase("is {half}", half=given[0] / 2))
    assert OpenBook(russian_libreoffice, package).values("result") == ["is 0,5"]


def test_an_unknown_engine_is_refused_by_name():
    with pytest.raises(InputError, match="Did you mean 'formualizer'"):
        start("formulizer")


def test_libreoffice_leaves_no_process_and_no_profile(needs_libreoffice):
    with start("libreoffice") as engine:
        folder, launcher = engine.application.folder, engine.application.launcher
        assert OpenBook(engine, with_result(lambda given: given[1] * 2)).values("result") == [14]
        assert folder.exists()
    assert launcher.poll() is not None
    assert not folder.exists()
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        assert not process.exists() or os.fsencode(folder.name) not in process.read_bytes()


@pytest.mark.parametrize("template", ["rbf", "sigmoid-autofit"])
def test_check_and_run_work_through_xlwings(built, mock_excel, template):
    path = built(template).path
    assert excel_nn.check(path, ["excel"], time_limit=0).problems == {"excel": []}
    assert excel_nn.run(path, get=["self_check_code"], engine="excel") == {"self_check_code": 0}
    assert mock_excel.running == []
