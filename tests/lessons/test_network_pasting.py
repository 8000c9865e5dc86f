"""The `network` workbook as a colleague uses it: by pasting rows."""

import numpy as np
import openpyxl
import pytest
from support import opened, problems, quickly

import excel_nn
from excel_nn import InputError
from excel_nn.teaching.page import BAD_INPUT
from excel_nn.xlsx import Area, Package

RNG = np.random.default_rng(0)
AREA, ROOMS = RNG.integers(20, 121, 60), RNG.integers(1, 6, 60)
FLATS = {"id": range(1, 61), "area": AREA, "rooms": ROOMS, "price": 2 * AREA + 10 * ROOMS}
SHIFTED, TOO_WIDE = "(!) Shifted? See the headings", "(!) The row is too wide"


@pytest.fixture(scope="module")
def flats(tmp_path_factory):
    return excel_nn.build("network", tmp_path_factory.mktemp("flats"), data=FLATS, hidden=[3]).path


def pasted(book, rows, name="table_rows", results=("table_predictions", "table_remarks")):
    """From the first yellow cell on, over whatever is there."""
    area = book.package.area(name)
    for top, row in enumerate(rows, area.top):
        book.type_in(Area(area.sheet, top, area.left, top, area.left + len(row) - 1), [row])
    return [book.values(result)[: len(rows)] for result in results]


def test_a_row_of_the_table_is_answered_and_one_out_of_place_is_not(flats, engine):
    book = opened(engine, flats)
    cases = [
        ([80.0, 3.0], SHIFTED),  # Over an example, whose rooms stay.
        ([61.0, 80.0, 3.0], 190),
        ([61.0, 80.0, 3.0, 555.0], 190),
        ([None, 80.0, 3.0], 190),
        (["A-7", 80.0, 3.0, "?"], 190),
        ([80.0, 3.0], SHIFTED),
        ([80.0, 3.0, 190.0], SHIFTED),
        ([None, 61.0, 80.0, 3.0], SHIFTED),
        ([None, None, 80.0, 3.0], SHIFTED),
        ([None, 61.0, 80.0, 3.0, 190.0], TOO_WIDE),
        ([61.0, 80.0, 3.0, 190.0, None, "note"], TOO_WIDE),
        ([61.0, 8000.0, 3.0], "(!) Far out of range: area"),
        (["A-6", -5.0, 3.0], "(!) Far out of range: area"),
        (["id", "area", "rooms", "price"], "(!) Not a number: area"),
        (["A-8"], "(!) Missing: area"),
    ]
    answers, remarks = pasted(book, [row for row, _ in cases])
    assert answers == [it if isinstance(it, str) else pytest.approx(it, abs=0.05) for _, it in cases]
    assert (set(remarks), problems(book)) == ({""}, [])


def test_a_gap_is_filled_and_an_unusual_value_is_answered_with_a_remark(flats, engine):
    book = opened(engine, flats)
    rows = [[61.0, 80.0, "n/a"], [62.0, " ", 3.0], [63.0, 150.0, 3.0], [64.0, 80.0, None], ["A-9", 150.0, None]]
    answers, remarks = pasted(book, rows)
    assert answers[:4] == pytest.approx([160 + 10 * ROOMS.mean(), 2 * AREA.mean() + 30, 330, answers[0]], rel=0.04)
    filled, outside = "Filled in: rooms. ", "Out of range: area. "
    assert (remarks, problems(book)) == ([filled, "Filled in: area. ", outside, filled, filled + outside], [])


def test_an_error_in_a_pasted_row_is_a_gap(flats, engine, tmp_path):
    book, area = openpyxl.load_workbook(flats), Package.open(flats).area("table_rows")
    for column, value in enumerate(["#REF!", 80, "#N/A", "#DIV/0!"], area.left):
        book[area.sheet].cell(area.top, column, value)
    book.save(tmp_path / "pasted.xlsx")
    book = opened(engine, tmp_path / "pasted.xlsx")
    assert book.values("remarks")[0] == "Filled in: rooms. "
    assert [each for each in problems(book) if "NumPy" in each] == []


def test_run_takes_features_or_whole_rows_and_refuses_a_row_of_another_width(flats):
    for inputs in ({"new_samples": [80, 3]}, {"table_rows": [[61, 80, 3, None]]}):
        assert excel_nn.run(flats, inputs, "predictions")["predictions"] == [pytest.approx(190, abs=0.05), *[""] * 49]
    for rows in ([61, 80, 3], [[61, 80, 3], [62, 90, 2]], np.ones((2, 3))):
        with pytest.raises(InputError, match=r"takes 2 values in each row.*table_rows"):
            excel_nn.run(flats, {"new_samples": rows})


def test_features_that_stand_apart_get_a_sheet_of_their_own(built, engine):
    book = opened(engine, built("network-orders").path)
    whole = [[7.0, 29.0, "any", "020", True], [8.0, 29.0, None, 20.0, "true"], [9.0, 3.0, "x", "na", False]]
    answers, remarks = pasted(book, [*whole, [29.0, "020", True, None, None], [9.0, 3.0, None, 30.0, False]])
    assert (answers, set(remarks)) == (["late", "late", "fine", SHIFTED, "(!) Unknown: branch"], {""})
    bare = [[row[1], *row[3:]] for row in whole]
    assert pasted(book, [*bare, whole[0]], "new_samples", ["predictions"]) == [[*answers[:3], TOO_WIDE]]
    shares = book.values("probabilities")
    assert (shares[:6], shares[:2], problems(book)) == (book.values("table_probabilities")[:6], shares[2:4], [])


def test_every_row_of_the_table_gets_an_answer_and_no_unused_value_is_in_the_file(tmp_path):
    rng = np.random.default_rng(1)
    marks = rng.integers(1, 6, (50, 4)).astype(float)
    total = np.minimum(5, marks.sum(axis=1) // 3)
    marks[rng.random(marks.shape) < 0.1] = np.nan
    table = {"id": range(1, 51), **dict(zip("abcd", marks.T, strict=True)), "grade": total}
    table |= {"phone": [f"secret {row}" for row in range(50)]}
    path = excel_nn.build("network", tmp_path, data=table, target="grade", task="number", hidden=[3]).path
    rows = [[None if value != value else value for value in row] for row in zip(*table.values(), strict=True)]
    assert set(map(type, excel_nn.run(path, {"table_rows": rows}, "predictions")["predictions"])) == {float}
    assert b"secret" not in b"".join(Package.open(path).parts.values())


def test_categories_are_text_cells_and_an_ambiguous_number_finds_none(tmp_path):
    codes = ["010", "0010", "020", "10-14"] * 10
    path = excel_nn.build("network", tmp_path, data={"code": codes, "x": AREA[:40], "y": AREA[20:]}, hidden=[]).path
    area = Package.open(path).area("new_samples")
    sheet = openpyxl.load_workbook(path)[area.sheet]
    assert {sheet.cell(row, area.left).number_format for row in range(area.top, area.bottom + 1)} == {"@"}
    rows = [[10, 50], [20, 50], ["020", 50], ["10-14", 50]]
    answers = excel_nn.run(path, {"new_samples": rows}, "predictions")["predictions"]
    assert (answers[0], answers[1], type(answers[3])) == ("(!) Unknown: code", answers[2], float)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_percent_target_keeps_its_format(tmp_path, suffix):
    path, rows = (
        tmp_path / f"table.{suffix}",
        list(zip(AREA.tolist(), (AREA / 400 + ROOMS / 100).tolist(), strict=True)),
    )
    path.write_text("area,margin\n" + "".join(f"{area},{share:.2%}\n" for area, share in rows))
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in [("area", "margin"), *rows]:
            book.active.append(row)
            book.active.cell(book.active.max_row, 2).number_format = "0.0%"
        book.save(path)
    made = excel_nn.build("network", tmp_path, data=path, hidden=[]).path
    book, names = openpyxl.load_workbook(made), Package.open(made).names
    cells = [next(names[name].cells()) for name in ("predictions", "expected_rmse", "held_out_rmse", "new_samples")]
    assert [book[it.sheet][it.address()].number_format for it in cells] == ["0.00%"] * 3 + ["General"]


def test_the_first_sheet_tells_where_the_network_comes_from(built):
    sheet = openpyxl.load_workbook(built("network-orders").path, data_only=True).worksheets[0]
    texts = "\n".join(str(row[1]) for row in sheet.values)
    for wanted in ("Features: days; branch; paid.", "id (an identifier); note (free text)", "Matters most: days"):
        assert wanted in texts


def test_the_threshold_moves_the_answers_and_the_scores(built):
    book = quickly(built("network-orders").path)
    pasted(book, [[day, day, None, "020", True] for day in map(float, range(1, 31))])
    recalls = []
    for threshold in (0.03, 0.5, 0.99):
        book.set("threshold", threshold)
        chances = book.values("table_probabilities")[1:60:2]
        assert book.values("table_predictions")[:30] == ["late" if it >= threshold else "fine" for it in chances]
        assert problems(book) == []
        recalls.append(book.values("expected_recall")[0])
    assert recalls[0] > recalls[1] > recalls[2]
    book.set("threshold", 50)
    assert book.values("self_check_code") == [BAD_INPUT]
