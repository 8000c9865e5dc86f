"""From an expression to formula text: brackets, quoting, references and their dollar signs."""

from typing import NamedTuple

from excel_nn.sheet.formula import Call, Negation, Operand, Operation, Reference, chain
from excel_nn.xlsx.area import column_letters, sheet_prefix
from excel_nn.xlsx.limits import LONGEST_FORMULA, LONGEST_LITERAL

_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_BINDING = {"&": _JOIN, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_SLOT = "\0"


class _Draft(NamedTuple):
    """A formula with a slot for each cell address, and the row and column of each."""

    shape: str
    corners: list[tuple[int, int]]


def _draft(expression: Operand, sheet: str) -> _Draft:
    corners: list[tuple[int, int]] = []
    return _Draft(_write(expression, sheet, corners)[0], corners)


def _write(node: Operand, sheet: str, corners: list[tuple[int, int]]) -> tuple[str, int]:
    """Give the text of a node and how tightly it binds."""
    if isinstance(node, Reference):
        return node.name or _reference(node, sheet, corners), _ATOM
    if isinstance(node, Call):
        arguments = ",".join([_write(argument, sheet, corners)[0] for argument in node.arguments])
        return f"{node.function}({arguments})", _ATOM
    if isinstance(node, Operation):
        binding = _BINDING.get(node.sign, _COMPARISON)
        left, left_binding = _write(node.left, sheet, corners)
        right, right_binding = _write(node.right, sheet, corners)
        if left_binding < binding or left_binding == binding in (_COMPARISON, _POWER):
            left = f"({left})"
        if right_binding <= binding or right.startswith("-"):
            right = f"({right})"
        return left + node.sign + right, binding
    if isinstance(node, Negation):
        # A spreadsheet reads -A1^2 as (-A1)^2.
        text, binding = _write(node.operand, sheet, corners)
        return (f"-{text}" if binding == _ATOM else f"-({text})"), _PRODUCT
    if isinstance(node, str):
        if len(node) > LONGEST_LITERAL:
            return _write(chain("&", [node[:LONGEST_LITERAL], node[LONGEST_LITERAL:]]), sheet, corners)
        return '"' + node.replace('"', '""') + '"', _ATOM
    text = str(node).upper() if isinstance(node, bool) else f"{node:.15G}"
    return text, _PRODUCT if text.startswith("-") else _ATOM


def _reference(cells: Reference, sheet: str, corners: list[tuple[int, int]]) -> str:
    area = cells.area
    prefix = "" if area.sheet == sheet else sheet_prefix(area.sheet)
    corners.append((area.top, area.left))
    if area.top == area.bottom and area.left == area.right:
        return prefix + _SLOT
    corners.append((area.bottom, area.right))
    return f"{prefix}{_SLOT}:{_SLOT}"


def _finish(own: _Draft, down: _Draft | None, across: _Draft | None) -> str:
    """Fill in the addresses. What stays put in a neighbour of the same shape gets a dollar sign.

    So a reader who fills a formula down or across gets the formulas that are already there.
    """
    pieces = own.shape.split(_SLOT)
    text = [pieces[0]]
    for index, (row, column) in enumerate(own.corners):
        fixed_down = down is not None and down.corners[index][0] == row
        fixed_across = across is not None and across.corners[index][1] == column
        row_sign = "$" if (fixed_down if down else fixed_across) else ""
        column_sign = "$" if (fixed_across if across else fixed_down) else ""
        text.append(f"{column_sign}{column_letters(column)}{row_sign}{row}{pieces[index + 1]}")
    formula = "".join(text)
    if len(formula) > LONGEST_FORMULA:
        raise ValueError(f"Excel refuses a formula of {len(formula)} characters.")
    return formula


def render(formulas: dict[tuple[int, int], Operand], sheet: str) -> dict[tuple[int, int], str]:
    """The text of all formulas of one sheet, by row and column."""
    drafts = {at: _draft(expression, sheet) for at, expression in formulas.items()}

    def alike(own: _Draft, *places: tuple[int, int]) -> _Draft | None:
        for at in places:
            if (other := drafts.get(at)) and other.shape == own.shape:
                return other
        return None

    return {
        (row, column): _finish(
            own, alike(own, (row + 1, column), (row - 1, column)), alike(own, (row, column + 1), (row, column - 1))
        )
        for (row, column), own in drafts.items()
    }
