"""The fitter against SciPy, against exact answers, and against the method as its source words it."""

import math

import numpy as np
import pytest
from curve_problems import draw, least_rss
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from scipy.special import expit

from excel_nn import Curve, Estimate, InputError, Jump, fit_sigmoids
from excel_nn.curves import trial

X = np.linspace(-4, 4, 40)
NOISE = np.random.default_rng(1).normal(size=40)
LIMITS = {"line": 3 * X + 1, "growth": np.exp(X / 2), "decay": np.exp(-X), "step": 1.0 * (X > 0.5)}


def sigmoids(x, *c):
    return c[-1] + sum(c1 * expit(c2 * (x + c3)) for c1, c2, c3 in np.reshape(c[:-1], (-1, 3)))


def pair(estimate):
    return estimate.value, estimate.error


def flat(fit):
    return [*fit.coefficients.ravel(), fit.baseline]


@pytest.mark.parametrize("kind", ["ordinary", "hard"])
@pytest.mark.parametrize("seed", range(6))
def test_best_reaches_what_a_heavy_multi_start_does(kind, seed):
    x, y, *_ = draw(kind, seed)
    fit = fit_sigmoids(x, y)
    assert fit.rss == pytest.approx(np.sum((y - sigmoids(x, *flat(fit))) ** 2))
    assert fit.rss <= 1.001 * least_rss(x, y)


@given(
    st.floats(-2, 2),
    st.floats(1, 6),
    st.sampled_from([-1, 1]),
    st.integers(-12, 12),
    st.integers(-12, 12),
    st.integers(-50, 50),
)
def test_a_sigmoid_is_recovered_in_any_units_and_order(centre, slope, sign, x_power, y_power, offset):
    x, y = (X + 8 * offset) * 10.0**x_power, (sign * expit(slope * (X - centre)) + offset) * 10.0**y_power
    order = NOISE.argsort()
    fit = fit_sigmoids(x[order], y[order])
    assert fit.predict(x) == pytest.approx(y, rel=0, abs=1e-8 * np.ptp(y))
    assert fit.midpoints[0].value / 10.0**x_power == pytest.approx(centre + 8 * offset, abs=1e-6)


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_a_sum_is_found_with_no_starting_values(count):
    rng = np.random.default_rng(count)
    x = np.linspace(0, count, 30 * count)
    rows = np.column_stack(
        [rng.choice([-1, 1], count) * rng.uniform(1, 2, count), rng.uniform(6, 15, count), -0.5 - np.arange(count)]
    )
    truth = [*rows.ravel(), 3]
    y = sigmoids(x, *truth) + 0.03 * rng.normal(size=len(x))
    polished = curve_fit(sigmoids, x, y, truth)[0]
    fit = fit_sigmoids(x, y, "auto")
    assert flat(fit) == pytest.approx(polished, rel=1e-3)


@pytest.mark.parametrize("shape", LIMITS)
def test_limits_of_a_sigmoid_are_fitted_and_survive_copying_at_six_digits(shape):
    y = LIMITS[shape]
    fit = fit_sigmoids(X, y, "auto")
    assert (fit.count, fit.rmse < 1e-5 * np.ptp(y)) == (1, True)
    assert shape == "line" or abs(fit.baseline) <= np.ptp(y)
    copied = [float(f"{each:.6g}") for each in flat(fit)]
    assert sigmoids(X, *copied) == pytest.approx(y, abs=2e-3 * np.ptp(y))


def test_a_hump_of_two_cancelling_sigmoids_survives_copying_too():
    y = np.exp(-(np.abs(X - 1) ** 1.3))
    fit = fit_sigmoids(X, y, 2)
    assert sigmoids(X, *(float(f"{each:.6g}") for each in flat(fit))) == pytest.approx(fit.predict(X), abs=5e-3)


def test_auto_keeps_to_one_sigmoid_for_noise_and_takes_two_for_a_dip_or_a_hump():
    assert {
        fit_sigmoids(*draw(kind, seed)[:2], "auto").count for kind in ("ordinary", "hard") for seed in range(10)
    } == {1}
    assert [fit_sigmoids(X, sign * np.exp(-(X**2)) + 0.05 * NOISE, "auto").count for sign in (1, -1)] == [2, 2]


def test_a_long_table_is_fitted_on_every_row():
    x, y, *_ = draw("ordinary", 3, rows=20_000)
    x, y = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    fit = fit_sigmoids(x, y)
    assert flat(fit) == pytest.approx(curve_fit(sigmoids, x, y, np.round(flat(fit), 1))[0], rel=1e-4, abs=1e-5)


def test_standard_errors_are_scipys():
    y = sigmoids(X, 4, 1.5, -0.5, 2) + 0.1 * NOISE
    fit, (found, covariance) = fit_sigmoids(X, y), curve_fit(sigmoids, X, y, [4, 1.5, -0.5, 2])
    errors = np.sqrt(np.diag(covariance))
    assert [*fit.standard_errors[0], fit.baseline_error] == pytest.approx(errors, rel=1e-3)
    assert pair(fit.midpoints[0]) == pytest.approx((-found[2], errors[2]), rel=1e-3)
    top = np.array([1, 0, 0, 1])
    assert pair(fit.plateaus[1]) == pytest.approx((top @ found, math.sqrt(top @ covariance @ top)), rel=1e-3)
    assert fit.r_squared == pytest.approx(np.corrcoef(y, fit.predict(X))[0, 1] ** 2)


def test_rows_at_zero_dose_count_on_the_plateau():
    dose = np.array([0, 0, 0, 0.3, 1, 3, 10, 30, 100, 300])

    def hill(dose, top, bottom, half, slope):
        return bottom + (top - bottom) / (1 + (dose / half) ** slope)

    y = hill(dose, 100, 5, 2, 1.2) + 2 * NOISE[:10]
    found, covariance = curve_fit(hill, dose, y, [100, 5, 2, 1.2])
    fit = fit_sigmoids(dose, y, log_x=True)
    assert fit.predict(dose) == pytest.approx(hill(dose, *found), rel=1e-4)
    assert (fit.rows, fit.predict(0)) == (10, fit.plateaus[0].value)
    assert pair(fit.midpoints[0]) == pytest.approx((found[2], covariance[2, 2] ** 0.5), rel=1e-3)


@pytest.mark.parametrize("method", ["best", "trial"])
@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(("shape", "known"), [("line", [0, 0]), ("growth", [1, 0]), ("decay", [0, 1])])
def test_what_the_data_leave_open_gets_no_number(shape, known, noise, method):
    y = LIMITS[shape]
    fit = fit_sigmoids(X, y + noise * np.ptp(y) * NOISE, method=method, steps=5000)
    assert fit.midpoints == [None]
    assert [isinstance(level, Estimate) for level in fit.plateaus] == known


def test_a_jump_is_placed_between_two_points():
    fit = fit_sigmoids([1, 2, 3, 4, 7, 8, 9, 10], [0, 0, 0, 0, 5, 5, 5, 5])
    assert fit.midpoints == [Jump(4, 7)]
    assert [level.value for level in fit.plateaus] == pytest.approx([0, 5], abs=1e-6)
    assert np.isnan(fit.standard_errors[0]).tolist() == [False, True, True]


def test_a_rise_in_the_last_rows_of_noisy_data_is_no_plateau():
    # By the standard errors alone, each of these would seem to level off.
    for problem in (draw("hard", seed) for seed in (6, 60, 111)):
        assert problem.midpoint > problem.x.max()
        fit = fit_sigmoids(problem.x, problem.y)
        assert (fit.midpoints, fit.plateaus[1]) == ([None], None)


def test_a_sum_claims_no_plateau_beyond_the_data():
    fit = fit_sigmoids(X, expit(3 * (X + 2)) + expit(2 * (X - 3.3)) + 0.002 * NOISE, 2)
    assert (fit.plateaus[0].value, fit.plateaus[1]) == (pytest.approx(0, abs=0.01), None)
    assert (fit.midpoints[0].value, fit.midpoints[1]) == (pytest.approx(-2, abs=0.01), None)


def test_a_jump_in_noisy_data_is_placed_as_widely_as_it_fits():
    # In each of these the best fit jumps two or more points away from the true midpoint.
    for problem in (draw("hard", seed) for seed in (397, 459, 626)):
        found = fit_sigmoids(problem.x, problem.y).midpoints[0]
        assert found.after <= problem.midpoint <= found.before


def test_a_fast_decay_is_no_jump():
    fit = fit_sigmoids(X, np.exp(-2 * X) * (1 + 0.01 * NOISE))
    assert not np.isnan(fit.standard_errors).any()


def test_one_slip_gets_no_spike_of_its_own():
    y = expit(2 * X) + 0.01 * NOISE
    y[30] = 0.1
    fit = fit_sigmoids(X, y, "auto")
    assert (fit.count, fit.rss) == (1, pytest.approx(least_rss(X, y)))


@pytest.mark.parametrize(("x", "y"), [(2000 + X, 1e6 * expit(X)), (X, 1e-6 * expit(X))], ids=["years", "millionths"])
def test_trial_starts_afresh_from_a_curve_of_other_data(x, y):
    start = Curve(np.array([[80, 0.5, -9.0]]), 12)
    assert fit_sigmoids(x, y, method="trial", steps=3000, start=start).r_squared > 0.99


def literal_step(c, x, y):
    """The source's step, word for word, but for its division of 0 by 0."""
    error = abs(y - sigmoids(x, *c))
    nudges, gains = np.zeros(len(c)), np.zeros(len(c))
    for index in range(len(c)):
        for nudge in (0.2 * error, -0.2 * error):
            gain = error - abs(y - sigmoids(x, *(c + nudge * np.eye(len(c))[index])))
            if gain > 0:
                nudges[index], gains[index] = nudge, gain
                break
    return c + nudges * gains / (gains.max() or 1)


@given(st.integers(0, 10**6), st.sampled_from([4, 7]))
def test_a_trial_step_is_the_sources(seed, size):
    *c, x, y = np.random.default_rng(seed).uniform(-3, 3, size + 2).tolist()
    expected = literal_step(np.array(c), x, y)
    trial.take_steps(c, [(x, y)])
    assert c == pytest.approx(expected, abs=1e-12)


def test_a_trial_step_on_an_exact_or_far_row_is_harmless():
    c = [2.0, 1.0, 0.0, 1.0]
    trial.take_steps(c, [(0.0, 2.0), (-1e9, 1.0), (1e9, 3.0)])
    assert c == [2, 1, 0, 1]


def test_trial_does_as_well_on_years_and_millions():
    y = expit(2 * X) + 0.02 * NOISE
    plain, large = (
        fit_sigmoids(*pair, method="trial", steps=10_000) for pair in [(X, y), (2000 + 5 * X, 3e7 + 1e6 * y)]
    )
    assert large.rmse / 1e6 == pytest.approx(plain.rmse, rel=1e-6)
    assert plain.rss < 1.1 * least_rss(X, y)


def test_trial_is_seeded_resumable_and_stops_when_it_stalls():
    y = 1 - np.exp(-(X**2)) + 0.05 * NOISE

    def run(**options):
        return fit_sigmoids(X, y, 2, **{"method": "trial", "steps": 300} | options)

    assert flat(run()) == flat(run()) != flat(run(seed=1))
    assert run(start=run(), steps=3000).rss < run().rss / 2
    best = fit_sigmoids(X, y, 2)
    stalled = run(start=best, steps=100_000)
    assert (flat(stalled), stalled.steps) == (flat(best), trial.PATIENCE)


@pytest.mark.parametrize(
    ("x", "y", "options", "complaint"),
    [
        ([1, 2, 3, 4], [1, 2, 4, 5], {}, "4 coefficients need at least 5 rows, but there are 4"),
        (X[:7], X[:7], {"count": 2}, "at least 8 rows"),
        ([1, 1, 2, 2, 3, 3], X[:6], {}, "4 different values of x, but there are 3"),
        (X, X[1:], {}, "40 values of x but 39"),
        (X, np.ones(40), {}, "y is the same"),
        (np.ones(40), X, {}, "x is the same"),
        (X, [*X[:-1], None], {}, r"y\[39\] is nan"),
        (X, ["a"] * 40, {}, "y must be a list of numbers"),
        ([X, X], X, {}, "one list"),
        (X, X, {"log_x": True}, "0 or more, but one is -4"),
        (X, X, {"count": 9}, "from 1 to 8"),
        (X, X, {"method": "trail"}, "Did you mean 'trial'"),
        (X, X, {"seed": -1}, "seed"),
        (X, X, {"steps": 0}, "steps"),
        (X, X, {"start": Curve(np.ones((1, 3)), 0)}, "Only the trial method"),
        (X, X, {"start": Curve(np.ones((1, 3)), 0), "method": "trial", "count": 2}, "another number of sigmoids"),
        (X, np.ma.masked_greater(X, 3.9), {}, r"y\[39\] is nan"),
    ],
)
def test_unusable_requests_are_explained(x, y, options, complaint):
    with pytest.raises(InputError, match=complaint):
        fit_sigmoids(x, y, **options)
