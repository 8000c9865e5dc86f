"""How much room text needs, so that no language is clipped. The estimates err on the wide side."""

from functools import cache

from excel_nn.sheet.filling import Member
from excel_nn.sheet.formula import Call, Cell, Cells, Operand, Operation
from excel_nn.sheet.theme import Look

_NARROW = frozenset(".,:;!'|()[]·-iljtfrIі")
_WIDE = frozenset("mwMWжмшщюыфЖМШЩЮЫФ%—→№")
_PADDING = 12


@cache
def _ems(character: str) -> float:
    if character == " ":
        return 0.23
    if character in _NARROW:
        return 0.29
    if character in _WIDE:
        return 0.82
    if character >= "\u2500":
        return 1.0
    return 0.63 if character.isupper() else 0.51


def _pixels(text: str, look: Look) -> float:
    return sum(map(_ems, text)) * look.size * 4 / 3 * (1.05 if look.bold else 1)


def text_width(text: str, look: Look) -> int:
    return round(max(_pixels(line, look) for line in text.split("\n"))) + _PADDING


def number_width(value: float, look: Look) -> int:
    """A fixed format has its width already."""
    if look.format != "General" or look.rounds_to_fit:
        return 0
    return round(len(f"{value:.10g}") * 0.7 * look.size) + _PADDING


def line_count(text: str, look: Look, width: int) -> int:
    lines = 0
    for paragraph in text.split("\n"):
        lines, used = lines + 1, 0.0
        for word in paragraph.split(" "):
            size = _pixels(word + " ", look)
            if used and used + size > width - _PADDING * (1 + look.indent):
                lines, used = lines + 1, 0.0
            used += size
    return lines


def longest_text(content: Operand | None) -> str:
    """The longest text that a formula can give, with a few digits standing for any number."""
    if isinstance(content, str):
        return content
    if isinstance(content, Cell):
        return longest_text(content.content) if content.look.words or content.look.wrap else "00000"
    if isinstance(content, Cells):
        return max(map(longest_text, content), key=len)
    if isinstance(content, Operation) and content.sign == "&":
        text = ""
        while isinstance(content, Operation) and content.sign == "&":
            text, content = longest_text(content.right) + text, content.left
        return longest_text(content) + text
    if isinstance(content, Member):
        return longest_text(content.formula)
    if isinstance(content, Call) and content.function in ("IF", "CHOOSE"):
        return max(map(longest_text, content.arguments[1:]), key=len)
    if isinstance(content, Call) and content.function in ("INDEX", "OFFSET"):
        return longest_text(content.arguments[0])
    return f"{content:.10g}" if isinstance(content, float | int) else "00000"
