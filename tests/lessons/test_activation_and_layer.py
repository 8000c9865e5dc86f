import math

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import opened, quickly, tampered

import excel_nn
from excel_nn.engines import OpenBook
from excel_nn.engines.formualizer.engine import FormualizerEngine
from excel_nn.teaching.page import MISMATCH
from excel_nn.xlsx import Package


def logistic(x):
    return (1 + math.tanh(x / 2)) / 2


def test_the_worked_example(built, engine):
    book = opened(engine, built("layer").path)
    assert book.values("sums") == pytest.approx([1, 0.81])
    assert book.values("outputs") == pytest.approx([0.731059, 0.692110], abs=1e-6)


def test_huge_sums_saturate_or_are_refused(built, engine):
    book = opened(engine, built("layer").path, inputs=[1000, 1000], weights=[[1000, -0.7], [1000, 0]])
    assert (book.values("outputs"), book.values("inputs_ok")) == (pytest.approx([1, 0], abs=1e-12), [1])
    book.set("biases", [0, -10])
    assert "(weights): a sum is below" in book.values("self_check")[0]


def test_the_step_fires_at_the_threshold_where_the_sigmoid_is_a_half(built, engine):
    book = opened(engine, built("activation").path, threshold=0.3, signal=0.3, steepness=4)
    assert book.values("step_output") + book.values("sigmoid_output") == [1, 0.5]
    assert book.values("step_values") == [0] * 63 + [1] * 58
    assert book.values("sigmoid_values") == pytest.approx([logistic(0.4 * (n - 63)) for n in range(121)], abs=1e-12)


@settings(max_examples=15)
@given(sizes=st.lists(st.integers(1, 7), min_size=2, max_size=4), data=st.data())
def test_a_network_of_any_shape_equals_plain_arithmetic(tmp_path_factory, sizes, data):
    def numbers(count):
        return data.draw(st.lists(st.floats(-3, 3), min_size=count, max_size=count))

    signal = inputs = numbers(sizes[0])
    layers = []
    for nodes in sizes[1:]:
        layers.append([numbers(nodes) for _ in signal])
        signal = [logistic(sum(x * row[j] for x, row in zip(signal, layers[-1], strict=True))) for j in range(nodes)]
    folder = tmp_path_factory.mktemp("layer")
    path = excel_nn.build("layer", folder, inputs=inputs, weights=layers[0], further_layers=layers[1:]).path
    assert quickly(path).values("outputs") == pytest.approx(signal, abs=1e-12)


def test_tanh_and_relu_follow_the_threshold_and_the_steepness(built):
    book = quickly(built("activation").path, signal=2, threshold=1.5, steepness=2)
    assert book.values("tanh_output") + book.values("relu_output") == pytest.approx([0.761594156, 1])
    book.set("signal", 1)
    assert book.values("tanh_output") + book.values("relu_output") == pytest.approx([-0.761594156, 0])


def test_the_table_of_values_takes_the_steepest_sigmoid(built):
    book = quickly(built("activation").path, signal=6, threshold=6, steepness=100)
    assert (list(book.errors()), book.values("sigmoid_values")[0]) == ([], pytest.approx(0))
    book.set("signal", -6)
    assert "(steepness): z is below" in book.values("self_check")[0]


def test_a_slip_in_a_retyped_formula_is_not_blamed_on_an_input(built):
    package = tampered(Package.open(built("layer").path), "sums", lambda text: text + "/0")
    assert OpenBook(FormualizerEngine(), package).values("self_check_code") == [MISMATCH]


def test_biases_are_added_and_negative_factors_bracketed(here):
    made = excel_nn.build("layer", inputs=[2, -1], weights=[[-0.5], [3]], biases=[-1])
    assert excel_nn.run(made.path, get="sums") == {"sums": -5}
    lines = [cell.value for cell in openpyxl.load_workbook(made.path, data_only=True)["Layer"]["B"]]
    assert "Node 1:   x = 2 · (-0.5) + (-1) · 3 + (-1) = -5   →   y = 0.0067" in lines
    with pytest.raises(excel_nn.InputError, match="biases: needs one entry for each node"):
        excel_nn.build("layer", biases=[1])
