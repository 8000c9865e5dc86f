"""Graphs of the shapes that PyTorch's and Keras's exporters write. Expected values are worked here, or by SciPy."""

import numpy as np
import pytest
from compiling import model_of
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import TensorProto, helper
from onnx.helper import make_node as node
from scipy import ndimage, special
from support import quickly

import excel_nn
from excel_nn import InputError
from excel_nn.importers.onnx.compiling import compiled

X = np.random.default_rng(0).normal(size=(3, 1, 4)).round(2)
W = np.random.default_rng(1).normal(size=(4, 4)).round(2)


def book_of(model, *inputs, **options):
    path = excel_nn.from_onnx(model, "model.xlsx", force=True, **options).path
    names = ("model_input", "model_input_2")
    return quickly(path, **{name: np.ravel(each).tolist() for name, each in zip(names, inputs, strict=False)})


def assert_gives(expected, model, *inputs, **options):
    found = book_of(model, *inputs, **options).values("model_output")
    assert found == pytest.approx(np.ravel(expected).tolist(), abs=1e-6)


def plan_of(model):
    return compiled(model, None, {}, [])[0]


def recurrent(most=3, condition="yes", goes_on=None):
    steps = [
        node("Gather", ["x", "step"], ["now"]),
        node("Gemm", ["before", "w", "now"], ["sums"]),
        node("Tanh", ["sums"], ["after"]),
        node("Identity", ["after"], ["each"]),
        goes_on or node("Identity", ["went_on"], ["goes_on"]),
    ]
    sides = ["step", "went_on", "before"], ["goes_on", "after", "each"]
    body = helper.make_graph(steps, "body", *(list(map(helper.make_empty_tensor_value_info, it)) for it in sides))
    loop = node("Loop", ["most", condition, "start"], ["last", "y"], body=body)
    weights = {"w": W, "most": most, "yes": True, "start": np.zeros((1, 4)), "one": 1}
    return model_of([loop], {"x": [3, 1, 4]}, ["y", "last"], weights)


@pytest.mark.parametrize("condition", ["yes", ""])
def test_a_loop_is_unrolled_and_its_steps_share_their_weights(here, condition):
    states = [np.zeros((1, 4))]
    for row in X:
        states.append(np.tanh(states[-1] @ W + row))
    assert_gives(states[1:], model := recurrent(condition=condition), X)
    plan = plan_of(model)
    assert [port.cells.shape for port in plan.outputs] == [(3, 1, 4), (1, 4)]
    assert [part.cells.size for layer in plan.layers for part in layer.weights].count(W.size) == 1


def test_a_loop_ends_on_its_condition():
    model = recurrent(2**62, goes_on=node("Less", ["step", "one"], ["goes_on"]))
    assert plan_of(model).outputs[0].cells.shape == (2, 1, 4)


def test_a_loop_whose_end_depends_on_the_inputs_is_refused():
    with pytest.raises(InputError, match="Loop is not supported where its number of steps depends"):
        plan_of(recurrent(goes_on=node("Less", ["after", "now"], ["goes_on"])))


def test_an_endless_loop_is_refused():
    ports = [[helper.make_empty_tensor_value_info(it) for it in side] for side in ("ncv", "cv")]
    loop = node("Loop", ["", "", "x"], ["y"], body=helper.make_graph([], "body", *ports))
    with pytest.raises(InputError, match="more than 1,000 steps"):
        plan_of(model_of([loop], {"x": [2]}, ["y"]))


@pytest.mark.parametrize(("mode", "aligns"), [("half_pixel", False), ("align_corners", True)])
def test_bilinear_upsampling(here, mode, aligns):
    resize = node("Resize", ["x", "", "scales"], ["y"], mode="linear", coordinate_transformation_mode=mode)
    model = model_of([resize], {"x": [1, 1, 4, 4]}, ["y"], {"scales": [1, 1, 2, 1.5]})
    assert_gives(ndimage.zoom(W, (2, 1.5), order=1, mode="nearest", grid_mode=not aligns), model, W)
    assert sum(part.cells.size for part in plan_of(model).parts()) == 8 * 6


@settings(max_examples=30)
@given(st.data())
def test_the_reference_pools_as_pytorch_does(data):
    operator = data.draw(st.sampled_from(["MaxPool", "AveragePool"]))
    size, kernel, stride = (data.draw(st.integers(*span)) for span in ((4, 8), (1, 4), (1, 3)))
    pad, counts_pads = data.draw(st.integers(0, kernel // 2)), operator == "AveragePool" and data.draw(st.booleans())
    options = {"count_include_pad": 1} if counts_pads else {}
    pool = node(operator, ["x"], ["y"], kernel_shape=[kernel], strides=[stride], pads=[pad] * 2, ceil_mode=1, **options)
    inputs, results = compiled(model_of([pool], {"x": [1, 1, size]}, ["y"]), None, {}, [])[1]["examples"][1]
    padded = np.pad(inputs["model_input"], pad, constant_values=0 if counts_pads else np.nan)
    starts = range(0, min(size + pad, len(padded) - kernel + stride), stride)
    summary = np.nanmax if operator == "MaxPool" else np.nanmean
    assert results["model_output"] == pytest.approx([summary(padded[at : at + kernel]) for at in starts], abs=1e-6)


@pytest.mark.parametrize(
    ("operator", "padding", "stride", "expected"),
    [
        ("MaxPool", "SAME_UPPER", 1, [5, 5, 3, 4, 4]),
        ("MaxPool", "SAME_LOWER", 2, [1, 5, 4]),
        ("AveragePool", "SAME_UPPER", 5, [3]),
    ],
)
def test_pools_that_pad_by_themselves(here, operator, padding, stride, expected):
    pool = node(operator, ["x"], ["y"], kernel_shape=[2], strides=[stride], auto_pad=padding)
    assert_gives(expected, model_of([pool], {"x": [1, 1, 5]}, ["y"]), [1, 5, 2, 3, 4])


def test_a_transposed_convolution_in_groups(here):
    weights = {"w": W[:2, None], "b": [1.0, -1.0]}
    model = model_of([node("ConvTranspose", ["x", "w", "b"], ["y"], group=2)], {"x": [1, 2, 4]}, ["y"], weights)
    assert_gives([np.convolve(X[n, 0], W[n]) + weights["b"][n] for n in range(2)], model, X[:2])


def test_batch_normalisation_of_an_older_opset(here):
    weights = {"scale": W[0], "shift": W[1], "mean": W[2], "variance": W[3] ** 2 + 1}
    model = model_of([node("BatchNormalization", ["x", *weights], ["y"])], {"x": [3, 4]}, ["y"], weights, opset=13)
    assert_gives((X - W[2]) / np.sqrt(W[3] ** 2 + 1 + 1e-5) * W[0] + W[1], model, X)


def test_the_erfc_of_keras(here):
    assert_gives(special.erfc(X), model_of([node("Erfc", ["x"], ["y"])], {"x": [3, 4]}, ["y"]), X)


def masked_softmax(output, opset=20):
    nodes = [
        node("Where", ["hidden", "never", "x"], ["scores"]),
        node("Softmax", ["scores"], ["shares"]),
        node("IsNaN", ["shares"], ["undefined"]),
        node("Where", ["undefined", "zero", "shares"], ["safe"]),
    ]
    inputs = {"x": [2, 2], "hidden": ([2, 2], TensorProto.BOOL)}
    return model_of(nodes, inputs, [output], {"never": -np.inf, "zero": 0.0}, opset)


@pytest.mark.parametrize("opset", [14, 20])
def test_a_wholly_masked_line_attends_to_nothing(here, opset):
    assert_gives([0, 0, 1, 0], masked_softmax("safe", opset), [1, 2, 3, 4], [1, 1, 0, 1])


def test_a_mask_in_which_1_hides(here):
    nodes = [node("Where", ["hidden", "never", "x"], ["scores"]), node("Softmax", ["scores"], ["y"])]
    model = model_of(nodes, {"x": [8, 2], "hidden": ([8, 2], TensorProto.BOOL)}, ["y"], {"never": -np.inf})
    assert_gives([1, 0] * 8, model, range(16), [0, 1] * 8)


def test_a_table_with_one_number_for_each_row_and_two_names_for_its_rows(here):
    nodes = [node("Mul", ["a", "b"], ["products"]), node("ReduceSum", ["products", "axes"], ["y"], keepdims=0)]
    model = model_of(nodes, {"a": ["unk__1", 2], "b": ["unk__2", 2]}, ["y"], {"axes": [1]})
    book = book_of(model, [1, 2, 3, 4, None, None], [5, 6, 7, 8, None, None], rows=3)
    assert book.values("model_output") == [17, 53, ""]


@pytest.mark.parametrize(("token", "expected"), [(-4, W[0]), (3, W[3]), (-5, [""] * 4), (4, [""] * 4)])
def test_a_calculated_token_outside_the_embedding_gets_no_answer(here, token, expected):
    nodes = [node("Neg", ["x"], ["token"]), node("Gather", ["w", "token"], ["y"])]
    assert_gives(expected, model_of(nodes, {"x": ([1], TensorProto.INT64)}, ["y"], {"w": W}), [-token])


def test_a_dense_layer_of_keras_takes_one_cell_for_each_node_though_its_shape_is_read():
    steps = [("MatMul", "x w", "a"), ("Add", "a v", "b"), ("Relu", "b", "c"), ("Mul", "c v", "d"), ("Add", "d v", "e")]
    steps += [("Shape", "b", "shape"), ("Reshape", "e shape", "y")]
    nodes = [node(operator, inputs.split(), [output]) for operator, inputs, output in steps]
    plan = plan_of(model_of(nodes, {"x": [3, 4]}, ["y"], {"w": W, "v": W[0]}))
    assert [part.cells.shape for part in plan.parts()] == [(3, 4)]
