"""`fit` from start to end: its scale, columns and groups, unknowns, and its report."""

import json
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from scipy.special import expit
from support import change_inputs, cli, opened, problems, quickly

import excel_nn
from excel_nn import InputError
from excel_nn.checking.portability import lint
from excel_nn.tables import Hints, Limits, read_table
from excel_nn.tables.bare import read_long_table
from excel_nn.xlsx import Package

DOSE = np.repeat([0, 1, 2, 4, 8, 16, 32, 64, 128.0], 2)


def response(half, seed=0):
    return (3 + 97 / (1 + (DOSE / half) ** 2) + np.random.default_rng(seed).normal(0, 1, len(DOSE))).round(2)


ONE = {"dose": DOSE, "response": response(8)}
TWO = {"compound": ["A"] * 18 + ["=B"] * 18, "dose": [*DOSE, *DOSE], "response": [*response(5), *response(20, 1)]}
UNKNOWNS = {"sample": ["=1+1", "007", "c"], "response": [51.5, 120, None], "dilution": ["1:10", None, "2x"]}


def write(path, columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    path.write_text("\n".join(",".join("" if it is None else str(it) for it in row) for row in rows), "utf-8")
    return path


def midpoint(fitted):
    return fitted.curve.midpoints[0].value


def test_a_dilution_series_gets_logarithms_unless_overruled(here):
    path = write(here / "one.csv", ONE)
    assert "--no-log-x overrules" in cli("fit", path).stdout
    assert midpoint(excel_nn.fit(path)) == pytest.approx(8, rel=0.03)
    assert json.loads(cli("fit", path, "--no-log-x", "--json").stdout)["log_x"] is False
    assert quickly(excel_nn.build("sigmoid-fit", data=path).path).values("coefficients")[2] == pytest.approx(
        -2.08, abs=0.03
    )


@pytest.mark.parametrize(
    ("columns", "x", "y"),
    [
        ({"growth": response(8), "conc": DOSE}, "conc", "growth"),
        ({"a": response(8), "b": DOSE}, "b", "a"),
        ({"weight": response(30, 1), "dose": DOSE, "effect": response(8), "plate": [1, 2] * 9}, "dose", "effect"),
        ({"conc": DOSE, "root": np.sqrt(DOSE), "od": response(8)}, "conc", "od"),
        ({"pH": np.arange(18) / 2, "concentration": response(8)}, "pH", "concentration"),
    ],
)
def test_x_is_known_by_its_name_and_design(columns, x, y):
    data = excel_nn.fit(columns).data
    assert (data.features, data.target) == ([x], y)


def test_an_unclear_x_is_asked_about():
    with pytest.raises(InputError, match="x may be 'dose' or 'hours'"):
        excel_nn.fit({"dose": DOSE, "hours": [*range(9)] * 2, "response": response(8)})
    with pytest.raises(InputError, match="x may be 'a' or 'time'"):
        excel_nn.fit({"a": response(8), "time": response(20)})


def test_two_compounds_are_never_pooled_unasked(here):
    path = write(here / "two.csv", TWO)
    refused = cli("fit", path)
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
    assert '--by "compound"' in refused.stderr
    with pytest.raises(InputError, match="splits the rows"):
        excel_nn.build("sigmoid-autofit", data=path)
    assert excel_nn.fit(path, pool=True).curve.rows == 36
    groups = json.loads(cli("fit", path, "--by", "compound", "--json").stdout)["groups"]
    assert {name: it["midpoints"][0]["value"] for name, it in groups.items()} == pytest.approx(
        {"A": 5, "=B": 20}, rel=0.04
    )
    assert excel_nn.fit(TWO | {"response": [*response(8), *response(8, 1)]}).curve.rows == 36


def test_groups_by_two_columns_by_each_column_and_with_one_that_cannot_be_fitted():
    four = {name: values * 2 for name, values in TWO.items()} | {"line": ["p"] * 36 + ["q"] * 36}
    four["response"][36:] = [*response(10, 2), *response(40, 3)]
    with pytest.raises(InputError, match='--by "compound,line"'):
        excel_nn.fit(four, by="compound")
    assert list(excel_nn.fit(four, by="compound,line").groups) == ["A, p", "=B, p", "A, q", "=B, q"]
    wide = excel_nn.fit({"dose": DOSE, "A": response(5), "B": response(20)}, by="columns")
    assert list(map(midpoint, wide.groups.values())) == pytest.approx([5, 20], rel=0.04)
    extra = {"compound": ["a", "blank", ""], "dose": [1, 0, 1], "response": [96, 2, 3]}
    grouped = excel_nn.fit({name: TWO[name] + extra[name] for name in TWO}, by="compound")
    assert (grouped.groups["A"].curve.rows, list(grouped.not_fitted), grouped.data.rows_left_out) == (
        19,
        ["blank"],
        [39],
    )


def test_unknowns_and_predictions(here):
    arguments = ["--unknowns", write(here / "u.csv", UNKNOWNS), "--predict", 8, "--predict", 500, "--share", 10]
    found = json.loads(cli("fit", write(here / "one.csv", ONE), *arguments, "--json").stdout)
    assert [(it["name"], it["flag"]) for it in found["unknowns"]] == [
        ("=1+1", ""),
        ("007", "above the curve"),
        ("c", "no reading"),
    ]
    assert found["unknowns"][0]["low"] < 80 < found["unknowns"][0]["high"] < 90
    assert [it["flag"] for it in found["predictions"]] == ["", "outside the data"]
    assert found["shares"]["10"]["value"] == pytest.approx(8 / 3, rel=0.06)


@pytest.mark.parametrize("text", ["51.5\n20", "OD\n51,5\n20\n", "name;OD\na;51,5\nb;20", "id,Response\n1,51.5\n2,20"])
def test_a_list_of_unknowns_as_people_save_it(here, text):
    (here / "u.csv").write_text(text)
    assert [it.y for it, _ in excel_nn.fit(ONE, unknowns="u.csv").unknowns] == [51.5, 20]


@pytest.mark.parametrize(
    ("data", "options", "complaint"),
    [
        (ONE, {"unknowns": {"a": [1.5, 2], "b": [2.5, 3]}}, "which column holds the readings"),
        (ONE, {"unknowns": {"response": [1], "dilution": [0.1]}}, "is no dilution factor"),
        (ONE, {"unknowns": [50], "sigmoids": 2}, "needs one sigmoid"),
        (ONE, {"predict": [-1]}, "no prediction at x = -1"),
        (ONE, {"share": 100}, "between 0 and 100"),
        (ONE, {"by": "dose", "x": "dose"}, "cannot be the groups"),
        (TWO, {"by": "compound", "unknowns": [50]}, "add a column 'compound'"),
        (TWO, {"by": "compound", "unknowns": {"compound": ["C"], "response": [5]}}, "not among the groups"),
    ],
)
def test_bad_requests_are_explained(data, options, complaint):
    with pytest.raises(InputError, match=complaint):
        excel_nn.fit(data, **options)


@pytest.mark.parametrize("spoiled", ["", "7.5,", "1e999,2", "3,4,5", "1.2.3,4"])
def test_the_quick_reader_gives_what_the_careful_one_does(here, spoiled):
    lines = [f"{x:.6f},{np.sin(x):.6f}" for x in np.linspace(0, 9, 12_000)]
    (path := here / "long.csv").write_text("\r\n".join(["время,y", *lines, spoiled]), "utf-8")

    def outcome(reader):
        try:
            table = reader(path, Limits(10**6), Hints())
            return table.lines, [(it.name, table.numbers(it, range(len(table.lines)))) for it in table.columns]
        except InputError as error:
            return str(error)

    assert outcome(read_long_table) == outcome(read_table)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder, x = tmp_path_factory.mktemp("reports"), np.arange(30.0)
    gappy = {"well": list("abcdefghijklmnopqrs"), "dose": [*DOSE, 3], "response": [*response(8), None]}
    grouped = {"compound": ["=b"], "response": [50], "dilution": [4]}
    return {
        "one": excel_nn.fit(
            gappy, folder / "one.xlsx", unknowns=UNKNOWNS, predict=[8, 500], top=100, weights="relative"
        ),
        "groups": excel_nn.fit(TWO, folder / "groups.xlsx", by="compound", unknowns=grouped, predict=3, lang="ru"),
        "sum": excel_nn.fit(
            {"x": x, "y": expit(x - 7) + (x > 20) + 0.01 * np.sin(x**2)}, folder / "sum.xlsx", lang="kk"
        ),
    }


@pytest.mark.parametrize("case", ["one", "groups", "sum"])
def test_a_report_agrees_with_numpy_in_every_engine(reports, case, engine):
    book = opened(engine, reports[case].path)
    assert (book.values("self_check_code"), problems(book)) == ([0], [])
    book.set("new_x", [0, 2.5, *[None] * 98])
    assert problems(book) == []
    change_inputs(book, 0)
    assert problems(book) == []


@pytest.mark.parametrize("case", ["one", "groups", "sum"])
def test_a_report_is_portable_and_can_be_built_again(reports, case, here):
    path = reports[case].path
    assert lint(Package.open(path)) == []
    again = excel_nn.build(path, "again.xlsx")
    assert (again.not_carried, quickly(again.path).values("estimates")) == ([], quickly(path).values("estimates"))
    if validator := shutil.which("ooxml-validator"):
        assert json.loads(subprocess.run([validator, path], capture_output=True).stdout)["errors"] == []


def test_a_report_opens_on_what_the_command_said(reports):
    fitted = reports["one"]
    book, workbook = quickly(fitted.path), openpyxl.load_workbook(fitted.path, data_only=True)
    for name, found in (
        ("midpoint", fitted.curve.midpoints[0]),
        ("slope", fitted.curve.slopes[0]),
        ("share_x", fitted.shares[90]),
    ):
        assert book.values(name) + book.values(f"{name}_interval") == pytest.approx(
            [found.value, found.low, found.high]
        )
    assert book.values("top") + book.values("top_interval") == [pytest.approx(100), "fixed", ""]
    assert book.values("unknown_x")[:3] == [pytest.approx(fitted.unknowns[0][1].value), "", ""]
    assert book.values("unknown_names")[:2] + book.values("unknown_notes")[:2] == ["=1+1", "007", "", "above the curve"]
    assert book.values("new_notes")[:3] == ["", "outside the data", ""]
    first = " ".join(str(value) for row in workbook.worksheets[0].values for value in row)
    assert "Rows with a missing value: 1 (in the file: 19). Columns: well." in first
    assert ("Try this" in first, "Trial steps" in workbook.sheetnames, len(workbook.worksheets[0]._charts)) == (
        False,
        False,
        2,
    )
    grouped = reports["groups"]
    assert quickly(grouped.path).values("results")[::15] == pytest.approx(list(map(midpoint, grouped.groups.values())))
    assert quickly(grouped.path).values("unknown_x")[0] == pytest.approx(80, rel=0.06)


def test_a_report_withholds_its_results_after_an_edit_until_live_has_refitted(reports, here, libreoffice):
    changed = response(12)
    excel_nn.run(reports["one"].path, {"data_y": changed}, output="edited.xlsx")
    stale = quickly(here / "edited.xlsx")
    assert (stale.values("midpoint"), stale.values("unknown_x")[0]) == (["?"], "")
    assert "changed since the fit" in stale.values("fit_warning")[0]
    with pytest.raises(InputError, match="--method best"):
        excel_nn.live("edited.xlsx", app="libreoffice", headless=True)
    excel_nn.live("edited.xlsx", app="libreoffice", method="best", headless=True)
    expected = excel_nn.fit_sigmoids(DOSE, changed, log_x=True, top=100, weights="relative").midpoints[0]
    fresh = quickly(here / "edited.xlsx")
    assert (fresh.values("midpoint_interval"), problems(fresh)) == (pytest.approx([expected.low, expected.high]), [])
    with pytest.raises(InputError, match="live trains one curve"):
        excel_nn.live(reports["groups"].path, headless=True)
