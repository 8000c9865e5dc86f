"""From an expression to formula text: brackets, quoting, references and their dollar signs."""

from collections.abc import Mapping
from functools import cache

from excel_nn.sheet.formula import Call, Cell, Cells, Negation, Operand, Operation, chain
from excel_nn.xlsx.area import column_letters, sheet_prefix
from excel_nn.xlsx.limits import LONGEST_FORMULA, LONGEST_LITERAL

_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_BINDING = {"&": _JOIN, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_SLOT = "\0"

Corners = list[tuple[int, int]]
# A formula with a slot for each cell address, and the row and column of each.
_Draft = tuple[str, Corners]
_NO_DRAFT: _Draft = "", []


def _write(node: Operand, sheet: str, corners: Corners) -> tuple[str, int]:
    """Give the text of a node and how tightly it binds. The commonest kinds of node come first."""
    if type(node) is Cell or type(node) is Cells:
        if node.name:
            return node.name, _ATOM
        home, top, left, bottom, right = node.area
        corners.append((top, left))
        text = _SLOT if home == sheet else sheet_prefix(home) + _SLOT
        if top == bottom and left == right:
            return text, _ATOM
        corners.append((bottom, right))
        return f"{text}:{_SLOT}", _ATOM
    if type(node) is Operation:
        binding = _BINDING.get(node.sign, _COMPARISON)
        first, first_binding = _write(node.left, sheet, corners)
        second, second_binding = _write(node.right, sheet, corners)
        if first_binding < binding or first_binding == binding in (_COMPARISON, _POWER):
            first = f"({first})"
        if second_binding <= binding or second[0] == "-":
            second = f"({second})"
        return first + node.sign + second, binding
    if type(node) is Call:
        arguments = ",".join([_write(argument, sheet, corners)[0] for argument in node.arguments])
        return f"{node.function}({arguments})", _ATOM
    if type(node) is Negation:
        # A spreadsheet reads -A1^2 as (-A1)^2.
        text, binding = _write(node.operand, sheet, corners)
        return (f"-{text}" if binding == _ATOM else f"-({text})"), _PRODUCT
    if isinstance(node, str):
        if len(node) > LONGEST_LITERAL:
            return _write(chain("&", [node[:LONGEST_LITERAL], node[LONGEST_LITERAL:]]), sheet, corners)
        return '"' + node.replace('"', '""') + '"', _ATOM
    text = str(node).upper() if type(node) is bool else f"{node:.15G}"
    return text, _PRODUCT if text[0] == "-" else _ATOM


def _addresses(own: Corners, down: Corners | None, across: Corners | None) -> tuple[str, ...]:
    """What stays put in a neighbour of the same shape gets a dollar sign.

    So a reader who fills a formula down or across gets the formulas that are already there.
    """
    found = []
    for index, (row, column) in enumerate(own):
        fixed_down = down is not None and down[index][0] == row
        fixed_across = across is not None and across[index][1] == column
        row_sign = "$" if (fixed_down if down else fixed_across) else ""
        column_sign = "$" if (fixed_across if across else fixed_down) else ""
        found.append(f"{column_sign}{column_letters(column)}{row_sign}{row}")
    return tuple(found)


def render(
    formulas: Mapping[tuple[int, int], Operand], sheet: str, frames: Mapping[tuple[int, int], str] = {}
) -> dict[tuple[int, int], str]:
    """The text of all formulas of one sheet, by row and column. A formula's frame is text around it, with {} for it."""
    framed, template = cache(str.format), cache(lambda shape: shape.replace("%", "%%").replace(_SLOT, "%s"))
    drafts: dict[tuple[int, int], _Draft] = {}
    for at, expression in formulas.items():
        corners: Corners = []
        drafts[at] = framed(frames.get(at, "{}"), _write(expression, sheet, corners)[0]), corners
    texts, draft_at = {}, drafts.get
    for at, (shape, corners) in drafts.items():
        row, column = at
        if (down := draft_at((row + 1, column), _NO_DRAFT))[0] != shape:
            down = draft_at((row - 1, column), _NO_DRAFT)
        if (across := draft_at((row, column + 1), _NO_DRAFT))[0] != shape:
            across = draft_at((row, column - 1), _NO_DRAFT)
        alike = down[1] if down[0] == shape else None, across[1] if across[0] == shape else None
        texts[at] = template(shape) % _addresses(corners, *alike)
    if (longest := max(map(len, texts.values()), default=0)) > LONGEST_FORMULA:
        raise ValueError(f"Excel refuses a formula of {longest} characters.")
    return texts
