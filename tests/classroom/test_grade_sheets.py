"""Which sheet of a file is marked, and answers that are not in their green cells."""

import json
from itertools import cycle
from pathlib import Path

import openpyxl
import pytest
from classes import KEY, PERFECT, SLIP, class_of, convert, kinds, numbers, statuses
from students import blanks, fill_in, solved

import excel_nn
from excel_nn.lessons import WITH_EXERCISES


def student():
    return json.loads(Path(KEY).read_bytes())["students"][0]


def saved(book, name):
    Path("in").mkdir(exist_ok=True)
    book.save(path := Path("in", f"{name}.xlsx"))
    return path


def solutions_of(lesson):
    return lesson[lesson.defined_names["practice_answers"].value.rpartition("!")[0].strip("'")]


def copy_cells(sheet, book, title):
    copy = book.create_sheet(title)
    for cell in (cell for row in sheet for cell in row if cell.value is not None):
        copy[cell.coordinate] = cell.value
    return copy


def graded():
    return {each.path.name: each for each in excel_nn.grade("in", KEY).hand_ins}


@pytest.mark.parametrize(("template", "lang"), list(zip(WITH_EXERCISES, cycle(["en", "ru", "kk"]), strict=False)))
def test_a_lesson_with_ones_own_code_earns_nothing(built, here, template, lang):
    (handout,) = class_of(1, template, lang=lang)
    for state in ("hidden", "veryHidden", "visible"):
        lesson = openpyxl.load_workbook(built(template, lang).path)
        solutions_of(lesson).sheet_state = state
        lesson.worksheets[0]["A99"] = student()["code"]
        saved(lesson, state)
    own = openpyxl.load_workbook(handout.path)
    copy_cells(solutions_of(lesson), own, "Mine")
    saved(own, "copied")
    assert {name: (each.points, each.to_review, kinds(each)[1:]) for name, each in graded().items()} == {
        "copied.xlsx": (0, 0, ["borrowed_sheets"]),
        **{f"{state}.xlsx": (0, 0, ["no_exercise"]) for state in ("hidden", "veryHidden", "visible")},
    }


@pytest.mark.parametrize("lang", ["en", "kk"])
def test_solutions_that_are_given_ones_own_numbers_earn_nothing_by_themselves(built, here, lang):
    (handout,) = class_of(1)
    solutions = solutions_of(openpyxl.load_workbook(built("layer", lang).path))
    givens = ["C2", "D2", "C5", "D5", "C6", "D6", "N5", "N6"]
    assert all("!" in solutions[address].value for address in givens)
    answers = [cell.coordinate for cell in blanks(solutions)]
    for state in ("hidden", "visible"):
        book = openpyxl.load_workbook(fill_in(handout, [f"=Mine!{it}" for it in answers], Path("work.xlsx")))
        (copy := copy_cells(solutions, book, "Mine")).sheet_state = state
        for address, name in zip(givens, student()["givens"], strict=True):
            copy[address] = f"={name}"
        saved(book, state)
    copy = copy_cells(solutions, book := openpyxl.Workbook(), "Mine")
    for address, value in zip(givens, student()["givens"].values(), strict=True):
        copy[address] = value
    saved(book, "typed")
    found = graded()
    assert [(each.points, each.to_review) for each in found.values()] == [(0, 6)] * 3
    assert "'Mine', which is hidden or is not the student's own" in found["visible.xlsx"].marks[0].reason
    assert "not_the_hand_out" in kinds(found["typed.xlsx"])


@pytest.mark.parametrize("lang", ["en", "ru"])
def test_an_answer_that_rests_on_a_lessons_first_sheet_waits(built, here, lang):
    (handout,) = class_of(1)
    book = openpyxl.load_workbook(fill_in(handout, ["=Mine!A99", *PERFECT[1:]], Path("work.xlsx")))
    lesson = openpyxl.load_workbook(built("layer", lang).path, data_only=True).worksheets[0]
    copy_cells(lesson, book, "Mine")["A99"] = "=input_1*weight_1_1+input_2*weight_1_2"
    saved(book, "a")
    assert [(each.points, each.to_review, kinds(each)) for each in graded().values()] == [(5, 1, ["borrowed_sheets"])]


def test_an_attempt_beside_one_blank_is_not_taken_for_another_in_its_row(here):
    (handout,) = class_of(1)
    beside = blanks(openpyxl.load_workbook(handout.path).active)[2].offset(0, 1).coordinate
    fill_in(handout, [None] * 6, Path("in/a.xlsx"), **{beside: "=1/{sum_1}"})
    assert statuses(graded()["a.xlsx"]) == "empty empty review empty empty empty"


def with_two_attempts(handout, first, second):
    book = openpyxl.load_workbook(fill_in(handout, first, Path("work.xlsx")))
    (copy := book.copy_worksheet(book.active)).title = "Second"
    later = openpyxl.load_workbook(fill_in(handout, second, Path("work.xlsx"))).active
    for cell, entry in zip(blanks(copy), blanks(later), strict=True):
        cell.value = entry.value
    return book


def test_a_hidden_draft_is_passed_over_and_a_choice_is_flagged(built, here, needs_libreoffice):
    (handout,) = class_of(1)
    book = with_two_attempts(handout, SLIP, [*PERFECT[:4], None, None])
    book.active, book.worksheets[0].sheet_state = 1, "hidden"
    lesson = openpyxl.load_workbook(built("layer").path)
    lesson.worksheets[0]["A99"] = student()["code"]
    convert([saved(book, "hidden"), saved(lesson, "lesson")], "ods")
    saved(with_two_attempts(handout, SLIP, PERFECT), "earlier")
    saved(with_two_attempts(handout, PERFECT, PERFECT), "alike")
    found = graded()
    assert {name: (each.points, kinds(each)[1:]) for name, each in found.items()} == {
        "alike.xlsx": (6, []),
        "earlier.xlsx": (6, ["several_copies"]),
        **{f"hidden.{kind}": (4, []) for kind in ("ods", "xlsx")},
        **{f"lesson.{kind}": (0, ["no_exercise"]) for kind in ("ods", "xlsx")},
    }
    assert found["earlier.xlsx"].flags[1].about == "Second"


def test_workings_count_on_a_visible_sheet_and_wait_on_a_hidden_one(here):
    (handout,) = class_of(1)
    for state in ("hidden", "visible"):
        book = openpyxl.load_workbook(fill_in(handout, ["=Solutions!A1", *PERFECT[1:]], Path("work.xlsx")))
        sheet = book.create_sheet("Solutions")
        sheet["A1"], sheet.sheet_state = "=input_1*weight_1_1+input_2*weight_1_2", state
        saved(book, state)
    assert [(each.points, each.to_review) for each in graded().values()] == [(5, 1), (6, 0)]


def test_answers_outside_the_green_cells_go_to_review(here):
    (handout,) = class_of(1)
    for name, down, across in (("beside", 0, 1), ("over the arrows", 0, 2), ("below", 20, 0)):
        sheet = openpyxl.load_workbook(handout.solution).active
        green = [cell.coordinate for cell in blanks(sheet)]
        for address, formula in zip(green, solved(handout), strict=True):
            moved = sheet[address].offset(down, across)
            for other in green:
                formula = formula.replace("$", "").replace(other, sheet[other].offset(down, across).coordinate)
            sheet[address], moved.value = None, formula
        saved(sheet.parent, name)
    sheet = openpyxl.load_workbook(handout.path).active
    for cell, number in zip(blanks(sheet), numbers(handout), strict=True):
        cell.offset(0, 1).value = number
    saved(sheet.parent, "numbers")
    for each in graded().values():
        assert (each.points, each.to_review) == (0, 6)
        assert all(mark.entry and "not in its green cell" in mark.reason for mark in each.marks)


def test_workings_in_the_row_of_an_empty_task_are_no_answer_to_it(here):
    (handout,) = class_of(1)
    beside = blanks(openpyxl.load_workbook(handout.path).active)[-1].offset(0, 3).coordinate
    entries = [f"={beside}+{{input_2}}*{{weight_1_2}}", *PERFECT[1:5], None]
    fill_in(handout, entries, Path("in/a.xlsx"), **{beside: "={input_1}*{weight_1_1}"})
    assert statuses(graded()["a.xlsx"]) == "right right right right right empty"


def test_formulas_without_an_equals_sign_go_to_review(here):
    (handout,) = class_of(1)
    fill_in(handout, [formula[1:] for formula in PERFECT], Path("in/a.xlsx"))
    texts = ["СУММПРОИЗВ(C8:C9;C10:C11)", "2*0,5+3*0,1", "input_1*weight_1_1", "no idea", "n/a", "не знаю"]
    fill_in(handout, texts, Path("in/b.xlsx"))
    first, second = graded().values()
    assert {mark.reason for mark in first.marks} == {"it is a formula typed as text, without ="}
    assert statuses(second) == "review review review wrong wrong wrong"
