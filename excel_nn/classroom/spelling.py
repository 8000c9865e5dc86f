"""A student's entry as their own Excel shows it. A file holds every formula in English."""

import re

from excel_nn.locales import number, spoken_language
from excel_nn.xlsx.formula_text import STRING

# Those that are missing here are the same in Russian, as EXP, LN and TANH are, or are far from these exercises.
_RUSSIAN = dict(
    pair.split("=")
    for pair in """
    AND=И AVERAGE=СРЗНАЧ AVERAGEIF=СРЗНАЧЕСЛИ CHOOSE=ВЫБОР COLUMN=СТОЛБЕЦ COLUMNS=ЧИСЛСТОЛБ COUNT=СЧЁТ COUNTA=СЧЁТЗ
    COUNTIF=СЧЁТЕСЛИ COUNTIFS=СЧЁТЕСЛИМН FALSE=ЛОЖЬ GESTEP=ПОРОГ HLOOKUP=ГПР IF=ЕСЛИ IFERROR=ЕСЛИОШИБКА IFS=ЕСЛИМН
    INDEX=ИНДЕКС INT=ЦЕЛОЕ LARGE=НАИБОЛЬШИЙ MATCH=ПОИСКПОЗ MAX=МАКС MAXA=МАКСА MEDIAN=МЕДИАНА MIN=МИН MINA=МИНА
    MMULT=МУМНОЖ MOD=ОСТАТ N=Ч NOT=НЕ OFFSET=СМЕЩ OR=ИЛИ PI=ПИ POWER=СТЕПЕНЬ PRODUCT=ПРОИЗВЕД ROUND=ОКРУГЛ
    ROUNDDOWN=ОКРУГЛВНИЗ ROUNDUP=ОКРУГЛВВЕРХ ROW=СТРОКА ROWS=ЧСТРОК SIGN=ЗНАК SMALL=НАИМЕНЬШИЙ SQRT=КОРЕНЬ
    STDEV=СТАНДОТКЛОН STDEVP=СТАНДОТКЛОНП SUM=СУММ SUMIF=СУММЕСЛИ SUMIFS=СУММЕСЛИМН SUMPRODUCT=СУММПРОИЗВ SUMSQ=СУММКВ
    SUMXMY2=СУММКВРАЗН TRANSPOSE=ТРАНСП TRUE=ИСТИНА TRUNC=ОТБР VALUE=ЗНАЧЕН VLOOKUP=ВПР #REF!=#ССЫЛКА!
    """.split()
)
# Schools in Kazakhstan mostly have the Russian edition.
_NAMES = {"ru": _RUSSIAN, "kk": _RUSSIAN}
_PIECE = re.compile(rf"{STRING}|'(?:[^']|'')+'|\{{[^}}]*\}}|#REF!|TRUE\b|FALSE\b|[^\W\d][\w.]*(\()?|[,.]")
_PLAIN_NUMBER = re.compile(r"-?\d+\.\d+([eE][-+]?\d+)?")


def as_shown(entry: str, is_formula: bool) -> str:
    """In the language being spoken. Text stays as it was typed."""
    names, decimal_mark = _NAMES.get(spoken_language(), {}), number(0.5)[1]
    if not is_formula:
        return entry.replace(".", decimal_mark) if _PLAIN_NUMBER.fullmatch(entry) else entry
    signs = {",": ";", ".": ",", ";": ":"} if decimal_mark == "," else {}

    def respell(piece: re.Match[str]) -> str:
        if piece[1]:
            function = piece[0][:-1].upper().removeprefix("_XLFN.")
            return names.get(function, function) + "("
        if piece[0][0] in "{,.":
            return "".join(signs.get(each, each) for each in piece[0])
        return names.get(piece[0], piece[0]) if piece[0] in ("TRUE", "FALSE", "#REF!") else piece[0]

    return _PIECE.sub(respell, entry)
