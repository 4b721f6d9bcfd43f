"""Dates as spreadsheets store them: a count of days, with the time of day as its fraction."""

import re
from datetime import datetime, timedelta

from feedscrape.model import DAY_SECONDS

_EPOCH = datetime(1899, 12, 30)  # as Excel, LibreOffice and Google Sheets count
_PLAUSIBLE_DAYS = range(18_264, 73_051)  # 1950 to 2099, so that a year or a small count is no date


def from_serial(text: str) -> str:
    """`45356` as `2024-03-05`, `45356.5` as `2024-03-05T12:00:00`, and anything else as ""."""
    serial = re.fullmatch(r"([0-9]{5})(?:[.,]([0-9]+))?", text.strip())
    if not serial or int(serial[1]) not in _PLAUSIBLE_DAYS:
        return ""
    seconds = round(float(f"0.{serial[2] or 0}") * DAY_SECONDS)
    moment = _EPOCH + timedelta(days=int(serial[1]), seconds=seconds)
    return moment.isoformat() if seconds else moment.date().isoformat()
