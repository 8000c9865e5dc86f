"""A network whose activation the reader picks from a list."""

from dataclasses import replace
from functools import cache

from excel_nn.locales import _
from excel_nn.reference.activations import LEAST_ACTIVE
from excel_nn.reference.multilayer import Architecture
from excel_nn.sheet import Cell, theme
from excel_nn.teaching.multilayer.passes import FORWARD, Net
from excel_nn.teaching.page import LessonBook
from excel_nn.tensor import chosen_activation, clamped_sigmoid, relu, sigmoid, tanh, tensor

CHOICES = ("sigmoid", "tanh", "relu")


class PlainNet(Net):
    """For one sheet, on which its two cells must be placed. Each slope gets a cell too."""

    def __init__(self, architecture: Architecture, picked: Cell) -> None:
        self.number = Cell(picked, theme.INDEX)
        self.least_active = Cell(LEAST_ACTIVE, replace(theme.INDEX, format="0E+00"))
        chosen = chosen_activation(self.number, [sigmoid, tanh, replace(relu, slope=lambda y: y > self.least_active)])
        super().__init__(architecture, replace(chosen, slope=cache(lambda y: tensor(chosen.slope(y)).kept(FORWARD))))

    def number_field(self) -> tuple[str, Cell]:
        return _("f: 1 sigmoid, 2 tanh, 3 ReLU"), self.number

    def least_field(self) -> tuple[str, Cell]:
        return _("ReLU counts as off up to this"), self.least_active


class Picker:
    """The input `activation`, and the networks that follow it."""

    def __init__(self, book: LessonBook, architecture: Architecture) -> None:
        words = [_("sigmoid"), "tanh", "ReLU"]
        book.choice("activation", CHOICES.index(architecture.activation) + 1, words, _("Activation f"))
        self._architecture, self._picked = architecture, book.number_of("activation")
        # For workings.
        self.sturdy = Net(architecture, chosen_activation(self._picked, [clamped_sigmoid, tanh, relu]))

    def plain(self) -> PlainNet:
        return PlainNet(self._architecture, self._picked)


def overflow_advice() -> str:
    return _("the numbers grow too large for a spreadsheet. Make it smaller, or start from smaller weights.")
