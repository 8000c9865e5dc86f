"""Where a gradebook and its feedback go, and what becomes of the files that were there. No one's work is deleted."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from excel_nn.basics.errors import InputError
from excel_nn.basics.files import PathLike, lock_file, read_bytes, workbook_path, write_whole
from excel_nn.classroom.feedback import is_untouched, signature
from excel_nn.classroom.key import Key
from excel_nn.classroom.late_work import with_edits
from excel_nn.classroom.marks import HandIn
from excel_nn.classroom.marks_table import MarksTable
from excel_nn.classroom.old_gradebook import recovered_record
from excel_nn.classroom.record import Record, read_record
from excel_nn.xlsx import Package
from excel_nn.xlsx.contents import Contents
from excel_nn.xlsx.seal import is_sealed, refuse_to_replace_work

_DEFAULT = "gradebook.xlsx"


def possible_outputs(output: PathLike | None, key: Path) -> list[Path]:
    """By default, a second key's marks go beside the first one's."""
    if output is not None:
        return [workbook_path(output, _DEFAULT)]
    return [Path(_DEFAULT), Path(f"{key.stem.removesuffix('-key')}-{_DEFAULT}")]


def folders_of(gradebook: Path) -> tuple[Path, Path]:
    """For the feedback, and for what is set aside."""
    return gradebook.with_name(f"{gradebook.stem}-feedback"), gradebook.with_name(f"{gradebook.stem}-earlier")


@dataclass(frozen=True)
class Output:
    """`record` is that of this key's gradebook, if one is there. `is_pristine` says that it has nothing more."""

    path: Path
    record: Record | None = None
    is_pristine: bool = False


def choose_output(paths: list[Path], key: Key, fresh: list[HandIn], force: bool) -> Output:
    outputs = [_opened(path, key, fresh, force) for path in paths]
    output = min(outputs, key=lambda each: (each.record is None, each.path.exists()))
    if output.path.exists() and not force:
        if lock_file(output.path):
            refuse_to_replace_work(output.path)
        if output.record is None:
            raise InputError(
                f"{output.path}: it is not this key's gradebook. "
                "Choose another name with -o, or add --force to set it aside."
            )
    return output


def _opened(path: Path, key: Key, fresh: list[HandIn], force: bool) -> Output:
    if not path.exists():
        return Output(path)
    content = read_bytes(path)
    try:
        package = Package.unzip(content, str(path))
        contents = Contents.of(package)
    except InputError:
        return Output(path)
    record = read_record(package, path.parent)
    if record and {student.code for student in key.students}.isdisjoint(each.code for each in record.returned):
        return Output(path)
    if record and is_sealed(package):
        return Output(path, record, is_pristine=True)
    table = MarksTable(contents, str(path), len(fresh[0].marks))
    try:
        if not record:
            return Output(path, recovered_record(key, contents, table, fresh) if table else None)
        if not table:
            raise InputError(f"{path}: its table of marks has lost a heading. Put that back, and grade again.")
        return Output(path, with_edits(record, table.rows(), str(path)))
    except InputError:
        if force:
            return Output(path, record)
        raise


class Filing:
    """What is to be written and what set aside, settled before any file is touched."""

    def __init__(self, output: Output, letters: dict[Path, str], drops_points: bool, force: bool) -> None:
        self._path, (feedback, earlier) = output.path, folders_of(output.path)
        texts = {path: read_bytes(path).decode(errors="replace") for path in sorted(feedback.glob("*.txt"))}
        old = {path: text for path, text in texts.items() if signature(text) or path in letters}
        is_ours = output.record is not None
        # A letter that would say the same stays, with whatever the teacher added.
        same = {it for it in old if it in letters and is_ours and signature(old[it]) == signature(letters[it])}
        edited = [path for path, text in old.items() if path not in same and not is_untouched(text)]
        if not force and (blocking := next((path for path in edited if path in letters), None)):
            raise InputError(f"{blocking}: it has been edited, and the marks are new. Add --force to set it aside.")
        self._letters = {path: text for path, text in letters.items() if path not in same}
        self._stale = [path for path in old if path not in letters]
        self._saved = edited if is_ours else [path for path in old if old[path] != letters.get(path)]
        if output.path.exists() and (drops_points or not output.is_pristine):
            self._saved.append(output.path)
        folders = (earlier / str(number) for number in count(1))
        self.set_aside = next(folder for folder in folders if not folder.exists()) if self._saved else None

    def write(self, gradebook: bytes) -> None:
        for path in self._saved:
            assert self.set_aside
            write_whole(self.set_aside / path.relative_to(self._path.parent), read_bytes(path))
        write_whole(self._path, gradebook)
        for path, text in self._letters.items():
            write_whole(path, text.encode())
        for path in self._stale:
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"{path}: it is out of date, but cannot be removed ({error.strerror}).") from error
