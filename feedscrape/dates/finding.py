"""Finds the date in a text. Nothing is made a date unless it has the shape of one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from feedscrape.dates.clock import first_time, time_near
from feedscrape.dates.lexicon import plain
from feedscrape.dates.numeric import numeric_dates
from feedscrape.dates.vocabulary import Vocabulary, foreign_months
from feedscrape.dates.worded import UNTIL, worded_dates
from feedscrape.dates.words import MONTHS
from feedscrape.dates.written import CERTAIN, Clock, Day, Written, full_year, on_day, with_year
from feedscrape.dates.zones import zone_at
from feedscrape.model import DAY_SECONDS
from feedscrape.text import lazy_regex

_LONGEST_TEXT, _LONGEST_BARE_DATE = 1000, 80
_DIGIT, _LETTER = lazy_regex(r"\d"), lazy_regex(r"[^\W\d]")
_MAYBE_FOREIGN = lazy_regex(
    r"\d\S{0,3}[ /-](?:de )?[^\W\d]{3,}\.?,?[ /-](?:del? )?\d{4}|(?:[^\W\d]{2}\.?|月) \d\d?,? \d{4}"
    r"|\d{4}\. [^\W\d]{3,}\.? \d|\d (?:tháng|thg) "
)
_PAIR = lazy_regex(r"(?<![\d:.])(\d\d?)([/-]|\. ?(?=\d\d?\.(?!\d))|\.(?=\d\d,? \D{0,3}\d\d?:))(\d\d?)(?![\d:])\.?")
_KOREAN_WORD = lazy_regex(r"[전후](?!에)[^\W\d]")
_SHORTEST_WEEKDAY = 5  # letters; a shorter name may be another word, as in "The Sun"


def find_date(text: str, words: Vocabulary, *, future: bool) -> Written | None:
    """A full date anywhere in the text comes before a relative one, and a counted one before one with no year."""
    text = plain(text[:_LONGEST_TEXT])
    lower = text.lower()
    found = _calendar_dates(lower, words) if _DIGIT.search(lower) else []
    date = _first_full(found, lower) or _relative(lower, words, future=future)
    if found and (not date or _is_only_a_word(date, lower)):
        date = _first_yearless(found, lower, words)
    if not date or (date.ago is not None and date.precision != DAY_SECONDS):
        return date
    return _completed(date, text, lower, words)


def find_bare_date(text: str, words: Vocabulary) -> Written | None:
    """Forms that count only as the whole of a value that is known to be a date: `14:05`, `Monday`, `3h`, `05/03`."""
    from feedscrape.dates.relative import shorthand

    if len(text) > _LONGEST_BARE_DATE:
        return None
    text = plain(text)
    lower = text.lower()
    has_figures = bool(_DIGIT.search(lower))
    if has_figures and (date := _run_together(text) or shorthand(lower, words) or _month_alone(lower, words)):
        return date
    weekdays = words.weekdays.find_all(lower) if _LETTER.search(lower) else []
    candidates = _bare_figures(lower, words) if has_figures else []
    if len(weekdays) == 1:
        start, end, weekday = weekdays[0]
        if has_figures or end - start >= _SHORTEST_WEEKDAY or not lower.isascii():
            candidates.append(Written(start, end, ago=0, precision=DAY_SECONDS, weekday=weekday))
    for candidate in candidates:
        date = _completed(candidate, text, lower, words)
        if date and words.are_fillers(f"{text[: date.start]} {text[date.end :]}"):
            return date._replace(start=0, end=len(text))
    return _time_alone(text, lower, words) if has_figures and not weekdays else None


def _run_together(text: str) -> Written | None:
    """`20240305`, or `20240305 143000`."""
    if not (digits := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)(?: ?([01]\d|2[0-3])([0-5]\d)([0-5]\d))?", text)):
        return None
    date = on_day(0, len(text), {CERTAIN: (int(digits[1]), int(digits[2]), int(digits[3]))})
    clock = Clock(int(digits[4]), int(digits[5]), int(digits[6]), "") if digits[4] else None
    return date and date._replace(clock=clock)


def _bare_figures(lower: str, words: Vocabulary) -> list[Written]:
    """`5.3.24` or `05/03`."""
    days = numeric_dates(lower, words.language, short_dotted=True)
    if days and words.usual_order != "DMY":
        return []
    if lower != "24/7" and (pair := _PAIR.search(lower)):
        first, second = int(pair[1]), int(pair[3])
        readings: dict[str, Day] = {"DMY": (None, second, first), "MDY": (None, first, second)}
        if day := on_day(pair.start(), pair.end(), readings | {"YMD": readings["MDY"]}):
            days.append(day)
    return days


def _time_alone(text: str, lower: str, words: Vocabulary) -> Written | None:
    try:
        time = first_time(text, lower, words)
    except LookupError:
        return None
    is_decimal = re.fullmatch(r"[\d.]+", text)  # `12.50`
    if time and not is_decimal and words.are_fillers(f"{text[: time.start]} {text[time.end :]}"):
        return Written(0, len(text), ago=0, clock=time.clock)
    return None


def _month_alone(lower: str, words: Vocabulary) -> Written | None:
    """`March 2024` or `2024年3月`, as its first day."""
    if named := re.fullmatch(r"(\D+?)\.?,? (?:de )?(\d{4})", lower):
        year, month = named[2], words.months.meanings.get(named[1])
    elif figures := re.fullmatch(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월]", lower):
        year, month = figures[1], int(figures[2])
    else:
        return None
    return on_day(0, len(lower), {CERTAIN: (full_year(year), month, 1)}) if month else None


def _calendar_dates(lower: str, words: Vocabulary) -> list[Written]:
    found = numeric_dates(lower, words.language)
    if len(found) == 1 and not found[0].lacks_year and not _DIGIT.search(lower, 0, found[0].start):
        return found
    found += worded_dates(lower, words.months, words.language)
    if all(date.lacks_year for date in found) and _MAYBE_FOREIGN.search(lower):
        found += (date for date in worded_dates(lower, foreign_months(), words.language) if not date.lacks_year)
    return sorted(found, key=lambda date: date.start)


def _relative(lower: str, words: Vocabulary, *, future: bool) -> Written | None:
    """Outside a list of events, `in 5 minutes` is a duration."""
    if not future and not words.may_tell_of_past(lower):
        return None
    from feedscrape.dates.relative import find_relative

    date = find_relative(lower, words)
    return date if date and (future or (date.ago or 0) >= 0) and not _runs_on(date, lower) else None


def _runs_on(date: Written, lower: str) -> bool:
    """Korean's `전` also starts words such as `전문`. At a text's first figure, it is an age with no space after it."""
    return bool(_KOREAN_WORD.match(lower, date.end - 1) and _DIGIT.search(lower, 0, date.start))


def _is_only_a_word(date: Written, lower: str) -> bool:
    """As in `USA Today, March 10`."""
    return date.ago is not None and date.precision >= DAY_SECONDS and not _DIGIT.search(lower, date.start, date.end)


def _first_yearless(found: list[Written], lower: str, words: Vocabulary) -> Written:
    """In Spanish, the `mar` of `mar 5 abr` is Tuesday."""
    overlap = len(found) > 1 and found[0].start < found[1].start < found[0].end
    if overlap and words.weekdays.after(lower, found[0].start):
        return found[1]
    return found[0]


def _completed(date: Written, text: str, lower: str, words: Vocabulary) -> Written | None:
    """With the time, zone and weekday beside it. A time in a zone that is not known makes it no date."""
    if date.lacks_year and _LETTER.search(lower):
        date = date._replace(weekday=_weekday_beside(date, lower, words))
    try:
        if time := time_near(text, lower, date.start, date.end, words):
            clock, start, end = time.clock, min(time.start, date.start), max(time.end, date.end)
            if date.lacks_year and (year := re.match(r",? (\d{4})\b", lower[end:])):  # as C's asctime writes
                date, end = with_year(date, int(year[1])), end + year.end()
            if not clock.zone and end > time.end and (zone := zone_at(text, lower, end)):
                clock, end = clock._replace(zone=zone[0]), zone[1]
            date = date._replace(clock=clock, start=start, end=end)
    except LookupError:
        return None
    return date


def _weekday_beside(date: Written, lower: str, words: Vocabulary) -> int | None:
    """The weekday that leads up to the date, or ends it."""
    for start, end, weekday in words.weekdays.find_all(lower):
        is_sure = end - start >= _SHORTEST_WEEKDAY
        if end <= date.start:
            is_beside = words.are_fillers(lower[end : date.start])
            if is_beside and (is_sure or _opens_a_phrase(lower[:start], words)):
                return weekday
        elif start >= date.end:
            is_beside = not lower[date.end : start].strip(" ,.(")
            if is_beside and not re.match(r"'| ?[a-zа-я]", lower[end:]):
                return weekday
    return None


def _opens_a_phrase(before: str, words: Vocabulary) -> bool:
    phrase = re.split("[|·•:(-]", before)[-1]
    return words.are_fillers(phrase) and not phrase.endswith("the ")


def _first_full(found: list[Written], text: str) -> Written | None:
    """A range gives its first day, in the year that only its last day states."""
    full = next((date for date in found if not date.lacks_year), None)
    if not full or len(found) == 1:
        return full
    for opening in found:
        gap = text[opening.end : full.start]
        if opening.lacks_year and opening.end < full.start and re.fullmatch(rf"{UNTIL}(?:\w{{2,9}}\.?,? )?", gap):
            (year, *last), (_, *first) = next(iter(full.days.values())), next(iter(opening.days.values()))
            return with_year(opening, (year or 0) - (first > last))._replace(end=full.end)
    return full


def find_formatted(text: str, words: Vocabulary, formats: Sequence[str]) -> Written | None:
    """By strptime, on any run of words in the text, with month names put into English for it."""
    for pattern in formats:
        english = text
        if "%b" in pattern.lower():
            english = _in_english(text, words, short="%b" in pattern)
        tokens, count = english.split()[:60], len(pattern.split())
        has_year = bool(re.search("%[YyGcx]", pattern))
        for part in (english, *(" ".join(tokens[n : n + count]).strip("(),;") for n in range(len(tokens)))):
            with suppress(ValueError):
                # A leap year is lent to a date without one, so that 29 February passes.
                read = datetime.strptime(*((part, pattern) if has_year else (f"{part} 2000", f"{pattern} %Y")))
                clock = Clock(read.hour, read.minute, read.second, f"{read:%z}")
                date = on_day(0, len(text), {CERTAIN: (read.year if has_year else None, read.month, read.day)})
                return date and date._replace(clock=clock if re.search("%[HIcX]", pattern) else None)
    return None


def _in_english(text: str, words: Vocabulary, *, short: bool) -> str:
    lower, names = plain(text).lower(), MONTHS["en"].split(", ")
    for start, end, month in reversed(words.months.find_all(lower)):
        text = text[:start] + names[month - 1][: 3 if short else None] + text[end:]
    return text
