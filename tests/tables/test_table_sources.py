"""One table, from every kind of source; and what is too large."""

import io
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import cli
from test_tables import CLEAN, LABELS, SAMPLES, load

import excel_nn
from excel_nn import InputError
from excel_nn.engines.libreoffice.link import installation
from excel_nn.tables import Hints, Limits, origin_of, read_table, sources

FRAME = pd.read_csv(io.StringIO(CLEAN))
X, Y = list(range(8)), [1.0, 1.1, 1.5, 2.6, 3.9, 4.7, 4.9, 5.0]


@pytest.mark.parametrize(
    "data",
    [
        FRAME,
        FRAME.set_index("width"),
        FRAME.astype({"width": "float32", "mass": "Int64", "kind": "category"}),
        pd.concat([FRAME, pd.DataFrame({"width": [1], "kind": ["cat"]})]).convert_dtypes(),
        FRAME.to_dict("list"),
        FRAME.to_dict(),
        FRAME.set_index("width", drop=False),
        FRAME.to_dict("records"),
        FRAME.to_records(index=False),
        FRAME.to_numpy(),
        [list(FRAME), *FRAME.values.tolist()],
    ],
    ids=["frame", "index", "types", "gap", "columns", "dicts", "index kept", "records", "structured", "array", "rows"],
)
def test_a_table_in_memory_reads_as_the_file_does(data):
    found = load(origin_of(data))
    assert (found.samples, found.labels) == (SAMPLES, LABELS)


def test_build_fit_and_assign_take_them(here):
    Path("pets.csv").write_text(CLEAN)
    assert (
        excel_nn.build("rbf", "a.xlsx", data=FRAME).path.read_bytes()
        == excel_nn.build("rbf", data="pets.csv").path.read_bytes()
    )
    rss = pytest.approx(excel_nn.fit_sigmoids(X, Y).rss)
    assert excel_nn.fit(np.column_stack([X, Y]), "curve.xlsx").curve.rss == rss
    series = excel_nn.fit(pd.Series(Y, pd.date_range("2026-01-01", periods=8)))
    assert (series.curve.rss, series.x_kind) == (rss, "date")
    assert [each.student for each in excel_nn.assign("layer", ["Aa Bb", "Cc"], "out").handouts] == ["Aa Bb", "Cc"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (42, "not int"),
        ({"x": X, "y": Y[1:]}, "one length"),
        ({"x": X, "y": [*Y[:7], np.inf]}, "the table, row 8, column 'y': 'inf'"),
        (pd.DataFrame(), "no table"),
    ],
)
def test_a_bad_table_in_memory_is_refused_by_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        excel_nn.fit(data)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X[:5], ["120", "870", "1.500", "2.200", "2.500"], "Add --decimal"),
        (X[:5], ["2%", "3%", "7", "15%", "20%"], "line 4, column 'b': '7' stands among percentages"),
        (X[:5], ["$2", "$3", "€7", "$15", "$20"], "'€7' stands among amounts"),
        ([f"200{n}/0{n + 1}" for n in range(5)], Y[:5], "school or financial year"),
    ],
)
def test_what_could_be_misread_is_refused(here, x, y, message):
    Path("a.tsv").write_text("a\tb\n" + "".join(f"{a}\t{b}\n" for a, b in zip(x, y, strict=True)), "utf-8")
    with pytest.raises(InputError, match=message):
        excel_nn.fit("a.tsv")


def test_months_with_a_point_a_row_of_units_and_no_byte_order_mark(here):
    months = ["2025.10", "2025.11", "2025.12", "2026.01", "2026.02"]
    Path("a.csv").write_text(
        "Месяц,Рост\n(мес),(см)\n" + "".join(f"{a},{b}\n" for a, b in zip(months, Y, strict=False)), "utf-16-le"
    )
    fitted = excel_nn.fit("a.csv")
    assert (np.diff(fitted.curve.x).tolist(), fitted.data.target, fitted.data.lines_skipped) == (
        [31, 30, 31, 31],
        "Рост",
        [2],
    )


def test_xls_and_ods_with_merged_labels(here, needs_libreoffice):
    book = openpyxl.Workbook()
    for row in [["Pets"], [], list(FRAME), *FRAME.values.tolist()]:
        book.active.append(row)
    book.active.merge_cells("C4:C5")
    book.save("pets.xlsx")
    for kind in ("xls", "ods"):
        profile = f"-env:UserInstallation={(here / 'profile').as_uri()}"
        subprocess.run([installation()[0], profile, "--headless", "--convert-to", kind, "pets.xlsx"], check=True)
        found = load(Path(f"pets.{kind}"))
        assert (found.samples, found.labels) == (SAMPLES, LABELS)


def test_a_file_is_known_by_its_content(here):
    Path("export.xls").write_text(CLEAN.replace(",", "\t"))
    FRAME.to_excel("book.xlsx", index=False)
    Path("book.xlsx").rename("book.csv")
    assert load(Path("export.xls")).samples == load(Path("book.csv")).samples == SAMPLES


def test_an_option_names_a_rare_encoding(here):
    Path("таблица.csv").write_text(CLEAN.replace("cat", "кот"), "koi8-r")
    assert (
        '"\\u043a\\u043e\\u0442"'
        in cli("build", "rbf", "--data", "таблица.csv", "--encoding", "koi8-r", "--json").stdout
    )
    for encoding, message in (("klingon", "no encoding 'klingon'"), ("utf-8", "not readable utf-8 text")):
        with pytest.raises(InputError, match=message):
            load(Path("таблица.csv"), encoding=encoding)


def test_one_unit_is_dropped_but_not_two_nor_that_of_a_class(here):
    Path("a.csv").write_text(
        "a;b;c\n" + "".join(f"{n},5 см;{n} {'kg' if n % 2 else 'g'};{5 + n % 2} kg\n" for n in range(6)), "utf-8"
    )
    found = load(Path("a.csv"))
    assert (found.samples[1], found.labels[:2], found.selection.columns_left_out) == (
        [1.5],
        ["5 kg", "6 kg"],
        {"b": "not numbers"},
    )


@pytest.mark.parametrize("name", ["long.csv", "long.xlsx"])
def test_a_long_table_is_refused_before_its_rows_are_read(here, monkeypatch, name):
    frame = pd.concat([FRAME] * 100)
    frame.to_csv(name) if name.endswith("csv") else frame[["kind", "mass"]].to_excel(name)
    monkeypatch.delattr(sources, "_lines")
    with pytest.raises(InputError, match=r"The limit is 90 rows\. The network template takes more"):
        excel_nn.build("playground", data=name)


def test_blank_rows_and_line_breaks_in_cells_do_not_count_as_rows(here):
    for text in (CLEAN + ",,\n" * 300 + '"","",""\n' * 300, CLEAN.replace("dog", '"d' + "\no" * 100 + 'g"')):
        Path("a.csv").write_text(text)
        assert len(read_table(Path("a.csv"), Limits(10), Hints()).lines) == 4


def test_a_wide_table_is_refused_at_once_unless_features_are_named(here):
    table = np.column_stack([np.random.default_rng(0).normal(size=(30, 1100)), np.arange(30) % 2])
    with pytest.raises(InputError, match="at most 1,000 features fit"):
        excel_nn.build("rbf", data=table)
    assert excel_nn.build("rbf", data=table, features=["column 5"]).data.features == ["column 5"]


def test_a_stray_far_cell_is_named_as_the_cause(here):
    FRAME.to_excel("book.xlsx")
    book = openpyxl.load_workbook("book.xlsx")
    book.active["XFD1048576"] = "note"
    book.save("book.xlsx")
    with pytest.raises(InputError, match="very far"):
        load(Path("book.xlsx"))
