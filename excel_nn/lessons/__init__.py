"""A folder for each template, found by its name.

`spec.py` has its `Lesson` subclass as SPEC, `sheets.py` has `draw`, and `exercise.py`, if there is one, EXERCISE.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from excel_nn.catalog import list_templates
from excel_nn.teaching.exercise import Exercise
from excel_nn.teaching.lesson import Lesson, Practised
from excel_nn.teaching.page import LessonBook

# It has no TOML file: its workbooks come from a trained model.
COMPILED = "compiled"
WITH_EXERCISES = [
    name for name in list_templates() if (Path(__file__).parent / name.replace("-", "_") / "exercise.py").exists()
]


def _part(template: str, module: str, name: str) -> Any:
    return getattr(import_module(f"{__name__}.{template.replace('-', '_')}.{module}"), name)


def lesson_type(template: str) -> type[Lesson]:
    found: type[Lesson] = _part(template, "spec", "SPEC")
    return found


def drawing(template: str) -> Callable[[Lesson, LessonBook], None]:
    found: Callable[[Lesson, LessonBook], None] = _part(template, "sheets", "draw")
    return found


def exercise_type(template: str) -> type[Exercise]:
    found: type[Exercise] = _part(template, "exercise", "EXERCISE")
    return found


def practice_of(template: str, lesson: Lesson) -> Exercise | None:
    return exercise_type(template).of(lesson) if isinstance(lesson, Practised) and lesson.practice else None
