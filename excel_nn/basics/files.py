"""Reading and writing whole files, with errors that name them."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from excel_nn.basics.errors import InputError

PathLike = str | os.PathLike[str]

MAX_BYTES = 50_000_000
# How an .xls file starts, and an encrypted .xlsx.
COMPOUND_FILE = bytes.fromhex("d0cf11e0")
# Windows' codes for a file that another program keeps to itself.
_IN_USE = (32, 33)


def several(given: Iterable[PathLike] | PathLike) -> list[str]:
    """Names or paths, given as one or as many. A lone string must not be taken letter by letter."""
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
        with open(path, "rb", opener=_open_shared) as file:
            return file.read()
    except OSError as error:
        advice = " If it is open in Excel, close it there." if getattr(error, "winerror", 0) in _IN_USE else ""
        raise InputError(f"{path}: cannot read it ({error.strerror}).{advice}") from error
    except UnicodeError as error:
        raise _unspellable(path) from error


def _open_shared(path: str, flags: int) -> int:
    """Excel keeps the right to delete a file that it has open from OneDrive. Windows admits only readers that agree."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes.wintypes import HANDLE

        create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create_file.restype = HANDLE
        to_read, share_read_write_delete, only_existing = ctypes.c_uint32(0x80000000), 7, 3
        handle = create_file(path, to_read, share_read_write_delete, None, only_existing, 0, None)
        if handle == HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, flags)
    return os.open(path, flags)


def _unspellable(path: Path) -> InputError:
    # Windows and macOS can spell every name, so the remedy is for a Unix shell.
    return InputError(f"{path}: this system's locale cannot spell the name. Run `export PYTHONUTF8=1` first.")


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


def decoded(content: bytes, label: object, encoding: str = "") -> str:
    import chardet

    # Unrestricted detection garbles short files.
    known = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "kz1048"]
    try:
        found = encoding or chardet.detect(content, include_encodings=known, max_bytes=MAX_BYTES)["encoding"]
        return content.decode(found or "utf-8").removeprefix("\ufeff")
    except LookupError as error:
        raise InputError(f"There is no encoding '{encoding}'. Name one such as utf-8, cp1251 or koi8-r.") from error
    except UnicodeError as error:
        raise InputError(f"{label}: this is not readable {encoding or 'as'} text. Save it as UTF-8.") from error


def workbook_path(output: PathLike, name: PathLike) -> Path:
    """An output that is not .xlsx is a folder, in which the workbook gets this name."""
    path = Path(output)
    # Nobody means a folder called table.csv.
    if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".csv", ".json", ".txt") and not path.is_dir():
        raise InputError(f"{path}: the workbook can be written only as .xlsx.")
    return path if path.suffix.lower() == ".xlsx" else path / name


def lock_file(path: Path) -> Path | None:
    """What Excel or LibreOffice keeps beside a file while it is open."""
    real = Path(os.path.realpath(path))
    locks = real.with_name(f"~${real.name}"), real.with_name(f".~lock.{real.name}#")
    return next(filter(os.path.exists, locks), None)


def write_whole(path: Path, content: bytes) -> None:
    """Write all of the content, or leave the earlier file as it was."""
    try:
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".excel-nn-{os.urandom(8).hex()}.tmp")
        # A rename would pass over the file's own protection.
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot write it ({error.strerror}). Close it if it is open, or choose another place."
        ) from error
    except UnicodeError as error:
        raise _unspellable(path) from error
