"""A network trained in Python, or by scikit-learn, that predicts by formulas."""

from excel_nn.lessons.network.spec import Network

LESSON = Network
