"""The sheets of `perceptron-iterative`."""

from excel_nn.lessons.perceptron_iterative.spec import PerceptronIterative
from excel_nn.locales import _
from excel_nn.sheet import Beside, Cell, Cells, Expr, Gap, Grid, Rule, Stack, Text, theme
from excel_nn.sheet.functions import COUNT, IF, INDEX, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.rules import Switch
from excel_nn.teaching.page import LessonBook, chart_page, legend, note, prompts, section
from excel_nn.teaching.perceptron.boundary import decision_line, plane, wanted_names
from excel_nn.teaching.perceptron.neuron import WEIGHT, Step, fires
from excel_nn.tensor import tensor, vector


def draw(spec: PerceptronIterative, book: LessonBook) -> None:
    book.iterates = True
    controls, names, titles = spec.controls(book), spec.names(), spec.features()
    first_wanted = spec.targets.index(max(spec.targets)) + 1
    number = book.input("sample_number", first_wanted, Rule(1, len(names), whole=True), _("Sample number"))
    latches = _Latches(book)

    weights = book.name("current_weights", Cells.row(latches.cell(theme.RESULT.digits(3)) for _title in titles))
    inputs = Cells.row(INDEX(column, number) for column in controls.samples.columns)
    step = Step(vector(inputs), tensor(INDEX(controls.targets, number)).kept(), vector(weights), controls)
    book.name("weight_changes", step.changes.row())
    new_weights = step.new_weights.kept(WEIGHT).row()
    held_weights = Cells.row(map(latches.close, weights, new_weights))
    # Named as a range, since formualizer refuses a cell that refers to itself by name.
    steps = book.name("steps_taken", Cells.row([latches.cell(theme.RESULT)]))
    held_steps = latches.close(steps[0], steps[0] + 1)
    book.memory.append("steps_taken")

    outputs = (fires(SUMPRODUCT(sample, weights), controls.threshold) for sample in controls.samples.rows)
    predictions = book.name("predictions", Cells.column(outputs, theme.RESULT))
    advice = latches.advice(weights, is_done=SUMXMY2(predictions, controls.targets).equals(0))
    axes = plane(spec.samples, titles)
    chart, points = decision_line(controls, [*weights], controls.threshold, axes, wanted_names(), rows=15, width=410)
    book.page(
        _("Perceptron"),
        _("Train a perceptron by hand"),
        _("Pick a sample, set the clock to 1, then back to 0: that is one step. Repeat until no output is wrong."),
        Beside(
            Stack(
                section(_("1. What to learn"), spec.sample_table(book, controls, names, predictions)),
                section(_("2. How to learn"), Grid.fields(*map(book.field, ["learning_rate", "threshold"]))),
                section(
                    _("3. Take a step"),
                    Grid.fields(*map(book.field, ["sample_number", "clock", "reset"]), (_("Steps taken"), steps)),
                    Text(book.name("verdict", Cell(advice, theme.VERDICT))),
                ),
                legend(),
            ),
            Stack(
                section(_("One step of training"), step.picture(titles, new_weights)),
                section(
                    _("Memory"),
                    note(_("Clock 1 copies the new weights here; clock 0 moves them up into w.")),
                    Grid.fields((_("Weights"), held_weights), (_("Steps taken"), held_steps)),
                ),
                prompts(
                    _("Stay on one sample that is wrong. How many steps does it take to put right?"),
                    _("Reset, and set the rate to 0.5. How many steps now?"),
                    _("Take a step on a sample that is right. Why do the weights stay?"),
                ),
            ),
            Stack(
                chart,
                note(_("The line comes into view as the weights grow.")),
                Gap(),
                section(
                    _("A warning about circular references?"),
                    note(_("Excel: File → Options → Formulas → Enable iterative calculation.")),
                    note(_("On a Mac: Excel → Preferences → Calculation.")),
                    note(_("LibreOffice: Tools → Options → LibreOffice Calc → Calculate → Iterations.")),
                    note(_("Leave the count at 100, then reset.")),
                ),
            ),
        ),
    )
    chart_page(book, points)


class _Latches:
    """Cells with memory. While an input is unusable they hold their values, so no training is lost."""

    def __init__(self, book: LessonBook) -> None:
        self.book = book
        self.clock = book.is_on(book.input("clock", 0, Switch(), _("Clock: 1, then 0")))
        self.reset = book.is_on(book.input("reset", 0, Switch(), _("Reset: 1, then 0")))

    def cell(self, look: theme.Look) -> Cell:
        return Cell(look=look, guarded=False)

    def close(self, current: Cell, following: Expr) -> Cell:
        """Make `current` become `following` on each tick of the clock. Give the cell that holds it meanwhile."""
        held = self.cell(theme.NUMBER.formatted_like(current.look))
        held.content = IF(self.reset, 0, IF(self.clock, following, held))
        current.content = IF(self.reset, 0, IF(self.clock, current, held))
        return held

    def advice(self, weights: Cells, is_done: Expr) -> Expr:
        done = _("Learned: every output is as wanted.")
        at_rest = IF(is_done, done, _("Some outputs are still wrong. Pick a sample and set the clock to 1."))
        ready = _("The new weights are ready. Set the clock to 0 to take them.")
        # LibreOffice empties circular cells when a name is defined.
        running = IF(COUNT(weights) < len(weights), _("The weights are lost. Reset."), IF(self.clock, ready, at_rest))
        return IF(self.reset, _("Reset is on. Set it back to 0."), running)
