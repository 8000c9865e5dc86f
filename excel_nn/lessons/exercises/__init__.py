"""Exercises made of the lessons' own blocks. Each module exports its `Exercise` subclass as EXERCISE."""

from importlib import import_module
from pkgutil import iter_modules

from excel_nn.catalog import list_templates
from excel_nn.lessons.exercises.exercise import Exercise

__all__ = ["WITH_EXERCISES", "Exercise", "exercise_type"]

WITH_EXERCISES = [
    module.name.replace("_", "-")
    for module in iter_modules(__path__)
    if module.name.replace("_", "-") in list_templates()
]


def exercise_type(template: str) -> type[Exercise]:
    found: type[Exercise] = import_module(f"{__name__}.{template.replace('-', '_')}").EXERCISE
    return found
