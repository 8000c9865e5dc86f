"""The sheets of `perceptron-iterative`."""

from excel_nn.lessons.perceptron_iterative.spec import PerceptronIterative
from excel_nn.locales import _
from excel_nn.sheet import Beside, Cell, Cells, Expr, Gap, Grid, Rule, Stack, Text, theme
from excel_nn.sheet.functions import COUNT, IF, INDEX, SUMPRODUCT, SUMXMY2
from excel_nn.sheet.rules import Switch
from excel_nn.teaching.page import LessonBook, legend, note, prompts, section
from excel_nn.teaching.perceptron.boundary import decision_line, plane, wanted_names
from excel_nn.teaching.perceptron.neuron import WEIGHT, Answers, Step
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
    steps = book.name("steps_taken", latches.cell(theme.RESULT))
    held_steps = latches.close(steps, steps + 1)
    book.memory.append("steps_taken")

    answers = Answers(book, (SUMPRODUCT(sample, weights) for sample in controls.samples.rows), controls)
    advice = latches.advice(weights, is_done=SUMXMY2(answers.outputs, controls.targets).equals(0))
    axes = plane(spec.samples, titles)
    book.page(
        _("Perceptron"),
        _("Train a perceptron by hand"),
        _("Pick a sample, set the clock to 1, then back to 0: that is one step. Repeat until no output is wrong."),
        Beside(
            Stack(
                spec.task(controls, names),
                section(_("2. How to learn"), spec.settings(book, controls)),
                Text(_("3. Take a step"), theme.HEADING),
                Grid.fields(*map(book.field, ["sample_number", "clock", "reset"]), (_("Steps taken"), steps)),
                Text(book.name("verdict", book.composed(advice, theme.VERDICT))),
                legend(),
                width=400,
            ),
            Stack(
                section(_("4. The step: guess, compare, correct"), step.picture(titles, new_weights)),
                Text(_("Memory"), theme.HEADING),
                note(_("Clock 1 copies the new weights here; clock 0 moves them up into w.")),
                Grid.fields(
                    (_("Weights"), held_weights),
                    (_("Steps taken"), held_steps),
                    (_("Clock and reset, as it reads them"), [latches.clock, latches.reset]),
                ),
                Gap(),
                Text(_("A warning about circular references? See the next sheet."), theme.PROMPT),
            ),
            Stack(
                Text(_("5. What it has learned so far"), theme.HEADING),
                Grid.table((spec.kind(), spec.names()), *answers.columns()),
                decision_line(book, controls, [*weights], controls.threshold, axes, wanted_names(), rows=11, width=520),
                prompts(
                    _("Stay on one sample that is wrong. How many steps does it take to put right?"),
                    _("Reset, and set the rate to 0.5. How many steps now?"),
                    _("Take a step on a sample that is right. Why do the weights stay?"),
                ),
            ),
        ),
    )
    book.page(
        _("Circular references"),
        _("A warning about circular references?"),
        _("The memory cells refer to themselves on purpose. The spreadsheet must be allowed to calculate them."),
        Text(_("Excel: File → Options → Formulas → Enable iterative calculation.")),
        Text(_("Excel on a Mac: Excel → Preferences → Calculation → Use iterative calculation.")),
        Text(_("LibreOffice: Tools → Options → LibreOffice Calc → Calculate → Iterations.")),
        Text(_("Leave the count at 100, then reset.")),
    )


class _Latches:
    """Cells with memory. While an input is unusable they read neither 0 nor 1, and so hold what has been learned."""

    def __init__(self, book: LessonBook) -> None:
        self.clock, self.reset = (
            book.composed(IF(book.input(name, 0, Switch(), label), 1, 0), theme.INDEX)
            for name, label in (("clock", _("Clock: 1, then 0")), ("reset", _("Reset: 1, then 0")))
        )

    def cell(self, look: theme.Look) -> Cell:
        return Cell(look=look, guarded=False)

    def close(self, current: Cell, following: Expr) -> Cell:
        """Make `current` become `following` on each tick of the clock. Give the cell that holds it meanwhile."""
        held = self.cell(theme.NUMBER.formatted_like(current.look))
        held.content = IF(self.reset.equals(1), 0, IF(self.clock.equals(1), following, held))
        current.content = IF(self.reset.equals(1), 0, IF(self.clock.equals(0), held, current))
        return held

    def advice(self, weights: Cells, is_done: Expr) -> Expr:
        done = _("Learned: every output is as wanted.")
        at_rest = IF(is_done, done, _("Some outputs are still wrong. Pick a sample and set the clock to 1."))
        ticking = IF(self.clock.equals(1), _("The new weights are ready. Set the clock to 0 to take them."), at_rest)
        # LibreOffice empties circular cells when a name is defined.
        running = IF(COUNT(weights) < len(weights), _("The weights are lost. Reset."), ticking)
        return IF(self.reset.equals(1), _("Reset is on. Set it back to 0."), running)
