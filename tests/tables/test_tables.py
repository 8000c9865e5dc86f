import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from excel_nn import InputError
from excel_nn.tables import Hints, Limits, labelled, read_table

CLEAN = "width,mass,kind\n1.5,1200,cat\n2.25,1350,cat\n-5.5,2400,dog\n6,2650,dog\n"
SAMPLES = [[1.5, 1200], [2.25, 1350], [-5.5, 2400], [6, 2650]]
LABELS = ["cat", "cat", "dog", "dog"]


def load(path, target="", features=(), **hints):
    table = read_table(path, Limits(10_000), Hints(**hints))
    return labelled(table, target, table.split_names(features) if isinstance(features, str) else features)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **keys):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return load(tmp_path / "table.csv", **keys)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace(",", "   "),
        CLEAN.replace("\n", "\r"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Pets of class 7,,\nMeasured in May\n\n" + CLEAN.replace("cat\n-", "cat\n,,\n\n-"),
        "Teacher,room,term\n\n" + CLEAN,
        CLEAN + "Total,7600,\n\nSource: our scales\n",
        CLEAN.replace("\n-5.5", "\nwidth,mass,kind\n-5.5"),
        "".join(f",{line},\n" for line in CLEAN.splitlines()),
        CLEAN.replace("1200", '"1,200"').replace("1350", "1\xa0350").replace("2400", '"$2,400.00"'),
        CLEAN.replace("-5.5", "(5.5)").replace("1.5", "150%").replace("1350", "1.35E+3"),
        CLEAN.replace("1350,cat", "1350, CAT ").replace("2650,dog", "2650,Dog").replace("mass", " mass "),
        CLEAN + "NA,1,cat\n1,,dog\n1,#DIV/0!,dog\n1,-,dog\n1,2,\n",
        CLEAN + "Общий итог,7600,4\nSource: our scales\n",
        "Size,Size,Result\n" + CLEAN,
        CLEAN.replace("\n", ",checked\n").replace("kind,checked", "kind,remarks"),
        "Year,2026\n" + CLEAN,
        CLEAN.replace("kind", "kind,remarks").replace("1200,cat", '1200,cat,"limps,\nbadly"'),
        CLEAN.replace("kind", "kind,remarks").replace("1200,cat", "1200,cat,limps"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, text):
    data = read(text)
    assert (data.samples, data.labels) == (SAMPLES, LABELS)
    assert (data.selection.features, data.selection.target) == (["width", "mass"], "kind")


def test_without_a_header_the_first_row_is_data(read):
    data = read(CLEAN.partition("\n")[2])
    assert (data.samples, data.selection.features) == (SAMPLES, ["column 1", "column 2"])


def test_a_header_of_numbers_is_still_a_header(read):
    data = read(CLEAN.replace("width,mass", "2025,2026"))
    assert (data.samples, data.selection.features) == (SAMPLES, ["2025", "2026"])


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1251", "Ширина, см"), ("kz1048", "Ұзындығы, әрі"), ("utf-16", "Ені"), ("utf-8-sig", "Größe")],
)
def test_encodings_and_commas_in_names(read, encoding, name):
    data = read(CLEAN.replace(",", ";").replace("width", name), encoding, features=f"{name.upper()}, mass")
    assert (data.samples, data.selection.features) == (SAMPLES, [name, "mass"])


def test_what_is_left_out_is_reported(read):
    rows = "7,Tom,1,2026,a\n3,Kit,NA,2026,a\n9,Bo,2,2026,a\n4,Rex,5,2026,b\n5,Max,6,2026,b\n"
    selection = read("Pets\nid,name,width,year,kind\n" + rows).selection
    assert selection.columns_left_out == {"id": "an identifier", "name": "not numbers", "year": "the same in every row"}
    assert (selection.features, selection.rows_left_out, selection.lines_skipped) == (["width"], [4], [1])


def test_reading_stops_at_the_row_limit(read):
    with pytest.raises(InputError, match="The limit is 10,000 rows"):
        read(CLEAN + "1,2,cat\n" * 20_000 + '"an open quote that is never reached,1,2\n1,2,3')


def test_an_option_settles_the_header(read):
    text = CLEAN.replace("width,mass", "10,50")
    assert read(text, header=True).samples == SAMPLES
    assert read(text, header=False, target="column 3").samples == [[10, 50], *SAMPLES]


def test_a_header_of_years_over_numbered_classes(read):
    data = read("2021,2022,2023,Result\n1,2,4,0\n2,3,5,0\n7,8,1,1\n8,6,2,1\n")
    assert (data.selection.target, data.labels) == ("Result", [0, 0, 1, 1])


def test_one_blank_name_does_not_cost_the_header(read):
    assert read(CLEAN.replace("mass", "")).selection.features == ["width", "column 2"]


def test_a_stray_cell_elsewhere_does_not_move_the_decimal_point(read):
    for separator, stray in [(",", '"1,2"'), ("\t", "1,2")]:
        text = "rooms,x,kind\nSTRAY,1.250,a\n4,1.375,a\n5,5.125,b\n6,5.500,b\n".replace(",", separator)
        assert read(text.replace("STRAY", stray), features="x").samples == [[1.25], [1.375], [5.125], [5.5]]


def test_the_files_habit_settles_a_column(read):
    assert read("x;y;kind\n1.250;1,5;a\n1.375;2,5;a\n5.125;3;b\n5.500;4,5;b\n").samples[0] == [1250, 1.5]


def test_classes_that_sound_like_totals_or_gaps_are_kept(read):
    assert read("grade,x\ngood,1\ngood,2\npoor,3\npoor,4\naverage,5\naverage,6\n", target="grade").selection.rows == 6
    assert read("x,region\n1,EU\n2,EU\n3,NA\n4,NA\n").selection.classes == ["EU", "NA"]


def test_true_and_false_are_features_and_a_customer_id_is_not(read):
    data = read("CustomerID,paid,kind\n17,TRUE,a\n4,true,a\n9,FALSE,b\n30,False,b\n")
    assert (data.samples, data.selection.columns_left_out) == ([[1], [1], [0], [0]], {"CustomerID": "an identifier"})


def test_a_label_merged_down_its_rows_belongs_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in [["x", "kind"], [1, "a"], [2], [3], [7, "b"], [8], [9]]:
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.active.merge_cells("B5:B7")
    book.save(tmp_path / "merged.xlsx")
    assert load(tmp_path / "merged.xlsx").labels == list("aaabbb")


def test_row_numbers_under_an_empty_header_are_no_feature(read):
    assert read(",x,kind\n0,1.5,a\n1,2.5,a\n2,7,b\n3,8,b\n").selection.features == ["x"]


def test_labels_that_look_like_gaps_or_numbers(read):
    assert read("x,kind\n1,-\n2,-\n3,none\n4,none\n").labels == ["-", "-", "none", "none"]
    assert read("x,kind\n1,10\n2,10.0\n3,9\n4,9\n").selection.classes == [9, 10]
    assert read("x,kind\n1,01\n2,01\n3,1\n4,1\n").selection.classes == ["01", "1"]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (CLEAN.replace("2.25", "2.O5"), {}, "line 3, column 'width': '2.O5' is not a number"),
        (CLEAN.replace("2.25", "2,25"), {}, "line 3: it has 4 cells"),
        (CLEAN.replace("kind\n", "kind\ncm,g,name\n"), {}, "line 2, column 'width': 'cm'"),
        ('x,kind\n"1,234",a\n"2,345",a\n"3,456",b\n"4,567",b\n', {}, "may be 1234 or 1.234. Add --decimal"),
        (CLEAN, {"target": "knid"}, "Did you mean 'kind'"),
        (CLEAN, {"features": "kind"}, "both a feature and the target"),
        (CLEAN.replace("mass", "width"), {"features": "width"}, "2 columns are called 'width'"),
        (CLEAN.replace("dog", "cat"), {}, "1 different value"),
        ("kind,x,y\na,1,2\na,2,3\nb,3,5\nb,4,7\n", {}, "Name the column of classes with --target"),
        ("name,kind\nTom,cat\nRex,dog\n", {}, "no column of measurements"),
        ("width,kind\n", {}, "no rows under the header"),
        ("", {}, "no table"),
        ('x,kind\n1.250,a\n0.375,a\n"5,125",b\n5.500,b\n', {}, "Add --decimal"),
        ("x;kind\n1.250;a\n1.375;a\n5.125;b\n5.500;b\n", {}, "Add --decimal"),
        (CLEAN.replace("width,mass", "10,50"), {}, "line 1: is this a header or a sample"),
        ('name,x,kind\nA,1,a\n",2,a\n",3,a\nB,4,b\nB,5,b\n', {}, "line 3: a quotation mark is left open"),
        (CLEAN.replace("1350,cat", '1350,"cat'), {}, "line 3: a quotation mark is left open"),
    ],
)
def test_a_refusal_names_its_cause(read, text, keys, message):
    with pytest.raises(InputError, match=message):
        read(text, **keys)


@pytest.mark.parametrize(("decimal", "first"), [("point", 1234), ("comma", 1.234)])
def test_an_option_settles_the_decimal_mark(read, decimal, first):
    assert read("x;kind\n1,234;a\n2,345;a\n3,456;b\n4,567;b\n", decimal=decimal).samples[0] == [first]


def test_a_spreadsheet_with_a_cover_and_an_offset_table(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Read me"
    sheet = book.create_sheet("Pets")
    sheet["B2"] = "Pets of class 7"
    rows = [["width", "mass", "kind"], *([x, str(y), label] for (x, y), label in zip(SAMPLES, LABELS, strict=True))]
    for row, values in enumerate(rows, 4):
        for column, value in enumerate(values, 2):
            sheet.cell(row, column, value)
    book.save(tmp_path / "pets.xlsx")
    data = load(tmp_path / "pets.xlsx")
    assert (data.samples, data.labels, data.selection.sheet) == (SAMPLES, LABELS, "Pets")
    with pytest.raises(InputError, match="Did you mean 'Pets'"):
        load(tmp_path / "pets.xlsx", sheet="Pet")


@given(
    cents=st.lists(st.tuples(st.integers(-(10**9), 10**9), st.integers(0, 9999)), min_size=4, max_size=12),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ",")]),
    title=st.sampled_from(["", "Итоги года\n\n"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_in_any_dialect_reads_back(
    tmp_path_factory, cents, separator, marks, title, newline, encoding, quoting
):
    samples = [[value / 100 for value in row] for row in cents]
    labels = [("да", "нет")[index % 2] for index in range(len(samples))]
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerow(["a", "b", "ответ"])
    for row, label in zip(samples, labels, strict=True):
        writer.writerow([*(f"{value:,.2f}".translate(spelling) for value in row), label])
    path = tmp_path_factory.mktemp("dialect") / "table.csv"
    path.write_bytes((title + text.getvalue()).encode(encoding))
    data = load(path, features="a,b")
    assert (data.samples, data.labels) == (samples, labels)
