"""Dates as programs write them. A page that has only these needs none of the words for dates."""

import re
from datetime import UTC, datetime

from feedscrape.dates.written import Written
from feedscrape.model import DAY_SECONDS
from feedscrape.text import lazy_regex

# In `2024-03-05 10:00-12:00` the last part is an end, and not an offset.
_ISO = lazy_regex(r"\d{4}-\d\d-\d\d(?:$|T| \d\d:\d\d(?:$|:))|\d{8}T")


def machine_date(text: str) -> Written | None:
    """ISO 8601, or Unix seconds or milliseconds from 1980 to 2100."""
    if text.startswith("/Date("):  # as ASP.NET writes JSON
        text = re.sub(r"/Date\((\d+).*", r"\1", text)
    if not text[:4].isdigit():
        return None
    if _ISO.match(text):
        try:
            exact = datetime.fromisoformat(text)
        except ValueError:
            return None
        if 1600 <= exact.year <= 2200:
            return Written(0, len(text), exact, precision=DAY_SECONDS if len(text) == 10 else 0)
    if unix := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", text):
        seconds = int(unix[1])
        if 315_532_800 < seconds < 4_102_444_800:
            return Written(0, len(text), datetime.fromtimestamp(seconds, UTC))
    return None
