"""Each family of training as a sheet of formulas."""

from excel_nn.lessons.common.page import LessonBook, note
from excel_nn.lessons.multilayer.passes import OUTPUT, WEIGHT, Backward, safe_rate, updated
from excel_nn.lessons.trainers.task import Evaluation, Outcome, Task
from excel_nn.locales import _
from excel_nn.models import Floats
from excel_nn.models.trainers import Luck
from excel_nn.sheet import Beside, Cell, Cells, Expr, Grid, theme
from excel_nn.sheet.functions import IF, INDEX, MATCH, MIN, SMALL
from excel_nn.sheet.layout import Item, headers

_DRAW = theme.INDEX.digits(2)
_KEPT = theme.RESULT.digits(3)


def _copied(weights: Cells, look: theme.Look = WEIGHT) -> Cells:
    return Cells.row(Cell(weight, look) for weight in weights)


def _labelled(kind: str, names: list[str]) -> list[str]:
    return [f"{kind}\n{name}" for name in names]


def _sums_in_row(evaluations: list[Evaluation], row: Cell) -> list[Expr]:
    by_sample = zip(*([each.total for each in evaluation.passes] for evaluation in evaluations), strict=True)
    return [INDEX(Cells.column(totals), row) for totals in by_sample]


def gradient_sheet(book: LessonBook, task: Task, rate: Cell, steps: int) -> Outcome:
    weights, evaluations = [_copied(task.start)], [task.evaluate(task.start, to_compare=False)]
    backward_cells: list[list[Cell]] = []
    for _step in range(steps):
        backward = [Backward(each, t) for each, t in zip(evaluations[-1].passes, task.targets, strict=True)]
        gradients = [task.mean(list(terms)) for terms in zip(*(each.gradients for each in backward), strict=True)]
        step_rate = safe_rate(weights[-1], rate)
        backward_cells.append([*(cell for each in backward for cell in each.cells), step_rate])
        weights.append(updated(weights[-1], step_rate, gradients))
        evaluations.append(task.evaluate(weights[-1], to_compare=False))
    counts = Cells.column(range(1, 2 * steps + 2, 2), theme.INDEX)
    titles = [
        _("Evaluations"),
        *task.net.weight_names,
        *task.titles(),
        *task.per_sample(task.net.backward_names()),
        _("Rate"),
    ]
    rows = zip(counts, weights, evaluations, [*backward_cells, []], strict=True)
    book.page(
        _("Gradient"),
        _("Gradient descent"),
        _("Each row finds which way the loss falls fastest, by backpropagation, and moves every weight that way."),
        note(
            _(
                "New weight = weight − rate · mean of (δ of its node · its input). "
                "The backward pass counts as an evaluation too."
            )
        ),
        Grid([headers(titles), *([count, *row, *evaluation.cells, *back] for count, row, evaluation, back in rows)]),
        freeze_above=counts[0],
    )
    losses = Cells.column(each.loss for each in evaluations)
    return Outcome(Cells.grid(weights), counts, losses, [each.total for each in evaluations[-1].passes])


def random_search_sheet(book: LessonBook, task: Task, size: Cell, moves: Floats) -> Outcome:
    tries = [_copied(task.start)]
    evaluations = [task.evaluate(tries[0])]
    kept, losses = [_copied(tries[0], _KEPT)], [Cell(evaluations[0].loss, OUTPUT.digits(4))]
    verdicts, draws = [Cell(1, theme.INDEX)], [Cells.row(move, _DRAW) for move in moves.tolist()]
    for move in draws:
        tries.append(Cells.row((weight + size * draw for weight, draw in zip(kept[-1], move, strict=True)), WEIGHT))
        evaluations.append(task.evaluate(tries[-1]))
        verdicts.append(Cell(IF(evaluations[-1].loss < losses[-1], 1, 0), theme.INDEX))
        is_better = verdicts[-1].equals(1)
        kept.append(Cells.row((IF(is_better, new, old) for new, old in zip(tries[-1], kept[-1], strict=True)), _KEPT))
        losses.append(Cell(IF(is_better, evaluations[-1].loss, losses[-1]), losses[0].look))
    counts, better, best = (
        Cells.column(range(1, len(tries) + 1), theme.INDEX),
        Cells.column(verdicts),
        Cells.column(losses),
    )
    book.highlight(better, lambda index: better[index].equals(1), theme.STANDOUT)
    names, winner = task.net.weight_names, Cell(MATCH(losses[-1], best, 0))
    titles = [_("Evaluations"), _("Better?"), _("Best\nloss"), *_labelled(_("Try"), names), *task.titles()]
    rows = zip(counts, better, best, tries, evaluations, kept, [[], *draws], strict=True)
    book.page(
        _("Random search"),
        _("Random search"),
        _("Each row shakes the best weights so far at random, and keeps the result only if the loss is lower."),
        note(_("Try = best + step size · draw. The draws are fixed random numbers, on the far right.")),
        Grid.fields((_("Best row"), winner)),
        Grid(
            [
                headers([*titles, *_labelled(_("Best"), names), *_labelled(_("Draw"), names)]),
                *(
                    [n, verdict, loss, *tried, *evaluation.cells, *keep, *draw]
                    for n, verdict, loss, tried, evaluation, keep, draw in rows
                ),
            ]
        ),
        freeze_above=counts[0],
    )
    return Outcome(Cells.grid(kept), counts, best, _sums_in_row(evaluations, winner))


class _Generation:
    def __init__(self, task: Task, members: list[Cells], origins: list[list[Item]], draws: list[list[Cell]]) -> None:
        self.members, self.origins, self.draws = members, origins, draws
        self.evaluations = [task.evaluate(member) for member in members]
        self.losses = Cells.column(each.loss for each in self.evaluations)
        self.numbers = Cells.column(range(1, len(members) + 1), theme.INDEX)

    def _duel(self, first: Cell, second: Cell) -> Expr:
        return IF(INDEX(self.losses, second) < INDEX(self.losses, first), second, first)

    def children(self, task: Task, luck: Luck, settings: dict[str, Cell]) -> "_Generation":
        genes = Cells.grid(self.members).columns
        members, origins, draws = [], [], []
        for number, rivals, *chances in zip(
            self.numbers, (luck.rivals + 1).tolist(), *(each.tolist() for each in luck[1:]), strict=True
        ):
            duels = [Cells.row(pair, theme.INDEX) for pair in rivals]
            crossing, mutating, noise = (Cells.row(each, _DRAW) for each in chances)
            is_elite = number <= settings["elite"]
            mother = Cell(
                IF(is_elite, MATCH(SMALL(self.losses, number), self.losses, 0), self._duel(*duels[0])), theme.CORRECTION
            )
            father = Cell(IF(is_elite, mother, self._duel(*duels[1])), theme.CORRECTION)
            size = Cell(IF(is_elite, 0, settings["mutation_size"]), theme.CORRECTION)
            child = (
                INDEX(gene, IF(cross < settings["crossover"], father, mother))
                + IF(chance < settings["mutation_rate"], size * draw, 0)
                for gene, cross, chance, draw in zip(genes, crossing, mutating, noise, strict=True)
            )
            members.append(Cells.row(child, WEIGHT))
            origins.append([mother, father, size])
            draws.append([*duels[0], *duels[1], *crossing, *mutating, *noise])
        return _Generation(task, members, [list(each) for each in origins], draws)


def genetic_sheet(
    book: LessonBook, task: Task, settings: dict[str, Cell], founders: Floats, fortunes: list[Luck]
) -> Outcome:
    members = [_copied(task.start), *(Cells.row(each, WEIGHT) for each in founders.tolist())]
    count, names = len(members), task.net.weight_names
    generations = [_Generation(task, members, [[None] * 3] * count, [[]] * count)]
    for luck in fortunes:
        generations.append(generations[-1].children(task, luck, settings))
    counts = Cells.column(range(count, count * len(generations) + 1, count), theme.INDEX)
    best = Cells.column((MIN(each.losses) for each in generations), OUTPUT.digits(4))
    winner = Cell(MATCH(best[-1], generations[-1].losses, 0))
    titles = [_("Generation"), "№", _("Mother"), _("Father"), _("Mutation\nsize"), *names, *task.titles()]
    titles += [*_labelled(_("Duel"), ["1", "1", "2", "2"]), *_labelled(_("Crossover"), names)]
    titles += [*_labelled(_("Mutation"), names), *_labelled(_("Draw"), names)]
    rows: list[list[Item]] = [
        [Cell(age, theme.INDEX if age % 2 else theme.HEADER), number, *origin, *member, *evaluation.cells, *draws]
        for age, each in enumerate(generations, 1)
        for number, origin, member, evaluation, draws in zip(
            each.numbers, each.origins, each.members, each.evaluations, each.draws, strict=True
        )
    ]
    book.page(
        _("Genetic"),
        _("A genetic algorithm"),
        _(
            "The best few, the elite, pass on unchanged. "
            "Every other child has two parents, each the winner of a duel in the generation above."
        ),
        note(
            _(
                "Each weight comes from the mother or, by crossover, from the father, and may then mutate. "
                "The fixed random numbers are on the far right."
            )
        ),
        Beside(
            Grid([headers(titles), *rows]),
            Grid.table((_("Evaluations"), counts), (_("Best\nloss"), best)),
            Grid.table((_("Best row"), winner)),
        ),
        freeze_above=generations[0].numbers[0],
    )
    history = Cells.grid(member for each in generations for member in each.members)
    return Outcome(history, counts, best, _sums_in_row(generations[-1].evaluations, winner))
