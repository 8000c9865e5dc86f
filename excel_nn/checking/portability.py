"""What would break, or change its meaning, in another application, version or locale."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from excel_nn.checking.report import counted
from excel_nn.engines.trust import IN_LESSONS
from excel_nn.teaching.problems import Problem
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.charts import plots
from excel_nn.xlsx.contents import DATA_TABLE, Contents
from excel_nn.xlsx.formula_text import STRING, Formula, functions_in, has_table_reference
from excel_nn.xlsx.isolation import reaches_outside
from excel_nn.xlsx.limits import LONGEST_FORMULA, LONGEST_LITERAL, is_legal_name, is_legal_sheet
from excel_nn.xlsx.syntax import Node, is_balanced, plain_name, tree

_DEEPEST_NESTING = 64
_NOT_IN_2007 = {"ECMA.CEILING", "ISO.CEILING", "NETWORKDAYS.INTL", "WORKDAY.INTL"}
# These calculate their arguments as arrays in any formula.
_TAKING_ARRAYS = set(
    "SUMPRODUCT MMULT MDETERM MINVERSE LOOKUP INDEX FREQUENCY SUMXMY2 SUMX2MY2 SUMX2PY2 CORREL COVAR PEARSON RSQ "
    "SLOPE INTERCEPT FORECAST STEYX".split()
)
# Given a range, these need an array formula even inside SUMPRODUCT.
_NEEDING_ARRAY_ENTRY = {"IF", "IFERROR", "CHOOSE", "TRANSPOSE"}
_TAKING_ONE_VALUE = set(
    "ABS ATAN COS DAY EXP INT ISBLANK ISERROR ISNUMBER ISTEXT LEFT LEN LN LOG LOG10 LOWER MID MOD MONTH NOT POWER "
    "RIGHT ROUND ROUNDDOWN ROUNDUP SIGN SIN SQRT TAN TANH TRIM UPPER VALUE YEAR".split()
)
_PARSING_TEXT = set("COUNTIF COUNTIFS SUMIF SUMIFS AVERAGEIF AVERAGEIFS MAXIFS MINIFS VALUE DATEVALUE".split())
_LOCAL_NUMBER = re.compile(r"[<>=]*\s*(-?\d*[.,]\d+%?|\d+[./]\d+[./]\d+)")
_IMPLICIT_ARRAY = "a range stands where one value is expected; applications and versions of Excel differ on this"


def lint(package: Package) -> list[Problem]:
    """One warning for each trap, at the first cell that has it."""
    formulas = Contents.of(package).formulas
    cells: dict[str, list[Area]] = defaultdict(list)
    for cell, formula in formulas.items():
        for trap in _traps(formula):
            cells[trap].append(cell)
    return [
        *(
            Problem(str(first), f"not portable: {trap}{_and_others(rest)}", "portability", "=" + formulas[first].text)
            for trap, (first, *rest) in cells.items()
        ),
        *(Problem("", f"not portable: {trap}", "portability") for trap in _workbook_traps(package)),
    ]


def _and_others(cells: list[Area]) -> str:
    return f" (and in {counted(len(cells), 'more cell')})" if cells else ""


def _traps(formula: Formula) -> tuple[str, ...]:
    traps = _shape_traps(formula.shape, formula.spill is not None)
    if has_table_reference(formula.text):
        traps = (*traps, "a table reference")
    if len(formula.text) > LONGEST_FORMULA:
        return (*traps, f"a formula may have {LONGEST_FORMULA:,} characters")
    return traps


def _is_in_2007(function: str) -> bool:
    # Loading openpyxl takes longer than checking a small workbook, so the functions that lessons use are known here.
    if function in IN_LESSONS:
        return True
    from openpyxl.utils import FORMULAE

    return function in FORMULAE - _NOT_IN_2007


@lru_cache(maxsize=4096)
def _shape_traps(shape: str, is_array: bool) -> tuple[str, ...]:
    if shape == DATA_TABLE:
        return ("a what-if table",)
    traps = []
    for name in sorted(name for name in functions_in(shape) if not _is_in_2007(name)):
        plain = plain_name(name)
        traps.append(f"{plain} is newer than Excel 2007" if plain != name else f"Excel 2007 has no function {name}")
    if is_array:
        traps.append("an array formula")
    if reaches_outside(shape):
        traps.append("a link to something outside the file")
    if any(len(text[1:-1].replace('""', '"')) > LONGEST_LITERAL for text in re.findall(STRING, shape)):
        traps.append(f"a text in a formula may have {LONGEST_LITERAL} characters")
    if root := tree(shape):
        found: list[str] = []
        if any(_kind(root, (), found)):
            found.append(_IMPLICIT_ARRAY)
        traps += [trap for trap in found if not (is_array and trap == _IMPLICIT_ARRAY)]
    elif not is_balanced(shape):
        traps.append("the formula's brackets or quotes do not match")
    return tuple(dict.fromkeys(traps))


def _kind(node: Node, callers: tuple[str, ...], traps: list[str]) -> tuple[bool, bool]:
    """Whether the node is a range, and whether it is an array calculated from one. Its traps are added to `traps`."""
    if node.kind == "operator":
        operands = [_kind(child, callers, traps) for child in node.children]
        return (True, False) if node.name in ":," else (False, any(map(any, operands)))
    if node.kind != "function":
        return node.name.startswith("_range"), False
    name, callers, gives_array = node.name, (*callers, node.name), False
    if len(callers) > _DEEPEST_NESTING:
        traps.append(f"functions may be nested {_DEEPEST_NESTING} deep")
        return False, False
    for index, argument in enumerate(node.children):
        is_range, is_array = _kind(argument, callers, traps)
        if name in _NEEDING_ARRAY_ENTRY:
            traps += [_IMPLICIT_ARRAY] * (is_array or (is_range and index == 0))
        elif name in _TAKING_ONE_VALUE:
            gives_array |= is_range or is_array
        elif is_array and _TAKING_ARRAYS.isdisjoint(callers):
            traps.append(_IMPLICIT_ARRAY)
        pieces = argument.children if argument.kind == "operator" else [argument]
        texts = [piece.value for piece in pieces if isinstance(piece.value, str)]
        if name in _PARSING_TEXT and any(map(_LOCAL_NUMBER.fullmatch, texts)):
            traps.append('a number or date inside a text is read by the locale; join it on, as in ">"&0.5')
        if name == "TEXT" and index == 1 and any(re.search("[^0#% ]", text) for text in texts):
            traps.append("the format codes of TEXT depend on the locale")
    return False, gives_array


def _workbook_traps(package: Package) -> Iterator[str]:
    names = [name for _, name in package.definitions]
    yield from (f"Excel refuses the defined name {name}" for name in names if not is_legal_name(name))
    spellings = Counter((scope, name.casefold()) for (scope, name), _ in package.all_definitions())
    yield from (f"the name {name} is defined twice" for (_, name), count in spellings.items() if count > 1)
    yield from (f"Excel refuses the sheet name '{sheet}'" for sheet in package.sheets if not is_legal_sheet(sheet))
    charted = (each for plot in plots(package) for series in plot.series for each in series if isinstance(each, Area))
    for sheet in sorted({area.sheet for area in charted} - package.sheets.keys()):
        yield f"a chart draws on the sheet '{sheet}', which is not in this workbook"
    if any(value != value for value in Contents.of(package).values.values()):
        yield "a cell holds NaN, which Excel refuses"
