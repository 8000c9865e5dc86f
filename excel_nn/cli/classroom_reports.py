"""What `assign` and `grade` print."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from typer import echo

from excel_nn import Assigned, Graded
from excel_nn.basics.errors import printable
from excel_nn.classroom.wording import flag_text
from excel_nn.cli.reports import listed, show_json


def show_assigned(assigned: Assigned, as_json: bool) -> None:
    if as_json:
        show_json(asdict(assigned))
        return
    new = [each.student for each in assigned.handouts if each.is_new]
    names = Counter(each.student for each in assigned.handouts)
    namesakes = [each for each in assigned.handouts if names[each.student] > 1]
    echo(f"Hand-outs: {len(assigned.handouts):,}, in {assigned.handouts[0].path.parent}.")
    lines: dict[str, Sequence[object]] = {
        "Read from the sheet": [assigned.sheet] * bool(assigned.sheet),
        "New": new,
        "Namesakes": [f"{each.path.name} is for {each.identifier or 'the next of that name'}" for each in namesakes],
        "Edited, and so left as they are": [each.path.name for each in assigned.handouts if each.kept],
        "No longer on the roster, but still in the key": assigned.left,
        "Lines of the roster that hold no student": assigned.lines_skipped,
    }
    for label, items in lines.items():
        if items:
            echo(f"  {label}: {listed(items)}")
    echo(f"Keep these to yourself: the key {assigned.key}, and the solutions in {assigned.solutions}.")


def show_graded(graded: Graded, as_json: bool) -> None:
    if as_json:
        hand_ins = [asdict(each) | {"points": each.points, "to_review": each.to_review} for each in graded.hand_ins]
        show_json(asdict(graded) | {"hand_ins": hand_ins, "most_points": len(graded.hardest)})
        return
    for each in graded.hand_ins:
        kept = sum(mark.by_teacher for mark in each.marks)
        remarks = [f"{each.to_review} to review."] * bool(each.to_review) + [f"{kept} marked by you."] * bool(kept)
        remarks += map(flag_text, each.flags)
        echo(printable(f"{each.points:4g} of {len(each.marks)}  {each.student}  {' '.join(remarks)}".rstrip()))
    if graded.missing:
        echo(f"Not handed in: {listed(graded.missing)}")
    for path, reason in graded.unreadable.items():
        echo(printable(f"Could not grade {path}: {reason}"))
    if graded.set_aside:
        echo(f"The earlier files, with all that you added to them, are in {graded.set_aside}.")
    echo(f"Wrote {graded.gradebook}, and feedback in {graded.feedback}.")
