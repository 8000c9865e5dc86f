"""The sheets of `backprop`."""

from excel_nn.lessons.backprop.picture import Picture
from excel_nn.lessons.backprop.spec import Backprop
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Cells, Chart, Gap, Grid, Rule, Series, Stack, Text, phrase, theme
from excel_nn.sheet.functions import IF, SUMPRODUCT
from excel_nn.sheet.layout import headers
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import OUTPUT, Forward, Net, cross_entropy, predicted_class
from excel_nn.teaching.multilayer.spec import (
    RATE,
    TARGET,
    VALUE,
    activation_field,
)
from excel_nn.teaching.page import LessonBook, chart_page, prompts, section
from excel_nn.tensor import sigmoid, tensor, vector


def draw(spec: Backprop, book: LessonBook) -> None:
    count = len(spec.samples)
    samples = book.input("samples", spec.samples, VALUE, _("Samples"))
    targets = book.input("targets", spec.targets, TARGET, _("Target"))
    start, net = spec.start_and_net(book)
    rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
    shown_step = book.input("shown_step", spec.shown_step, Rule(1, count * spec.epochs, whole=True), _("Step shown"))

    in_turn = tensor(Cells.column(list(range(1, count + 1)) * spec.epochs, theme.INDEX))
    descent = Descent(net, start, rate, [*samples.columns, targets], in_turn)
    passes = Forward(net, descent.weights[::count], tensor(samples), compact=True)
    mean_losses = cross_entropy(passes.total, vector(targets)).mean(-1)
    losses = book.name("losses", mean_losses.kept(OUTPUT.digits(4)).column())
    outputs = book.name("outputs", sigmoid(passes.total[-1]).kept(OUTPUT).column())
    predictions = book.name("predictions", predicted_class(passes.total[-1]).kept(theme.ANSWER).column())
    right = SUMPRODUCT(predictions.equals(targets) * 1)
    score = phrase(
        _("After {steps} steps, {right} of {count} samples are right."),
        steps=count * spec.epochs,
        right=right,
        count=count,
    )
    message = descent.warning(book, losses, IF(right.equals(count), _("Learned: every sample is right."), score))
    picture = Picture(book, descent, shown_step, rate)
    steps = Cells.column(range(0, count * spec.epochs + 1, count), theme.INDEX)
    curve = Series(_("Loss"), steps, losses, line=2.5)
    axes = Axis(_("Steps"), 0, count * spec.epochs), Axis(_("Loss"), 0)
    book.page(
        _("Backpropagation"),
        _("Backpropagation, one step at a time"),
        _(
            "Blue numbers flow forward, from the inputs to the loss. "
            "Orange numbers flow back, and tell each weight how to change."
        ),
        Beside(
            Stack(
                section(
                    _("Inputs"),
                    Grid.fields(book.field("shown_step"), book.field("learning_rate"), activation_field(book)),
                ),
                Chart(_("Mean loss"), [curve], *axes, rows=11, width=290),
                Gap(),
                prompts(
                    _("Show steps 1 to 4. Why is the gradient 0 where an input is 0?"),
                    _("Show the last step. Why is δ so small?"),
                    _("On the Training sheet, start every weight at 0. Why does it never learn?"),
                ),
            ),
            picture.workings(),
            Stack(
                picture.diagram.chart,
                Gap(),
                Text(_("The task, and what was learned"), theme.HEADING),
                Grid.table((["x1", "x2"], samples), ("t", targets), ("y", outputs), (_("Answer"), predictions)),
                Text(message),
            ),
        ),
    )
    picture.draw_check(book)
    descent.draw(book, start, [_("Sample")], shown_step - 1)
    _draw_losses(book, net, steps, losses, passes)
    chart_page(book, picture.diagram.points)


def _draw_losses(book: LessonBook, net: Net, steps: Cells, losses: Cells, passes: Forward) -> None:
    samples = range(1, passes.total.shape[1] + 1)
    titles = [f"{_('Sample')} {n}\n{name}" for n in samples for name in net.forward_names(compact=True)]
    rows = ([step, loss, *row] for step, loss, row in zip(steps, losses, passes.cells.grid().rows, strict=True))
    book.page(
        _("Loss"),
        _("The loss after each round of the samples"),
        _("Every sample goes through the network again, with the weights of that moment."),
        Grid([headers([_("Steps\ndone"), _("Mean loss"), *titles]), *rows]),
        freeze_above=steps[0],
    )
