"""The process that opens hand-ins: a key and then a path on each line in, and what it finds, line by line, out."""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from excel_nn.classroom.hand_in import open_hand_in
from excel_nn.classroom.key import Key
from excel_nn.classroom.marking import Examiner
from excel_nn.errors import InputError


def _findings(examiner: Examiner, path: Path) -> Iterator[dict[str, Any]]:
    try:
        script = examiner.script(open_hand_in(path))
    except InputError as error:
        yield {"error": str(error).removeprefix(f"{path}: ")}
        return
    if script is None:
        yield {"error": "it is not a hand-out of this key."}
        return
    yield {"code": script.student.code, "flags": list(map(asdict, script.flags))}
    yield from ({"mark": asdict(mark)} for mark in script.marks())


def _limit(most_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


if __name__ == "__main__":
    _limit(int(sys.argv[1]))
    examiner = Examiner(Key.model_validate(json.loads(sys.stdin.readline())))
    print("{}", flush=True)
    for line in sys.stdin:
        for finding in _findings(examiner, Path(json.loads(line))):
            print(json.dumps(finding), flush=True)
        print("{}", flush=True)
