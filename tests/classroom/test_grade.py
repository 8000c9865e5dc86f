import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from classes import KEY, PERFECT, SLIP, class_of, convert, numbers, statuses
from students import blanks, fill_in, solved
from support import ROOT, cli, rearranged

import excel_nn
from excel_nn import InputError
from excel_nn.classroom import supervisor
from excel_nn.lessons import WITH_EXERCISES
from excel_nn.xlsx import Package

EQUIVALENT = [
    "=SUMPRODUCT({weight_1_1}:{weight_1_2},{input_1}:{input_2})",
    "=SUM(M30:M31)",
    "=(1+TANH({sum_1}/2))/2",
    "=EXP(SUMPRODUCT({input_1}:{input_2},{weight_2_1}:{weight_2_2}))/(1+EXP(sum_2))",
    "=SUMPRODUCT({output_1}:{output_2},{last_weight_1}:{last_weight_2})",
    "=ROUND((1+POWER(EXP(1),-{last_sum}))^-1,3)",
]
WORKINGS = {"M30": "={input_1}*{weight_2_1}", "M31": "={input_2}*{weight_2_2}"}


def test_a_class_of_thirty(here, needs_libreoffice):
    handouts, expected, files = class_of(30), [], []
    scripts = [
        (lambda each: PERFECT, "right right right right right right", 6),
        (lambda each: EQUIVALENT, "right right right right right right", 6),
        (numbers, "typed typed typed typed typed typed", 3),
        (lambda each: SLIP, "wrong right carried right carried carried", 5),
        (lambda each: [None] * 6, "empty empty empty empty empty empty", 0),
    ]
    for index, handout in enumerate(handouts[:27]):
        entries, marks, points = scripts[index % 5]
        files.append(fill_in(handout, entries(handout), Path(f"filled/file {99 - index}.xlsx"), **WORKINGS))
        expected.append((handout.student, marks, points, []))
    # Student 27 copies the work of Student 00, 28 hands in a broken file, and 29 nothing.
    files.append(fill_in(handouts[0], PERFECT, Path("filled/z.xlsx"), student_name="Student 27"))
    expected[:1] = [(*expected[0][:3], ["same_variant"]), (*expected[0][:3], ["same_variant", "other_name"])]
    convert(files[::2], "xlsx")
    convert(files[1::2], "ods")
    Path("in/Student 28.xlsx").write_bytes(handouts[28].path.read_bytes()[:3000])

    result = cli("grade", "in", "--key", KEY, "--json")
    graded = json.loads(result.stdout)
    found = [
        (
            it["student"],
            " ".join(mark["status"] for mark in it["marks"]),
            it["points"],
            [f["kind"] for f in it["flags"]],
        )
        for it in graded["hand_ins"]
    ]
    assert (result.returncode, found) == (0, expected)
    assert graded["missing"] == ["Student 27", "Student 28", "Student 29"]
    assert list(graded["unreadable"]) == [str(Path("in/Student 28.xlsx"))]
    assert next(iter(graded["hardest"].items())) == ("sum_1", pytest.approx(15.5 / 28))
    book = excel_nn.run("gradebook.xlsx", get=["students", "totals"])
    assert list(zip(book["students"], book["totals"], strict=True)) == [(each[0], each[2]) for each in expected]
    assert len(list(Path("gradebook-feedback").iterdir())) == 28


@pytest.mark.parametrize("template", WITH_EXERCISES)
def test_each_solution_is_right_and_each_slip_in_it_costs_one_task(here, template):
    (handout,) = class_of(1, template)
    formulas = solved(handout)
    for index, formula in enumerate(formulas):
        fill_in(
            handout, [*formulas[:index], f"=3.7+({formula[1:]})", *formulas[index + 1 :]], Path(f"in/{index:02}.xlsx")
        )
    fill_in(handout, [f"={value}" for value in numbers(handout)], Path("in/numbers.xlsx"))
    shutil.copy(handout.solution, "in/solution.xlsx")
    *slips, typed, solution = excel_nn.grade("in", KEY).hand_ins
    assert (solution.points, typed.points) == (len(formulas), len(formulas) / 2)
    for index, each in enumerate(slips):
        assert [mark.points for mark in each.marks] == [other != index for other in range(len(formulas))]


def test_each_kind_of_answer(here):
    (handout,) = class_of(1)
    givens, answers = json.loads(Path(KEY).read_bytes())["students"][0]["givens"], numbers(handout)
    kinds = [
        (PERFECT[0].replace("{input_1}", f"({givens['input_1']})"), "own_numbers"),
        (f" {answers[0]}".replace(".", ","), "typed"),
        (answers[0] + 0.1, "wrong"),
        ("no idea", "wrong"),
        ("=MEDIAN({input_1},92,99)", "wrong"),
        (f"=_xlfn.SINGLE({PERFECT[0][1:]})*POW(2,0)", "right"),
        (PERFECT[0].replace("{input_1}", "_xlfn.SINGLE({input_1})"), "right"),
        (f"=ROUND({PERFECT[0][1:]}+0.004,3)", "right"),
        ("={input_1}/0", "wrong"),
        ("=NEURON({input_1})", "review"),
        ("={sum_1}+1", "review"),
        ("=[1]Other!A1", "review"),
        ("=MAXA({input_1},92,99)", "review"),
        (" " + PERFECT[0], "review"),
    ]
    for index, (entry, _) in enumerate(kinds):
        fill_in(handout, [entry, *PERFECT[1:]], Path(f"in/{index:02}.xlsx"))
    hand_ins = excel_nn.grade("in", KEY).hand_ins
    assert [each.marks[0].status for each in hand_ins] == [status for _, status in kinds]
    assert {mark.points for each in hand_ins for mark in each.marks[1:]} == {1}
    assert [each.marks[0].points for each in hand_ins[-5:]] == [None] * 5
    assert excel_nn.run("gradebook.xlsx", get=["points"])["points"][-1] == ["?", 1, 1, 1, 1, 1]


def test_a_slip_carried_through_by_hand_costs_once_and_blanks_cost_only_themselves(here):
    (handout,) = class_of(1)
    fill_in(handout, [9, None, 1.0, PERFECT[3], None, 0.5], Path("in/a.xlsx"))
    assert (
        statuses(*excel_nn.grade("in", KEY).hand_ins).replace("carried", "right").startswith("wrong empty typed right")
    )


def test_work_on_a_copy_of_the_sheet_and_a_draft_that_was_cut_aside(here):
    (handout,) = class_of(1)
    book = openpyxl.load_workbook(fill_in(handout, PERFECT, Path("work.xlsx")))
    book.copy_worksheet(book.active)
    for cell in blanks(book.active):
        cell.value = None
    Path("in").mkdir()
    book.save("in/copy.xlsx")
    book = openpyxl.load_workbook(fill_in(handout, PERFECT, Path("work.xlsx"), K30="=1"))
    book.defined_names["last_output"].attr_text = "Exercise!$K$30"
    book.save("in/cut.xlsx")
    fill_in(handout, ["=K30", PERFECT[1], "=1/(1+EXP(-K30))", *PERFECT[3:]], Path("in/slip.xlsx"), K30=SLIP[0])
    assert [each.points for each in excel_nn.grade("in", KEY).hand_ins] == [6, 6, 5]


def test_altered_givens_are_flagged_and_the_keys_are_used(here):
    first, _ = class_of(2)
    others = json.loads(Path(KEY).read_bytes())["students"][1]["givens"]
    fill_in(first, PERFECT, Path("in/a.xlsx"), input_1=100)
    fill_in(first, PERFECT, Path("in/b.xlsx"), **others)
    one, two = excel_nn.grade("in", KEY).hand_ins
    assert (one.points, one.flags[1].kind, one.flags[1].about) == (6, "altered_givens", "input_1")
    assert (two.flags[1].kind, two.flags[1].about) == ("givens_of", "Student 01")


def test_inserted_rows_a_lost_code_and_lost_names(here, libreoffice):
    (handout,) = class_of(1, lang="ru")
    moved = rearranged(libreoffice, Package.open(fill_in(handout, SLIP, Path("work.xlsx"), variant_code=None)))
    Path("in").mkdir()
    Path("in/a.bin").write_bytes(moved.zip())
    book = openpyxl.load_workbook(shutil.copy("in/a.bin", "in/b.xlsx"))
    book.defined_names.clear()
    book.save("in/b.xlsx")
    convert(["in/b.xlsx"], "ods")
    hand_ins = excel_nn.grade("in", KEY).hand_ins
    assert [(each.points, [flag.kind for flag in each.flags]) for each in hand_ins] == [(5, ["same_variant"])] * 3


def test_hostile_hand_ins_are_reported_and_the_rest_graded(here, monkeypatch):
    monkeypatch.setattr(supervisor, "SECONDS_PER_FILE", 3)
    endless, greedy, fine = class_of(3)
    fill_in(endless, [*PERFECT[:4], "=FACT(99999999)", PERFECT[5]], Path("in/1.xlsx"))
    fill_in(greedy, ['=LEN(REPT("a",3000000000))', *PERFECT[1:]], Path("in/2.xlsx"))
    with zipfile.ZipFile("in/3.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/workbook.xml", bytes(30_000_000))
    openpyxl.Workbook().save("in/4.xlsx")
    fill_in(fine, PERFECT, Path("in/5.xlsx"))
    Path("json.py").write_text("raise SystemExit")
    graded = excel_nn.grade("in", KEY)
    assert [(each.points, each.to_review) for each in graded.hand_ins] == [(4, 2), (5, 1), (6, 0)]
    assert [flag.kind for flag in graded.hand_ins[0].flags] == ["too_heavy"]
    assert list(graded.unreadable.values()) == [
        "its sheets unpack to over 20 MB, the limit.",
        "it is not a hand-out of this key.",
    ]


def test_feedback_is_in_the_students_language_and_names_no_other(here):
    Path("roster.csv").write_text("Name,Language\nAa,ru\nBb,kk")
    first, second = excel_nn.assign("layer", "roster.csv", "out").handouts
    fill_in(first, SLIP, Path("in/Aa.xlsx"))
    fill_in(first, SLIP, Path("in/Bb.xlsx"), student_name="Bb")
    fill_in(second, PERFECT, Path("in/other.xlsx"))
    excel_nn.grade("in", KEY)
    letters = {path.stem: path.read_text("utf-8") for path in Path("gradebook-feedback").iterdir()}
    assert "Баллы: 5 из 6" in letters["Aa"]
    assert "Подсказка" in letters["Aa"]
    assert "Bb" not in letters["Aa"] + letters["Aa (2)"]
    assert "Ұпай: 6 / 6" in letters["Bb"]


def test_a_gradebook_may_lie_among_the_hand_ins_but_never_replaces_one(here):
    (handout,) = class_of(1)
    work = fill_in(handout, PERFECT, Path("in/a.xlsx"))
    for _ in range(2):
        assert excel_nn.grade("in", KEY, "in").unreadable == {}
    with pytest.raises(InputError, match="a student's work"):
        excel_nn.grade("in", KEY, work, force=True)


@pytest.mark.parametrize(
    "key", sorted((ROOT / "tests" / "released").rglob("*-key.json")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_keys_and_hand_ins_of_earlier_releases_are_still_graded(here, key):
    (hand_in,) = excel_nn.grade(key.with_name(key.name.replace("-key.json", ".work")), key).hand_ins
    assert (set(statuses(hand_in).split()), hand_in.flags) == ({"right"}, [])


@pytest.mark.parametrize("template", ["activation", "layer", "perceptron"])
def test_a_hand_out_in_two_lists_is_found_by_its_texts(here, libreoffice, template):
    key = ROOT / "tests" / "released" / "0.4.0" / f"{template}-key.json"
    moved = rearranged(libreoffice, Package.open(key.with_name(f"{template}.work")))
    book = openpyxl.load_workbook(io.BytesIO(moved.zip()))
    Path("in").mkdir()
    copy, addresses = book.copy_worksheet(book.active), {name: it.address() for name, it in moved.names.items()}
    for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
        copy[cell.coordinate] = re.sub(r"\w+", lambda word: addresses.get(word[0], word[0]), cell.value)
        cell.value = None
    book.save("in/copy.xlsx")
    book.remove(book.worksheets[1])
    book.defined_names.clear()
    book.save("in/empty.xlsx")
    assert [set(statuses(each).split()) for each in excel_nn.grade("in", key).hand_ins] == [{"right"}, {"empty"}]
