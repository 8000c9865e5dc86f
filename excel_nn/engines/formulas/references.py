"""Functions that need to know where cells are, and not only what they hold."""

from collections.abc import Callable
from typing import Any

from formulas.functions import Error
from formulas.ranges import Ranges

from excel_nn.engines.formulas.scope import Compiled, Read, Scope, Unsupported, as_array, bare
from excel_nn.xlsx import Area


def _place(operand: Compiled) -> int:
    if not isinstance(operand, Read):
        raise Unsupported("the engine lacks references that are calculated")
    return operand.index


def of_places(function: Callable[..., Any], operands: list[Compiled], of_own_cell: bool) -> Compiled:
    indices = list(map(_place, operands))

    def call(scope: Scope) -> Any:
        areas = [scope.cell] * of_own_cell + [scope.reads[index] for index in indices]
        return function(*(Ranges(({"r1": it.top, "r2": it.bottom, "n1": it.left, "n2": it.right},)) for it in areas))

    return call


def single(operand: Compiled) -> Compiled:
    """Excel's @: of a row or a column, the cell in line with the formula."""
    if not (isinstance(operand, Read) and operand.is_range):
        return lambda scope: as_array(operand(scope)).reshape(1, -1)[:, :1]

    def call(scope: Scope) -> Any:
        area, own = scope.reads[operand.index], scope.cell
        row, column = area.top if area.height == 1 else own.top, area.left if area.width == 1 else own.left
        is_inside = area.top <= row <= area.bottom and area.left <= column <= area.right
        return as_array(scope.value(Area.cell(area.sheet, row, column)) if is_inside else Error.errors["#VALUE!"])

    return call


def offset(anchor: Compiled, *steps: Compiled) -> Compiled:
    """`formulas` has none. This one stays within its range: what lies outside may not be calculated yet."""
    index = _place(anchor)

    def call(scope: Scope) -> Any:
        whole, numbers = scope.reads[index], [bare(each(scope)) for each in steps]
        if len(numbers) in (2, 3, 4) and all(type(number) in (float, int) for number in numbers):
            down, across, height, width = [*map(int, numbers), *[whole.height, whole.width][len(numbers) - 2 :]]
            found = anchor(scope) if whole.size > 1 else as_array(anchor(scope))
            found = found[down : down + height, across : across + width]
            if min(down, across) >= 0 and found.shape == (height, width) and found.size:
                return found
        raise Unsupported("the engine lacks an OFFSET that leaves its range")

    return call
