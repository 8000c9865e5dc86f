"""From files and folders to marked hand-ins."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import read_bytes
from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import Flag, HandIn, Mark, digest_of
from excel_nn.classroom.senders import Names, labels_of
from excel_nn.classroom.supervisor import SECONDS_PER_FILE, Findings, Supervisor

_TOO_HEAVY = f"it needs over {SECONDS_PER_FILE} seconds or too much memory"
_CLUTTER = ("thumbs.db", "desktop.ini")


def files_in(places: list[str], but: list[Path]) -> dict[Path, Path]:
    """Each file, with the place under which it was found."""
    found: dict[Path, tuple[Path, Path]] = {}
    ours = [each.resolve() for each in but]
    for place in map(Path, places):
        if not place.exists():
            raise InputError(f"{place}: there is no such file or folder.")
        for path in filter(Path.is_file, sorted(place.rglob("*")) if place.is_dir() else [place]):
            real = path.resolve()
            is_hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(place).parts)
            if not (is_hidden or any(map(real.is_relative_to, ours)) or path.name.lower() in _CLUTTER):
                found.setdefault(real, (path, place))
    return dict(found.values())


def marked(key: Key, names: Names, files: dict[Path, Path]) -> tuple[list[HandIn], dict[Path, str]]:
    """The hand-ins, and why each other file is none."""
    hand_ins, unreadable = [], {}
    with closing(Supervisor(key)) as supervisor:
        for path in files:
            findings, is_complete = supervisor.findings(path)
            if findings and "code" in findings[0]:
                hand_ins.append(_hand_in(key, path, findings, is_complete))
            else:
                unreadable[path] = findings[0]["error"] if findings else f"it is damaged, or {_TOO_HEAVY}."
    labels = labels_of(files, {each.path: each.code for each in hand_ins})

    def senders(hand_in: HandIn) -> list[str]:
        return list(dict.fromkeys(code for it in labels[hand_in.path] for code in names.others_in(it, hand_in.code)))

    return [replace(each, senders=senders(each)) for each in hand_ins], unreadable


def _hand_in(key: Key, path: Path, findings: Findings, is_complete: bool) -> HandIn:
    student = next(student for student in key.students if student.code == findings[0]["code"])
    marks = [Mark(**finding["mark"]) for finding in findings[1:]]
    flags = [Flag(**flag) for flag in findings[0]["flags"]]
    if not is_complete:
        # These answers were not read, so any change to the file may be a change to them.
        digest, unmarked = digest_of(read_bytes(path).hex()), list(key.exercise.answers(student.givens))[len(marks) :]
        marks += [Mark(task, "review", None, reason=_TOO_HEAVY, digest=digest) for task in unmarked]
        flags.append(Flag("too_heavy"))
    return HandIn(path, student.name, student.code, marks, flags, lenders=findings[0]["lenders"])
