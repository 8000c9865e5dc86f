"""The sheets of `backprop`."""

from excel_nn.lessons.backprop.picture import Picture
from excel_nn.lessons.backprop.spec import Backprop
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Cell, Cells, Chart, Grid, Rule, Series, Stack, Text, phrase, theme
from excel_nn.sheet.functions import IF, SUMPRODUCT
from excel_nn.sheet.layout import headers
from excel_nn.teaching.multilayer.descent import Descent
from excel_nn.teaching.multilayer.passes import INPUT_NAMES, OUTPUT, Forward, Net, predicted_class, sturdy_loss
from excel_nn.teaching.multilayer.spec import RATE, TARGET, VALUE
from excel_nn.teaching.page import LessonBook, legend, prompts, section
from excel_nn.tensor import clamped_sigmoid, tensor, vector


def draw(spec: Backprop, book: LessonBook) -> None:
    count = len(spec.samples)
    samples = book.input("samples", spec.samples, VALUE, _("Samples"))
    targets = book.input("targets", spec.targets, TARGET, _("Target"))
    start, picker = spec.start_and_picker(book)
    rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
    shown_step = book.input("shown_step", spec.shown_step, Rule(1, count * spec.epochs, whole=True), _("Step shown"))

    in_turn = tensor(Cells.column(list(range(1, count + 1)) * spec.epochs, theme.INDEX))
    descent = Descent(picker, start, rate, [*samples.columns, targets], in_turn)
    picture = Picture(book, picker, descent, shown_step, rate)
    controls = Grid(
        [
            [_("Step shown"), shown_step, Cell(_("its sample:"), theme.BESIDE), picture.sample_number],
            [_("Learning rate"), rate],
            [
                _("Activation f"),
                *book.inputs["activation"].cells,
                Cell(_("its number:"), theme.BESIDE),
                picture.net.number,
            ],
        ]
    )
    book.page(
        _("One step"),
        _("Backpropagation, one step at a time"),
        _(
            "The network should answer t. It guesses y, the error flows back, and every weight is corrected a little. "
            "The next sheet shows where {steps} such steps lead."
        ).format(steps=count * spec.epochs),
        Beside(
            Stack(
                controls,
                picture.diagram(rows=16, width=500),
                prompts(
                    _("Show steps 1 to 4. Why is the gradient 0 where an input is 0?"),
                    _("Show step {last}, the last. Why is δ so small?").format(last=count * spec.epochs),
                ),
            ),
            Stack(picture.forward_part(), legend()),
            picture.backward_part(),
            gutter=28,
        ),
    )
    _draw_learning(book, picker.sturdy, descent, samples, targets)
    descent.draw(book, start, [_("Sample")], shown_step - 1)
    picture.nudging.draw()


def _draw_learning(book: LessonBook, net: Net, descent: Descent, samples: Cells, targets: Cells) -> None:
    count, last = len(targets), len(descent.picks)
    passes = Forward(net, descent.weights[::count], tensor(samples), compact=True)
    losses = book.name("losses", sturdy_loss(passes.total, vector(targets)).mean(-1).kept(OUTPUT.digits(4)).column())
    steps = Cells.column(range(0, last + 1, count), theme.INDEX)
    titles = [f"{_('Sample')} {n}\n{name}" for n in range(1, count + 1) for name in net.forward_names(compact=True)]
    rows = ([step, loss, *row] for step, loss, row in zip(steps, losses, passes.cells.grid().rows, strict=True))
    book.workings(
        _("Loss"),
        _("The loss after each round of the samples"),
        _("Every sample goes through the network again, with the weights of that moment."),
        Grid([headers([_("Steps\ndone"), _("Mean loss"), *titles]), *rows]),
        freeze_above=steps[0],
    )

    final = passes.total[-1]
    outputs = book.name("outputs", book.composed_block("y", clamped_sigmoid(final).kept(OUTPUT).column(), OUTPUT))
    answers = book.composed_block(_("Answer"), predicted_class(final).kept().column(), theme.ANSWER)
    right = SUMPRODUCT(book.name("predictions", answers).equals(targets) * 1)
    score = phrase(
        _("After {steps} steps, {right} of {count} samples are right."), steps=last, right=right, count=count
    )
    outcome = IF(right.equals(count), _("Learned: every sample is right."), score)
    curve = Series(_("Loss"), steps, book.charted(_("Loss"), losses), line=2.5)
    book.page(
        _("Learning"),
        _("Step after step, the network learns"),
        _("The samples take turns, one a step. The answer is 1 where y is above 0.5."),
        Beside(
            Stack(
                section(
                    _("The task, and what was learned"),
                    Grid.table((INPUT_NAMES, samples), ("t", targets), ("y", outputs), (_("Answer"), answers)),
                    Text(descent.warning(book, losses, theme.VERDICT, outcome)),
                ),
                prompts(
                    _("Retype the targets as 1, 0, 0, 0. Does the loss fall sooner?"),
                    _("On the Training sheet, start every weight at 0. Why does it never learn?"),
                ),
                width=460,
            ),
            Chart(_("Mean loss"), [curve], Axis(_("Steps"), 0, last), Axis(_("Loss"), 0), rows=16, width=680),
        ),
    )
