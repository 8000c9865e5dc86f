"""The three templates that train in the sheet, against a network written out again here in plain loops."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator
from support import foreign, opened, problems, quickly, tampered

import excel_nn
from excel_nn import InputError
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.reference import multilayer
from excel_nn.reference.trainers import Breeding, Luck, breed
from excel_nn.teaching.record import read_record
from excel_nn.xlsx import Area, Package

FUNCTIONS = [lambda z: 1 / (1 + math.exp(-z)), math.tanh, lambda z: max(z, 0)]
XOR = [0, 1, 1, 0]
each_activation = pytest.mark.parametrize("activation", [1, 2, 3], ids=["sigmoid", "tanh", "relu"])


def output(weights, x, sizes, activation):
    weights = iter(weights)
    for depth, size in enumerate(sizes, 1):
        squash = FUNCTIONS[0 if depth == len(sizes) else activation - 1]
        x = [squash(sum(value * next(weights) for value in x) + next(weights)) for _ in range(size)]
    return x[0]


def loss(weights, samples, targets, sizes, activation):
    outputs = (output(weights, x, sizes, activation) for x in samples)
    return np.mean([-math.log(y if t else 1 - y) for y, t in zip(outputs, targets, strict=True)])


def slopes(function, weights):
    return [(function(weights + nudge) - function(weights - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(len(weights))]


def block(book, name):
    return np.array(book.read(book.package.area(name)))


@given(
    st.lists(st.integers(1, 4), min_size=2, max_size=4),
    st.sampled_from(list(multilayer.ACTIVATIONS)),
    st.integers(0, 999),
)
def test_numpys_backpropagation_agrees_with_finite_differences(sizes, activation, seed):
    rng, network = np.random.default_rng(seed), multilayer.Architecture(tuple(sizes), activation)
    weights, x = rng.normal(size=network.weight_count), rng.normal(size=(5, sizes[0]))
    targets = np.eye(sizes[-1])[rng.integers(sizes[-1], size=5)]
    for measure in (
        [multilayer.binary_cross_entropy, multilayer.squared_error] if sizes[-1] == 1 else [multilayer.cross_entropy]
    ):
        numeric = slopes(lambda w, measure=measure: measure(network.sums(w, x), targets)[0], weights)
        assert network.gradient(weights, x, targets, measure)[1] == pytest.approx(numeric, abs=1e-5, rel=1e-6)


@each_activation
def test_every_gradient_of_backprop_agrees_with_finite_differences(built, activation):
    samples = [[0.3, -1], [0.1, 0.8], [1, 0.25], [-0.7, 0.45]]
    book = quickly(built("backprop").path, activation=activation, samples=samples)
    history = block(book, "weight_history")
    numeric = [
        slopes(lambda w, row=step % 4: loss(w, [samples[row]], [XOR[row]], [2, 1], activation), weights)
        for step, weights in enumerate(history[:-1])
    ]
    assert -np.diff(history, axis=0) / book.values("learning_rate") == pytest.approx(np.array(numeric), abs=1e-6)
    for step in (1, 2, 7, 240):
        book.set("shown_step", step)
        for name in ("gradients", "numeric_gradients"):
            assert book.values(name) == pytest.approx(numeric[step - 1], abs=1e-6)
        assert book.values("new_weights") == pytest.approx(history[step])


@each_activation
@pytest.mark.parametrize(("case", "sizes"), [("trainers", [3, 1]), ("trainers-deep", [2, 2, 1])])
def test_every_step_of_the_gradient_trainer_follows_finite_differences(built, case, sizes, activation):
    book = quickly(built(case).path, activation=activation, learning_rate=0.05)
    history, samples = block(book, "gradient_weights"), block(book, "samples")
    numeric = [slopes(lambda w: loss(w, samples, XOR, sizes, activation), weights) for weights in history[:-1]]
    assert -np.diff(history, axis=0) / 0.05 == pytest.approx(np.array(numeric), abs=1e-6)


@each_activation
def test_every_step_of_the_playground_follows_finite_differences(built, activation):
    book = quickly(built("playground-deep").path, activation=activation, learning_rate=0.1)
    x, t = block(book, "standardised_points"), book.values("point_classes")
    history, rows = block(book, "weight_history"), book.values("step_rows")
    assert {row % 3 for row in rows} == {1, 2}, "a test point was trained on"
    numeric = [
        slopes(lambda w, row=int(row) - 1: loss(w, [x[row]], [t[row]], [3, 2, 1], activation), weights)
        for weights, row in zip(history, rows, strict=False)
    ]
    assert -np.diff(history, axis=0) / 0.1 == pytest.approx(np.array(numeric), abs=1e-6)


def test_as_shipped_backprop_and_all_three_trainers_learn_xor(built):
    book = quickly(built("backprop").path)
    assert book.values("predictions") == XOR
    assert book.values("losses")[-1] == pytest.approx(
        loss(book.values("trained_weights"), block(book, "samples"), XOR, [2, 1], 2)
    )
    book = quickly(built("trainers").path)
    for family in ("gradient", "stochastic", "genetic"):
        assert book.values(f"{family}_predictions") == XOR
        losses = book.values(f"{family}_losses")
        assert losses == sorted(losses, reverse=True)
        assert losses[-1] < 0.15


def test_a_wrong_gradient_is_marked_in_the_picture(built):
    package = tampered(Package.open(built("backprop").path), "gradients", lambda formula: formula.replace("*", "+"))
    book = OpenBook(FormualizerEngine(), package)
    area = package.area("numeric_gradients")
    rule = package.xml(package.sheets[area.sheet]).findtext(f".//*[@sqref='{area.address()}']//{{*}}formula")
    marks = {f"Z{row}": "=" + Translator("=" + rule, "Z1").translate_formula(f"Z{row}")[1:] for row in range(1, 10)}
    shown = {
        cell.address(): book.read(cell)[0][0] for each in (area, package.area("gradients")) for cell in each.cells()
    }
    marked = OpenBook(FormualizerEngine(), foreign(shown | marks))
    assert marked.read(Area.parse("Sheet!Z1:Z9")) == [[True], *[[False]] * 8]


@pytest.mark.parametrize(
    ("setting", "family"),
    [
        ("learning_rate", "gradient"),
        ("step_size", "stochastic"),
        ("crossover", "genetic"),
        ("mutation_rate", "genetic"),
        ("mutation_size", "genetic"),
        ("elite", "genetic"),
    ],
)
def test_a_setting_retrains_its_own_trainer_alone(built, setting, family):
    book = quickly(built("trainers-deep").path)
    before = {name: book.values(f"{name}_weights") for name in ("gradient", "stochastic", "genetic")}
    book.set(setting, 0 if setting == "elite" else 0.2)
    assert [name for name, weights in before.items() if book.values(f"{name}_weights") != weights] == [family]


def test_breeding_by_hand():
    population, losses = np.array([[1.0, 1], [2, 2], [3, 3]]), np.array([0.5, 0.1, 0.9])
    rivals = np.array([[[0, 0], [0, 0]], [[2, 0], [2, 2]], [[0, 1], [1, 2]]])
    luck = Luck(
        rivals, np.array([[0, 0], [0.9, 0.1], [0, 0]]), np.array([[0, 0], [0.9, 0.9], [0.9, 0.1]]), np.ones((3, 2))
    )
    assert breed(population, losses, luck, Breeding(1, 0.5, 0.5, 10)).tolist() == [[2, 2], [1, 3], [2, 12]]


@pytest.fixture(scope="module")
def playground(built):
    return quickly(built("playground").path)


def reset(book, **inputs):
    for name, value in ({"data_set": 2, "activation": 2, "learning_rate": 0.5, "shown_step": 800} | inputs).items():
        book.set(name, value)
    return book


@pytest.mark.parametrize("data_set", [1, 2, 3, 4], ids=["xor", "circle", "moons", "own"])
def test_the_playground_reaches_95_percent_on_each_set(playground, data_set):
    book = reset(playground, data_set=data_set)
    assert min(book.values("training_accuracy") + book.values("test_accuracy")) >= 0.95
    assert (book.values("training_message"), problems(book)) == ([""], [])


def test_shown_step_moves_the_map_through_training(playground):
    book = reset(playground, shown_step=0)
    assert book.values("shown_weights") == book.values("initial_weights")
    assert block(book, "decision_map")[0, -1] == pytest.approx(
        output(book.values("initial_weights"), [2.4, 2.4], [4, 1], 2)
    )
    tiles = block(reset(book), "decision_map")
    assert tiles[8, 8] > 0.9 > 0.1 > tiles[[0, 0, -1, -1], [0, -1, 0, -1]].max()


@each_activation
@pytest.mark.parametrize("rate", [10, 100])
def test_too_large_a_rate_gives_a_message_no_error_and_no_false_alarm(playground, activation, rate):
    book = reset(playground, activation=activation, learning_rate=rate)
    if rate == 100 and book.values("inputs_ok") == [0]:
        assert "(learning_rate): the numbers grow too large" in book.values("self_check")[0]
    else:
        assert "too large" in book.values("training_message")[0]
        assert problems(book) == []


def test_a_wrong_early_step_is_caught_even_in_chaos(built):
    package = tampered(Package.open(built("playground").path), "early_weights", lambda formula: formula + "+0.001")
    book = reset(OpenBook(FormualizerEngine(), package), learning_rate=4)
    assert [problem.split()[1] for problem in problems(book)] == ["early_weights"]


def test_chaos_raises_no_false_alarm_in_libreoffice_either(built, libreoffice):
    book = opened(libreoffice, built("playground").path)
    for rate in (1, 2, 4):
        assert problems(reset(book, learning_rate=rate)) == []


def test_own_points_may_have_gaps_and_any_units_and_test_points_teach_nothing(built):
    book = quickly(built("playground-deep").path, data_set=4)
    samples, targets = block(book, "samples")[:45].astype(float), book.values("targets")[:45]
    weights = book.values("trained_weights")
    moved = samples * [1e6, 1e-3] + [0, 2000]
    moved[2::3] *= 5
    book.set("samples", [value for row in moved for value in (None, 1.0, *row)])
    book.set("targets", [value for target in targets for value in (1, target)])
    assert book.values("trained_weights") == pytest.approx(weights, abs=1e-6)
    assert book.values("predictions")[::2] == [""] * 45
    book.set("targets", [1] * 5 + [None] * 85)
    assert "at least 6 rows" in book.values("self_check")[0]


def test_the_playground_takes_a_table(here):
    (here / "points.csv").write_text(
        "a,b,kind\n" + "".join(f"{n % 7},{n * n % 5},{'yn'[n % 7 > 3]}\n" for n in range(30))
    )
    made = excel_nn.build("playground", data="points.csv", steps=150)
    assert excel_nn.run(made.path, get=["data_set", "training_accuracy"]) == {
        "data_set": "own points",
        "training_accuracy": pytest.approx(1, abs=0.06),
    }


@pytest.mark.parametrize(
    ("template", "keys", "complaint"),
    [
        ("backprop", {"hidden": [2, 2]}, "hidden"),
        ("backprop", {"shown_step": 241}, "at most 240"),
        ("backprop", {"initial_weights": [1, 2]}, "one entry for each weight: 9"),
        ("playground", {"hidden": [8, 8, 8], "steps": 5000}, "steps fit"),
        ("trainers", {"evaluations": 12}, "twice the population"),
    ],
)
def test_bad_keys_are_explained(tmp_path, template, keys, complaint):
    with pytest.raises(InputError, match=complaint):
        excel_nn.build(template, tmp_path, **keys)


def test_the_playgrounds_border_runs_where_the_output_is_a_half(playground):
    book = reset(playground)
    series = next(it for it in read_record(book.package).blueprint.plots[1].series if it.name == "Border")
    points = np.array([[row[0] for row in book.read(axis)] for axis in (series.x, series.y)], float).T
    strokes = [stroke for stroke in points.reshape(-1, 3, 2)[:, :2] if stroke.max() < 9]
    weights = np.array(book.values("shown_weights"))
    hidden, last = weights[:12].reshape(4, 3), weights[12:]
    ends = np.concatenate(strokes)
    sums = np.tanh(ends @ hidden[:, :2].T + hidden[:, 2]) @ last[:4] + last[4]
    assert np.abs(sums).max() < 0.1 * np.abs(last).sum()
    # A closed line: every end is shared by two strokes.
    assert len(strokes) > 20
    assert set(np.unique(ends.round(9), axis=0, return_counts=True)[1]) == {2}


def test_the_check_holds_where_y_is_nearly_1(built):
    book = quickly(built("backprop").path, initial_weights=[9] * 9)
    assert book.values("numeric_gradients") == pytest.approx(book.values("gradients"), abs=1e-7)
    assert book.values("shown_loss") == pytest.approx([27], abs=1e-3)
    book.set("initial_weights", [11] * 9)
    assert "1 − y is lost" in book.values("self_check")[0]
