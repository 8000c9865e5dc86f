"""The sentence that says whether the neuron learned and, if it did not, why."""

from itertools import product

from excel_nn.lessons.perceptron.training import Training
from excel_nn.locales import _
from excel_nn.sheet import Cell, Expr, Operand, phrase
from excel_nn.sheet.functions import COUNTIFS, IF, ISTEXT, MIN, OR
from excel_nn.teaching.perceptron.neuron import Controls


def _is_xor(controls: Controls) -> Expr:
    """Whether the four corners of the unit square are among the samples, labelled crosswise."""
    x, y = controls.samples.columns
    corners = list(product((0, 1), repeat=2))
    return OR(
        *(MIN(*(COUNTIFS(x, a, y, b, controls.targets, a ^ b ^ flip) for a, b in corners)) > 0 for flip in (0, 1))
    )


def verdict(controls: Controls, training: Training, use_bias: Cell) -> Expr:
    epochs_needed = training.epochs_needed
    reason: Operand = IF(
        training.goes_in_circles(),
        IF(
            use_bias,
            _("Did not converge: no straight line separates the two classes. That takes a hidden layer."),
            _("Did not converge: the weights go round in circles. Switch the bias on, or lower the rate."),
        ),
        _(
            "Did not converge by epoch {last}: either the classes overlap, or it needs a higher rate or more epochs."
        ).format(last=len(training.epochs)),
    )
    if controls.samples.width == 2:
        xor = _("Did not converge: this is XOR. No straight line separates its classes; that takes a hidden layer.")
        reason = IF(_is_xor(controls), xor, reason)
    return IF(ISTEXT(epochs_needed), reason, phrase(_("Learned: epoch {epoch} has no errors."), epoch=epochs_needed))
