"""Dates as spreadsheets count them."""

from datetime import datetime, timedelta

_DAY_ZERO = datetime(1899, 12, 30)
_DAY = timedelta(days=1)


def day_number(moment: datetime) -> float:
    return (moment.replace(tzinfo=None) - _DAY_ZERO) / _DAY


def moment(days: float) -> datetime:
    """To the nearest second."""
    return _DAY_ZERO + timedelta(seconds=round(days * _DAY.total_seconds()))
