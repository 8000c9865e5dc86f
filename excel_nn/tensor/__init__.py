"""Arrays of cells, their operations and their gradient rules: `hidden = relu(x @ w + b).kept()`."""

from excel_nn.tensor.activations import ACTIVATIONS, chosen_activation, relu, sigmoid, tanh
from excel_nn.tensor.backward import gradients
from excel_nn.tensor.core import Tensor, blank, each, evaluated, join, tensor, vector
from excel_nn.tensor.functions import exp, log, maximum, minimum, softmax, sqrt

__all__ = [
    "ACTIVATIONS",
    "Tensor",
    "blank",
    "chosen_activation",
    "each",
    "evaluated",
    "exp",
    "gradients",
    "join",
    "log",
    "maximum",
    "minimum",
    "relu",
    "sigmoid",
    "softmax",
    "sqrt",
    "tanh",
    "tensor",
    "vector",
]
