"""Which students the name of a file, or of its folder, speaks of."""

import re
import unicodedata
from collections import defaultdict
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from excel_nn.classroom.key import Student

_MOST_WORDS = 5
_SHORTEST_ID = 5
# Beside these, one word of a name is enough, as in "Smith hw1". Beside others it may be chance, as in "for Mr Smith".
_ORDINARY = re.compile(
    r"#\d+#|\w|hw|homework|week|lab|task|exercise|assignment|assignsubmission|file|final|late|copy|new|done|student"
    r"|activation|layer|perceptron|rbf|sigmoid|fit|backprop"
    r"|дз|домашка|домашнее|задание|работа|неделя|упражнение|копия|ученик|тапсырма|жаттығу|апта|оқушы"
)


def _words(text: str) -> list[str]:
    """Without case or accents. Numbers are fenced, so that 1 and 2 do not run together as 12."""
    plain = "".join(it for it in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(it))
    return [f"#{word.lstrip('0') or 0}#" if word.isdigit() else word for word in re.findall(r"\d+|[^\W\d_]+", plain)]


def _runs(words: list[str]) -> dict[range, str]:
    """Each stretch of words, run together: systems write smithanna, AnnaSmith and O_Neil."""
    spans = (range(start, end) for start in range(len(words)) for end in range(start + 1, len(words) + 1))
    return {span: "".join(words[span.start : span.stop]) for span in spans if len(span) <= 2 * _MOST_WORDS}


class _Mention(NamedTuple):
    """Of two students who fit the same words, the one with the higher `rank` is meant."""

    code: str
    span: range
    rank: tuple[bool, bool]

    def outdoes(self, other: "_Mention") -> bool:
        if self.span == other.span:
            return self.rank > other.rank
        return self.span.start <= other.span.start and other.span.stop <= self.span.stop


class Names:
    def __init__(self, students: list[Student]) -> None:
        # For each spelling, whose it is, how many words of the name it has, and whether that is all of them.
        self._spellings: dict[str, dict[str, tuple[int, bool]]] = defaultdict(dict)
        holders: dict[str, list[str]] = defaultdict(list)
        self._identifiers: dict[str, set[str]] = defaultdict(set)
        for student in students:
            words = _words(student.name)[:_MOST_WORDS]
            for count in range(1, len(words) + 1):
                for chosen in permutations(words, count):
                    if count == len(words) or not all(map(_ORDINARY.fullmatch, chosen)):
                        self._spellings["".join(chosen)][student.code] = count, count == len(words)
            for word in student.identifier.split():
                spelling = "".join(_words(word))
                # One or two digits are more likely a week than an ID.
                if len(word) > 2 or not word.isdigit():
                    self._identifiers[student.code].add(spelling)
                if len(word) >= _SHORTEST_ID and not word.isalpha():
                    holders[spelling].append(student.code)
        for spelling, (code, *others) in holders.items():
            if not others:
                self._spellings[spelling][code] = 1, True

    def others_in(self, text: str, owner: str) -> list[str]:
        """The codes of the students whom it names, leaving out those words that fit `owner` as well as anybody."""
        words = _words(text)
        runs, mentions = _runs(words), []
        for span, spelling in runs.items():
            stands_alone = all(map(_ORDINARY.fullmatch, words[: span.start] + words[span.stop :]))
            for code, (count, is_whole) in self._spellings.get(spelling, {}).items():
                # A name such as "7" or "B" is too like anything else.
                is_telling = count > 1 or ((stands_alone or is_whole) and not _ORDINARY.fullmatch(spelling))
                if is_telling or code == owner:
                    has_id = not self._identifiers[code].isdisjoint(runs.values())
                    mentions.append(_Mention(code, span, (has_id, is_whole)))
        best = [it for it in mentions if not any(other.outdoes(it) for other in mentions)]
        owners = [it.span for it in best if it.code == owner]
        return list(dict.fromkeys(it.code for it in best if it.span not in owners))


def labels_of(files: dict[Path, Path], owners: dict[Path, str]) -> dict[Path, list[str]]:
    """The names that may tell who sent each file: its own, and those of the folders that are one person's.

    `files` gives the place that was named to `grade` for each file, and `owners` the code in it.
    """
    folders = {path: [it for it in path.parents if it.is_relative_to(files[path])] or [path.parent] for path in owners}
    holding: dict[Path, set[str]] = defaultdict(set)
    for path, code in owners.items():
        for folder in folders[path]:
            holding[folder].add(code)

    def is_personal(folder: Path) -> bool:
        """A student may send a friend's file along with their own. A folder with more, or with all, is the class's."""
        count = len(holding[folder])
        return count == 1 or (count == 2 and not all(folder in each for each in folders.values()))

    return {path: [path.stem, *(it.name for it in folders[path] if is_personal(it))] for path in owners}
