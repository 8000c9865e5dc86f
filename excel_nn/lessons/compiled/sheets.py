"""The sheets of a compiled model, after its first: the map, the layers and the weights."""

from collections.abc import Sequence
from dataclasses import replace

from excel_nn.lessons.compiled.front import Front
from excel_nn.lessons.compiled.panels import Panels, shape_text
from excel_nn.lessons.compiled.plan import COPY, Layer, Part
from excel_nn.lessons.compiled.spec import Compiled
from excel_nn.locales import _
from excel_nn.sheet import Block, Cell, Gap, Grid, Stack, theme
from excel_nn.sheet.layout import Canvas, Item, headers
from excel_nn.teaching.page import LessonBook

_HEADING = replace(theme.HEADING, wrap=False, width=0)
_COUNT = replace(theme.INDEX, format="#,##0", width=80)
_LONGEST_NAME = 60


class _Map(Grid):
    def __init__(self, rows: list[list[Item]], links: list[tuple[Cell, Cell]]) -> None:
        super().__init__(rows)
        self._links = links

    def place(self, canvas: Canvas, top: int, left: int, widths: Sequence[int]) -> int:
        canvas.links += self._links
        return super().place(canvas, top, left, widths)


def _section(heading: Cell, parts: list[Part]) -> Block:
    blocks: list[Block] = [Grid([[heading]])]
    for label, cells in parts:
        name = _("A copy, laid out as ranges") if label == COPY else label[-_LONGEST_NAME:]
        caption = f"{name}   {shape_text(cells.shape)}"
        blocks += Grid([[Cell(caption.strip(), theme.OVERFLOW)]]), Panels(cells)
    return Stack(*blocks, Gap())


def draw(spec: Compiled, book: LessonBook) -> None:
    plan, front = spec.plan, Front(spec, book)
    plan.write_formulas()
    numbers = {layer: number for number, layer in enumerate(plan.layers, 1)}
    rows: list[list[Item]] = [
        [*headers([_("No."), _("Layer"), _("Name"), _("Shape"), _("Reads"), _("Formulas"), _("Weights")])]
    ]
    links: list[tuple[Cell, Cell]] = []
    workings, weights = list[Block](), list[Block]()

    def link(text: str | int, layer: Layer, parts: list[Part], sections: list[Block]) -> Cell:
        if not parts:
            return Cell(text or None, theme.LABEL)
        links.append((Cell(text, theme.LINK), Cell(f"{numbers[layer]}. {' → '.join(layer.operations)}", _HEADING)))
        sections.append(_section(links[-1][1], parts))
        return links[-1][0]

    for layer, number in numbers.items():
        sources = (str(numbers.get(it, it.name[-_LONGEST_NAME:])) for it in layer.sources)
        weight_count = sum(part.cells.size for part in layer.weights)
        rows.append(
            [
                Cell(number, theme.INDEX),
                link(" → ".join(layer.operations), layer, layer.parts, workings),
                # A name that is no UTF-8 comes as bytes.
                str(layer.name)[-_LONGEST_NAME:],
                shape_text(layer.parts[-1].cells.shape) if layer.parts else "",
                ", ".join(dict.fromkeys(sources)),
                Cell(sum(part.cells.size for part in layer.parts), _COUNT),
                link(weight_count, layer, layer.weights, weights),
            ]
        )
    front.draw()
    summary = _("A row for each layer. Click a blue name to see its cells, or a blue number to see its weights.")
    book.page(_("Map"), _("The layers, from the inputs to the answers"), summary, _Map(rows, links))
    shading = _("Orange is above 0 and blue below. A tensor of several matrices has a block for each, numbered from 0.")
    for name, title, sections in (
        (_("Layers"), _("What each layer calculates"), [*workings, *front.usable_rows()]),
        (_("Weights"), _("The trained weights"), weights),
    ):
        if sections:
            # Only the answers are guarded by formula, which keeps these short and quick.
            book.page(name, title, shading, *sections, is_long=True).is_guarded = False
