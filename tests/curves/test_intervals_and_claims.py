"""Intervals, fixed plateaus, weights and readings against SciPy; and what is not claimed."""

import numpy as np
import pytest
from curve_problems import dilution_series, draw
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import curve_fit
from scipy.special import expit

from excel_nn import InputError, fit_sigmoids
from excel_nn.curves.fit import fit_each
from excel_nn.curves.groups import are_different_curves
from excel_nn.curves.sample import Model, Sample
from excel_nn.curves.scale import calls_for_logarithms
from excel_nn.curves.spread import student

DOSE = np.repeat(0.03 * 3.0 ** np.arange(9), 3)
NOISE = np.random.default_rng(2).normal(size=len(DOSE))


def hill(dose, top, bottom, log_half, slope):
    return bottom + (top - bottom) * expit(slope * (np.log(dose) - log_half))


def errors_of(covariance):
    return np.sqrt(np.diag(covariance))


def test_students_t_is_scipys():
    freedom = np.array([1.0, 2, 3, 4, 6, 10, 50, 10**6])
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-4)


@pytest.mark.parametrize("slope", [-1.3, 1.3])
def test_intervals_of_precise_data_are_the_textbooks(slope):
    y = hill(DOSE, 100, 5, 1, slope) + NOISE
    fit, t = fit_sigmoids(DOSE, y, log_x=True), stats.t.ppf(0.975, 23)
    found, covariance = curve_fit(hill, DOSE, y, [100, 5, 1, slope])
    low, high = found - t * errors_of(covariance), found + t * errors_of(covariance)
    for index, estimate, scale in [(0, fit.top, float), (1, fit.bottom, float), (2, fit.midpoints[0], np.exp)]:
        assert (estimate.low, estimate.high) == pytest.approx((scale(low[index]), scale(high[index])), rel=1e-3)
    assert (fit.slopes[0].low, fit.slopes[0].high) == pytest.approx((low[3], high[3]), rel=2e-3)

    def by_ninety(dose, top, bottom, log_ninety, slope):
        return hill(dose, top, bottom, log_ninety - np.log(9) / abs(slope), slope)

    found, covariance = curve_fit(by_ninety, DOSE, y, [100, 5, 2, slope])
    ninety = fit.x_at(90)
    expected = np.exp(found[2] + t * errors_of(covariance)[2] * np.array([0, -1, 1]))
    assert (ninety.value, ninety.low, ninety.high) == pytest.approx(expected, rel=1e-3)
    assert (ninety.flag, fit.x_at(99.99).flag) == ("", "outside the data")


@pytest.mark.parametrize("slope", [-1.3, 1.3])
@pytest.mark.parametrize("fixed", [{"top": 100}, {"bottom": 0}, {"top": 100, "bottom": 0}], ids=str)
@pytest.mark.parametrize("weights", ["equal", "relative"])
def test_fixed_plateaus_and_weights_give_what_scipy_does(slope, fixed, weights):
    y = hill(DOSE, 97, 4, 1, slope) * (1 + 0.03 * NOISE)
    start = {
        name: it for name, it in {"top": 97, "bottom": 4, "log_half": 1, "slope": slope}.items() if name not in fixed
    }
    sigma = y.reshape(-1, 3).mean(axis=1).repeat(3) if weights == "relative" else None

    def model(dose, *free):
        return hill(dose, **fixed, **dict(zip(start, free, strict=True)))

    found, covariance = curve_fit(model, DOSE, y, list(start.values()), sigma, xtol=1e-12, ftol=1e-12)
    fit = fit_sigmoids(DOSE, y, "auto" if fixed else 1, log_x=True, weights=weights, **fixed)
    assert fit.predict(DOSE) == pytest.approx(model(DOSE, *found), rel=2e-3)
    assert fit.standard_errors[0, 1:] == pytest.approx(errors_of(covariance)[:-3:-1], rel=5e-3)
    for name, level in fixed.items():
        assert (getattr(fit, name).low, getattr(fit, name).high) == (level, level)
        assert level == pytest.approx(min(fit.predict([0, 1e300]), key=lambda it: abs(it - level)), abs=1e-12)


@given(st.floats(0.3, 20), st.floats(1, 100))
def test_x_from_y_undoes_the_curve(dose, dilution):
    fit = fit_sigmoids(DOSE, hill(DOSE, 2, 0.1, 1, 1) + 0.01 * NOISE, log_x=True)
    found = fit.x_from(float(fit.predict(dose)), dilution)
    assert (found.value, found.flag) == (pytest.approx(dose * dilution), "")
    assert found.low < found.value < found.high


def test_readings_off_the_curve_get_a_flag_and_no_number():
    fit = fit_sigmoids(DOSE[:18], hill(DOSE, 2, 0.1, 1, 1)[:18] + 0.01 * NOISE[:18], log_x=True)
    found = [fit.x_from(y) for y in (3, 0, fit.bottom.value + 0.005, 1.7)]
    assert [it.flag for it in found] == ["above the curve", "below the curve", "on a plateau", "outside the data"]
    assert [it.value is None for it in found] == [True, True, True, False]
    assert [it.flag for it in fit.y_from([1, 100])] == ["", "outside the data"]


def test_intervals_and_bands_cover_the_truth():
    midpoints, rows, rng = [], [], np.random.default_rng(0)
    for problem in (draw("ordinary", seed) for seed in range(5000, 5200)):
        fit = fit_sigmoids(problem.x, problem.y)
        midpoints += [it.low <= problem.midpoint <= it.high for it in fit.midpoints if hasattr(it, "low")]
        new = problem.truth(problem.x) + problem.noise * rng.normal(size=len(problem.x))
        rows += [it.low <= y <= it.high for it, y in zip(fit.y_from(problem.x), new, strict=True)]
    assert len(midpoints) > 180
    assert (np.mean(midpoints), np.mean(rows)) == pytest.approx((0.95, 0.95), abs=0.03)


def test_errors_widen_for_residuals_that_run_together_in_any_order_of_rows():
    x = np.linspace(-6, 6, 60)
    waves = 0.02 * np.sin(2.5 * x)
    order = np.random.default_rng(0).permutation(60)
    wavy, shuffled = fit_sigmoids(x[order], (expit(x) + waves)[order]), fit_sigmoids(x, expit(x) + waves[order])
    assert wavy.midpoints[0].error > 3 * shuffled.midpoints[0].error


def test_a_series_that_still_climbs_has_no_plateau():
    year = np.arange(1995.0, 2014)
    share = 80 * expit(0.7 * (year - 2002)) + NOISE[:19] * (year < 2010)
    assert fit_sigmoids(year, share).top.value == pytest.approx(80, abs=1)
    assert fit_sigmoids(year, share + 1.5 * np.maximum(year - 2010, 0)).top is None


def test_a_poor_fit_gets_no_midpoint_however_many_rows():
    x = np.linspace(-5, 5, 2000)
    fit = fit_sigmoids(x, expit(2 * x) + 0.9 * np.random.default_rng(0).normal(size=2000))
    assert fit.r_squared == pytest.approx(0.2, abs=0.03)
    assert (fit.midpoints, fit.plateaus, fit.x_from(0.5).flag) == ([None], (None, None), "no usable curve")


@pytest.mark.parametrize("model", [Model(True), Model(True, bottom=0)], ids=["free", "fixed"])
def test_curves_fitted_together_are_those_fitted_alone(model):
    problems = [dilution_series(3, seed) for seed in range(30)]
    for problem, fit in zip(problems, fit_each([Sample(it.x, it.y, model) for it in problems], 1), strict=True):
        alone = fit_sigmoids(problem.x, problem.y, **vars(model))
        assert fit.rss == pytest.approx(alone.rss, rel=1e-6)
        assert fit.standard_errors == pytest.approx(alone.standard_errors, rel=1e-2, nan_ok=True)


@given(st.sampled_from([2, 3, 10]), st.integers(0, 10**6))
def test_any_dilution_series_and_no_other_problem_gets_logarithms(step, seed):
    assert calls_for_logarithms([dilution_series(step, seed)[:2]])
    assert not calls_for_logarithms([draw("ordinary", seed)[:2]])


def test_the_curve_decides_for_times_that_only_crowd_low():
    hours = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 24, 48.0]).repeat(2)
    noise = 0.01 * NOISE[:24]
    assert not calls_for_logarithms([(hours, expit(0.5 * (hours - 5)) + noise)])
    assert calls_for_logarithms([(hours, hours / (hours + 5) + noise)])
    assert not any(
        calls_for_logarithms([(x, np.tanh(x - x.mean()))]) for x in (np.arange(1.0, 99), np.arange(1990.0, 2020))
    )


def test_only_curves_that_differ_are_told_apart():
    def parts(shift, seed):
        noise = np.random.default_rng(seed).normal(0, 3, (2, len(DOSE)))
        return [[(DOSE, hill(DOSE, 100, 0, 1 + shift * index, -1) + noise[index]) for index in (0, 1)]]

    assert [are_different_curves(parts(0, seed)) for seed in range(20)] == [False] * 20
    assert [are_different_curves(parts(np.log(2), seed)) for seed in range(20)] == [True] * 20
    x = np.linspace(0, 10, 40)
    assert not are_different_curves([[(x[:20], np.sin(x[:20] / 3)), (x[20:], np.sin(x[20:] / 3))]])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"top": 1, "bottom": 2}, "must be above the bottom"),
        ({"top": np.nan}, "must be a number"),
        ({"top": 1, "count": 2}, "for one sigmoid"),
        ({"top": 1, "method": "trial"}, "takes no weights and no fixed"),
        ({"weights": "relative"}, "every y above 0"),
        ({"weights": "relativ"}, "Did you mean 'relative'"),
    ],
)
def test_unusable_requests_are_explained(options, complaint):
    with pytest.raises(InputError, match=complaint):
        fit_sigmoids(DOSE, NOISE, **options)
