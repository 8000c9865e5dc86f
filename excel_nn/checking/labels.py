"""Telling a label that was reworded from one that took another's place."""

import unicodedata
from collections.abc import Collection
from functools import lru_cache


@lru_cache(maxsize=4096)
def _as_read(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_anothers(now: object, own: object, labels: Collection[object]) -> bool:
    """Letter case and spaces do not count, except between labels that differ in nothing else, such as x and X."""
    if now == own or now in labels:
        return now != own
    if not isinstance(now, str) or (isinstance(own, str) and _as_read(now) == _as_read(own)):
        return False
    return any(isinstance(label, str) and _as_read(label) == _as_read(now) for label in labels)
