"""Gradient descent and random search, each as a sheet of formulas."""

from excel_nn.lessons.trainers.task import DRAW, Outcome, Task, in_row, labelled
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Cells, Grid, theme
from excel_nn.sheet.functions import MATCH
from excel_nn.sheet.layout import headers
from excel_nn.teaching.multilayer.passes import OUTPUT, WEIGHT, Backward, safe_rates, updated
from excel_nn.teaching.page import LessonBook, note
from excel_nn.tensor import blank, join, tensor, vector

_KEPT = theme.RESULT.digits(3)


def gradient_sheet(book: LessonBook, task: Task, rate: Cell, steps: int) -> Outcome:
    weights = blank(steps + 1, len(task.start), look=WEIGHT)
    stepping, last = (task.evaluate(part, to_compare=False) for part in (weights[:-1], weights[-1:]))
    backward, rates = Backward(stepping.passes, vector(task.targets)), safe_rates(weights[:-1], rate)
    weights[0].fill(vector(task.start))
    weights[1:].fill(updated(weights[:-1], rates, backward.gradients / len(task.targets)))
    counts = Cells.column(range(1, 2 * steps + 2, 2), theme.INDEX)
    titles = [
        _("Evaluations"),
        *task.net.weight_names,
        *task.titles(),
        *task.per_sample(task.net.backward_names()),
        _("Rate"),
    ]
    rows = [
        *join([tensor(counts)[:-1], weights[:-1], stepping.cells, backward.cells.reshape(steps, -1), rates])
        .grid()
        .rows,
        join([tensor(counts)[-1:], weights[-1:], last.cells]).row(),
    ]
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
        Grid([headers(titles), *rows]),
        freeze_above=counts[0],
    )
    return Outcome(weights.grid(), counts, join([stepping.losses, last.losses]).column(), last.passes.total[0])


def random_search_sheet(book: LessonBook, task: Task, size: Cell, moves: Floats) -> Outcome:
    count, draws = len(moves) + 1, tensor(moves).kept(DRAW)
    tries, kept = (blank(count, len(task.start), look=look) for look in (WEIGHT, _KEPT))
    losses, verdicts = blank(count, look=OUTPUT.digits(4)), blank(count, look=theme.INDEX)
    evaluation, is_better = task.evaluate(tries), verdicts[1:].equals(1)
    tries.fill(join([tensor(task.start), kept[:-1] + tensor(size) * draws], axis=0))
    verdicts.fill(join([tensor(1)[None], evaluation.losses[1:] < losses[:-1]]))
    kept.fill(join([tries[:1], is_better[:, None].where(tries[1:], kept[:-1])], axis=0))
    losses.fill(join([evaluation.losses[:1], is_better.where(evaluation.losses[1:], losses[:-1])]))
    counts, better, best = Cells.column(range(1, count + 1), theme.INDEX), verdicts.column(), losses.column()
    book.highlight(better, lambda index: better[index].equals(1), theme.STANDOUT)
    names, winner = task.net.weight_names, Cell(MATCH(best[-1], best, 0))
    titles = [_("Evaluations"), _("Better?"), _("Best\nloss"), *labelled(_("Try"), names), *task.titles()]
    table = join([tensor(counts), verdicts[:, None], losses[:, None], tries, evaluation.cells, kept])
    rows = zip(table.grid().rows, [[], *map(list, draws.grid().rows)], strict=True)
    book.page(
        _("Random search"),
        _("Random search"),
        _("Each row shakes the best weights so far at random, and keeps the result only if the loss is lower."),
        note(_("Try = best + step size · draw. The draws are fixed random numbers, on the far right.")),
        Grid.fields((_("Best row"), winner)),
        Grid(
            [
                headers([*titles, *labelled(_("Best"), names), *labelled(_("Draw"), names)]),
                *([*row, *draw] for row, draw in rows),
            ]
        ),
        freeze_above=counts[0],
    )
    return Outcome(kept.grid(), counts, best, in_row(evaluation.passes.total, winner))
