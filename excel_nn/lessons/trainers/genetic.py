"""A genetic algorithm as a sheet of formulas."""

import numpy as np

from excel_nn.lessons.trainers.task import DRAW, Outcome, Task, in_row, labelled
from excel_nn.locales import _
from excel_nn.reference import Floats
from excel_nn.reference.trainers import Luck
from excel_nn.sheet import Beside, Cell, Cells, Grid, Stack, theme
from excel_nn.sheet.functions import INDEX, MATCH, MIN, SMALL
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.multilayer.passes import OUTPUT, WEIGHT
from excel_nn.teaching.page import LessonBook, note
from excel_nn.tensor import Tensor, blank, join, per_cell, tensor, whole_lines


def _breed(
    members: Tensor, losses: Tensor, numbers: Tensor, fortunes: list[Luck], settings: dict[str, Cell]
) -> tuple[Tensor, Tensor]:
    """Fill each generation from the one before. Give each child's origin, and how that came about."""
    rivals, *chances = map(np.array, zip(*fortunes, strict=True))
    duels = tensor(rivals + 1).kept(theme.INDEX)
    crossing, mutating, noise = (tensor(drawn).kept(DRAW) for drawn in chances)
    scores, genes = whole_lines(losses[:-1])[:, None], whole_lines(members[:-1].T)[:, None]
    strengths = per_cell(INDEX, scores[..., None, None], duels).kept(theme.NUMBER.digits(4))
    winners = (strengths[..., 1] < strengths[..., 0]).where(duels[..., 1], duels[..., 0]).kept(theme.INDEX)
    ranked = per_cell(lambda found, rank: MATCH(SMALL(found, rank), found, 0), scores, numbers[1:]).kept(theme.INDEX)
    is_elite = (numbers[1:] <= settings["elite"])[..., None]
    parents = is_elite.where(ranked[..., None], winners).kept(theme.CORRECTION)
    size = is_elite.where(0, settings["mutation_size"]).kept(theme.CORRECTION)
    giver = (crossing < settings["crossover"]).where(parents[..., 1:], parents[..., :1])
    inherited = per_cell(INDEX, genes, giver).kept(WEIGHT)
    members[1:].fill(inherited + (mutating < settings["mutation_rate"]).where(size * noise, 0))
    duelling = (each.reshape(*ranked.shape, -1) for each in (duels, strengths, winners))
    return join([parents, size]), join([ranked[..., None], *duelling, inherited, crossing, mutating, noise])


def genetic_sheet(
    book: LessonBook, task: Task, settings: dict[str, Cell], founders: Floats, fortunes: list[Luck]
) -> Outcome:
    ages, count, names = len(fortunes) + 1, len(founders) + 1, task.net.weight_names
    members = blank(ages, count, len(names), look=WEIGHT)
    settings = {name: cell.echo() for name, cell in settings.items()}
    members[0].fill(join([task.start, tensor(founders)], axis=0))
    evaluation = task.evaluate(members)
    numbers = tensor(np.tile(np.arange(1, count + 1), (ages, 1))).kept(theme.INDEX)
    origins, draws = _breed(members, evaluation.losses, numbers, fortunes, settings)
    counts = Cells.column(range(count, count * ages + 1, count), theme.INDEX)
    best = per_cell(MIN, whole_lines(evaluation.losses)).kept(OUTPUT.digits(4)).column()
    winner = Cell(MATCH(best[-1], evaluation.losses[-1].column(), 0))
    sums = in_row(evaluation.passes.total[-1], winner)
    titles = [_("Generation"), "№", _("Mother"), _("Father"), _("Mutation\nsize"), *names, *task.titles()]
    titles += [_("Member of\nthis rank"), *labelled(_("Duel"), [*"1122"]), *labelled(_("Rival's loss"), [*"1122"])]
    titles += [*labelled(_("Winner"), [*"12"]), *labelled(_("Inherited"), names), *labelled(_("Crossover"), names)]
    titles += [*labelled(_("Mutation"), names), *labelled(_("Draw"), names)]

    def by_member(cells: Tensor) -> list[list[Item]]:
        return [list(row) for row in cells.reshape(-1, cells.shape[-1]).grid().rows]

    none: list[Item] = []
    parts = zip(
        (Cell(age, theme.INDEX if age % 2 else theme.HEADER) for age in range(1, ages + 1) for _member in range(count)),
        numbers.column(),
        [[*none, None, None, None]] * count + by_member(origins),
        by_member(join([members, evaluation.cells])),
        [none] * count + by_member(draws),
        strict=True,
    )
    rows = ([age, number, *origin, *member, *drawn] for age, number, origin, member, drawn in parts)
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
            Stack(
                task.given(*((book.inputs[name].label, it) for name, it in settings.items())),
                Grid([headers(titles), *rows]),
            ),
            Grid.table((_("Evaluations"), counts), (_("Best\nloss"), best)),
            Grid.table((_("Best row"), winner)),
            Grid.table((_("Σ y in that row"), sums.column())),
        ),
        freeze_above=numbers[0, 0].cell(),
        is_long=True,
    )
    return Outcome(members.reshape(-1, len(names)).grid(), counts, best, sums, evaluation.losses.column())
