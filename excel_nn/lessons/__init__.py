"""One module or folder per template. Each exports its `Lesson` subclass as LESSON."""

from importlib import import_module

from excel_nn.lessons.common.lesson import Lesson

__all__ = ["Lesson", "lesson_type"]


def lesson_type(template: str) -> type[Lesson]:
    found: type[Lesson] = import_module(f"{__name__}.{template.replace('-', '_')}").LESSON
    return found
