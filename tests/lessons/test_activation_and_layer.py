import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import opened, quickly

import excel_nn


def logistic(x):
    return (1 + math.tanh(x / 2)) / 2


def test_the_worked_example(built, engine):
    book = opened(engine, built("layer").path)
    assert book.values("sums") == pytest.approx([1, 0.81])
    assert book.values("outputs") == pytest.approx([0.731059, 0.692110], abs=1e-6)


def test_huge_sums_saturate(built, engine):
    book = opened(engine, built("layer").path, inputs=[1000, 1000], weights=[[1000, -1000], [1000, -1000]])
    assert book.values("outputs") == pytest.approx([1, 0], abs=1e-12)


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
