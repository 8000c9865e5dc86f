"""Bringing a key up to date with a roster. Nobody ever leaves the key, since their work may still come in."""

import secrets
from string import ascii_uppercase
from typing import Any

from excel_nn.basics.errors import InputError, unknown
from excel_nn.classroom.file_names import FileNames
from excel_nn.classroom.key import Key, Student
from excel_nn.locales import LANGUAGES, language_code
from excel_nn.tables import Origin
from excel_nn.tables.roster import Pupil

_CODE_LETTERS = 12
_DRAWS_FOR_A_NEW_VARIANT = 200


def enrol(key: Key, pupils: list[Pupil], roster: Origin, lang_is_given: bool) -> None:
    """Find each pupil in the key, or add them."""
    found = _paired(key.students, pupils)
    files, taken = FileNames(student.file for student in key.students), [student.givens for student in key.students]
    variants = key.exercise.variants(secrets.SystemRandom())
    for pupil in pupils:
        lang = language_code(pupil.language) if pupil.language else key.lang
        if not lang:
            raise InputError(f"{roster}, line {pupil.line}: {unknown('language', pupil.language, LANGUAGES)}")
        if student := found.get(pupil):
            student.name, student.identifier = pupil.name, pupil.identifier or student.identifier
            student.lang = lang if pupil.language or lang_is_given else student.lang
            continue
        taken.append(next(it for n, it in enumerate(variants) if it not in taken or n > _DRAWS_FOR_A_NEW_VARIANT))
        code = "NN-" + "".join(secrets.choice(ascii_uppercase) for _ in range(_CODE_LETTERS))
        details: dict[str, Any] = {"identifier": pupil.identifier, "lang": lang, "code": code, "givens": taken[-1]}
        key.students.append(Student(name=pupil.name, file=files.new(pupil.name), **details))


def _paired(students: list[Student], pupils: list[Pupil]) -> dict[Pupil, Student]:
    """Of namesakes, the surest pairs are made first. Sets who is on the roster."""
    found: dict[Pupil, Student] = {}
    for student in students:
        student.on_roster = False
    for is_same in (_has_same_identifier, _shares_an_id, _has_no_other_id):
        for pupil in (pupil for pupil in pupils if pupil not in found):
            namesakes = (it for it in students if not it.on_roster and it.name.casefold() == pupil.name.casefold())
            if match := next((it for it in namesakes if is_same(it, pupil)), None):
                found[pupil], match.on_roster = match, True
    return found


def _words(text: str) -> set[str]:
    # A spreadsheet drops the zeros before a number.
    return {word.lstrip("0") for word in text.casefold().split()}


def _has_same_identifier(student: Student, pupil: Pupil) -> bool:
    return student.identifier == pupil.identifier


def _shares_an_id(student: Student, pupil: Pupil) -> bool:
    # The first word of "Participant 501" is everybody's.
    own = _words(pupil.personal_id)
    return bool(({word for word in own if not word.isalpha()} or own) & _words(student.identifier))


def _has_no_other_id(student: Student, pupil: Pupil) -> bool:
    """A student may change group, or gain an ID or an e-mail address. One who has another is somebody else."""
    gone = _words(student.identifier) - _words(pupil.identifier)
    return not any(("@" in old) == ("@" in new) for old in gone for new in _words(pupil.personal_id))
