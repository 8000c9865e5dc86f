"""What would break, or change its meaning, in another application, version or locale."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import FORMULAE

from excel_nn.checking.report import counted
from excel_nn.problems import Problem
from excel_nn.xlsx import Area, Package
from excel_nn.xlsx.contents import DATA_TABLE, Contents
from excel_nn.xlsx.formula_text import STRING, Formula, functions_in
from excel_nn.xlsx.isolation import reaches_outside
from excel_nn.xlsx.limits import LONGEST_FORMULA, LONGEST_LITERAL, is_legal_name, is_legal_sheet

_DEEPEST_NESTING = 64
EXCEL_2007 = FORMULAE - {"ECMA.CEILING", "ISO.CEILING", "NETWORKDAYS.INTL", "WORKDAY.INTL"}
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
_PARSING_TEXT = set(
    "COUNTIF COUNTIFS SUMIF SUMIFS AVERAGEIF AVERAGEIFS _XLFN.MAXIFS _XLFN.MINIFS VALUE DATEVALUE".split()
)
_LOCAL_NUMBER = re.compile(r'"[<>=]*\s*(-?\d*[.,]\d+%?|\d+[./]\d+[./]\d+)"')
_IMPLICIT_ARRAY = "a range stands where one value is expected; applications and versions of Excel differ on this"


@dataclass
class _Call:
    """A function, or a bare bracket, and the argument of it that is being read."""

    name: str
    argument: int = 0
    has_range: bool = False
    has_array: bool = False
    has_operator: bool = False
    gives_range: bool = False
    gives_array: bool = False
    texts: list[str] = field(default_factory=list)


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
    if len(formula.text) > LONGEST_FORMULA:
        return (*traps, f"a formula may have {LONGEST_FORMULA:,} characters")
    return traps


@lru_cache(maxsize=4096)
def _shape_traps(shape: str, is_array: bool) -> tuple[str, ...]:
    if shape == DATA_TABLE:
        return ("a what-if table",)
    traps = []
    for name in sorted(functions_in(shape) - EXCEL_2007):
        plain = name.removeprefix("_XLFN.").removeprefix("_XLWS.")
        traps.append(f"{plain} is newer than Excel 2007" if plain != name else f"Excel 2007 has no function {name}")
    if is_array:
        traps.append("an array formula")
    if reaches_outside(shape):
        traps.append("a link to something outside the file")
    elif "[" in re.sub(STRING, "", shape):
        traps.append("a table reference")
    if any(len(text[1:-1].replace('""', '"')) > LONGEST_LITERAL for text in re.findall(STRING, shape)):
        traps.append(f"a text in a formula may have {LONGEST_LITERAL} characters")
    try:
        traps += [trap for trap in _call_traps(shape) if not (is_array and trap == _IMPLICIT_ARRAY)]
    except (TokenizerError, IndexError):
        traps.append("the formula's brackets or quotes do not match")
    return tuple(dict.fromkeys(traps))


def _call_traps(shape: str) -> Iterator[str]:
    calls = [_Call("")]
    for token in Tokenizer(f"=({shape})").items:
        call = calls[-1]
        if token.subtype == Token.OPEN:
            calls.append(_Call(token.value[:-1]))
            if sum(bool(each.name) for each in calls) > _DEEPEST_NESTING:
                yield f"functions may be nested {_DEEPEST_NESTING} deep"
        elif token.subtype == Token.CLOSE or token.type == Token.SEP:
            yield from _end_argument(calls)
            if token.subtype == Token.CLOSE:
                calls.pop()
                calls[-1].has_range |= call.gives_range
                calls[-1].has_array |= call.gives_array
        elif token.type in (Token.OP_IN, Token.OP_PRE, Token.OP_POST):
            call.has_operator = True
        elif token.subtype == Token.TEXT:
            call.texts.append(token.value)
        elif token.value.startswith("_range"):
            call.has_range = True
    if len(calls) != 1:
        raise IndexError
    if calls[0].has_range or calls[0].has_array:
        yield _IMPLICIT_ARRAY


def _end_argument(calls: list[_Call]) -> Iterator[str]:
    call = calls[-1]
    name, is_array = call.name, call.has_array or (call.has_range and call.has_operator)
    if name in _NEEDING_ARRAY_ENTRY:
        if is_array or (call.has_range and call.argument == 0):
            yield _IMPLICIT_ARRAY
    elif not name or name in _TAKING_ONE_VALUE:
        call.gives_array |= is_array or (call.has_range and bool(name))
        call.gives_range |= call.has_range
    elif is_array and not any(each.name in _TAKING_ARRAYS for each in calls):
        yield _IMPLICIT_ARRAY
    if name in _PARSING_TEXT and any(map(_LOCAL_NUMBER.fullmatch, call.texts)):
        yield 'a number or date inside a text is read by the locale; join it on, as in ">"&0.5'
    if name == "TEXT" and call.argument == 1 and any(re.search(r"[^\"0#% ]", text) for text in call.texts):
        yield "the format codes of TEXT depend on the locale"
    call.argument += 1
    call.has_range, call.has_array, call.has_operator, call.texts = False, False, False, []


def _workbook_traps(package: Package) -> Iterator[str]:
    names = [name for _, name in package.definitions]
    yield from (f"Excel refuses the defined name {name}" for name in names if not is_legal_name(name))
    spellings = Counter((scope, name.casefold()) for (scope, name), _ in package.all_definitions())
    yield from (f"the name {name} is defined twice" for (_, name), count in spellings.items() if count > 1)
    yield from (f"Excel refuses the sheet name '{sheet}'" for sheet in package.sheets if not is_legal_sheet(sheet))
    charted = (
        Area.parse(reference.text or "")
        for part in package.parts
        if re.fullmatch(r"xl/charts/chart\d*\.xml", part)
        for reference in package.xml(part).iter("{*}f")
    )
    for sheet in sorted({area.sheet for area in charted if area} - package.sheets.keys()):
        yield f"a chart draws on the sheet '{sheet}', which is not in this workbook"
    if any(value != value for value in Contents.of(package).values.values()):
        yield "a cell holds NaN, which Excel refuses"
