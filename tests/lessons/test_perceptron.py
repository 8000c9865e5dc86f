from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import clouds, opened, quickly

import excel_nn
from excel_nn.engines import start
from excel_nn.xlsx import Area, Package

FOODS = list(product((0, 1), repeat=2))
TRUTH_TABLES = list(product((0, 1), repeat=4))
XOR, XNOR = (0, 1, 1, 0), (1, 0, 0, 1)


def exact_errors(targets, rate, threshold, bias, epochs=110):
    """The perceptron rule in rational arithmetic: the errors in each epoch."""
    weights, errors = [Fraction(0)] * 3, []
    for _ in range(epochs):
        errors.append(0)
        for food, target in zip(FOODS, targets, strict=True):
            inputs = (*food, bias)
            error = target - (sum(x * w for x, w in zip(inputs, weights, strict=True)) >= threshold)
            weights = [w + rate * error * x for x, w in zip(inputs, weights, strict=True)]
            errors[-1] += abs(error)
    return errors


@pytest.fixture(scope="module")
def lesson(built):
    return quickly(built("perceptron").path)


def retrained(book, **inputs):
    for name, value in (
        {"targets": (0, 0, 0, 1), "learning_rate": 0.1, "threshold": 1, "use_bias": 0} | inputs
    ).items():
        book.set(name, value)
    return book


def test_epochs_needed_at_the_lessons_rates(built, engine):
    book = opened(engine, built("perceptron").path)
    for rate, epochs in {0.01: 51, 0.1: 6, 0.5: 2}.items():
        book.set("learning_rate", rate)
        assert book.values("epochs_needed") == [epochs]
        assert book.values("trained_weights") == pytest.approx([0.5, 0.5])
        assert book.values("predictions") == [0, 0, 0, 1]


def test_with_the_bias_it_learns_all_truth_tables_but_xor_and_its_negation(built, engine):
    book = opened(engine, built("perceptron").path, use_bias=1)
    unlearned = []
    for targets in TRUTH_TABLES:
        book.set("targets", targets)
        if isinstance(book.values("epochs_needed")[0], str):
            unlearned.append(targets)
        else:
            assert book.values("predictions") == list(targets)
    assert unlearned == [XOR, XNOR]


@pytest.mark.parametrize(("bias", "count"), [(False, 7), (True, 14)])
@pytest.mark.parametrize("rate", [0.01, 0.5])
def test_there_are_enough_epochs_for_every_learnable_table(lesson, rate, bias, count):
    books = (retrained(lesson, targets=targets, learning_rate=rate, use_bias=bias) for targets in TRUTH_TABLES)
    assert sum(book.values("verdict")[0].startswith("Learned") for book in books) == count


def test_every_rate_in_the_lessons_range_converges(lesson):
    for hundredths in range(1, 51):
        assert retrained(lesson, learning_rate=hundredths / 100).values("epochs_needed") == [-(-50 // hundredths) + 1]


@given(st.sampled_from(TRUTH_TABLES), st.integers(1, 100), st.integers(-10, 20), st.integers(0, 1))
def test_training_is_that_of_exact_decimal_arithmetic(lesson, targets, hundredths, tenths, bias):
    book = retrained(lesson, targets=targets, learning_rate=hundredths / 100, threshold=tenths / 10, use_bias=bias)
    assert book.values("epoch_errors") == exact_errors(targets, Fraction(hundredths, 100), Fraction(tenths, 10), bias)


def test_a_sum_that_lands_on_the_threshold_fires(built, engine):
    # In binary, eight times 0.1 adds up to less than 0.8.
    book = opened(
        engine, built("perceptron").path, targets=[0, 0, 1, 1], samples=[0, 0, 0, 1, 1, 0, 1, 0], threshold=0.8
    )
    assert book.values("trained_weights") == pytest.approx([0.8, 0])


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"targets": XOR}, "this is XOR"),
        ({"targets": XNOR, "use_bias": 1}, "this is XOR"),
        ({"targets": (1, 1, 1, 0)}, "Switch the bias on"),
        ({"learning_rate": 1}, "lower the rate"),
        ({"learning_rate": 0.001}, "higher rate or more epochs"),
    ],
)
def test_it_says_why_it_did_not_converge(lesson, inputs, reason):
    verdict = retrained(lesson, **inputs).values("verdict")[0]
    assert verdict.startswith("Did not converge")
    assert reason in verdict


def test_classes_that_no_line_separates_are_called_so(built):
    book = quickly(built("perceptron").path, samples=[0, 0, 1, 1, 2, 2, 3, 3], targets=[0, 1, 0, 1], use_bias=1)
    assert "no straight line separates the two classes" in book.values("verdict")[0]


def write_table(path, samples, labels):
    header = ",".join([*(f"f{n}" for n in range(samples.shape[1])), "kind"])
    rows = (",".join([*map(str, row), ("no", "yes")[label]]) for row, label in zip(samples, labels, strict=True))
    path.write_text("\n".join([header, *rows]))
    return path


def test_own_data_sorted_by_class_and_unscaled(tmp_path):
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import scale

    samples, labels = clouds(4, 2, 60, seed=3, apart=1)
    result = excel_nn.build("perceptron", tmp_path, data=write_table(tmp_path / "own.csv", samples, labels))
    best = LogisticRegression().fit(scale(samples), labels).score(scale(samples), labels)
    assert 0.7 < best < 1
    assert result.findings["training_accuracy"] >= best - 0.03
    book = quickly(result.path)
    assert np.mean(np.array(book.values("predictions")) == labels) == result.findings["training_accuracy"]
    for label, name in enumerate(["no", "yes"]):
        book.set("unknown_sample", samples[labels == label].mean(axis=0))
        assert book.values("predicted_class") == [name]


@pytest.mark.parametrize("case", ["perceptron-plane", "perceptron-timestamps"])
def test_the_decision_line_parts_the_outputs_in_the_users_own_units(built, case):
    package = Package.open(built(case).path)
    chart = package.xml("xl/charts/chart2.xml")
    x, y = (np.ravel(package.stored(Area.parse(reference.text))) for reference in list(chart.iter("{*}f"))[-2:])
    samples = np.array(package.stored(package.area("samples")))
    side = (x[1] - x[0]) * (samples[:, 1] - y[0]) > (y[1] - y[0]) * (samples[:, 0] - x[0])
    fired = np.ravel(package.stored(package.area("predictions"))) == 1
    assert 0 < fired.sum() < len(fired)
    assert (side == fired).all() or (side != fired).all()


def test_three_classes_are_refused(tmp_path):
    (tmp_path / "three.csv").write_text("x,kind\n1,a\n2,a\n3,b\n4,b\n5,c\n6,c\n")
    with pytest.raises(excel_nn.InputError, match="column 'kind' has 3"):
        excel_nn.build("perceptron", tmp_path, data=tmp_path / "three.csv")


@pytest.mark.parametrize("name", ["formualizer", "libreoffice"])
@pytest.mark.parametrize(("rate", "epochs"), [(0.01, 51), (0.1, 6), (0.5, 2)])
def test_stepping_the_circular_workbook_by_hand(built, request, name, rate, epochs):
    engine = request.getfixturevalue(name) if name == "libreoffice" else start(name).thing
    book = opened(engine, built("perceptron-iterative").path, learning_rate=rate)
    history = [None, [0, 0]]
    while history[-1] != history[-2]:
        for number in range(1, 5):
            for control, value in [("sample_number", number), ("clock", 1), ("clock", 0)]:
                book.set(control, value)
        history.append(book.values("current_weights"))
    assert len(history) - 2 == epochs
    assert history[-1] == pytest.approx([0.5, 0.5])
    assert book.values("verdict")[0].startswith("Learned")
    book.set("reset", 1)
    assert book.values("current_weights") + book.values("steps_taken") == [0, 0, 0]


def test_the_latch_under_random_edits_and_libreoffices_own_automatic_recalculation(built, libreoffice):
    package, rng = Package.open(built("perceptron-iterative").path), np.random.default_rng(0)
    libreoffice.open(package)
    screen = package.extent(package.area("clock").sheet)
    choices = {"clock": [0, 1], "sample_number": [1, 2, 3, 4, 4], "learning_rate": [0.01, 0.1], "reset": [0] * 5 + [1]}
    cells = {"clock": 0, "sample_number": 4, "learning_rate": 0.1, "reset": 0}
    weights = held = np.zeros(2)
    seen = set()
    for name in rng.choice([*choices, "clock", "clock"], 200):
        cells[name] = rng.choice(choices[name]).item()
        libreoffice.set(package.area(name), [[cells[name]]])
        libreoffice.read(screen)
        food = np.array(FOODS[cells["sample_number"] - 1])
        if cells["reset"]:
            weights = held = np.zeros(2)
        elif cells["clock"]:
            held = weights + cells["learning_rate"] * (food.prod() - (food @ weights > 1 - 1e-9)) * food
        else:
            weights = held
        assert libreoffice.read(package.area("current_weights")) == [pytest.approx(weights)]
        seen.add(weights[0].round(9))
    assert len(seen) > 4


def test_a_slip_of_the_keyboard_loses_no_training(built):
    book = quickly(built("perceptron-iterative").path, clock=1)
    for name, value in [("clock", 0), ("threshold", "one"), ("clock", 1), ("clock", 0), ("threshold", 1)]:
        book.set(name, value)
    assert book.values("current_weights") == pytest.approx([0.1, 0.1])


def test_a_sum_that_equals_a_threshold_of_many_decimals_reaches_it(built):
    book = quickly(built("perceptron").path, learning_rate=1 / 3, threshold=1 / 3, targets=[0, 0, 1, 1])
    assert book.values("epochs_needed") + book.values("trained_weights") == pytest.approx([2, 1 / 3, 0])
