"""The perceptron's sheets."""

from excel_nn.lessons.perceptron.spec import Perceptron
from excel_nn.lessons.perceptron.training import Training
from excel_nn.lessons.perceptron.verdict import verdict
from excel_nn.locales import _
from excel_nn.sheet import (
    Axis,
    Beside,
    Block,
    Cell,
    Cells,
    Chart,
    Expr,
    Gap,
    Grid,
    Rule,
    Series,
    Stack,
    Text,
    phrase,
    theme,
)
from excel_nn.sheet.functions import IF, INDEX, ISTEXT, MIN, SUMPRODUCT
from excel_nn.sheet.layout import headers
from excel_nn.teaching.page import LessonBook, end_of_samples, legend, note, prompts, section
from excel_nn.teaching.perceptron.boundary import decision_line, plane, sums_against_threshold, wanted_names
from excel_nn.teaching.perceptron.neuron import WEIGHT, Answers, Step, fires, on_paper
from excel_nn.teaching.samples import MEASUREMENT
from excel_nn.teaching.scaling import Scaler
from excel_nn.tensor import tensor, vector

_MOST_SAMPLES_IN_FRONT = 8
_MOST_FEATURES_IN_FRONT = 3
_EPOCHS_SHOWN_AFTER_LEARNING = 2


class PerceptronSheets:
    """A small lesson fits on the first sheet. A user's table gets sheets of its own for samples and a step."""

    def __init__(self, spec: Perceptron, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.titles = [*spec.features(), _("Bias")]
        self.names = spec.names()
        self.controls = controls = spec.controls(book)
        book.choice("use_bias", spec.use_bias, [_("off"), _("on")], _("Bias"), first=0)
        self.use_bias = book.number_of("use_bias")
        self.scaler = Scaler(controls.samples, spec.samples, spec.scaling)
        self.features = controls.samples
        if spec.scaling != "none":
            self.features = Cells.grid(self.scaler.scale(row)[1] for row in controls.samples.rows)

        self.training = training = Training(self.features, controls, self.use_bias, spec.sample_order(), spec.epochs)
        book.name("step_weights", training.weights)
        book.name("epoch_errors", training.errors)
        self.epochs_needed = book.name("epochs_needed", Cell(training.epochs_needed, theme.RESULT))
        *weights, bias = (Cell(each, theme.RESULT.digits(3)) for each in training.kept_weights)
        self.weights, self.bias = (book.name("trained_weights", Cells.row(weights)), book.name("trained_bias", bias))
        self.answers = Answers(book, map(self._sum, self.features.rows), controls)

    def _sum(self, sample: Cells) -> Expr:
        return SUMPRODUCT(sample, self.weights) + self.bias

    def draw(self) -> None:
        spec = self.spec
        is_small = len(spec.samples) <= _MOST_SAMPLES_IN_FRONT and len(spec.samples[0]) <= _MOST_FEATURES_IN_FRONT
        if is_small and spec.scaling == "none" and not spec.unknown_sample:
            self._draw_lesson()
        else:
            self._draw_classifier()
        self.training.draw(self.book, self.titles)

    def _front_page(self, *panels: Block) -> None:
        self.book.page(
            _("Perceptron"),
            _("A perceptron learns from its mistakes"),
            _("After each wrong answer the weights move a little. Change a yellow cell, and the neuron trains afresh."),
            Beside(*panels),
        )

    def _draw_lesson(self) -> None:
        spec = self.spec
        answers = Grid.table((spec.kind(), spec.names()), *self.answers.columns())
        self._front_page(
            Stack(
                spec.task(self.controls, self.names),
                section(_("2. How to learn"), self._settings()),
                self._prompts(),
                Gap(),
                legend(),
                width=440,
            ),
            Stack(
                section(_("3. One step: guess, compare, correct"), self._one_step()),
                self._error_curve(_("4. Round after round, the errors"), rows=8, width=400),
            ),
            Stack(
                Text(_("5. What it learned"), theme.HEADING),
                self._outcome(),
                self._trained_weights(),
                answers,
                self._boundary(rows=10, width=500),
            ),
        )

    def _draw_classifier(self) -> None:
        book = self.book
        unknown, unknown_workings = self._unknown_sample() if self.spec.unknown_sample else ([], [])
        self._front_page(
            Stack(*unknown, legend(), width=340),
            Stack(
                section(_("Settings"), self._settings()),
                section(_("Result"), self._outcome(), note(_("Counted on the samples that it was trained on."))),
                self._prompts(),
                width=360,
            ),
            Stack(self._error_curve(_("Errors in each epoch"), rows=8, width=500), self._boundary(rows=13, width=500)),
        )
        scaled = [] if self.spec.scaling == "none" else [(self.scaler.titles(self.titles[:-1]), self.features)]
        first, second = self.spec.labels()
        book.page(
            _("Samples"),
            _("Samples"),
            _("Wanted: 0 is {first}, and 1 is {second}.").format(first=first, second=second),
            Grid.table(*self.spec.sample_columns(self.controls, self.names), *scaled, *self.answers.columns()),
            end_of_samples(),
            freeze_above=self.names[0],
            is_long=True,
        )
        book.page(
            _("Neuron"),
            _("The neuron"),
            _("Its output is 1 when the weighted sum of its inputs, with the bias, reaches the threshold."),
            section(
                _("Trained weights"), self._trained_weights(), Grid.fields(*self.scaler.statistics, *unknown_workings)
            ),
            section(_("One step of training"), self._one_step()),
        )

    def _settings(self) -> Block:
        return self.spec.settings(self.book, self.controls, "use_bias")

    def _outcome(self) -> Block:
        book = self.book
        sentence = book.composed(verdict(self.controls, self.training, self.use_bias), theme.VERDICT)
        book.highlight(book.name("verdict", sentence), lambda _index: ISTEXT(self.epochs_needed), theme.BAD)
        right = book.name("samples_right", Cell(self.training.most_right, theme.RESULT))
        counted = _("Right, out of {count}").format(count=len(self.names))
        return Stack(Text(sentence), Grid.fields((_("Epochs needed"), self.epochs_needed), (counted, right)))

    def _trained_weights(self) -> Block:
        return Grid.fields((None, headers(self.titles)), (_("Weight w"), [*self.weights, self.bias]))

    def _one_step(self) -> Block:
        training = self.training
        # The first step that changes a weight shows more than one that does nothing.
        first_wanted = next((n for n, index in enumerate(training.order, 1) if self.spec.targets[index]), 1)
        shown = self.book.input("shown_step", first_wanted, Rule(1, len(training.wanted), whole=True), _("Step no."))
        step = Step(
            vector(column[0].echo(INDEX(column, shown)) for column in training.inputs.columns),
            tensor(INDEX(training.wanted, shown)).kept(),
            vector(Cell(INDEX(column, shown), WEIGHT) for column in training.weights.columns),
            self.controls,
        )
        new_weights = self.book.name("shown_new_weights", step.new_weights.kept(theme.RESULT.digits(3)).row())
        where = phrase(
            _("Epoch {epoch}, sample {sample}"),
            epoch=INDEX(training.step_epochs, shown),
            sample=INDEX(self.names, INDEX(training.step_samples, shown)),
        )
        place = Text(self.book.composed(where, theme.NOTE))
        return Stack(Grid.fields(self.book.field("shown_step")), place, step.picture(self.titles, new_weights))

    def _unknown_sample(self) -> tuple[list[Block], list[tuple[str, Cells]]]:
        """The form for a new sample, and its rows among the workings."""
        values = self.book.input("unknown_sample", self.spec.unknown_sample, MEASUREMENT, _("Unknown sample"))
        scaled = self.scaler.scale(values)[1]
        labels = Cells.column(self.spec.labels(), theme.NUMBER.for_words())
        self.book.tuck_away(Grid.table((_("Class"), labels)))
        answer = INDEX(labels, 1 + fires(on_paper(self._sum(scaled)), self.controls.threshold))
        form = Grid.fields(
            (_("Its class"), self.book.name("predicted_class", self.book.composed(answer, theme.ANSWER))),
            *zip(self.titles, values, strict=False),
        )
        return [section(_("Unknown sample"), form)], [(_("Unknown sample, scaled"), scaled)]

    def _prompts(self) -> Block:
        rates = _("Set the rate to 0.01, then to 0.5. How many epochs does each need?")
        if not self.spec.about_foods:
            return prompts(rates, _("Switch the bias off and on. Can the neuron do without it?"))
        return prompts(
            rates,
            _("Retype the wanted answers as 1, 1, 1, 0. It fails. Now switch the bias on."),
            _("Retype them as 0, 1, 1, 0, which is XOR. Can one line part the circles from the squares?"),
        )

    def _error_curve(self, title: str, rows: int, width: int) -> Block:
        training, needed = self.training, self.epochs_needed
        # Epochs long after learning repeat the last point shown, so the axis closes in on the part that matters.
        epochs = Cells.column(
            IF(ISTEXT(needed), epoch, MIN(epoch, needed + _EPOCHS_SHOWN_AFTER_LEARNING)) for epoch in training.epochs
        )
        errors = Cells.column(INDEX(training.errors, epoch) for epoch in epochs)
        self.book.tuck_away(Grid.table((_("Epoch"), epochs), (_("Errors"), errors)))
        curve = Series(_("Errors"), epochs, errors, theme.RUST, line=2, marker="circle", size=5)
        axes = (
            Axis(_("Epoch"), 0),
            Axis(_("Errors"), 0, step=1 if len(self.names) <= _MOST_SAMPLES_IN_FRONT else None),
        )
        return Chart(title, [curve], *axes, rows=rows, width=width)

    def _boundary(self, rows: int, width: int) -> Block:
        spec, controls = self.spec, self.controls
        classes = dict(enumerate(map(str, spec.class_names))) or wanted_names()
        if len(self.weights) != 2:
            return sums_against_threshold(self.book, controls, self.answers.sums, classes, rows, width)
        slopes: list[Expr] = [*self.weights]
        level = controls.threshold - self.bias
        if spec.scaling == "standard":
            # Back from standardised features to the user's own units.
            slopes = [
                weight / spread for weight, spread in zip(self.weights, self.scaler.standard.spreads, strict=True)
            ]
            at_zero = Cells.row(self.scaler.standardised(0, feature) for feature in range(2))
            self.book.tuck_away(Grid.table((self.scaler.titles(["x = 0", "y = 0"]), at_zero)))
            level -= SUMPRODUCT(at_zero, self.weights)
        axes = plane(spec.samples, self.titles[:2])
        return decision_line(self.book, controls, slopes, level, axes, classes, rows, width)


def draw(spec: Perceptron, book: LessonBook) -> None:
    PerceptronSheets(spec, book).draw()
