"""The sheets of `activation`."""

from excel_nn.lessons.activation.spec import EDGE, SIGNAL, SIGNALS, STEEPNESS, Activation
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Expr, Gap, Grid, Series, Stack, theme
from excel_nn.sheet.functions import IF
from excel_nn.teaching.page import LessonBook, chart_page, legend, note, prompts, section
from excel_nn.tensor.activations import sigmoid_formula


def draw(spec: Activation, book: LessonBook) -> None:
    signal = book.input("signal", spec.signal, SIGNAL, _("Signal x"))
    threshold = book.input("threshold", spec.threshold, SIGNAL, _("Threshold θ"))
    steepness = book.input("steepness", spec.steepness, STEEPNESS, _("Steepness k"))

    step_output = book.name("step_output", Cell(step(signal, threshold), theme.ANSWER))
    sigmoid_output = book.name("sigmoid_output", Cell(smooth(signal, threshold, steepness), theme.ANSWER.digits(4)))
    signals = Cells.column(SIGNALS, theme.INDEX.digits(1))
    step_values = book.name("step_values", Cells.column(step(x, threshold) for x in signals))
    smoothed = (smooth(x, threshold, steepness) for x in signals)
    sigmoid_values = book.name("sigmoid_values", Cells.column(smoothed, theme.NUMBER.digits(4)))
    # Four corners draw an upright jump, which the table's points would slant.
    corners = Cells.grid([[-EDGE, 0], [threshold.echo(), 0], [threshold.echo(), 1], [EDGE, 1]])

    def chart(title: str, curve: Series, output: Cell) -> Block:
        point = Series(_("Your signal"), signal, output, theme.INK, marker="circle", size=12)
        axes = Axis(_("Signal x"), -EDGE, EDGE, 2), Axis(_("Output y"), -0.25, 1.25, 0.25)
        return Chart(title, [curve, point], *axes, rows=19, width=440, legend=True)

    book.page(
        _("Activation"),
        _("When does a neuron fire?"),
        _("A neuron waits until its signal reaches a threshold. The step jumps there; the sigmoid rises smoothly."),
        Beside(
            Stack(
                section(_("Inputs"), Grid.fields(*map(book.field, book.inputs))),
                section(_("Output y"), Grid.fields((_("Step"), step_output), (_("Sigmoid"), sigmoid_output))),
                prompts(
                    _("Make the signal equal to the threshold. What does each function give?"),
                    _("Raise the steepness to 5, then to 50. What does the sigmoid turn into?"),
                    _("Move the threshold to 2. Which way do the curves go?"),
                ),
                Gap(),
                legend(),
                width=320,
            ),
            section(
                _("Step: all or nothing"),
                note(_("y = IF(x ≥ θ, 1, 0)")),
                chart(_("Step"), Series.through(_("Step"), corners, theme.ORANGE, line=3), step_output),
            ),
            section(
                _("Sigmoid: anything between 0 and 1"),
                note(_("y = 1 / (1 + EXP(−k·(x − θ)))")),
                chart(_("Sigmoid"), Series(_("Sigmoid"), signals, sigmoid_values, line=3), sigmoid_output),
            ),
        ),
    )
    book.page(
        _("Values"),
        _("Both functions, point by point"),
        _("MIN(…, 700) in the sigmoid's formula only keeps EXP from overflowing."),
        Grid.table((_("Signal x"), signals), (_("Step"), step_values), (_("Sigmoid"), sigmoid_values)),
        freeze_above=signals[0],
    )
    chart_page(book, Grid.table((["x", "y"], corners)))


def step(x: Cell, threshold: Cell) -> Expr:
    return IF(x >= threshold, 1, 0)


def stretched(x: Cell, threshold: Cell, steepness: Cell) -> Expr:
    return steepness * (x - threshold)


def smooth(x: Cell, threshold: Cell, steepness: Cell) -> Expr:
    return sigmoid_formula(stretched(x, threshold, steepness))
