"""The spreadsheet functions that lessons may use. Excel 2007 has them all, and so has every engine."""

from collections.abc import Callable
from functools import partial

from excel_nn.sheet.formula import Call, Expr


def _function(name: str) -> Callable[..., Expr]:
    return partial(Call, name)


ABS = _function("ABS")
AND = _function("AND")
AVERAGE = _function("AVERAGE")
CHOOSE = _function("CHOOSE")
COLUMNS = _function("COLUMNS")
COS = _function("COS")
COUNT = _function("COUNT")
COUNTIF = _function("COUNTIF")
COUNTIFS = _function("COUNTIFS")
EXACT = _function("EXACT")
EXP = _function("EXP")
IF = _function("IF")
IFERROR = _function("IFERROR")
INDEX = _function("INDEX")
INT = _function("INT")
ISLOGICAL = _function("ISLOGICAL")
ISTEXT = _function("ISTEXT")
LEFT = _function("LEFT")
LN = _function("LN")
LOWER = _function("LOWER")
MATCH = _function("MATCH")
MAX = _function("MAX")
MIN = _function("MIN")
MOD = _function("MOD")
NORMSDIST = _function("NORMSDIST")
OFFSET = _function("OFFSET")
OR = _function("OR")
ROUND = _function("ROUND")
SIN = _function("SIN")
SMALL = _function("SMALL")
SQRT = _function("SQRT")
STDEVP = _function("STDEVP")
SUM = _function("SUM")
SUMIF = _function("SUMIF")
SUMPRODUCT = _function("SUMPRODUCT")
SUMSQ = _function("SUMSQ")
SUMXMY2 = _function("SUMXMY2")
TANH = _function("TANH")
TRIM = _function("TRIM")
