"""The sheets of `layer`."""

from excel_nn.lessons.layer.spec import VALUE, Layer
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Gap, Grid, Operand, Stack, Text, phrase, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import ROUND
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.diagram import NetworkDiagram
from excel_nn.teaching.layers import Dense
from excel_nn.teaching.page import LessonBook, chart_page, legend, note, prompts, section
from excel_nn.tensor import Tensor, sigmoid, tensor, vector

_MOST_SPELLED_OUT = 4
_MOST_NODES_BESIDE_DIAGRAM = 6


def draw(spec: Layer, book: LessonBook) -> None:
    incoming = book.input("inputs", spec.inputs, VALUE, _("Inputs"))
    values, all_weights, panels = [incoming], [], []
    for depth, (names, given) in enumerate(
        zip(spec.layer_names(), [spec.weights, *spec.further_layers], strict=True), 1
    ):
        weights = book.input(names[0], given, VALUE, _("Weights"))
        sums, outputs = (each.row() for each in sigmoid_layer(vector(incoming), tensor(weights)))
        book.name(names[1], sums)
        book.name(names[2], outputs)
        heading = _("Layer {number}").format(number=depth) if spec.further_layers else _("Multiply, add, squash")
        key = [note(_("The weight Wij, in row i and column j, leads from input i to node j."))] * (depth == 1)
        panels.append(section(heading, *key, _table(incoming, weights, sums, outputs)))
        if not spec.further_layers and max(len(incoming), len(sums)) <= _MOST_SPELLED_OUT:
            panels.append(section(_("The same by hand"), *_spelled_out(incoming, weights, sums, outputs)))
        values.append(outputs)
        all_weights.append(weights)
        incoming = Cells.column(map(Cell.echo, outputs))

    diagram = NetworkDiagram(values, all_weights, rows=18, width=680)
    experiments = prompts(
        _("Set every weight of one node to 0. Why is its output 0.5, and not 0?"),
        _("Make a weight negative. Does that input now excite its node or hold it back?"),
        _("Type 100 as an input. Can an output ever pass 1?"),
    )
    tables = Stack(*panels, experiments, width=520)
    picture = Stack(diagram.chart, Gap(), legend())
    narrow = max(map(len, values[1:])) <= _MOST_NODES_BESIDE_DIAGRAM
    book.page(
        _("Layer"),
        _("A layer of neurons"),
        _("Each node multiplies every input by a weight, adds the products (SUMPRODUCT) and applies the sigmoid."),
        Beside(tables, picture) if narrow else Beside(picture, tables),
    )
    chart_page(book, diagram.points)


def sigmoid_layer(inputs: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    sums = Dense(weights)(inputs).kept(theme.RESULT.digits(4))
    return sums, sigmoid(sums).kept(theme.ANSWER.digits(4))


def _node(number: int) -> str:
    return _("Node {number}").format(number=number)


def _table(inputs: Cells, weights: Cells, sums: Cells, outputs: Cells) -> Block:
    nodes = [_node(number) for number in range(1, len(sums) + 1)]
    rows: list[list[Item]] = [[None, *headers([_("Value")]), None, *headers(nodes)]]
    for number, (value, row) in enumerate(zip(inputs, weights.rows, strict=True), 1):
        rows.append([_("Input {number}").format(number=number), value, Cell("×", theme.SIGN), *row])
    rows.append([None, None, None, *Cells.row(["↓"] * len(nodes), theme.SIGN)])
    rows.append([_("Sum x = Σ input · weight"), None, Cell("→", theme.SIGN), *sums])
    rows.append([_("Output y = 1 / (1 + EXP(−x))"), None, Cell("→", theme.SIGN), *outputs])
    return Grid(rows)


def _spelled_out(inputs: Cells, weights: Cells, sums: Cells, outputs: Cells) -> list[Block]:
    lines: list[Block] = []
    for number, (node, total, output) in enumerate(zip(weights.columns, sums, outputs, strict=True), 1):
        pieces: list[Operand] = []
        for value, weight in zip(inputs, node, strict=True):
            pieces += [" + ", value, " · ", weight]
        line = phrase(
            "{node}:   x = {products} = {x}   →   y = {y}",
            node=_node(number),
            products=chain("&", pieces[1:]),
            x=ROUND(total, 4),
            y=ROUND(output, 4),
        )
        lines.append(Text(line))
    return lines
