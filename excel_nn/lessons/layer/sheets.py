"""The sheets of `layer`."""

from excel_nn.lessons.layer.spec import VALUE, Layer
from excel_nn.locales import _
from excel_nn.sheet import Beside, Block, Cell, Cells, Expr, Gap, Grid, Operand, Stack, Text, phrase, theme
from excel_nn.sheet.formula import chain
from excel_nn.sheet.functions import IF, ROUND
from excel_nn.sheet.layout import Item, headers
from excel_nn.teaching.diagram import Captions, NetworkDiagram
from excel_nn.teaching.layers import Dense
from excel_nn.teaching.page import LessonBook, legend, note, prompts, section
from excel_nn.tensor import Tensor, sigmoid, tensor, vector
from excel_nn.tensor.activations import sigmoid_can_take

_MOST_SPELLED_OUT = 4
_MOST_NODES_BESIDE_DIAGRAM = 6


def draw(spec: Layer, book: LessonBook) -> None:
    incoming = book.input("inputs", spec.inputs, VALUE, _("Inputs"))
    values, all_weights, panels = [incoming], [], []
    captions = [Captions(_inputs(len(incoming)))]
    for depth, (names, given) in enumerate(zip(spec.layer_names(), spec.layers(), strict=True), 1):
        weights = book.input(names[0], given[0], VALUE, _("Weights"))
        biases = book.input(names[1], [given[1]], VALUE, _("Biases"))
        sums, outputs = (each.row() for each in sigmoid_layer(vector(incoming), tensor(weights), vector(biases)))
        book.name(names[2], sums)
        book.name(names[3], outputs)
        overflow = _("a sum is below −709, where EXP overflows. Use smaller inputs or weights.")
        book.require_of(names[0], sigmoid_can_take(sums), overflow)
        heading = _("Layer {number}").format(number=depth) if spec.further_layers else _("Multiply, add, squash")
        key = [
            note(_("A weight leads from the input in its row to the node in its column. Each node has its own bias."))
        ] * (depth == 1)
        panels.append(section(heading, *key, _table(incoming, weights, biases, sums, outputs)))
        if not spec.further_layers and max(len(incoming), len(sums)) <= _MOST_SPELLED_OUT:
            lines = _spelled_out(incoming, weights, biases, sums, outputs)
            panels.append(section(_("The same by hand"), *(Text(book.composed(it, theme.BODY)) for it in lines)))
        values.append(outputs)
        all_weights.append(weights)
        captions.append(Captions(_nodes(len(sums)), biases))
        incoming = Cells.column(map(Cell.echo, outputs))

    diagram = NetworkDiagram(book, values, all_weights, rows=15, width=600, captions=captions)
    experiments = prompts(
        _("Set every weight of one node to 0. Why is its output 0.5, and not 0?"),
        _("Make a weight negative. Does that input now excite its node or hold it back?"),
        _("Give a node a bias of −2, then of 2. Does it fire more readily, or less?"),
    )
    tables = Stack(*panels, experiments, width=620)
    picture = Stack(diagram.chart, Gap(), legend())
    narrow = max(map(len, values[1:])) <= _MOST_NODES_BESIDE_DIAGRAM
    book.page(
        _("Layer"),
        _("A layer of neurons"),
        _("Each node multiplies every input by a weight, adds the products (SUMPRODUCT) and applies the sigmoid."),
        Beside(tables, picture) if narrow else Beside(picture, tables),
    )


def sigmoid_layer(inputs: Tensor, weights: Tensor, biases: Tensor) -> tuple[Tensor, Tensor]:
    sums = Dense(weights, biases)(inputs).kept(theme.RESULT.digits(4))
    return sums, sigmoid(sums).kept(theme.ANSWER.digits(4))


def _inputs(count: int) -> list[str]:
    return [_("Input {number}").format(number=number) for number in range(1, count + 1)]


def _nodes(count: int) -> list[str]:
    return [_("Node {number}").format(number=number) for number in range(1, count + 1)]


def _table(inputs: Cells, weights: Cells, biases: Cells, sums: Cells, outputs: Cells) -> Block:
    rows: list[list[Item]] = [[None, *headers([_("Value")]), None, *headers(_nodes(len(sums)))]]
    for label, value, row in zip(_inputs(len(inputs)), inputs, weights.rows, strict=True):
        rows.append([label, value, Cell("×", theme.SIGN), *row])
    rows.append([_("Bias b (0 for none)"), None, Cell("+", theme.SIGN), *biases])
    rows.append([_("Sum x = Σ input · weight + b"), None, Cell("→", theme.SIGN), *sums])
    rows.append([_("Output y = 1 / (1 + EXP(−x))"), None, Cell("→", theme.SIGN), *outputs])
    return Grid(rows)


def _bracketed(number: Cell) -> Expr:
    return IF(number < 0, phrase("({number})", number=number), number)


def _spelled_out(inputs: Cells, weights: Cells, biases: Cells, sums: Cells, outputs: Cells) -> list[Operand]:
    lines = []
    for name, node, bias, total, output in zip(_nodes(len(sums)), weights.columns, biases, sums, outputs, strict=True):
        pieces: list[Operand] = []
        for value, weight in zip(inputs, node, strict=True):
            pieces += [" + ", _bracketed(value), " · ", _bracketed(weight)]
        pieces.append(IF(bias.equals(0), "", phrase(" + {bias}", bias=_bracketed(bias))))
        sentence = name + ":   x = {terms} = {x}   →   y = {y}"
        lines.append(phrase(sentence, terms=chain("&", pieces[1:]), x=ROUND(total, 4), y=ROUND(output, 4)))
    return lines
