"""The sheet on which the three trainers are set and compared."""

from functools import partial

from excel_nn.lessons.trainers.families import gradient_sheet, random_search_sheet
from excel_nn.lessons.trainers.genetic import genetic_sheet
from excel_nn.lessons.trainers.spec import SHARE, SIZE, Trainers
from excel_nn.lessons.trainers.task import Task
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Cell, Cells, Chart, Grid, Rule, Series, Stack, Text, theme
from excel_nn.sheet.functions import SUMPRODUCT
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.multilayer.passes import FORWARD, INPUT_NAMES, OUTPUT, predicted_class
from excel_nn.teaching.multilayer.picked import overflow_advice
from excel_nn.teaching.multilayer.spec import RATE, TARGET, VALUE
from excel_nn.teaching.page import LessonBook, legend, note, prompts, section
from excel_nn.tensor import clamped, sigmoid


class TrainersSheets:
    def __init__(self, spec: Trainers, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        self.samples = book.input("samples", spec.samples, VALUE, _("Samples"))
        self.targets = book.input("targets", spec.targets, TARGET, _("Target"))
        self.start, picker = spec.start_and_picker(book)
        self.net, task = picker.sturdy, partial(Task, picker, self.samples, self.targets, self.start)
        rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
        size = book.input("step_size", spec.step_size, SIZE, _("Step size"))
        self.breeding = {
            "elite": book.input("elite", spec.elite, Rule(0, 3, whole=True), _("Elite")),
            "crossover": book.input("crossover", spec.crossover, SHARE, _("Crossover")),
            "mutation_rate": book.input("mutation_rate", spec.mutation_rate, SHARE, _("Mutation rate")),
            "mutation_size": book.input("mutation_size", spec.mutation_size, SIZE, _("Mutation size")),
        }
        self.outcomes = {
            "gradient": gradient_sheet(book, task(compares=False), rate, spec.gradient_steps),
            "stochastic": random_search_sheet(book, task(compares=True), size, spec.moves()),
            "genetic": genetic_sheet(book, task(compares=True), self.breeding, spec.founders(), spec.fortunes()),
        }
        for name, outcome in zip(["learning_rate", "step_size", "mutation_size"], self.outcomes.values(), strict=True):
            book.require_finite(name, outcome.all_losses, overflow_advice())

    def draw(self) -> None:
        book, labels = self.book, [_("Gradient"), _("Random search"), _("Genetic")]
        sums, outputs, predictions, series = [], [], [], []
        styles = (theme.BLUE, 3, "none"), (theme.ORANGE, 2, "none"), (theme.GREEN, 1.5, "triangle")
        for (name, outcome), label, style in zip(self.outcomes.items(), labels, styles, strict=True):
            book.name(f"{name}_weights", outcome.history)
            book.name(f"{name}_losses", outcome.losses)
            sums.append(clamped(outcome.sums).kept(FORWARD))
            outputs.append(book.name(f"{name}_outputs", sigmoid(sums[-1]).kept(OUTPUT).column()))
            answers = book.composed_block(label, predicted_class(outcome.sums).kept().column(), theme.NUMBER)
            predictions.append(book.name(f"{name}_predictions", answers))
            series.append(Series(label, outcome.evaluations, book.charted(label, outcome.losses), *style, size=6))
        final = (Cell(outcome.losses[-1], theme.ANSWER.digits(3)) for outcome in self.outcomes.values())
        right = Cells.row((SUMPRODUCT(each.equals(self.targets) * 1) for each in predictions), theme.ANSWER)
        rows: list[list[Item]] = [[None, *headers(labels)]]
        rows += [[f"{_('Sample')} {n}: y", *cells] for n, cells in enumerate(zip(*outputs, strict=True), 1)]
        rows += [[_("Loss"), *final], [_("Right"), *right]]
        axes = Axis(_("Evaluations"), 0, self.spec.evaluations), Axis(_("Loss"), 0)
        families = book.sheets.copy()
        book.sheets.clear()
        book.title = ""
        book.page(
            _("Three trainers"),
            _("Three ways to train one network"),
            _(
                "A {sizes} network learns the same task from the same start. "
                "An evaluation is one pass over the samples."
            ).format(sizes="–".join(map(str, self.net.sizes))),
            Beside(
                Stack(
                    section(_("1. The task: answer t"), Grid.table((INPUT_NAMES, self.samples), ("t", self.targets))),
                    legend(),
                    width=240,
                ),
                Stack(
                    section(_("2. The network"), Grid.fields(book.field("activation"))),
                    section(_("Gradient: walk downhill"), Grid.fields(book.field("learning_rate"))),
                    section(_("Random search: try and keep"), Grid.fields(book.field("step_size"))),
                    Text(_("Genetic: breed the best"), theme.HEADING),
                    Grid.fields(*map(book.field, self.breeding)),
                    note(
                        _(
                            "Crossover and the mutation rate are each weight's chances. The population is {count}."
                        ).format(count=self.spec.population)
                    ),
                    width=280,
                ),
                Chart(_("3. The race: loss against the work done"), series, *axes, rows=17, width=420, legend=True),
                Stack(
                    section(
                        _("4. Where each one ended"),
                        note(_("y = 1 / (1 + EXP(−Σ y)), from the sheet Start and end")),
                        Grid(rows),
                    ),
                    prompts(
                        _("Set the step size to 0.02, then to 5. How often is a try better?"),
                        _("Set the elite to 0. Why can the genetic loss now rise?"),
                        _("Set the mutation rate to 0. Where does evolution stop?"),
                    ),
                    width=400,
                ),
            ),
        )
        book.sheets += families
        book.page(
            _("Start and end"),
            _("The common start, and each trainer's answers"),
            _("In the genetic algorithm these weights are the first member of the first generation."),
            section(_("Initial weights"), Grid([headers(self.net.weight_names), self.start])),
            section(
                _("Σ y at the end, at least −700"), Grid.table(*zip(labels, (it.column() for it in sums), strict=True))
            ),
            section(_("Answer"), Grid.table(*zip(labels, predictions, strict=True))),
        )


def draw(spec: Trainers, book: LessonBook) -> None:
    TrainersSheets(spec, book).draw()
