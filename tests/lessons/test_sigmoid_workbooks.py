"""What the three sigmoid workbooks compute, against SciPy and plain NumPy."""

from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest
from curve_problems import dilution_series, draw, least_rss, scipy_midpoint
from scipy.special import expit
from support import opened, problems, quickly, tampered

import excel_nn
from excel_nn import InputError
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.teaching.page import INPUTS_CHANGED, MISMATCH
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package

X = np.linspace(-4, 4, 21)
SHAPES = {"line": X, "step": 1.0 * (X > 1), "growth": np.exp(X / 2), "decay": np.exp(-X), "sigmoid": np.tanh(X)}
both = pytest.mark.parametrize("template", ["sigmoid-fit", "sigmoid-autofit"])


def paste(book, x, y):
    for name, values in (("data_x", x), ("data_y", y)):
        book.set(name, [*values, *[None] * (book.package.area(name).height - len(values))])
    return book


@pytest.fixture(scope="module")
def autofit(built):
    return quickly(built("sigmoid-autofit").path)


def sheet_curve(book, x):
    c1, c2, c3 = book.values("coefficients")
    return c1 * expit(c2 * (x + c3)) + book.values("baseline")[0]


@pytest.mark.parametrize("kind", ["ordinary", "hard"])
@pytest.mark.parametrize("seed", range(10, 14))
def test_autofit_reaches_what_a_heavy_multi_start_does(autofit, kind, seed):
    x, y, *_ = draw(kind, seed)
    assert paste(autofit, x, y).values("rmse")[0] ** 2 * len(x) <= 1.01 * least_rss(x, y)


@pytest.mark.parametrize("shape", SHAPES)
def test_autofit_follows_the_limits_of_a_sigmoid_in_years_and_millions(built, libreoffice, autofit, shape):
    x, y = 2000 + 2.5 * X, 1e6 * SHAPES[shape]
    for book in (autofit, opened(libreoffice, built("sigmoid-autofit").path)):
        fitted = paste(book, x, y).values("fitted")
        assert fitted[:21] == pytest.approx(y, rel=0, abs=2e-5 * np.ptp(y))
        assert fitted[:21] == pytest.approx(sheet_curve(book, x), rel=0, abs=1e-9 * np.ptp(y))
        assert (set(fitted[21:]), problems(book)) == ({""}, [])
        warning = {"sigmoid": "", "step": "Too few points"}.get(shape, "The data do not level off")
        assert book.values("fit_warning")[0][: len(warning) or None] == warning
        assert book.values("midpoint") == ["?" if warning else pytest.approx(2000)]


@pytest.mark.parametrize("shape", ["line", "step"])
def test_the_fitters_coefficients_give_the_same_curve_in_the_sheet(built, engine, shape):
    x, y = 2000 + 2.5 * X, 1e6 * SHAPES[shape]
    fit = excel_nn.fit_sigmoids(x, y)
    book = paste(opened(engine, built("sigmoid-fit").path, coefficients=fit.coefficients, baseline=fit.baseline), x, y)
    assert book.values("fitted") == pytest.approx(fit.predict(x), rel=0, abs=1e-9 * np.ptp(y))


def test_autofit_takes_200_rows_in_any_order_and_skips_gaps(autofit):
    x, y, *_ = draw("ordinary", 5, rows=200)
    order = np.random.default_rng(0).permutation(200)
    assert paste(autofit, x[order], y[order]).values("rmse")[0] == pytest.approx(excel_nn.fit_sigmoids(x, y).rmse)
    whole = paste(autofit, x[::4], y[::4]).values("coefficients")
    gappy_x = [value for each in x[::4] for value in (None, each, 7.0, None)]
    gappy_y = [value for each in y[::4] for value in (None, each, None, 7.0)]
    assert paste(autofit, gappy_x, gappy_y).values("coefficients") == pytest.approx(whole)
    assert autofit.values("rows_used") == [50]
    assert "Rows left out for lack of an x or a y: 100." in np.ravel(autofit.read(Area("Fit", 1, 1, 30, 10)))


def test_autofit_names_no_midpoint_in_a_wide_gap(autofit):
    y = [1, 1.1, 0.9, 1, 1.05, 5, 5.1, 4.9, 5, 5.05]
    assert paste(autofit, [1, 2, 3, 4, 5, 100, 101, 102, 103, 104], y).values("midpoint") == ["?"]


@pytest.mark.parametrize("step", [2, 3, 10])
def test_autofit_takes_logarithms_of_a_dilution_series_unless_its_cell_says_no(built, step):
    problem = dilution_series(step, 1)
    book = paste(quickly(built("sigmoid-autofit").path), problem.x, problem.y)
    assert (book.values("midpoint"), problems(book)) == ([pytest.approx(scipy_midpoint(problem), rel=1e-3)], [])
    assert "ln x is used" in book.values("scale_note")[0]
    book.set("scale", "linear")
    assert book.values("midpoint") != [pytest.approx(scipy_midpoint(problem), rel=1e-2)]


def test_autofit_finishes_an_assay_as_the_command_does(built):
    x, y, *_ = problem = dilution_series(3, 4)
    bottom, top = sorted(problem.plateaus)
    fit = excel_nn.fit_sigmoids(x, y, log_x=True, bottom=bottom, weights="relative")
    inputs = {
        "data_x": x,
        "data_y": y,
        "fixed_bottom": bottom,
        "weights": "relative",
        "share": 20,
        "new_x": [x[0], 9e9],
    }
    inputs |= {"unknown_y": [top / 2, 2 * top], "dilution": [10]}
    expected = {"midpoint": fit.midpoints[0], "slope": fit.slopes[0], "top": fit.top, "share_x": fit.x_at(20)}
    lists = {"unknown_interval": fit.x_from(top / 2, 10), "new_interval": fit.y_from(x[0])[0]}
    names = [*expected, *(f"{name}_interval" for name in expected), *lists, "unknown_notes", "new_notes"]
    found = excel_nn.run(built("sigmoid-autofit").path, inputs, names)
    for name, it in expected.items():
        assert [found[name], *found[f"{name}_interval"]] == pytest.approx([it.value, it.low, it.high], rel=1e-3)
    for name, it in lists.items():
        assert found[name][0] == pytest.approx([it.low, it.high], rel=1e-3)
    assert found["unknown_notes"][:2] + found["new_notes"][:2] == ["", "above the curve", "", "outside the data"]


@pytest.mark.parametrize(
    ("inputs", "complaint"),
    [
        ({"scale": "logarithmic"}, "x of 0 or more"),
        ({"weights": "relative"}, "every y above 0"),
        ({"fixed_top": 1, "fixed_bottom": 2}, "above the bottom"),
    ],
)
def test_autofit_refuses_settings_that_do_not_suit_the_data(built, inputs, complaint):
    book = paste(quickly(built("sigmoid-autofit").path, **inputs), X, np.tanh(X))
    assert (complaint in book.values("self_check")[0], book.values("midpoint")) == (True, [""])


def test_autofit_labels_its_axis_with_dates_when_days_are_pasted(autofit):
    def labels():
        plot = read_record(autofit.package).blueprint.plots[0]
        return [autofit.read(series.name)[0][0] for series in plot.series if not isinstance(series.name, str)]

    paste(autofit, 45350 + 60 * X, np.tanh(X))
    days = [date(1899, 12, 30) + timedelta(day) for day in range(45100, 45600, 100)]
    assert (labels()[:5], autofit.values("scale_note")) == (list(map(str, days)), ["x is shown as dates."])
    paste(autofit, 10**X, np.tanh(X))
    assert labels()[:5] == pytest.approx([1e-4, 1e-2, 1, 100, 1e4])


def test_autofit_warns_of_a_dip(autofit):
    assert "a dip or a hump" in paste(autofit, X, -np.exp(-(X**2))).values("fit_warning")[0]


@both
@pytest.mark.parametrize(
    ("x", "y", "complaint"),
    [
        ([], [], "at least 5 rows"),
        ([1, 2, 3, 4, 5], [1, 2, 4, 5], "at least 5 rows"),
        (["dose", 1, 2, 3, 4, 5], [0, 1, 2, 4, 5, 5], "(data_x)"),
        ([0, 1, 2, 3, 4, 5], [0, 1, "2,5", 4, 5, 5], "(data_y)"),
        ([3] * 6, [0, 1, 2, 4, 5, 5], "four different values"),
        ([1, 1, 2, 2, 3, 3], [0, 1, 2, 4, 5, 5], "four different values"),
        ([0, 1, 2, 3, 4, 5], [7] * 6, "y is the same"),
    ],
)
def test_unusable_data_give_a_message_and_no_curve(built, template, x, y, complaint):
    book = paste(quickly(built(template).path), x, y)
    assert complaint in book.values("self_check")[0]
    assert ({*book.values("fitted"), *book.values("rmse")}, list(book.errors())) == ({""}, [])


@both
def test_rows_pasted_past_the_end_are_not_dropped_in_silence(built, template):
    book = quickly(built(template).path)
    area = book.package.area("data_y")
    book.engine.set(Area.cell(area.sheet, area.bottom + 3, area.left), [[5.0]])
    assert f"holds {area.height} rows" in book.values("self_check")[0]


@both
def test_a_moved_cell_is_noticed(built, template, tmp_path):
    book = openpyxl.load_workbook(built(template).path)
    book["Rows used"]["B6"] = book["Rows used"]["B6"].value.replace("B7", "B300")
    book.save(tmp_path / "moved.xlsx")
    assert "inserted or moved" in quickly(tmp_path / "moved.xlsx").values("self_check")[0]


def test_a_row_of_zeros_is_a_change_of_inputs(built):
    book = quickly(built("sigmoid-autofit").path)
    paste(book, [*book.values("data_x")[:21], 0], [*book.values("data_y")[:21], 0])
    assert (book.values("rows_used"), book.values("self_check_code")) == ([22], [INPUTS_CHANGED])


def test_a_wrong_formula_shows_even_on_tiny_numbers(tmp_path):
    path = excel_nn.build("sigmoid-fit", tmp_path, data_x=X, data_y=1e-12 * SHAPES["sigmoid"]).path
    wrong = tampered(Package.open(path), "fitted", lambda formula: formula.replace("1+EXP", "1.1+1.1*EXP"))
    book = OpenBook(FormualizerEngine(), wrong)
    assert book.values("self_check_code") == [MISMATCH]
    assert "fitted is" in problems(book)[0]


def test_predictions_follow_the_coefficients(built):
    results = excel_nn.run(
        built("sigmoid-fit").path, {"coefficients": [4, 2, -3], "baseline": 1, "new_x": [3, 1e9]}, ["new_y"]
    )
    assert results == {"new_y": [3, 5, ""]}


def test_run_empties_the_rest_of_a_table_but_of_nothing_else(built):
    path = built("sigmoid-autofit").path
    results = excel_nn.run(path, {"data_x": X[::3], "data_y": np.tanh(X[::3] - 1)}, ["rows_used", "midpoint"])
    assert results == pytest.approx({"rows_used": 7, "midpoint": 1})
    with pytest.raises(InputError, match="takes 3 value"):
        excel_nn.run(built("sigmoid-fit").path, {"coefficients": [1, 2]})


def test_the_trial_steps_learn_the_data_in_the_sheet(built):
    book = paste(quickly(built("sigmoid-fit").path, shown_step=0), 2000 + X, 1e6 * np.tanh(X))
    start = book.values("trial_rmse")[0]
    book.set("shown_step", 200)
    assert book.values("trial_rmse")[0] < 0.2e6 < 0.6e6 < start


def test_the_gallery_tells_its_story(built):
    book = quickly(built("sigmoid-gallery").path)

    def rmse(name):
        return book.values(f"{name}_rmse")[0]

    for example in ("sigmoid", "exponential", "quadratic", "step", "dip", "dip_two"):
        assert rmse(f"{example}_best") <= rmse(f"{example}_trial") + 1e-9 < rmse(f"{example}_best") + 0.1
    assert max(map(rmse, ["sigmoid_best", "exponential_best", "step_best"])) < 1e-5
    assert rmse("dip_best") ** 2 * 40 == pytest.approx(
        least_rss(np.arange(1.0, 41), np.array(book.values("dip_target")))
    )
    assert rmse("dip_two_best") < rmse("dip_best") / 50


@pytest.mark.parametrize(
    ("template", "keys", "complaint"),
    [
        ("sigmoid-fit", {"data_y": [1, 2, 3]}, "data_y: there are 21 values of x but 3"),
        ("sigmoid-fit", {"sigmoids": 7}, "sigmoids: the 22 coefficients need at least 23 rows"),
        ("sigmoid-fit", {"sigmoids": 2, "coefficients": [1, 2, 3]}, "coefficients: has 1 row"),
        ("sigmoid-fit", {"coefficients": [1, 2]}, "rows of c1, c2 and c3"),
        ("sigmoid-autofit", {"rows": 10}, "at least the 21 rows"),
        ("sigmoid-gallery", {"fits": [[1, 2, 3, 4]]}, "ten lists"),
    ],
)
def test_bad_keys_are_explained(tmp_path, template, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        excel_nn.build(template, tmp_path, **keys)
