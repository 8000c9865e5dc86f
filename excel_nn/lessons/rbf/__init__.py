"""The radial-basis (probabilistic) network: one neuron per sample, and no training."""

from excel_nn.lessons.rbf.spec import Rbf

LESSON = Rbf
