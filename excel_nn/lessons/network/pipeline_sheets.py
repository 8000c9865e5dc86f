"""What a pipeline's workbook shows of its steps."""

from itertools import groupby

from excel_nn.lessons.network.pipeline.model import Pipeline
from excel_nn.lessons.network.pipeline.step import Figures
from excel_nn.lessons.network.pipeline.trees import Trees
from excel_nn.lessons.network.pipeline_prediction import PipelineReader
from excel_nn.lessons.network.reading import WORDS
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cells, Gap, Grid, Text, theme
from excel_nn.sheet.layout import headers
from excel_nn.teaching.page import counting, note, section


def outline(model: Pipeline) -> list[Block]:
    titles = [title for title, _same in groupby(step.title for step in model.steps)]
    return [Gap(), Text(_("The steps"), theme.HEADING), note(" → ".join(titles))]


def _one_line(name: str) -> str:
    return name.replace("\n", " ")


def _table(cells: Cells, figures: Figures, corner: str | None = None) -> Grid:
    rows = ([_one_line(label), *row] for label, row in zip(figures.labels, cells.rows, strict=True))
    return Grid([[*(headers([corner]) if corner else [None]), *headers(figures.headings)], *rows])


def draw_steps(reader: PipelineReader) -> None:
    book, model = reader.book, reader.model
    names = [feature.name for feature in model.features] + [name for step in model.steps for name in step.names]
    sections, pairs = [], zip(model.steps, reader.constants, strict=True)
    for number, ((title, caption), group) in enumerate(groupby(pairs, lambda it: (it[0].title, it[0].caption())), 1):
        tables: list[Block] = []
        for step, (cells, figures) in group:
            if figures and isinstance(step, Trees):
                inputs = Cells.column((_one_line(names[at]) for at in step.inputs), WORDS)
                key = Grid.table((_("Input"), counting(len(inputs))), (_("Column"), inputs))
                nodes = Beside(_table(cells, figures, _("Tree.node")), key)
                book.page(_("Trees"), title, caption, nodes, freeze_above=cells[0], is_long=True)
            elif figures:
                tables.append(_table(cells, figures))
        sections.append(section(f"{number}. {title}", note(caption), *tables))
    summary = _("What each step does, and the numbers that it was fitted to.")
    book.page(_("Steps"), _("The steps"), summary, *sections, is_long=True)
    summary = _("A text is read as the number of its category, and an unknown one as 0.")
    book.page(_("Coding"), _("How raw values become inputs"), summary, reader.word_tables(), is_long=True)
