"""The teacher's key: the exercise, and each student's numbers. It is all that grading needs."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import read_text, write_whole
from excel_nn.lessons import WITH_EXERCISES, exercise_type
from excel_nn.teaching.exercise import Exercise
from excel_nn.teaching.lesson import Language

KEY_FORMAT = 1


class Student(BaseModel):
    """`code` is random, and stands in the hand-out. `file` is that hand-out's name, without .xlsx."""

    model_config = ConfigDict(allow_inf_nan=False)

    name: str
    identifier: str
    lang: Language
    file: Annotated[str, Field(pattern=r"^[^/\\:]+$")]
    code: str
    givens: dict[str, float]
    on_roster: bool = True


class Key(BaseModel):
    format: int = KEY_FORMAT
    template: str
    options: dict[str, Any]
    lang: Language
    students: list[Student]

    @cached_property
    def exercise(self) -> Exercise:
        return exercise_type(self.template).model_validate(self.options)

    @model_validator(mode="after")
    def _suits_its_exercise(self) -> Self:
        if self.template not in WITH_EXERCISES:
            raise ValueError("no such exercise")
        names = [given.name for given in self.exercise.givens()]
        for student in self.students:
            if set(student.givens) != set(names):
                raise ValueError("other givens")
            student.givens = {name: student.givens[name] for name in names}
        return self

    @classmethod
    def read(cls, path: Path) -> "Key":
        try:
            document = json.loads(read_text(path))
            if document["format"] > KEY_FORMAT:
                raise InputError(f"{path}: a newer excel-nn wrote this key. Upgrade excel-nn.")
            return cls.model_validate(document)
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise InputError(f"{path}: this is not a key that excel-nn assign wrote, or it is damaged.") from error

    def called(self, student: Student) -> str:
        """The name, and for namesakes what tells them apart."""
        is_alone = sum(each.name == student.name for each in self.students) == 1
        return student.name if is_alone else f"{student.name} ({student.identifier or student.file})"

    def write(self, path: Path) -> None:
        write_whole(path, self.model_dump_json(indent=1).encode() + b"\n")
