"""Arrays of cells, their operations and their gradient rules: `hidden = relu(x @ w + b).kept()`."""

from excel_nn.tensor.activations import (
    ACTIVATIONS,
    CLAMPED_ACTIVATIONS,
    Activation,
    chosen_activation,
    clamped,
    clamped_sigmoid,
    relu,
    sigmoid,
    tanh,
)
from excel_nn.tensor.backward import gradients
from excel_nn.tensor.core import Tensor, blank, evaluated, join, per_cell, tensor, vector
from excel_nn.tensor.functions import dot, exp, log, looked_up, maximum, minimum, softmax, sqrt, whole_lines

__all__ = [
    "ACTIVATIONS",
    "CLAMPED_ACTIVATIONS",
    "Activation",
    "Tensor",
    "blank",
    "chosen_activation",
    "clamped",
    "clamped_sigmoid",
    "dot",
    "evaluated",
    "exp",
    "gradients",
    "join",
    "log",
    "looked_up",
    "maximum",
    "minimum",
    "per_cell",
    "relu",
    "sigmoid",
    "softmax",
    "sqrt",
    "tanh",
    "tensor",
    "vector",
    "whole_lines",
]
