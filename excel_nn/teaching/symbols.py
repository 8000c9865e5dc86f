"""Symbols for captions and hints."""

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def indexed(letter: str, number: int) -> str:
    """As x₁. A pupil who retypes x1 into a formula gets the cell X1."""
    return letter + str(number).translate(_SUBSCRIPTS)


def circled(number: int) -> str:
    """As ③, up to 20."""
    return chr(ord("①") + number - 1)
