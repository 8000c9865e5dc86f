"""Gradient descent and random search, each as a sheet of formulas."""

from excel_nn.lessons.trainers.task import DRAW, Outcome, Task, in_row, labelled
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.sheet import Cell, Cells, Grid, theme
from excel_nn.sheet.functions import MATCH
from excel_nn.sheet.layout import headers
from excel_nn.teaching.multilayer.passes import BACKWARD, OUTPUT, WEIGHT, Backward, safe_rates, safeguards, updated
from excel_nn.teaching.page import LessonBook, note
from excel_nn.tensor import blank, join, tensor

_KEPT = theme.RESULT.digits(3)


def gradient_sheet(book: LessonBook, task: Task, rate: Cell, steps: int) -> Outcome:
    weights, rate = blank(steps + 1, task.start.size, look=WEIGHT), rate.echo()
    stepping, last = (task.evaluate(part) for part in (weights[:-1], weights[-1:]))
    backward, rates = Backward(stepping.passes, task.targets, clamps=True), safe_rates(weights[:-1], rate)
    gradients = (backward.gradients / len(task.targets)).kept(BACKWARD)
    weights[:1].fill(task.start)
    weights[1:].fill(updated(weights[:-1], rates, gradients))
    counts, names = Cells.column(range(1, 2 * steps + 2, 2), theme.INDEX), task.net.weight_names
    titles = [_("Evaluations"), *names, *task.titles(), *task.per_sample(task.net.backward_names())]
    table = join(
        [tensor(counts)[:-1], weights[:-1], stepping.cells, backward.cells.reshape(steps, -1), gradients, rates]
    )
    last_row = join([tensor(counts)[-1:], weights[-1:], last.cells]).row()
    book.page(
        _("Gradient"),
        _("Gradient descent"),
        _("Each row finds which way the loss falls fastest, by backpropagation, and moves every weight that way."),
        note(
            _(
                "Gradient = mean of (δ of the node · its input). New weight = old − rate · gradient. "
                "The backward pass counts as an evaluation too."
            )
        ),
        note(safeguards()),
        task.given((_("Learning rate"), rate), task.net.least_field()),
        Grid([headers([*titles, *labelled(_("Gradient"), names), _("Rate")]), *table.grid().rows, last_row]),
        freeze_above=counts[0],
        is_long=True,
    )
    losses = join([stepping.losses, last.losses]).column()
    return Outcome(weights.grid(), counts, losses, last.passes.total[0], losses)


def random_search_sheet(book: LessonBook, task: Task, size: Cell, moves: Floats) -> Outcome:
    count, draws, size = len(moves) + 1, tensor(moves).kept(DRAW), size.echo()
    tries, kept = (blank(count, task.start.size, look=look) for look in (WEIGHT, _KEPT))
    losses, verdicts = blank(count, look=OUTPUT.digits(4)), blank(count, look=theme.INDEX)
    evaluation, is_better = task.evaluate(tries), verdicts[1:].equals(1)
    tries.fill(join([task.start, kept[:-1] + tensor(size) * draws], axis=0))
    verdicts.fill(join([tensor(1)[None], evaluation.losses[1:] < losses[:-1]]))
    kept.fill(join([tries[:1], is_better[:, None].where(tries[1:], kept[:-1])], axis=0))
    losses.fill(join([evaluation.losses[:1], is_better.where(evaluation.losses[1:], losses[:-1])]))
    counts, better, best = Cells.column(range(1, count + 1), theme.INDEX), verdicts.column(), losses.column()
    book.highlight(better, lambda index: better[index].equals(1), theme.STANDOUT)
    names, winner = task.net.weight_names, Cell(MATCH(best[-1], best, 0))
    sums = in_row(evaluation.passes.total, winner)
    titles = [_("Evaluations"), _("Better?"), _("Best\nloss"), *labelled(_("Try"), names), *task.titles()]
    table = join([tensor(counts), verdicts[:, None], losses[:, None], tries, evaluation.cells, kept])
    rows = zip(table.grid().rows, [[], *map(list, draws.grid().rows)], strict=True)
    book.page(
        _("Random search"),
        _("Random search"),
        _("Each row shakes the best weights so far at random, and keeps the result only if the loss is lower."),
        note(_("Try = best + step size · draw. The draws are fixed random numbers, on the far right.")),
        task.given((_("Step size"), size), (_("Best row"), winner), (_("Σ y in that row"), sums.row())),
        Grid(
            [
                headers([*titles, *labelled(_("Best"), names), *labelled(_("Draw"), names)]),
                *([*row, *draw] for row, draw in rows),
            ]
        ),
        freeze_above=counts[0],
        is_long=True,
    )
    return Outcome(kept.grid(), counts, best, sums, evaluation.losses.column())
