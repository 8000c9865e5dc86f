import json
import re
import shutil
import subprocess
import unicodedata
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from students import blanks, fill_in
from support import cli

import excel_nn
from excel_nn import InputError
from excel_nn.checking.portability import lint
from excel_nn.classroom.enrolling import enrol
from excel_nn.classroom.file_names import FileNames
from excel_nn.classroom.key import Key
from excel_nn.lessons import WITH_EXERCISES
from excel_nn.tables.roster import Pupil, read_roster
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents


def assigned(*lines, template="layer", **options):
    Path("roster.csv").write_text("\n".join(lines), "utf-8")
    return excel_nn.assign(template, "roster.csv", "out", **options)


def variants():
    return [
        (each["name"], each["code"], each["givens"])
        for each in json.loads(Path("out-key.json").read_bytes())["students"]
    ]


@pytest.mark.parametrize("template", WITH_EXERCISES)
def test_no_part_of_a_hand_out_holds_an_answer_or_another_student(here, template):
    first, second = assigned("Student One", "Student Two", template=template).handouts
    (_, _, givens), (_, other_code, _) = variants()
    solution, package = Contents.of(Package.open(first.solution)), Package.open(first.path)
    answers = [solution.values[cell] for cell in solution.formulas]
    text = b" ".join(package.parts.values()).decode()
    assert not any(
        secret in text for secret in ("Student Two", other_code, "<f>", "<f ", 'state="hidden"', 'hidden="1"', "seed")
    )
    assert not any(formula.text in text for formula in solution.formulas.values())
    assert len(package.sheets) == 1
    assert not any(re.search("chart|drawing|comment", part) for part in package.parts)
    # Every number in any cell is a given, and no other part holds an answer's digits.
    numbers = [value for value in Contents.of(package).values.values() if not isinstance(value, str)]
    assert sorted(numbers) == sorted(givens.values())
    assert not any(f"{abs(answer):.12f}"[:7] in text for answer in answers if round(answer, 5) != answer)
    assert {cell.value for cell in blanks(openpyxl.load_workbook(first.path).active)} == {None}
    # Nothing else tells two students' files apart, so nothing else can depend on their numbers.
    other = Package.open(second.path)
    differing = {part for part in package.parts if package.parts[part] != other.parts[part]}
    assert differing == {"xl/worksheets/sheet1.xml", "docProps/custom.xml"}
    assert sorted(path.name for path in Path("out").iterdir()) == ["Student One.xlsx", "Student Two.xlsx"]


def test_hand_outs_solutions_and_gradebooks_are_valid_and_portable(here):
    if not (validator := shutil.which("ooxml-validator")):
        pytest.skip("ooxml-validator is not on the PATH")
    (handout,) = assigned("=1+1", template="backprop", lang="kk").handouts
    for path in (handout.path, handout.solution, excel_nn.grade(handout.solution, "out-key.json").gradebook):
        assert json.loads(subprocess.run([validator, path], capture_output=True, text=True).stdout)["errors"] == []
        assert lint(Package.open(path)) == []
        assert excel_nn.check(path).passed
        assert "=1+1" in Contents.of(Package.open(path)).values.values()


def test_a_longer_roster_leaves_earlier_variants_and_files_as_they_were(here):
    first = assigned("Name,Group", "Twin,7A", "Solo,7A", "Gone,7A")
    before, files = variants(), [each.path.read_bytes() for each in first.handouts]
    second = assigned("Name,Group", "New,7B", "Twin,7B", "solo,7B", "Twin,7A")
    assert [each[1:] for each in variants()[:3]] == [each[1:] for each in before]
    assert first.handouts[0].path.read_bytes() == files[0]
    assert [(each.path.stem, each.is_new) for each in second.handouts] == [
        ("Twin", False),
        ("Solo", False),
        ("New", True),
        ("Twin (2)", True),
    ]
    assert second.left == ["Gone"]
    assert len({str(givens) for _, _, givens in variants()}) == 5


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        (["Name,ID", "Twin,101"], ["Name,ID", "Twin,102"], False),
        (["Name,Student number", "Twin,101"], ["Name,Student number,Group", "Twin,102,7A"], False),
        (["Name,E-mail,Group", "Twin,a@example.org,7A"], ["Name,E-mail,Group", "Twin,b@example.org,7A"], False),
        (["Identifier,Name", "Participant 1,Twin"], ["Identifier,Name", "Participant 2,Twin"], False),
        (["Name,ID,Group", "Twin,0101,7A"], ["Name,ID,Group", "Twin,101,7B"], True),
        (["Name,Group", "Twin,7A"], ["Name,ID,Group", "Twin,101,7A"], True),
        (["Name,E-mail", "Twin,a@example.org"], ["Name,ID", "Twin,101"], True),
        (["Name,ID", "Twin,101"], ["Twin"], True),
    ],
)
def test_a_namesake_with_another_id_is_another_student(here, before, after, is_same):
    (first,) = assigned(*before).handouts
    earlier, second = variants(), assigned(*after)
    assert (variants()[0], len(variants())) == (earlier[0], 1 if is_same else 2)
    assert second.left == ([] if is_same else [f"Twin ({first.identifier})"])


@given(st.lists(st.lists(st.integers(101, 104), min_size=1, unique=True), min_size=1, max_size=4))
def test_each_id_keeps_its_code_through_any_rosters(rosters):
    key, codes = Key(template="activation", options={}, lang="en", students=[]), {}
    for group, ids in enumerate(rosters):
        pupils = [Pupil("Twin", f"{each} 7-{group}", personal_id=str(each)) for each in ids]
        enrol(key, pupils, Path("roster.csv"), lang_is_given=False)
        now = {student.identifier[:3]: student.code for student in key.students}
        assert codes.items() <= now.items() and len(now) == len(key.students)
        codes = now


NOTES = ["Week 3", "Remember to bring the laptops on Friday morning"]
HEADED, BARE = ["Name", "Aa Bb", "Cc Dd"], ["Aa Bb", "Cc Dd"]


def roster_of(*sheets):
    book = openpyxl.Workbook(write_only=True)
    for number, lines in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Tab {number}")
        for line in lines:
            sheet.append([line])
    book.save("roster.xlsx")
    return Path("roster.xlsx")


@pytest.mark.parametrize("sheets", [(NOTES, HEADED), (HEADED, NOTES), ([], BARE)])
def test_the_class_list_is_found_among_other_sheets(here, sheets):
    assert [pupil.name for pupil in read_roster(roster_of(*sheets)).pupils] == BARE


@pytest.mark.parametrize("sheets", [(NOTES, BARE), (HEADED, HEADED), (["Students", NOTES[1]], BARE)])
def test_a_choice_between_sheets_is_the_teachers(here, sheets):
    with pytest.raises(InputError, match=r"which sheet .* --sheet with one of: Tab 1, Tab 2"):
        read_roster(roster_of(*sheets))
    result = cli("assign", "layer", "--roster", "roster.xlsx", "-o", "out", "--sheet", "tab 2")
    assert "Read from the sheet: Tab 2\n  New: Aa Bb, Cc Dd\n" in result.stdout


def test_a_hand_out_that_was_worked_in_is_kept(here):
    (handout,) = assigned("Solo").handouts
    work = fill_in(handout, [1] * 6, handout.path).read_bytes()
    assert [each.kept for each in assigned("Solo", "New").handouts] == [True, False]
    assert handout.path.read_bytes() == work


def test_what_would_lose_or_leak_a_key_is_refused(here):
    with pytest.raises(InputError, match="students would find it"):
        assigned("Solo", key="out/../out/key.json")
    assigned("Solo")
    before = variants()
    with pytest.raises(InputError, match="another exercise"):
        assigned("Solo", template="rbf")
    with pytest.raises(InputError, match="Name their key"):
        assigned("Solo", key="other.json")
    with pytest.raises(InputError, match="not a key"):
        assigned("Solo", key="roster.csv")
    with pytest.raises(InputError, match="has no exercise"):
        assigned("Solo", template="playground")
    assert variants() == before


def test_awkward_names_give_safe_distinct_files_and_stay_text(here):
    names = [
        "../x",
        "CON",
        "=1+1",
        "con.txt",
        "Әли",
        "әли",
        "李",
        "a/b",
        "a\\b",
        "...",
        "*",
        "Я" * 150,
        "#N/A",
        "_x0041_",
    ]
    handouts = assigned("Name", *names).handouts
    assert {each.path.parent for each in handouts} == {Path("out")}
    assert len({path.name.casefold() for path in Path("out").iterdir()}) == len(names)
    assert [each.path.stem for each in handouts[:3]] == ["x", "CON_", "1 1"]
    for name, each in zip(names, handouts, strict=True):
        package = Package.open(each.path)
        assert Contents.of(package).values[package.area("student_name")] == name


@given(st.lists(st.text() | st.sampled_from(["nul", "NUL", "com1", "é", "e\u0301", "a", "a (2)", "a "]), max_size=8))
def test_file_names_are_always_safe_and_distinct(people):
    names = list(map(FileNames().new, people))
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(people)
    for name in names:
        assert re.fullmatch(r'(?!(?i:nul|com1)$)[^\x00-\x1f<>:"/\\|?*. -][^\x00-\x1f<>:"/\\|?*.]*(?<! )', name)
        assert len(name.encode()) < 140


@pytest.mark.parametrize(
    "text",
    [
        "Aa Bb\nCc Dd Ee\n",
        "Full name\r\nAa Bb\r\n\r\n Cc  Dd Ee \r\n",
        "1. Aa Bb\n2. Cc Dd Ee",
        "```text\nAa Bb\nCc Dd Ee\n```",
        "1,Aa,Bb,a@example.org\n2,Cc Dd,Ee,c@example.org",
        "Class 7B\n\n№;Ф.И.О.;Класс\n1;Aa Bb;7\n2;Cc Dd Ee;7\n3;;7",
        "sep=;\nФамилия;Имя;Отчество\nAa;Bb;\nCc;Dd;Ee",
        "ID\tFirst Name\tLAST_NAME\n7\tAa\tBb\n8\tCc Dd\tEe",
        "Name,Surname\nAa,Bb\nCc Dd,Ee",
        "Список 9А класса\n№;ФИО ребенка;Дата рождения\n1;Aa Bb;01.02.2010\n2;Cc Dd Ee;02.02.2010\n;Итого: 2;",
        "Student First Name,Legal Surname,Gender\nAa,Bb,F\nCc Dd,Ee,M",
        '"Last Name, First Name",Gender\nAa Bb,F\nCc Dd Ee,M',
        "Ф. И. О. (полностью)\n1.Aa Bb\n2 Cc Dd Ee",
        "Аты;Жөні\nAa;Bb\nCc Dd;Ee",
        "Class list\nAa Bb;01.02.2010\nCc Dd Ee;02.02.2010",
        "Оқушының аты-жөні\nAa Bb\nCc Dd Ee",
    ],
)
def test_rosters_as_people_type_them(here, text):
    Path("roster.csv").write_text(text, "utf-16")
    assert [pupil.name for pupil in read_roster(Path("roster.csv")).pupils] == ["Aa Bb", "Cc Dd Ee"]


def test_a_roster_in_a_spreadsheet_and_a_comma_in_a_name(here):
    book = openpyxl.Workbook()
    book.active["B3"], book.active["B4"] = "Student", "Bb, Aa"
    book.save("roster.xlsx")
    Path("roster.txt").write_text("Student\nBb, Aa")
    assert [read_roster(Path(name)).pupils[0].name for name in ("roster.xlsx", "roster.txt")] == ["Bb, Aa"] * 2


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "from 1 to 1,000"),
        (["9A", "Who,Born", "Aa,2010", "Bb,2011"], "line 2: which column"),
        (["Who,Group", "Aa,7"], "Add --column"),
        (["Name,Language", "Aa,Klingon"], "line 2: no language 'Klingon'"),
        ([f"Student {number}" for number in range(1001)], "1,001"),
    ],
)
def test_a_bad_roster_is_refused_and_nothing_is_written(here, lines, cause):
    with pytest.raises(InputError, match=cause):
        assigned(*lines)
    assert [path.name for path in here.iterdir()] == ["roster.csv"]


def test_the_command_takes_a_spec_a_column_and_each_students_language(here):
    Path("roster.csv").write_text("Who,Language\nAa,\nBb,қазақша\nCc,English", "utf-8")
    Path("spec.toml").write_text('template = "backprop"\nlang = "ru"\nactivation = "sigmoid"')
    result = cli("assign", "spec.toml", "--roster", "roster.csv", "-o", "out", "--column", "who", "--json")
    handouts = json.loads(result.stdout)["handouts"]
    assert [openpyxl.load_workbook(each["path"]).sheetnames for each in handouts] == [
        ["Упражнение"],
        ["Жаттығу"],
        ["Exercise"],
    ]
    assert json.loads(Path("out-key.json").read_bytes())["options"] == {"activation": "sigmoid"}
