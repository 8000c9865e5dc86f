"""Marks and flags in words, in the language being spoken."""

from excel_nn.classroom.marks import Flag, Status
from excel_nn.locales import _
from excel_nn.teaching.exercise import Exercise, Task
from excel_nn.teaching.paper import Paper


def tasks_of(exercise: Exercise) -> dict[str, Task]:
    return {task.name: task for task in Paper(exercise, [1.0] * len(exercise.givens()), is_solved=False).tasks}


def status_name(status: Status) -> str:
    return {
        "right": _("right"),
        "carried": _("right, after an earlier slip"),
        "typed": _("typed number"),
        "own_numbers": _("own numbers only"),
        "wrong": _("wrong"),
        "empty": _("empty"),
        "review": _("to review"),
    }[status]


def advice(status: Status) -> str:
    return {
        "carried": _("Your formula is right. Its value is off only because of an earlier task."),
        "typed": _("The number is right, but the task asks for a formula that refers to cells."),
        "own_numbers": _("It is right for your numbers, but not for others. Refer to cells instead of typing numbers."),
        "review": _("This could not be checked automatically. Your teacher will look at it."),
    }.get(status, "")


def flag_text(flag: Flag) -> str:
    return {
        "same_variant": _("The same variant was also handed in as {about}."),
        "altered_givens": _("Givens were altered: {about}."),
        "givens_of": _("The givens are those of {about}."),
        "other_name": _("The name in it is now: {about}."),
        "code_of": _("It also holds the code of {about}."),
        "lent_to": _("This student's code or numbers are also in the file of {about}."),
        "sent_by": _("This student's hand-out came under the name of {about}."),
        "sent_file_of": _("The hand-out of {about} came under this student's name."),
        "waiting": _("The marks wait for you. The work itself would earn {about}."),
        "no_exercise": _("It has the student's code, but no visible sheet with their exercise."),
        "not_the_hand_out": _("The answers are on the sheet {about}, which is not the hand-out and may be a lesson's."),
        "several_copies": _("Several sheets have different answers. The one that was marked is {about}."),
        "borrowed_sheets": _("These sheets seem to come from a lesson, and earn nothing: {about}."),
        "work_elsewhere": _("The green cells are empty, but other cells have formulas."),
        "points_not_kept": _("The answer seems to have changed, so your points were not kept for task {about}."),
        "not_regraded": _("The points are from the earlier gradebook. The file was not graded again."),
        "too_heavy": _("It needed too much time or memory."),
    }[flag.kind].format(about=flag.about)
