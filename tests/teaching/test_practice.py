import io
import re
from itertools import islice
from pathlib import Path
from random import Random
from typing import get_args

import openpyxl
import pytest
from students import blanks
from support import ROOT, TEMPLATES, edited_in, opened, quickly

import excel_nn
from excel_nn.classroom.wording import tasks_of
from excel_nn.classroom.worksheet import draw_worksheet
from excel_nn.lessons import WITH_EXERCISES, exercise_type
from excel_nn.locales import LANGUAGES, speaking
from excel_nn.making.specs import Source
from excel_nn.sheet import Grid
from excel_nn.sheet.writing import write
from excel_nn.teaching.mistakes import Mistake, wording
from excel_nn.teaching.page import MATCHES, LessonBook
from excel_nn.teaching.practice import SETS, draw_practice
from excel_nn.teaching.symbols import circled
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.ours import BLANKS, blanks_behind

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
    book.set("practice_blanks", [answers[0], answers[1] + 0.01, round(answers[2], 3), "1/2", 0, None])
    expected = ["✓ right", "✗ not yet", "✓ right", "✗ = missing?", "… first do ②", "empty"]
    assert book.values("practice_verdicts") == expected
    assert book.values("practice_score") + book.values("self_check_code") == [2, MATCHES]
    book.set("practice_set", 2)
    assert book.values("practice_score") == [0]


@pytest.mark.parametrize("template", WITH_EXERCISES)
def test_run_fills_in_the_green_cells_in_the_order_of_the_tasks(built, here, template):
    answers = excel_nn.run(built(template).path, get="practice_answers")["practice_answers"]
    names = ["practice_blanks", "practice_verdicts", "practice_score"]
    typed, count = [*answers[:-1], None], len(answers) - 1
    found = excel_nn.run(built(template).path, {"practice_blanks": typed}, names, output="done.xlsx")
    assert list(found.values()) == [typed, ["✓ right"] * count + ["empty"], count]
    green = blanks(openpyxl.load_workbook("done.xlsx", data_only=True)["Practice"])
    assert [cell.value for cell in green] == pytest.approx(typed)
    assert [cell.offset(0, 1).value for cell in green] == found["practice_verdicts"]


class Pupil:
    """Starts from the worked solution. In an entry, {3} is the address of the third blank, and {right} its solution."""

    def __init__(self, path):
        self._path, book = path, openpyxl.load_workbook(path)
        green, solved = blanks(book["Practice"]), blanks(book["Solutions"])
        self._addresses, down = [None, *(cell.coordinate for cell in green)], green[0].row - solved[0].row
        self.right = [re.sub(r"(?<=[A-Z$])\d+", lambda row: str(int(row[0]) + down), it.value) for it in solved]

    def tries(self, entries):
        book = openpyxl.load_workbook(self._path)
        for number, (cell, right) in enumerate(zip(blanks(book["Practice"]), self.right, strict=True), 1):
            entry = entries.get(number, right)
            cell.value = entry and entry.format(*self._addresses, right=right)
        book.save("work.xlsx")
        return quickly(Path("work.xlsx"))


def on_every_set(book):
    for number in range(1, SETS + 1):
        book.set("practice_set", number)
        yield book.values("practice_verdicts")


@pytest.mark.parametrize("template", WITH_EXERCISES)
def test_the_solution_is_right_on_every_set_and_a_slip_is_blamed_once(built, here, template):
    pupil = Pupil(built(template).path)
    assert {verdict for each in on_every_set(pupil.tries({})) for verdict in each} == {"✓ right"}
    first = {"activation": 3, "perceptron": 4}.get(template, 1)
    for verdicts in on_every_set(pupil.tries({first: "{right}+0.37"})):
        assert verdicts.pop(first - 1) == "✗ not yet"
        assert {it for it in verdicts if "waits" not in it} <= {"✓ right", f"↳ follows from {circled(first)}"}
        assert f"↳ follows from {circled(first)}" in verdicts


@pytest.mark.parametrize(
    ("task", "entry", "verdict", "advice"),
    [
        (6, "=1/1+EXP(-{5})", "✗ brackets?", "⑥ The whole divisor needs brackets"),
        (6, "=1/(1+EXP({5}))", "✗ minus sign?", "⑥ A minus sign"),
        (6, "1/(1+EXP(-{5}))", "✗ = missing?", "⑥ This is text"),
        (1, "=C5*C7+D5*D7", "✗ bias?", "① The last term"),
        (13, "={9}*X1", "✗ not yet", "⑬ The formula gives no number"),
    ],
)
def test_the_usual_mistakes_are_named(built, here, task, entry, verdict, advice):
    book = Pupil(built("backprop").path).tries({task: entry})
    for verdicts in on_every_set(book):
        assert [each for each in verdicts if each[0] == "✗"] == [verdicts[task - 1]] == [verdict]
    assert any(str(value).startswith(advice) for row in book.read(book.package.extent("Practice")) for value in row)


@pytest.mark.parametrize(
    ("template", "entries", "unearned"),
    [
        ("activation", {1: "=IF(X1>=C4,1,0)"}, [1]),
        ("activation", {2: "=IF(X2>=C4,1,0)"}, [2]),
        ("activation", {1: "=X1"}, [1]),
        ("activation", {1: "=Q40", 2: "=Q40"}, [1, 2]),
        ("activation", {1: "=IF(Q40>=C4,1,0)", 2: "=IF(Q41>=C4,1,0)"}, [1, 2]),
        ("perceptron", {2: "=X1", 9: "=IF(X1*W1+X2*W2>=C5,1,0)"}, [2, 9]),
        ("perceptron", {1: "=Q40", 8: None}, [2, 3, 9]),
        ("rbf", {12: None, 13: None}, [14]),
    ],
)
def test_an_empty_reference_earns_no_tick(built, here, template, entries, unearned):
    for verdicts in on_every_set(Pupil(built(template).path).tries(entries)):
        assert "✓ right" not in [verdicts[task - 1] for task in unearned]


def test_answers_that_were_rounded_on_the_way_are_right(built):
    book = quickly(built("rbf").path)
    answers = book.values("practice_answers")
    givens = next(exercise_type("rbf")(scaling="unit").variants(Random(0)))
    u1, u2 = answers[1] + 0.0009, answers[2] + 0.0009
    z = (givens["sample_1_1"] * u1 + givens["sample_1_2"] * u2 - 1) / givens["sigma"] ** 2
    book.set("practice_blanks", [answers[0], u1, u2, z, *answers[4:]])
    assert abs(z - answers[3]) > 0.001
    assert book.values("practice_score") == [14]


def test_the_status_line_is_empty_unless_the_workbook_is_in_trouble(built):
    book, line = quickly(built("layer").path, inputs=[2, 3]), Area.parse("Practice!B3")
    assert book.read(line) == [[""]]
    book.set("practice_set", "two")
    assert book.read(line)[0][0].startswith("Not about your answers: Set of numbers")
    assert list(book.errors()) == []


@pytest.mark.parametrize(("typed_in", "moved_to"), [(0, 2), (2, 0), (0, 1), (3, 5), (5, 0)])
def test_an_answer_that_is_cut_and_pasted_is_judged_where_it_lands(built, libreoffice, typed_in, moved_to):
    package = Package.open(built("layer").path)
    answer, green = package.stored(package.area("practice_answers"))[moved_to][0], blanks_behind(package, BLANKS)
    script = f"""
sheet = book.Sheets["Practice"]
source, target = sheet["{green[typed_in].address()}"], sheet["{green[moved_to].address()}"]
source.Value = {answer}
sheet.moveRange(target.CellAddress, source.RangeAddress)
sheet.Rows.insertByIndex({green[0].top - 1}, 1)
sheet.Columns.insertByIndex({green[0].left - 1}, 1)
"""
    saved = edited_in(libreoffice, package, script)
    verdicts = saved.stored(saved.area("practice_verdicts"))
    assert verdicts == [["✓ right" if row == moved_to else "empty"] for row in range(6)]
    assert blanks_behind(saved, BLANKS) == [Area.cell(it.sheet, it.top + 1, it.left + 1) for it in green]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("exercise", EXERCISES, ids=repr)
def test_each_picture_is_plain_and_fits_a_small_screen(exercise, lang):
    with speaking(lang):
        book = LessonBook(shows_names=False)
        book.page("Lesson", "A title", "A summary", Grid([[book.status, book.status_code, book.guard]]))
        draw_practice(book, exercise)
        packages = [write(each).package for each in (book, draw_worksheet(exercise, is_solved=True)[0])]
        texts = [task.label for task in tasks_of(exercise).values()]
        texts += [text for mistake in get_args(Mistake) for text in wording(mistake)]
    lesson, hand_out = (openpyxl.load_workbook(io.BytesIO(each.zip())) for each in packages)
    _first, practice, solutions, _verdicts = lesson
    cells = [cell for sheet in (practice, solutions, hand_out.active) for row in sheet for cell in row if cell.value]
    texts += [str(cell.value) for cell in cells if cell.data_type != "f"]
    assert [text for text in texts if re.search(r"[A-Za-z]\d", text)] == []
    for formula in (cell.value for cell in cells if cell.data_type == "f"):
        assert len(formula) <= 60
        assert re.fullmatch(r"='[^']+'![$\w]+", formula) or not re.search("[!_a-z]|MIN|ROUND|IFERROR|ABS", formula)
    assert min(sheet.sheet_view.zoomScale for sheet in (practice, hand_out.active)) >= 80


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
    assert [sheet.name for sheet in book.sheets] == ["Lesson", "Practice", "Solutions", "Verdicts"]


def test_an_exercise_whose_answers_always_coincide_says_which():
    class Twins(exercise_type("activation")):
        def answers(self, given):
            return super().answers(given) | {"argument": 7.0, "slope_1": 7.0}

    with pytest.raises(ValueError, match="slope_1 equals argument, but is not listed in may_repeat"):
        next(Twins().variants(Random(0)))
