"""From returned files to the rows of a gradebook. Where it is in doubt whose work a file is, its marks wait."""

from collections import Counter, defaultdict
from dataclasses import replace

from excel_nn.classroom.key import Key
from excel_nn.classroom.marks import Flag, HandIn
from excel_nn.classroom.senders import Names

_MOST_FILES_NAMED = 5


def rows_of(key: Key, names: Names, returned: list[HandIn]) -> list[HandIn]:
    """In the order of the key. One who sent only a classmate's file gets a row too, for the teacher to fill."""
    students = {student.code: student for student in key.students}
    files: dict[str, list[HandIn]] = defaultdict(list)
    for each in returned:
        files[each.code].append(each)
    counts = Counter(each.code for each in returned)
    rows: dict[str, list[HandIn]] = {code: [] for code in students}
    disputed = []
    for each in returned:
        twins = [str(other.path) for other in files[each.code] if other is not each][:_MOST_FILES_NAMED]
        flags = [Flag("same_variant", ", ".join(twins))] * bool(twins) + each.flags
        senders = each.senders or _signers(names, each) * (counts[each.code] == 1)
        if senders or each.lenders or any(flag.kind == "not_the_hand_out" for flag in flags):
            disputed.append((replace(each, flags=flags), senders))
        else:
            rows[each.code].append(replace(each, flags=flags))
    have_their_own = {code for code, own in rows.items() if own}
    for each, senders in disputed:
        owner, called = key.called(students[each.code]), [key.called(students[code]) for code in senders]
        sent_by, file_of = [Flag("sent_by", ", ".join(called))] * bool(senders), Flag("sent_file_of", owner)
        if each.code in have_their_own:
            rows[each.code][0].flags.extend(sent_by)
        rows[each.code].append(_waiting(each, sent_by + each.flags))
        for code in senders:
            if code in have_their_own:
                rows[code][0].flags.append(file_of)
            else:
                rows[code].append(_waiting(replace(each, student=students[code].name, code=code), [file_of]))
    for each, _ in disputed:
        for row in (row for code in dict.fromkeys(each.lenders) for row in rows[code][:1]):
            row.flags.append(Flag("lent_to", key.called(students[each.code])))
    return [row for own in rows.values() for row in own]


def _signers(names: Names, hand_in: HandIn) -> list[str]:
    """The classmates whose name was typed into it. Where the owner sent no other file, they may have sent this one."""
    signatures = (flag.about for flag in hand_in.flags if flag.kind == "other_name")
    return [code for text in signatures for code in names.others_in(text, hand_in.code)]


def _waiting(hand_in: HandIn, flags: list[Flag]) -> HandIn:
    marks = [
        mark
        if mark.status in ("empty", "review")
        else replace(mark, status="review", points=None, reason=f"it would earn {mark.points:g}, but whose is it?")
        for mark in hand_in.marks
    ]
    return replace(hand_in, marks=marks, flags=[*flags, Flag("waiting", f"{hand_in.points:g}")])
