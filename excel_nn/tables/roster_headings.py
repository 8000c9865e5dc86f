"""What schools call the columns of a class list."""

import re

from excel_nn.tables.sources import tidy

_OF_THE_STUDENT = re.compile(
    r"\b(of|the|students?|pupils?|learners?|child|legal|preferred|full|s|учени[кц]\w*|учащ\w+|студент\w*|обучающ\w+|реб[её]нк\w|"
    r"полностью|полное|оқушы\w*|білім алушы\w*|бала\w*|толық)\b"
)
_ONE_STUDENT = re.compile(
    r"students?|pupils?|learners?|ученики?|(учащ|обучающ)и[йе]ся|студенты?|оқушы(лар)?|білім алушы"
)
_STUDENT_NUMBER = re.compile(r"(student|pupil|learner) (number|no|code)")
_PART = r"(first|last|middle|given|family|fore|sur)name|patronymic|фамилия|имя|отчество|тегі|аты|есімі|жөні|әкесініңаты"
# These match a heading with no spaces, and without the words above.
PART_OF_NAME = re.compile(rf"{_PART}|first|last")
WHOLE_NAME = re.compile(rf"names?|фио?|таә|({_PART}|name)((и|and)?({_PART}|name))+")
LANGUAGE = re.compile(r"lang(uage)?|язык(обучения)?|(оқыту|оқу)?тілі?")
# What belongs to one student for good, and what a student may change for another.
PERSONAL_ID = re.compile(
    r"(sis|user)?id(number|no)?|identifier|(roll|matric\w*|registration|admission)(number|no)|email(address)?|login"
    r"|username|(адрес)?(электронн\w\w)?почт[аы]|логин|идентификатор|иин|индивидуальныйномер|жсн"
    r"|(номер)?зач[её]т(ки|ка|нойкнижки)"
)
IDENTIFIER = re.compile(rf"{PERSONAL_ID.pattern}|class|groups?|section|form|класс|групп[аы]|сынып|сыныбы|топ|тобы")


def plain(heading: str) -> str:
    return tidy(re.sub(r"\(.*?\)|[\W_]", " ", heading)).casefold()


def core(heading: str) -> str:
    """From "Student's First Name" to "firstname". A student and nothing more is a name."""
    words = plain(heading.partition(" / ")[0])  # A heading may be given in two languages.
    if _STUDENT_NUMBER.fullmatch(words):  # A bare "No." only counts the rows.
        return "id"
    return "name" if _ONE_STUDENT.fullmatch(words) else _OF_THE_STUDENT.sub("", words).replace(" ", "")


def matching(row: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [index for index, text in enumerate(row) if pattern.fullmatch(core(text))]


def name_columns(row: list[str], wanted: str = "") -> list[int]:
    """`wanted` may list several, with commas."""
    if wanted:
        headings = list(map(plain, row))
        names = [plain(wanted)] if plain(wanted) in headings else list(map(plain, wanted.split(",")))
        return list(map(headings.index, names)) if set(names) <= set(headings) else []
    whole, parts = matching(row, WHOLE_NAME)[:1], matching(row, PART_OF_NAME)
    if whole and (core(row[whole[0]]) != "name" or (len(parts) > 1 and plain(row[whole[0]]) != "name")):
        return whole
    # Beside a surname, "name" is the first name.
    return parts if len(parts) > 1 else sorted(whole + parts)
