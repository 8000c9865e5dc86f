"""What each engine can be trusted to calculate as Excel does. `run`, `check` and `grade` all choose from this.

An entry rests on agreement with the values in workbooks that Excel saved; benchmarks/agreement.py measures that.
Nothing that is not listed is trusted.
"""

from typing import NamedTuple

# The quickest first.
FORMUALIZER, FORMULAS, LIBREOFFICE = STAND_INS = ("formualizer", "formulas", "libreoffice")
ALL, NONE = frozenset(STAND_INS), frozenset[str]()


def _only(*engines: str) -> frozenset[str]:
    return frozenset(engines)


def _but(engine: str) -> frozenset[str]:
    return ALL - {engine}


class Function(NamedTuple):
    """`takes` has a letter for each argument, the last of which repeats; `gives` has one for the result.

    One value:  n a number    w a whole number    m a number to divide    d a day or a year    b a condition
                t a text      c a text whose case counts    v any value   k a value to find    q a criterion
                f a number whose fraction is dropped
    A range:    r of numbers  z of conditions     a an array    x one of a pair    g to test    s to sum if it passes
                l to find a value in              i to take a cell from            - of which only the place counts
    Either:     p is passed on as the result
    Results:    n a number    e an exact number   t a text      b TRUE or FALSE    p what was passed on
    """

    engines: frozenset[str]
    takes: str
    gives: str


_FUNCTIONS = (
    (ALL, "n", "n", "ABS ACOS ASIN ATAN COS DEGREES EXP LN LOG LOG10 PI POWER RADIANS SIN SQRT TANH NOW RAND"),
    (ALL, "n", "n", "ACOSH ATANH NORMSDIST SLN"),
    (_but(FORMUALIZER), "n", "n", "COSH SINH FV PV"),
    (_but(FORMULAS), "n", "n", "EVEN ODD NORM.INV NORM.S.INV NPER"),
    (ALL, "nr", "n", "NPV"),
    (_but(FORMULAS), "dw", "e", "EDATE EOMONTH"),
    (_but(FORMULAS), "cccw", "t", "SUBSTITUTE"),
    (_only(LIBREOFFICE), "n", "n", "CEILING FLOOR PMT"),
    (ALL, "f", "e", "INT"),
    (ALL, "n", "e", "SIGN NA TODAY RANDBETWEEN"),
    (ALL, "nw", "e", "ROUND ROUNDDOWN ROUNDUP TRUNC"),
    (ALL, "m", "n", "MOD"),
    (ALL, "dw", "e", "DATE DAY MONTH WEEKDAY YEAR"),
    (ALL, "r", "n", "AVERAGE MAX MEDIAN MIN STDEV STDEVP SUM SUMSQ VAR VARP STDEV.S STDEV.P VAR.S VAR.P"),
    (ALL, "r", "e", "COUNT"),
    (ALL, "rw", "n", "LARGE SMALL"),
    (ALL, "a", "n", "SUMPRODUCT"),
    (ALL, "x", "n", "PRODUCT SUMXMY2 SUMX2MY2 SUMX2PY2 CORREL INTERCEPT RSQ SLOPE"),
    (_but(FORMUALIZER), "x", "n", "MMULT"),
    (_but(FORMUALIZER), "p", "p", "TRANSPOSE"),
    (ALL, "bp", "p", "IF"),
    (ALL, "p", "p", "IFERROR IFNA"),
    (ALL, "wp", "p", "CHOOSE"),
    (_only(FORMULAS), "i", "p", "SINGLE"),
    (_only(FORMULAS), "n", "n", "POW"),
    (ALL, "b", "b", "NOT TRUE FALSE"),
    (ALL, "z", "b", "AND OR"),
    (ALL, "v", "b", "ISBLANK ISERR ISERROR ISLOGICAL ISNA ISNUMBER ISTEXT"),
    (ALL, "i", "e", "COUNTA"),
    (ALL, "gq" * 30, "e", "COUNTIF COUNTIFS"),
    (ALL, "gqs", "n", "SUMIF AVERAGEIF"),
    (ALL, "s" + "gq" * 30, "n", "SUMIFS AVERAGEIFS"),
    (ALL, "iw", "p", "INDEX"),
    (_but(FORMUALIZER), "iw", "p", "OFFSET"),
    (ALL, "klw", "e", "MATCH"),
    (ALL, "klwb", "p", "HLOOKUP VLOOKUP"),
    (ALL, "-", "e", "COLUMN COLUMNS ROW ROWS"),
    (ALL, "t", "t", "CONCATENATE LOWER TRIM"),
    (ALL, "tw", "t", "LEFT MID RIGHT"),
    (ALL, "t", "e", "LEN"),
    (ALL, "t", "b", "EXACT"),
    (ALL, "c", "t", "PROPER UPPER"),
)
FUNCTIONS = {name: Function(*entry) for *entry, names in _FUNCTIONS for name in names.split()}  # type: ignore[arg-type]
# Those that our workbooks may use. Excel 2007 has them all.
IN_LESSONS = frozenset(
    "ABS AND AVERAGE CHOOSE COLUMNS COS COUNT COUNTIF COUNTIFS EXACT EXP IF IFERROR INDEX INT ISLOGICAL ISTEXT LEFT LN "
    "LOWER MATCH MAX MIN MOD NORMSDIST OFFSET OR ROUND SIN SMALL SQRT STDEVP SUM SUMIF SUMPRODUCT SUMSQ SUMXMY2 "
    "TANH TRIM".split()
)

# Ways of writing a formula, and settings of the workbook.
ARRAY_FORMULA = "an array formula"
IMPLICIT_ARRAY = "a range where one value is expected"
FUNCTION_OF_ARRAY = "a function of each cell of a range"
UNEQUAL_RANGES = "ranges of different shapes"
INEXACT_LOOKUP = "an inexact lookup"
WHOLE_LINE = "a whole row or column"
TABLE_REFERENCE = "a table reference"
CALCULATED_REFERENCE = "a reference that is calculated"
UNKNOWN_REFERENCE = "a name or a link that cannot be followed"
UNUSUAL_SYNTAX = "the way in which it is written"
UNUSUAL_SETTINGS = "the 1904 date system, or precision as displayed"
USAGES = {
    ARRAY_FORMULA: _but(FORMUALIZER),
    IMPLICIT_ARRAY: _only(LIBREOFFICE),
    FUNCTION_OF_ARRAY: _but(FORMUALIZER),
    UNEQUAL_RANGES: _but(FORMUALIZER),
    INEXACT_LOOKUP: _only(LIBREOFFICE),
    WHOLE_LINE: _only(LIBREOFFICE),
    TABLE_REFERENCE: _but(FORMUALIZER),
    CALCULATED_REFERENCE: _only(LIBREOFFICE),
    UNKNOWN_REFERENCE: NONE,
    UNUSUAL_SYNTAX: NONE,
    UNUSUAL_SETTINGS: _only(LIBREOFFICE),
}

# Values that engines take in their own ways, with the letters of the arguments in which they do. Further letters:
# + arithmetic, = equality, < order, and ! a value that is written or calculated where a range may stand.
TEXT = "text where it is not expected"
NUMERIC_TEXT = "a number or date that is held as text"
FOREIGN_TEXT = "letters outside the Latin alphabet"
PATTERN = "a wildcard, or a criterion other than a plain comparison"
LOGICAL = "TRUE or FALSE in the place of a number"
ERROR = "an error among its values"
LONG = "a number whose 16th digit may decide"
FRACTION = "a fraction in the place of a whole number"
HUGE = "a very large number"
REMOTE = "a date at either end of the calendar"
EMPTY = "an empty value"
ARGUMENTS = {
    TEXT: {"wbx!<": NONE},
    NUMERIC_TEXT: {"nfwmd+qkg": NONE, "rszv": _but(FORMULAS), "a": _only(LIBREOFFICE)},
    FOREIGN_TEXT: {"=c": _but(FORMUALIZER)},
    PATTERN: {"qk": _but(FORMULAS)},
    LOGICAL: {"rsaxwd": NONE, "tcg": _only(FORMUALIZER), "v=<klq": _but(LIBREOFFICE)},
    ERROR: {"glxs!": NONE},
    LONG: {"=<tcf": _but(FORMUALIZER)},
    FRACTION: {"w": NONE, "m": _but(LIBREOFFICE)},
    HUGE: {"wmdtc": NONE},
    REMOTE: {"d": NONE},
    EMPTY: {"xqkd": NONE},
}
