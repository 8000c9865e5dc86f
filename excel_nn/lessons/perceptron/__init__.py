"""The perceptron, with its training unrolled one step a row."""

from excel_nn.lessons.perceptron.spec import Perceptron

LESSON = Perceptron
