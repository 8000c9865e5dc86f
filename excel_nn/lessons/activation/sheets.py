"""The sheets of `activation`."""

from excel_nn.lessons.activation.spec import EDGE, SIGNAL, SIGNALS, STEEPNESS, Activation
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Block, Cell, Cells, Chart, Expr, Grid, Series, Stack, theme
from excel_nn.sheet.functions import IF
from excel_nn.teaching.page import LessonBook, legend, note, prompts, section
from excel_nn.tensor import clamped, relu, sigmoid, tanh, vector
from excel_nn.tensor.activations import sigmoid_can_take

_CHART_ROWS, _CHART_WIDTH = 13, 290


def draw(spec: Activation, book: LessonBook) -> None:
    signal = book.input("signal", spec.signal, SIGNAL, _("Signal x"))
    threshold = book.input("threshold", spec.threshold, SIGNAL, _("Threshold θ"))
    steepness = book.input("steepness", spec.steepness, STEEPNESS, _("Steepness k"))
    z = Cell(stretched(signal, threshold, steepness), theme.RESULT)
    outputs = {
        "step": Cell(step(signal, threshold), theme.ANSWER),
        "sigmoid": Cell(sigmoid.formula(z), theme.ANSWER.digits(4)),
        "tanh": Cell(tanh.formula(z), theme.ANSWER.digits(4)),
        "relu": Cell(relu.formula(z), theme.ANSWER),
    }
    for name, cell in outputs.items():
        book.name(f"{name}_output", cell)
    book.require_of("steepness", sigmoid_can_take(z), _("z is below −709, where EXP overflows. Make k smaller."))
    equations = [
        _("Step: y = IF(x ≥ θ, 1, 0)"),
        _("Sigmoid: y = 1 / (1 + EXP(−z))"),
        _("tanh: y = TANH(z)"),
        _("ReLU: y = MAX(z, 0)"),
    ]
    signals = Cells.column(SIGNALS, theme.INDEX.digits(1))
    table = _table_of_values(book, signals, threshold, steepness)
    book.page(
        _("Activation"),
        _("When does a neuron fire?"),
        _("A neuron gets a signal, and answers with an output. The rule between them is its activation function."),
        Beside(
            Stack(
                section(_("1. A signal arrives"), Grid.fields(book.field("signal"))),
                section(
                    _("2. How far is it past the threshold?"),
                    Grid.fields(book.field("threshold"), book.field("steepness"), ("z = k · (x − θ)", z)),
                ),
                section(_("3. Four ways to answer"), Grid.fields(*zip(equations, outputs.values(), strict=True))),
                legend(),
                width=330,
            ),
            Stack(
                Beside(*_charts(book, signals, signal, threshold), gutter=6),
                note(_("The black dots mark your signal.")),
                prompts(
                    _("Make the signal equal to the threshold. What does each function give?"),
                    _("Raise the steepness to 5, then to 50. What does the sigmoid turn into?"),
                    _("Try signals of −6 and 6. Which function can be negative, and which has no ceiling?"),
                ),
            ),
        ),
    )
    book.page(
        _("Values"),
        _("The four functions, point by point"),
        _("EXP overflows a little above 700, so the sigmoid here takes z from a column where it is kept above −700."),
        table,
        freeze_above=signals[0],
        is_long=True,
    )


def _table_of_values(book: LessonBook, signals: Cells, threshold: Cell, steepness: Cell) -> Block:
    look = theme.NUMBER.digits(4)
    z = vector(Cell(stretched(x, threshold, steepness), look) for x in signals)
    safe_z = clamped(z).kept(look)
    return Grid.table(
        (_("Signal x"), signals),
        ("z", z.column()),
        (_("z, at least −700"), safe_z.column()),
        (_("Step"), book.name("step_values", Cells.column(step(x, threshold) for x in signals))),
        (_("Sigmoid"), book.name("sigmoid_values", sigmoid(safe_z).kept(look).column())),
        ("tanh", book.name("tanh_values", tanh(z).kept(look).column())),
        ("ReLU", book.name("relu_values", relu(z).kept(look).column())),
    )


def _charts(book: LessonBook, signals: Cells, signal: Cell, threshold: Cell) -> list[Block]:
    # Four corners draw an upright jump, which the table's points would slant.
    corners = Cells.grid([[-EDGE, 0], [threshold.echo(), 0], [threshold.echo(), 1], [EDGE, 1]])
    book.tuck_away(Grid.table((["x", _("Step")], corners)))

    def curve(name: str, label: str, colour: str) -> Series:
        return Series(label, signals, book.charted(label, book.names[f"{name}_values"]), colour, line=3)

    def chart(title: str, y_axis: Axis, **curves: Series) -> Block:
        heights = book.charted("y", (cell for name in curves for cell in book.names[f"{name}_output"]))
        dots = Series("", book.charted("x", [signal] * len(curves)), heights, theme.INK, marker="circle", size=10)
        x_axis = Axis(_("Signal x"), -EDGE, EDGE, 3)
        return Chart(title, [*curves.values(), dots], x_axis, y_axis, rows=_CHART_ROWS, width=_CHART_WIDTH, legend=True)

    output = _("Output y")
    return [
        chart(
            _("From 0 to 1"),
            Axis(output, -0.25, 1.25, 0.25),
            step=Series.through(_("Step"), corners, theme.ORANGE, line=3),
            sigmoid=curve("sigmoid", _("Sigmoid"), theme.BLUE),
        ),
        chart(_("From −1 to 1"), Axis(output, -1.5, 1.5, 0.5), tanh=curve("tanh", "tanh", theme.GREEN)),
        chart(_("From 0 upwards"), Axis(output), relu=curve("relu", "ReLU", theme.RUST)),
    ]


def step(x: Cell, threshold: Cell) -> Expr:
    return IF(x >= threshold, 1, 0)


def stretched(x: Cell, threshold: Cell, steepness: Cell) -> Expr:
    return steepness * (x - threshold)
