"""File names for people's names, safe on Windows, macOS and Linux."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count

_RESERVED = re.compile(r"(con|prn|aux|nul|com\w|lpt\w) ?", re.IGNORECASE)
_LONGEST_BYTES = 120


class FileNames:
    """Hands out names that differ even where the file system ignores case and accents' encoding."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(map(_folded, taken))

    def new(self, person: str) -> str:
        # Marks count as letters: many scripts write their vowels with them.
        kept = "".join(it if unicodedata.category(it)[0] in "LNM" or it in "-'" else " " for it in person)
        stem = " ".join(kept.split()).encode()[:_LONGEST_BYTES].decode(errors="ignore").strip(" -'") or "student"
        stem += "_" * bool(_RESERVED.fullmatch(stem))
        name = next(it for n in count(1) if _folded(it := f"{stem} ({n})" if n > 1 else stem) not in self._taken)
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).upper().casefold()
