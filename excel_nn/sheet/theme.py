"""The one look of every workbook. Hues are Okabe and Ito's, darkened where they carry text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

FONT = "Calibri"
ROW_PIXELS = 22
POINTS_PER_PIXEL = 0.75
SCREEN_PIXELS = 1290

INK = "1F2933"
MUTED = "52606D"
RULE = "CBD2D9"
FAINT = "E4E7EB"
WHITE = "FFFFFF"
NAVY = "12436D"
BLUE = "0072B2"
ORANGE = "E69F00"
GOLD = "F7D774"
RUST = "A84300"
GREEN = "009E73"

# One colour, tint and marker for each class, so that no meaning rests on colour alone.
CLASS_COLOURS = (BLUE, ORANGE, GREEN, "CC79A7", "56B4E9", "D55E00")
CLASS_TINTS = ("BBDCF0", "FBDFA3", "B5E6D6", "EFD0E1", "E0F1FB", "F5C6A5")
CLASS_MARKERS = ("circle", "square", "triangle", "diamond", "circle")


@dataclass(frozen=True)
class Look:
    colour: str = INK
    fill: str = ""
    border: str = ""
    size: int = 12
    bold: bool = False
    align: Literal["left", "center", "right"] = "center"
    wrap: bool = False
    format: str = "General"
    width: int = 64  # The least that its column needs, in pixels.
    words: bool = False  # A formula here gives text, and its column must fit the longest.
    rounds_to_fit: bool = False

    @property
    def indent(self) -> int:
        """Text keeps clear of the edge of its tint."""
        return int(self.align == "left" and bool(self.fill))

    @property
    def shrinks_to_fit(self) -> bool:
        """A fixed format would show ### for a large number; General drops digits by itself."""
        return self.format != "General" or self.rounds_to_fit

    def as_style(self) -> "Look":
        """Without what only the layout needs."""
        fill = "" if self.fill == WHITE and not self.indent else self.fill
        return replace(self, fill=fill, width=0, words=False, rounds_to_fit=self.shrinks_to_fit)

    def digits(self, count: int) -> "Look":
        return replace(self, format=f"{0:.{count}f}", width=max(self.width, 36 + 9 * count))

    def for_sizes(self, sizes: Sequence[float]) -> "Look":
        """Enough digits to tell such numbers apart, and enough room for the largest."""
        largest = max(map(abs, sizes))
        count = 3 - math.floor(math.log10(max(sizes) - min(sizes) or largest or 1))
        if count > 8:
            return replace(self, format="0.000E+00", width=90)
        look = self.digits(max(0, count))
        return replace(look, width=max(look.width, 20 + 9 * len(f"{largest:.{max(0, count)}f}")))

    def any_size(self, width: int) -> "Look":
        """For numbers of unknown size: `Book.round_display` can then choose their digits."""
        return replace(self, format="General", width=width, rounds_to_fit=True)

    def formatted_like(self, other: "Look") -> "Look":
        return self if self.format == other.format else replace(self, format=other.format, width=other.width)

    def percent(self, digits: int = 1) -> "Look":
        return replace(self, format=f"{0:.{digits}f}%")

    def for_words(self) -> "Look":
        return replace(self, words=True)


class Shading(NamedTuple):
    """Tints for a heat map, each light enough for dark digits. With a `middle`, that is the tint of 0."""

    low: str
    high: str
    middle: str = ""


SIZES = Shading(WHITE, "6DB3DE")
ACTIVITY = Shading("F0ECF8", "8E70C4")
SIGNS = Shading("6DB3DE", "F2B441", WHITE)

NUMBER = Look(border=RULE)
INPUT = Look(fill="FFF4C2", border="C9A227", bold=True)
BLANK = Look(fill="DDF3EA", border=GREEN, bold=True, format="0.000", width=96)
RESULT = Look(colour=NAVY, fill="DCEDF8", border=BLUE, bold=True)
ANSWER = replace(RESULT, colour=WHITE, fill=NAVY, border=NAVY, words=True)
CORRECTION = Look(colour=RUST, fill="FDEEE0", border=RULE)
HEADER = Look(fill=FAINT, border=RULE, bold=True, size=11, width=40, words=True)
LABEL = Look(align="left", size=11, width=40, words=True)
ASIDE = replace(LABEL, colour=MUTED, size=10)
LINK = replace(LABEL, colour=BLUE, bold=True)
BESIDE = replace(ASIDE, align="right")
INDEX = Look(colour=MUTED, border=RULE, size=11, width=48)
SIGN = Look(colour=MUTED, width=28)
# With no format of its own, LibreOffice may give a cell that of the shares behind it.
TILE = Look(format="0", size=9, width=22, border=WHITE)
OVERFLOW = Look(colour=MUTED, size=10, align="left", width=0, words=True)  # Runs on over the empty cells beside it.
UNSEEN = Look(colour=WHITE, format=";;;", width=0)

TITLE = Look(colour=WHITE, fill=NAVY, size=22, bold=True, align="left")
HEADING = Look(colour=NAVY, size=13, bold=True, align="left", wrap=True)
BODY = Look(align="left", wrap=True)
NOTE = Look(colour=MUTED, size=11, align="left", wrap=True)
PROMPT = Look(size=11, fill="F3F5F7", align="left", wrap=True)
VERDICT = replace(RESULT, align="left", wrap=True, border="")

# Looks that a highlight lays over a cell.
BAD = Look(colour="8A1C00", fill="FBDDD3", bold=True)
GOOD = Look(colour="00503A", fill="B5E6D6", bold=True)
VEIL = Look(colour=FAINT, fill=FAINT)
STANDOUT = Look(colour=WHITE, fill=INK, bold=True)
