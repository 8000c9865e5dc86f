"""The sheet on which the three trainers are set and compared."""

from excel_nn.lessons.trainers.families import gradient_sheet, random_search_sheet
from excel_nn.lessons.trainers.genetic import genetic_sheet
from excel_nn.lessons.trainers.spec import SHARE, SIZE, Trainers
from excel_nn.lessons.trainers.task import Task
from excel_nn.locales import _
from excel_nn.sheet import Axis, Beside, Cell, Cells, Chart, Gap, Grid, Rule, Series, Stack, Text, theme
from excel_nn.sheet.functions import SUMPRODUCT
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.multilayer.passes import OUTPUT, predicted_class
from excel_nn.teaching.multilayer.spec import RATE, TARGET, VALUE, activation_field
from excel_nn.teaching.page import LessonBook, legend, note, prompts, section
from excel_nn.tensor import sigmoid


class TrainersSheets:
    def __init__(self, spec: Trainers, book: LessonBook) -> None:
        self.spec, self.book = spec, book
        samples = book.input("samples", spec.samples, VALUE, _("Samples"))
        targets = book.input("targets", spec.targets, TARGET, _("Target"))
        start, net = spec.start_and_net(book)
        self.task = task = Task(net, samples, targets, start)
        rate = book.input("learning_rate", spec.learning_rate, RATE, _("Learning rate"))
        size = book.input("step_size", spec.step_size, SIZE, _("Step size"))
        self.breeding = {
            "elite": book.input("elite", spec.elite, Rule(0, 3, whole=True), _("Elite")),
            "crossover": book.input("crossover", spec.crossover, SHARE, _("Crossover")),
            "mutation_rate": book.input("mutation_rate", spec.mutation_rate, SHARE, _("Mutation rate")),
            "mutation_size": book.input("mutation_size", spec.mutation_size, SIZE, _("Mutation size")),
        }
        self.outcomes = {
            "gradient": gradient_sheet(book, task, rate, spec.gradient_steps),
            "stochastic": random_search_sheet(book, task, size, spec.moves()),
            "genetic": genetic_sheet(book, task, self.breeding, spec.founders(), spec.fortunes()),
        }

    def draw(self) -> None:
        book, task = self.book, self.task
        labels = [_("Gradient"), _("Random search"), _("Genetic")]
        outputs, predictions, series = [], [], []
        styles = (theme.BLUE, 3, "none"), (theme.ORANGE, 2, "none"), (theme.GREEN, 1.5, "triangle")
        for (name, outcome), label, style in zip(self.outcomes.items(), labels, styles, strict=True):
            book.name(f"{name}_weights", outcome.history)
            book.name(f"{name}_losses", outcome.losses)
            outputs.append(book.name(f"{name}_outputs", sigmoid(outcome.sums).kept(OUTPUT).column()))
            predictions.append(book.name(f"{name}_predictions", predicted_class(outcome.sums).kept().column()))
            series.append(Series(label, outcome.evaluations, outcome.losses, *style, size=6))
        final = (Cell(outcome.losses[-1], theme.ANSWER.digits(3)) for outcome in self.outcomes.values())
        right = Cells.row((SUMPRODUCT(each.equals(task.targets) * 1) for each in predictions), theme.ANSWER)
        rows: list[list[Item]] = [list(headers(["x1", "x2", "t", *labels]))]
        rows += [[*x, *cells] for x, *cells in zip(task.samples.rows, task.targets, *outputs, strict=True)]
        rows += [[None, None, _("Loss"), *final], [None, None, _("Right"), *right]]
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
            ).format(sizes="–".join(map(str, task.net.sizes))),
            Beside(
                Stack(
                    section(_("The network"), Grid.fields(activation_field(book))),
                    section(_("Gradient descent"), Grid.fields(book.field("learning_rate"))),
                    section(_("Random search"), Grid.fields(book.field("step_size"))),
                    section(
                        _("A genetic algorithm"),
                        Grid.fields(*map(book.field, self.breeding)),
                        note(
                            _(
                                "Crossover and the mutation rate are each weight's chances. The population is {count}."
                            ).format(count=self.spec.population)
                        ),
                    ),
                    legend(),
                    width=300,
                ),
                Chart(_("Loss against the work done"), series, *axes, rows=23, width=440, legend=True),
                Stack(
                    section(_("The task, and each trainer's outputs"), Grid(rows)),
                    prompts(
                        _("Set the step size to 0.02, then to 5. How often is a try better?"),
                        _("Set the elite to 0. Why can the genetic loss now rise?"),
                        _("Set the mutation rate to 0. Where does evolution stop?"),
                    ),
                ),
            ),
        )
        book.sheets += families
        book.page(
            _("Start and end"),
            _("The common start, and each trainer's answers"),
            _("In the genetic algorithm these weights are the first member of the first generation."),
            Text(_("Initial weights"), theme.HEADING),
            Grid([headers(task.net.weight_names), task.start]),
            Gap(),
            Text(_("Answer"), theme.HEADING),
            Grid.table(*zip(labels, predictions, strict=True)),
        )


def draw(spec: Trainers, book: LessonBook) -> None:
    TrainersSheets(spec, book).draw()
