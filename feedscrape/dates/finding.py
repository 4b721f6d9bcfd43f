"""Finds the date in a text. Nothing is made a date unless it has the shape of one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from feedscrape.dates.clock import clock_near, only_clock
from feedscrape.dates.numeric import numeric_dates
from feedscrape.dates.relative import find_relative, shorthand
from feedscrape.dates.vocabulary import MAJOR_LANGUAGES, MONTHS, Vocabulary
from feedscrape.dates.worded import UNTIL, worded_dates
from feedscrape.dates.written import CERTAIN, DAY_SECONDS, Clock, Day, Written, on_day, with_year

_LONGEST_TEXT = 1000
_PLAIN_MARKS = str.maketrans("İ‐‑‒–—−", "i------")
_MAYBE_FOREIGN = r"\d\.? (?:de )?[^\W\d]{3,}\.?,? (?:de )?\d{4}|(?:[^\W\d]{2}\.?|月) \d\d?,? \d{4}"


def find_date(text: str, words: Vocabulary, formats: Sequence[str] = ()) -> Written | None:
    """A full date anywhere in the text comes before a relative one, and that before one with no year."""
    if formats and (formatted := _formatted(text, words, formats)):
        return formatted
    if exact := _machine_form(text):
        return exact
    text = text[:_LONGEST_TEXT].translate(_PLAIN_MARKS).lower()
    found = [*numeric_dates(text), *worded_dates(text, words)] if re.search(r"\d", text) else []
    if all(date.lacks_year for date in found) and re.search(_MAYBE_FOREIGN, text):
        found += (date for date in worded_dates(text, MAJOR_LANGUAGES) if not date.lacks_year)
    found.sort(key=lambda date: date.start)
    date = _first_full(found, text) or find_relative(text, words) or next(iter(found), None)
    if not date:
        return None
    if date.ago is not None and date.precision != DAY_SECONDS:
        return date
    clock, start, end = clock_near(text, date.start, date.end)
    date = date._replace(clock=clock, start=start, end=end)
    if clock and date.lacks_year and (year := re.match(r",? (\d{4})\b", text[end:])):  # as C's asctime writes
        return with_year(date, int(year[1]))._replace(end=end + year.end())
    return date


def find_bare_date(text: str, words: Vocabulary) -> Written | None:
    """Forms that count only as the whole of a value that is known to be a date: `14:05`, `3h`, `05/03`."""
    text = text.lower()
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        return on_day(0, 8, {CERTAIN: (int(text[:4]), int(text[4:6]), int(text[6:]))})
    if clock := only_clock(text):
        return Written(0, len(text), ago=0, clock=clock)
    if words.writes_day_first and re.fullmatch(r"\d\d?\.\d\d?\.\d\d", text):
        return next(numeric_dates(text, short_dotted=True), None)
    if text != "24/7" and (pair := re.fullmatch(r"(\d\d?)([/-]|\.(?=\d+\.))(\d\d?)\.?(?: (.*))?", text)):
        first, second = int(pair[1]), int(pair[3])
        days: dict[str, Day] = {"DMY": (None, second, first), "MDY": (None, first, second)}
        date = on_day(0, len(text), days | {"YMD": days["MDY"]})
        clock = only_clock(pair[4] or "")
        return date._replace(clock=clock) if date and (clock or not pair[4]) else None
    if (month := re.fullmatch(r"(\D+?)\.?,? (\d{4})", text)) and words.months.get(month[1]):
        return on_day(0, len(text), {CERTAIN: (int(month[2]), words.months[month[1]], 1)})
    return shorthand(text)


def _first_full(found: list[Written], text: str) -> Written | None:
    """A range gives its first day, in the year that only its last day states."""
    full = next((date for date in found if not date.lacks_year), None)
    if not full:
        return None
    for opening in found:
        gap = text[opening.end : full.start]
        if opening.lacks_year and opening.end < full.start and re.fullmatch(rf"{UNTIL}(?:\w{{2,9}},? )?", gap):
            (year, *last), (_, *first) = next(iter(full.days.values())), next(iter(opening.days.values()))
            return with_year(opening, (year or 0) - (first > last))._replace(end=full.end)
    return full


def _machine_form(text: str) -> Written | None:
    """ISO 8601, or Unix seconds or milliseconds from 1980 to 2100."""
    if text.startswith("/Date("):  # as ASP.NET writes JSON
        text = re.sub(r"/Date\((\d+).*", r"\1", text)
    if not text[:4].isdigit():
        return None
    # In `2024-03-05 10:00-12:00` the last part is an end, and not an offset.
    is_iso = text[4:8:3] == "--" and (len(text) == 10 or text[10:11] == "T" or text[10:17:6] in (" ", " :"))
    if is_iso or text[8:9] == "T":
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


def _formatted(text: str, words: Vocabulary, formats: Sequence[str]) -> Written | None:
    """By strptime, on any run of words in the text, with month names put into English for it."""
    for pattern in formats:
        plain = text
        if "%b" in pattern.lower():
            plain = _in_english(text, words, short="%b" in pattern)
        tokens, count = plain.split()[:60], len(pattern.split())
        has_year = bool(re.search("%[YyGcx]", pattern))
        for part in (plain, *(" ".join(tokens[n : n + count]).strip("(),;") for n in range(len(tokens)))):
            with suppress(ValueError):
                # A leap year is lent to a date without one, so that 29 February passes.
                read = datetime.strptime(*((part, pattern) if has_year else (f"{part} 2000", f"{pattern} %Y")))
                clock = Clock(read.hour, read.minute, read.second, f"{read:%z}")
                date = on_day(0, len(text), {CERTAIN: (read.year if has_year else None, read.month, read.day)})
                return date and date._replace(clock=clock if re.search("%[HIcX]", pattern) else None)
    return None


def _in_english(text: str, words: Vocabulary, *, short: bool) -> str:
    return words.month_name.sub(lambda name: MONTHS[words.months[name[0]] - 1][: 3 if short else None], text.lower())
