"""The usual mistakes, which the Practice sheet and a student's feedback name alike."""

from typing import Literal, NamedTuple

from excel_nn.locales import _
from excel_nn.sheet import Expr
from excel_nn.sheet.functions import EXP
from excel_nn.tensor.activations import sigmoid_formula

Mistake = Literal["brackets", "minus", "bias", "no_equals", "empty_cell"]


class Wording(NamedTuple):
    name: str
    advice: str


def wording(mistake: Mistake) -> Wording:
    return {
        "brackets": Wording(
            _("brackets?"),
            _("The whole divisor needs brackets: 1/1+EXP(−z) divides only by 1. Write 1/(1+EXP(−z))."),
        ),
        "minus": Wording(
            _("minus sign?"),
            _("A minus sign seems to be lost, or a subtraction turned round. Compare each sign with the equation."),
        ),
        "bias": Wording(_("bias?"), _("The last term of the equation, the bias, has not been added.")),
        "no_equals": Wording(_("= missing?"), _("This is text, so nothing is calculated. A formula starts with =.")),
        "empty_cell": Wording(
            _("which cell?"),
            _(
                "The formula reads a cell that has no number. A letter with a digit is taken for an address, "
                "so click the cell that you mean."
            ),
        ),
    }[mistake]


def sigmoid_slips(signal: Expr, height: Expr | float = 1) -> dict[Mistake, Expr]:
    return {"brackets": height + EXP(-signal), "minus": sigmoid_formula(-signal, height)}
