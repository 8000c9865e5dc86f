from itertools import islice
from random import Random

import openpyxl
import pytest
from support import ROOT, TEMPLATES, edited_in, opened, quickly

import excel_nn
from excel_nn.lessons import WITH_EXERCISES, exercise_type
from excel_nn.making.specs import Source
from excel_nn.sheet import Grid
from excel_nn.teaching.page import MATCHES, LessonBook
from excel_nn.teaching.practice import draw_practice
from excel_nn.xlsx import Package

OTHER_OPTIONS = [
    ("layer", {"inputs": 3, "nodes": 3}),
    ("rbf", {"scaling": "none"}),
    *(("backprop", {"activation": name}) for name in ("sigmoid", "tanh", "relu")),
]
EXERCISES = [exercise_type(name).of(Source.read(name).settle({}).lesson) for name in WITH_EXERCISES]
EXERCISES += [exercise_type(template)(**options) for template, options in OTHER_OPTIONS]


def test_which_lessons_have_practice(built, here):
    assert [name for name in TEMPLATES if "practice_score" in Package.open(built(name).path).names] == WITH_EXERCISES
    assert "Practice" not in Package.open(excel_nn.build("rbf", data=ROOT / "docs" / "fruit.csv").path).sheets


def test_verdicts_and_score(built, engine):
    book = opened(engine, built("layer").path)
    answers = book.values("practice_answers")
    assert (book.values("practice_verdicts"), book.values("practice_score")) == (["empty"] * 6, [0])
    book.set("practice_blanks", [answers[0], answers[1] + 0.01, round(answers[2], 3), "two", 0, None])
    assert book.values("practice_verdicts") == ["✓ right", "✗ not yet", "✓ right", "✗ not yet", "✗ not yet", "empty"]
    assert book.values("practice_score") + book.values("self_check_code") == [2, MATCHES]
    book.set("practice_set", 2)
    assert book.values("practice_score") == [0]


def test_a_formula_stays_right_on_every_set_and_an_error_is_not_yet(built, here):
    book = openpyxl.load_workbook(built("activation").path)
    sheet = book["Practice"]
    at = {cell.value: sheet.cell(cell.row, cell.column + 1) for row in sheet for cell in row if cell.value}
    at["Argument z (x1)"].value = "={}*({}-{})".format(
        *(at[it].coordinate for it in ("Steepness k", "Signal x1", "Threshold θ"))
    )
    at["Step (x1)"].value = "=1/0"
    book.save("work.xlsx")
    for number in range(1, 7):
        verdicts = quickly(here / "work.xlsx", practice_set=number).values("practice_verdicts")
        assert verdicts[:3] == ["✗ not yet", "empty", "✓ right"]


@pytest.mark.parametrize(("typed_in", "moved_to"), [(0, 2), (3, 5), (5, 0)])
def test_an_answer_that_is_cut_and_pasted_is_judged_where_it_lands(built, libreoffice, typed_in, moved_to):
    package = Package.open(built("layer").path)
    answer = package.stored(package.area("practice_answers"))[moved_to][0]
    script = f"""
blanks = book.NamedRanges.getByName("practice_blanks").ReferredCells
source, target = (blanks.getCellByPosition(0, row) for row in ({typed_in}, {moved_to}))
source.Value = {answer}
blanks.Spreadsheet.moveRange(target.CellAddress, source.RangeAddress)
"""
    saved = edited_in(libreoffice, package, script)
    verdicts = saved.stored(saved.area("practice_verdicts"))
    assert verdicts == [["✓ right" if row == moved_to else "empty"] for row in range(6)]


@pytest.mark.parametrize("exercise", EXERCISES, ids=repr)
def test_variants_are_hand_friendly_and_have_no_ties(exercise):
    for givens in islice(exercise.variants(Random(5)), 20):
        answers = exercise.answers(givens)
        assert all(abs(value) < 30 and round(value, 2) == value for value in givens.values())
        assert all(abs(margin) > 0.02 for margin in exercise.margins(givens, answers))
        assert all(abs(value) > 0.02 for name, value in answers.items() if name not in exercise.may_repeat())


@pytest.mark.parametrize("exercise", EXERCISES[-3:], ids=repr)
def test_the_gradients_asked_for_agree_with_finite_differences(exercise):
    givens = next(exercise.variants(Random(1)))
    for weight, task in (
        ("weight_h1_y", "outer_gradient"),
        ("weight_in1_h1", "inner_gradient"),
        ("weight_b_h2", "delta_2"),
    ):
        above, below = (exercise.answers(givens | {weight: givens[weight] + nudge})["loss"] for nudge in (1e-6, -1e-6))
        assert exercise.answers(givens)[task] == pytest.approx((above - below) / 2e-6, abs=1e-7)


def test_practice_follows_a_lesson_that_has_no_chart():
    book = LessonBook()
    book.page("Lesson", "A title", "A summary", Grid([["text"]]))
    draw_practice(book, EXERCISES[0])
    assert [sheet.name for sheet in book.sheets] == ["Lesson", "Practice", "Solutions"]


def test_an_exercise_whose_answers_always_coincide_says_which():
    class Twins(exercise_type("activation")):
        def answers(self, given):
            return super().answers(given) | {"argument": 7.0, "slope_1": 7.0}

    with pytest.raises(ValueError, match="slope_1 equals argument, but is not listed in may_repeat"):
        next(Twins().variants(Random(0)))
