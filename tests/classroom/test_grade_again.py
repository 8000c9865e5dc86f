"""Late work, another week, and what the teacher has done to a gradebook in between."""

import json
import shutil
from pathlib import Path
from random import Random

import openpyxl
import pytest
from classes import KEY, PERFECT, SLIP, UNUSUAL, class_of, convert, kinds
from students import fill_in
from support import ROOT, cli, edited_in

import excel_nn
from excel_nn import InputError
from excel_nn.xlsx import Package

OLD = ROOT / "tests" / "released" / "0.3.0" / "class"


class Teacher:
    """Edits the first sheet of a gradebook, and saves it."""

    def __init__(self, path="gradebook.xlsx"):
        self.path, self.sheet = path, openpyxl.load_workbook(path).worksheets[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.sheet.parent.save(self.path)

    def cell(self, student, across):
        return next(cell for cell in self.sheet["B"] if cell.value == f"Student {student:02}").offset(0, across)


def points(graded):
    return {each.student[-1]: [mark.points for mark in each.marks] for each in graded.hand_ins}


def letter(student, folder="gradebook-feedback"):
    return Path(folder, f"Student {student:02}.txt").read_text("utf-8")


@pytest.fixture
def handouts(here):
    found = class_of(4)
    for handout, entries in zip(found, (UNUSUAL, SLIP, PERFECT), strict=False):
        fill_in(handout, entries, Path("in", handout.path.name))
    excel_nn.grade("in", KEY)
    fill_in(found[3], PERFECT, Path("late/homework.xlsx"))
    return found


MARKED = {"0": [0.75, 1, 1, 1, 1, 1], "1": [0.5, 1, 1, 1, 1, 1], "2": [1, 0, 1, 1, 1, 1], "3": [1] * 6}


def give_marks():
    with Teacher() as teacher:
        teacher.cell(0, 1).value, teacher.cell(1, 1).value, teacher.cell(2, 2).value = 0.75, "0,5", 0


@pytest.mark.parametrize(("places", "force"), [(["in", "late"], False), (["late"], False), (["in", "late"], True)])
def test_the_teachers_points_survive_late_work_and_reach_the_feedback(handouts, places, force):
    give_marks()
    edited = Path("gradebook.xlsx").read_bytes()
    graded = excel_nn.grade(places, KEY, force=force)
    assert (points(graded), graded.missing) == (MARKED, [])
    assert (graded.set_aside / "gradebook.xlsx").read_bytes() == edited
    assert "Points: 5.75 of 6\n" in letter(0)
    assert "marked by your teacher (0.75)" in letter(0)
    again = excel_nn.grade(["in", "late"], KEY)
    assert (points(again), again.set_aside) == (MARKED, None)
    assert excel_nn.run("gradebook.xlsx", get=["totals"])["totals"] == [5.75, 5.5, 5, 6]


def test_points_survive_sorting_in_libreoffice_and_hand_ins_saved_again(handouts, libreoffice):
    give_marks()
    script = """
import uno
names = book.NamedRanges.getByName("students").ReferredCells
at, sheet = names.RangeAddress, names.Spreadsheet
field, option = (uno.createUnoStruct("com.sun.star." + it) for it in ("table.TableSortField", "beans.PropertyValue"))
option.Name, option.Value = "SortFields", uno.Any("[]com.sun.star.table.TableSortField", (field,))
sheet.getCellRangeByPosition(at.StartColumn, at.StartRow, at.StartColumn + 12, at.EndRow).sort((option,))
sheet.Columns.insertByIndex(at.StartColumn + 3, 1)
sheet.Name = "Week 1"
"""
    saved = edited_in(libreoffice, Package.open(Path("gradebook.xlsx")), script)
    assert saved.stored(saved.area("students"))[0] == ["Student 02"]
    Path("gradebook.xlsx").write_bytes(saved.zip())
    Path("in").rename("first")
    convert(sorted(Path("first").iterdir()), "ods", "moved")
    assert points(excel_nn.grade(["moved", "late"], KEY, lang="kk")) == MARKED


def test_any_points_in_any_order_of_rows_come_back(handouts):
    luck, expected = Random(1), points(excel_nn.grade("late", KEY))
    for lang in ("ru", "kk", "en"):
        with Teacher() as teacher:
            for _ in range(6):
                student, task, given = luck.randrange(4), luck.randrange(6), luck.choice([0, 0.25, 1, 2, "?"])
                teacher.cell(student, task + 1).value = given
                expected[str(student)][task] = None if given == "?" else given
            lines = [teacher.sheet[teacher.cell(student, 0).row] for student in range(4)]
            for line, values in zip(lines, luck.sample([[it.value for it in line] for line in lines], 4), strict=True):
                for cell, value in zip(line, values, strict=True):
                    cell.value = value
        assert points(excel_nn.grade(luck.choice(["in", "late"]), KEY, lang=lang)) == expected


def test_points_for_an_answer_that_has_changed_are_not_kept(handouts):
    fill_in(handouts[0], ["=M20", *PERFECT[1:]], Path("in/Student 00.xlsx"), M20="=NEURON(M21)", M21=1)
    excel_nn.grade("in", KEY)
    give_marks()
    fill_in(handouts[0], ["=M20", *PERFECT[1:]], Path("in/Student 00.xlsx"), M20="=NEURON(M21)", M21=2)
    fill_in(handouts[1], PERFECT, Path("in/Student 01.xlsx"))
    fill_in(handouts[2], [*PERFECT[:5], None], Path("in/Student 02.xlsx"))
    for _ in range(2):
        graded = excel_nn.grade("in", KEY)
        assert points(graded) == {"0": [None, 1, 1, 1, 1, 1], "1": [1] * 6, "2": [1, 0, 1, 1, 1, 0]}
        assert [[flag.about for flag in each.flags] for each in graded.hand_ins] == [["1 (0.75)"], ["1 (0.5)"], []]


def test_notes_stay_with_their_students_and_the_rest_is_set_aside(handouts):
    with Teacher() as teacher:
        teacher.cell(1, 12).value, teacher.cell(2, 7).value, teacher.cell(3, 14).value = "see me", 4, "ill"
        teacher.sheet.parent.create_sheet("Plan")["A1"] = "revise"
    result = cli("grade", "late", "--key", KEY)
    assert f"are in {Path('gradebook-earlier/1')}." in result.stdout
    assert openpyxl.load_workbook("gradebook-earlier/1/gradebook.xlsx")["Plan"]["A1"].value == "revise"
    with Teacher() as teacher:
        assert [teacher.cell(student, 12).value for student in range(4)] == [None, "see me", "Total: 4", "ill"]
    graded = json.loads(cli("grade", "in", "--key", KEY, "--json").stdout)
    assert [each["note"] for each in graded["hand_ins"]] == ["", "see me", "Total: 4", "ill"]
    assert "see me" not in letter(1)


def test_a_deleted_row_is_forgotten_and_a_table_that_cannot_be_read_is_refused(handouts):
    with Teacher() as teacher:
        teacher.cell(0, 1).value = "good"
    with pytest.raises(InputError, match=r"Marks!C\d+ holds no number"):
        excel_nn.grade("late", KEY)
    with Teacher() as teacher:
        name = teacher.cell(0, 0)
        name.value, name.offset(0, 1).value, name.offset(0, 10).value = "Somebody", 1, "paper"
    with pytest.raises(InputError, match="whose row is 'Somebody'"):
        excel_nn.grade("late", KEY)
    with Teacher() as teacher:
        for cell in teacher.sheet[name.row]:
            cell.value = None
        teacher.cell(1, 0).value = "Retyped"
    graded = excel_nn.grade("late", KEY)
    assert (list(points(graded)), graded.missing) == (["1", "2", "3"], ["Student 00"])


def test_an_edited_letter_stays_until_its_marks_change(handouts):
    path = Path("gradebook-feedback/Student 00.txt")
    path.write_text("Well done!\n" + letter(0), "utf-8")
    excel_nn.grade("late", KEY)
    assert letter(0).startswith("Well done!")
    give_marks()
    with pytest.raises(InputError, match=r"Student 00\.txt: it has been edited"):
        excel_nn.grade("late", KEY)
    graded = excel_nn.grade("late", KEY, force=True)
    assert letter(0, graded.set_aside / "gradebook-feedback").startswith("Well done!")
    assert "5.75" in letter(0)


def files_under(*places):
    return {
        path: path.read_bytes() for place in places for path in (Path(place), *Path(place).rglob("*")) if path.is_file()
    }


@pytest.fixture
def week2(handouts):
    fill_in(excel_nn.assign("layer", "roster.txt", "week2").handouts[1], PERFECT, Path("in2/a.xlsx"))
    return "in2", "week2-key.json"


def test_another_week_gets_a_gradebook_of_its_own(week2):
    first = files_under("gradebook.xlsx", "gradebook-feedback")
    for _ in range(2):
        assert "Wrote week2-gradebook.xlsx" in cli("grade", week2[0], "--key", week2[1]).stdout
    assert files_under("gradebook.xlsx", "gradebook-feedback") == first
    assert [path.name for path in Path("week2-gradebook-feedback").iterdir()] == ["Student 01.txt"]
    assert excel_nn.grade("late", KEY).gradebook == Path("gradebook.xlsx")


def test_another_week_into_a_named_gradebook_is_refused_or_sets_it_aside(week2):
    first = files_under("gradebook.xlsx", "gradebook-feedback")
    with pytest.raises(InputError, match="not this key's gradebook"):
        excel_nn.grade(*week2, "gradebook.xlsx")
    graded = excel_nn.grade(*week2, "gradebook.xlsx", force=True)
    assert files_under(graded.set_aside) == {graded.set_aside / path: content for path, content in first.items()}
    assert [path.name for path in graded.feedback.iterdir()] == ["Student 01.txt"]


def test_feedback_whose_gradebook_was_moved_away_is_set_aside(week2):
    Path("gradebook.xlsx").rename("week1.xlsx")
    graded = excel_nn.grade(*week2)
    assert [path.name for path in graded.feedback.iterdir()] == ["Student 01.txt"]
    assert len(files_under(graded.set_aside)) == 3


@pytest.fixture
def old_class(here):
    """Graded by 0.3.0, in Russian: an unusual formula, a slip, all right, and a last task left empty."""
    shutil.copytree(OLD, here, dirs_exist_ok=True)
    Path("gradebook.work").rename("gradebook.xlsx")
    Path("key.json").rename(KEY)
    return class_of(5)


@pytest.mark.parametrize("places", [["in", "late"], ["late"]])
def test_the_teachers_points_in_a_gradebook_of_an_earlier_release(old_class, places):
    fill_in(old_class[4], PERFECT, Path("late/homework.xlsx"))
    give_marks()
    with Teacher() as teacher:
        teacher.cell(3, 6).value = 0.25
    graded = excel_nn.grade(places, KEY)
    assert points(graded) == MARKED | {"3": [1, 1, 1, 1, 1, 0.25], "4": [1] * 6}
    assert [kinds(each) for each in graded.hand_ins] == [["not_regraded"] * ("in" not in places)] * 4 + [[]]
    assert "5,75" in letter(0)


def test_changed_answers_and_another_week_beside_a_gradebook_of_an_earlier_release(old_class):
    give_marks()
    for handout in excel_nn.assign("layer", "roster.txt", "week2").handouts:
        fill_in(handout, [1.5, 2.5, *PERFECT[2:]], Path("in2", handout.path.name))
    assert excel_nn.grade("in2", "week2-key.json").gradebook == Path("week2-gradebook.xlsx")
    for student in (1, 3):
        fill_in(old_class[student], PERFECT, Path(f"in/Student {student:02}.work"))
    graded = excel_nn.grade("in", KEY)
    assert points(graded) == MARKED | {"1": [1] * 6}
    assert [kinds(each) for each in graded.hand_ins] == [[], ["points_not_kept"], [], []]
