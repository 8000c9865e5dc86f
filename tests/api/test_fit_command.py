"""`fit` on tables: which columns it takes, dates, what it prints, and its workbook."""

import json
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from support import cli, problems, quickly

import excel_nn
from excel_nn import InputError
from excel_nn.engines import OpenBook
from excel_nn.lessons.sigmoid_fit import spec as sigmoid_fit
from excel_nn.tables import Hints, Limits, paired, read_table
from excel_nn.xlsx import Package

Y = [1.03, 1.09, 1.52, 2.95, 4.51, 4.93, 5.0, 4.98]
DAYS = [date(2026, 2, 20) + timedelta(days=7 * week) for week in range(8)]
SERIALS = [46073.0 + 7 * week for week in range(8)]


def write(folder, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    (folder / "table.csv").write_text("\n".join(";".join(map(str, row)) for row in rows), "utf-8")
    return folder / "table.csv"


def points(path, x="", y=(), **hints):
    return paired(read_table(path, Limits(10**6), Hints(**hints)), x, y)


@pytest.mark.parametrize(
    ("columns", "left_out"),
    [
        ({"dose": range(8), "effect": Y}, {}),
        (
            {"name": "abcdefgh", "dose": range(8), "effect": Y, "note": ["ok"] * 8},
            {"name": "not numbers", "note": "not numbers"},
        ),
        (
            {"id": range(11, 19), "run": [1] * 8, "dose": range(8), "effect": Y},
            {"id": "an identifier", "run": "the same in every row"},
        ),
        (
            {"": range(1, 9), "dose": range(8), "other": Y[::-1], "effect": Y},
            {"column 1": "an identifier", "other": "neither x nor y"},
        ),
        ({"id": range(8), "effect": Y}, {}),
        (
            {"replicate": [1, 2] * 4, "dose": range(8), "mean": Y, "SD": Y[::-1]},
            dict.fromkeys(["replicate", "SD"], "named like a spread, a count or a replicate's number"),
        ),
        ({"Y": Y, "X": range(8)}, {}),
    ],
)
def test_the_default_columns(tmp_path, columns, left_out):
    found = points(write(tmp_path, **columns))
    assert (found.x, found.y, found.selection.columns_left_out) == (list(range(8)), Y, left_out)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d %b %Y",
        "%B %d, %Y",
        "%d-%b-%y",
        "%Y-%m-%dT00:00:00Z",
        "%m/%d/%Y 12:00 AM",
        "%d.%m.%Y г.",
    ],
)
def test_dates_in_any_spelling_are_spreadsheet_days(tmp_path, spelling):
    found = points(write(tmp_path, effect=Y, when=[day.strftime(spelling) for day in DAYS]))
    assert (found.x, found.y, found.x_kind) == (SERIALS, Y, "date")


@pytest.mark.parametrize(
    ("texts", "days", "kind"),
    [
        (["5 апреля 2026 г.", "6 апр. 2026", "2026 ж. 7 сәуір"], [46117, 46118, 46119], "date"),
        (["Jan-26", "February 2026", "2026-03"], [46023, 46054, 46082], "date"),
        (["09.2025", "10.2025", "01.2026"], [45901, 45931, 46023], "date"),
        (["0:00", "6:00:00", "36:00"], [0, 0.25, 1.5], "time"),
        (["2026-04-05 6:00 PM", "2026-04-05T18:00+06:00", "2026-04-06"], [46117.75, 46117.5, 46118], "datetime"),
    ],
)
def test_month_names_months_and_times(tmp_path, texts, days, kind):
    found = points(write(tmp_path, when=texts, effect=Y[:3]))
    assert (found.x, found.x_kind) == (days, kind)


@pytest.mark.parametrize(
    ("texts", "complaint"),
    [
        (["Mar 10", "Mar 17", "Mar 24"], "without its year"),
        (["Mar-25", "Apr-01", "Apr-08"], "without its year"),
        (["10-Mar", "17-Mar", "24-Mar"], "without its year"),
        (["01.03", "08.03", "15.03"], "without its year"),
        (["22:00", "23:00", "01:00"], "line 4.*past midnight"),
    ],
)
def test_dates_that_could_be_misread_are_refused(tmp_path, texts, complaint):
    with pytest.raises(InputError, match=complaint):
        points(write(tmp_path, when=texts, effect=Y[:3]))


def test_a_column_of_times_goes_with_the_dates_before_it(tmp_path):
    found = points(write(tmp_path, day=["05.04.2026"] * 2 + ["06.04.2026"], clock=["6:00", "12:00", "0:00"], od=Y[:3]))
    assert (found.x, found.x_kind, found.selection.columns_left_out) == ([46117.25, 46117.5, 46118], "datetime", {})


def test_replicates_are_pooled_and_a_table_that_runs_across_is_refused(tmp_path):
    found = points(write(tmp_path, dose=[1, 2, 3], a=[4, "", 6], b=[7, 8, 9]), y=["a", "b"])
    assert (found.x, found.y, found.selection.rows) == ([1, 3, 1, 2, 3], [4, 6, 7, 8, 9], 5)
    (tmp_path / "wide.csv").write_text("\n".join(",".join(map(str, row)) for row in (range(8), Y, Y[::-1])))
    with pytest.raises(InputError, match="x may run across"):
        points(tmp_path / "wide.csv")


def test_advice_is_given_only_where_it_applies(here):
    doses = [0.01 * 2**n for n in range(16)]
    effect = [round(float(expit(n - 8)) + 0.01 * (-1) ** n, 3) for n in range(16)]
    plain = cli("fit", write(here, dose=doses, effect=effect), "--log-x").stdout
    assert plain.splitlines()[-1].startswith("R²")
    effect[13] = 0.1
    path = write(here, dose=doses, other=Y * 2, effect=effect)
    advised = cli("fit", path, "--log-x").stdout
    assert "x = 81.92, y = 0.1 is far off" in advised
    assert "--x and --y" in advised


def test_date_cells_of_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in [("when", "effect"), *zip([*DAYS[:-1], datetime(2026, 4, 10, 12)], Y, strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    assert points(tmp_path / "table.xlsx").x == [*SERIALS[:-1], SERIALS[-1] + 0.5]


def test_day_and_month_are_never_guessed(tmp_path):
    path = write(tmp_path, when=["01/01/2026", "01/02/2026", "01/03/2026"], effect=Y[:3])
    with pytest.raises(InputError, match=r"line 3, column 'when': '01/02/2026' .* --dates day-first"):
        points(path)
    assert points(path, dates="day-first").x == [46023, 46054, 46082]
    assert points(path, dates="month-first").x == [46023, 46024, 46025]
    with pytest.raises(InputError, match=r"line 3.*the other way round"):
        points(write(tmp_path, when=["25/01/2026", "01/26/2026", "27/01/2026"], effect=Y[:3]))
    with pytest.raises(InputError, match=r"line 4.*'31\.02\.2026' is not a date"):
        points(write(tmp_path, when=["27.02.2026", "28.02.2026", "31.02.2026"], effect=Y[:3]))


@given(
    st.lists(st.floats(-1e6, 1e6).map(lambda value: round(value, 4)), min_size=3, max_size=8),
    st.sampled_from(".,"),
    st.sampled_from(["{:.4f}", "{:.10E}"]),
)
def test_a_column_read_at_once_is_read_right(tmp_path_factory, values, mark, spelling):
    texts = [spelling.format(value).replace(".", mark) for value in values]
    assert points(write(tmp_path_factory.mktemp("plain"), x=range(len(texts)), y=texts)).y == values


def test_a_slip_deep_in_a_long_table_is_named(tmp_path):
    values = [f"{value:.4f}" for value in np.linspace(0, 1, 9000)]
    values[7001], values[7002] = " 0.5\u200b ", "2.O5"
    with pytest.raises(InputError, match=r"line 7004, column 'y': '2\.O5'"):
        points(write(tmp_path, x=range(9000), y=values))


def test_the_report(here):
    result = cli("fit", write(here, when=[*DAYS, "2026-05-01"], effect=[*Y, "NA"]))
    assert (result.returncode, result.stderr) == (0, "")
    for expected in (
        "with one sigmoid",
        "line 10",
        "Midpoint: 13 March 2026 ± ",
        "Left plateau: 1.0",
        "c4 = 1.0",
        "R²: 0.999",
    ):
        assert expected in result.stdout
    line = cli("fit", write(here, x=range(8), y=range(8))).stdout
    assert line.count("not determined by the data") == 3


def test_json_can_be_resumed_from(here):
    path = write(here, x=range(8), y=Y)
    first = cli("fit", path, "--method", "trial", "--steps", 50, "--json").stdout
    (here / "first.json").write_text(first)
    report = json.loads(cli("fit", path, "--method", "trial", "--steps", 50, "--start", "first.json", "--json").stdout)
    ((c1, c2, c3),) = report["coefficients"]
    rss = np.sum((Y - c1 * expit(c2 * (np.arange(8) + c3)) - report["baseline"]) ** 2)
    assert (report["rss"], report["rmse"], report["rows"]) == pytest.approx((rss, (rss / 8) ** 0.5, 8))
    assert rss < json.loads(first)["rss"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--y", "efect"], "Did you mean 'effect'"),
        (["--x", "effect", "--y", "effect"], "both x and y"),
        (["--sigmoids", "3"], "at least 11 rows"),
        (["--sigmoids", "many"], "from 1 to 8"),
        (["--method", "trial", "--start", "table.csv"], "not what excel-nn fit --json prints"),
        (["--dates", "us"], "day-first"),
        (["-o", "curve.xls"], "only as .xlsx"),
    ],
)
def test_bad_options_give_one_line(here, arguments, complaint):
    result = cli("fit", write(here, dose=range(8), effect=Y), *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert complaint in result.stderr


@pytest.mark.parametrize("log_x", [False, True])
def test_the_printed_formula_works_in_a_cell(here, engine, log_x):
    fitted = excel_nn.fit(write(here, x=range(16), y=Y + Y[::-1]), sigmoids=2, log_x=log_x)
    book = openpyxl.Workbook()
    book.active["B2"] = fitted.formula
    for name, cell in (("given", "$A$2"), ("result", "$B$2")):
        book.defined_names[name] = openpyxl.workbook.defined_name.DefinedName(name, attr_text=f"Sheet!{cell}")
    book.save("pasted.xlsx")
    pasted = OpenBook(engine, Package.open(here / "pasted.xlsx"))
    for x in (0, 3.3, 11, 1e9):
        pasted.set("given", x)
        assert pasted.values("result") == [pytest.approx(float(fitted.curve.predict(x)), abs=1e-9)]


def test_the_russian_formula_is_spelled_for_russian_excel(here):
    english, russian = (
        excel_nn.fit(write(here, x=range(8), y=Y), log_x=True, lang=lang).formula for lang in ("en", "ru")
    )
    assert russian == english.replace(",", ";").replace(".", ",").replace("IF", "ЕСЛИ").replace("MIN", "МИН")


def test_the_workbook_holds_the_fit_the_headings_as_text_and_nothing_else(here):
    path = write(here, **{"=1+1": DAYS, "secret": ["hush"] * 8, "effect": Y})
    fitted = excel_nn.fit(path, "out", lang="kk")
    assert fitted.path == here.joinpath("out", "sigmoid-fit.xlsx").relative_to(here)
    assert excel_nn.run(fitted.path, get=["rmse"]) == {"rmse": pytest.approx(fitted.curve.rmse)}
    assert excel_nn.run(fitted.path, {"new_x": DAYS[3]}, ["new_y"])["new_y"][0] == pytest.approx(Y[3], abs=0.1)
    sheet = openpyxl.load_workbook(fitted.path)["Деректер"]
    assert [(cell.value, cell.data_type) for cell in sheet["B"][4:6]] == [("=1+1", "s"), (datetime(2026, 2, 20), "d")]
    assert not any(
        word in part for part in Package.open(fitted.path).parts.values() for word in (b"hush", b"table.csv")
    )


def test_the_data_file_is_never_replaced(here):
    book = openpyxl.Workbook()
    for row in enumerate(Y):
        book.active.append(row)
    book.save("data.xlsx")
    with pytest.raises(InputError, match="the data file itself"):
        excel_nn.fit("data.xlsx", "data.xlsx", force=True)


def test_a_table_too_long_to_show_is_fitted_whole(here, monkeypatch):
    monkeypatch.setattr(sigmoid_fit, "MAX_ROWS", 20)
    x = np.random.default_rng(0).permutation(300)
    y = (expit((x - 150) / 20) + 0.05 * np.sin(x * 1000)).round(4)
    path = excel_nn.build("sigmoid-fit", data=write(here, x=x, y=y), sigmoids=1).path
    book = quickly(path)
    assert book.values("coefficients") == pytest.approx(excel_nn.fit_sigmoids(x, y).coefficients[0])
    shown = book.values("data_x")
    assert (len(shown), min(shown), max(shown)) == (20, 0, 299)
    texts = [str(value) for row in openpyxl.load_workbook(path).worksheets[0].values for value in row]
    assert any("all 300 rows" in text and "20 of them" in text for text in texts)
    assert problems(book) == []
