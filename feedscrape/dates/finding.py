"""Finds the date in a text. Nothing is made a date unless it has the shape of one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from feedscrape.dates.clock import clock_near, only_clock
from feedscrape.dates.relative import find_relative, shorthand
from feedscrape.dates.vocabulary import MAJOR_LANGUAGES, MONTHS, Vocabulary
from feedscrape.dates.written import CERTAIN, Clock, Day, Written, full_year, is_day

DAY_SECONDS = 86_400
_LONGEST_TEXT = 1000
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}

_NOT_A_VERSION = r"(?<![\da-z])(?<!\d[.-])(?<!version )(?<!ver\. )"
_YEAR_FIRST = rf"{_NOT_A_VERSION}(\d{{4}})(?: ?([-/.／]) ?(\d\d?) ?\2 ?(\d\d?)(?!\.?\d))"
_YEAR_LAST = rf"{_NOT_A_VERSION}(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{{4}}|\d\d)(?![./-]?\d)(?![a-z%])"
_EAST_ASIAN = (
    rf"(?<!\d)(?:({'|'.join(_ERAS)})? ?(\d{{1,4}}|元) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日일号號]"
)
_DAY = r"(\d\d?)(?:st|nd|rd|th|er|re|º|°|\.|:e|-?го|-?е)?"
_DAY_BEFORE = rf"(?<![\d:.$€£#])(?:(\d\d?)\.? ?[–-] ?)?{_DAY}(?: de| of| d[’'])?[ ,/-]{{0,3}}$"
_DAY_AFTER = rf"\.?[ ,/-]{{0,3}}(?:the )?{_DAY}(?![\d:%a-z])(?: ?[–-] ?\d\d?(?:st|nd|rd|th)?(?![\d:]))?"
_YEAR_AFTER = r"\.?(?:[ ,/·|-]{0,3}(?:del? |of |năm |พ\.ศ\. )?(\d{4})|(?:-|/|,? ['’])(\d\d)| (\d\d)(?= \d\d:|$))(?![\d:])"
_YEAR_BEFORE = r"(?<!\d)(\d{4})(?:\.| ?年| m\.)?[ ,/-]{0,2}$"
_MAYBE_FOREIGN = r"\d\.? (?:de )?[^\W\d]{3,}\.?,? (?:de )?\d{4}|[^\W\d]{2}\.? \d\d?,? \d{4}|[月] \d\d?, \d{4}"


def find_date(text: str, words: Vocabulary, formats: Sequence[str] = ()) -> Written | None:
    """A full date anywhere in the text comes before a relative one, and that before one with no year."""
    if formats and (formatted := _formatted(text, words, formats)):
        return formatted
    if exact := _machine_form(text):
        return exact
    text = text[:_LONGEST_TEXT].replace("İ", "i").lower()
    found = [*_numeric(text), *_worded(text, words)] if re.search(r"\d", text) else []
    if all(date.lacks_year for date in found) and re.search(_MAYBE_FOREIGN, text):
        found += (date for date in _worded(text, MAJOR_LANGUAGES) if not date.lacks_year)
    found.sort(key=lambda date: date.start)
    date = _first_full(found, text) or find_relative(text, words) or next(iter(found), None)
    if not date:
        return None
    if date.ago is not None and date.precision != DAY_SECONDS:
        return date
    clock, start, end = clock_near(text, date.start, date.end)
    date = date._replace(clock=clock, start=start, end=end)
    if clock and date.lacks_year and (year := re.match(r" (\d{4})\b", text[end:])):  # as C's asctime writes
        return with_year(date, int(year[1]))._replace(end=end + year.end())
    return date


def find_bare_date(text: str, words: Vocabulary) -> Written | None:
    """Forms that count only as the whole of a value that is known to be a date: `14:05`, `3h`, `05/03`."""
    text = text.lower()
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        return _day(0, 8, {CERTAIN: (int(text[:4]), int(text[4:6]), int(text[6:]))})
    if clock := only_clock(text):
        return Written(0, len(text), ago=0, clock=clock)
    if pair := re.fullmatch(r"(\d\d?)([/-]|\.(?=\d+\.))(\d\d?)\.?(?: (.*))?", text):
        first, second = int(pair[1]), int(pair[3])
        days: dict[str, Day] = {"DMY": (None, second, first), "MDY": (None, first, second)}
        date = _day(0, len(text), days | {"YMD": days["MDY"]})
        clock = only_clock(pair[4] or "")
        return date._replace(clock=clock) if date and (clock or not pair[4]) else None
    if (month := re.fullmatch(r"(\D+?)\.?,? (\d{4})", text)) and words.months.get(month[1]):
        return _day(0, len(text), {CERTAIN: (int(month[2]), words.months[month[1]], 1)})
    return shorthand(text)


def with_year(date: Written, year: int) -> Written:
    days = {order: (year, month, day) for order, (_, month, day) in date.days.items()}
    return date._replace(days={order: day for order, day in days.items() if is_day(*day)})


def _first_full(found: list[Written], text: str) -> Written | None:
    for index, date in enumerate(found):
        if not date.lacks_year:
            opening = found[index - 1] if index else None
            if opening and text[opening.end : date.start].strip() in ("-", "–", "—", "to", "bis", "au"):
                (year, *last), (_, *first) = next(iter(date.days.values())), next(iter(opening.days.values()))
                return with_year(opening, (year or 0) - (first > last))._replace(end=date.end)
            return date
    return None


def _machine_form(text: str) -> Written | None:
    """ISO 8601, or Unix seconds or milliseconds from 1980 to 2100."""
    if not text[:4].isdigit():
        return None
    if (len(text) >= 10 and text[4] == text[7] == "-" and text[10:11] in "T ") or text[8:9] == "T":
        try:
            exact = datetime.fromisoformat(text)
        except ValueError:
            return None
        if 1000 <= exact.year <= 2200:
            return Written(0, len(text), exact, precision=DAY_SECONDS if len(text) == 10 else 0)
    if unix := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", text):
        seconds = int(unix[1])
        if 315_532_800 < seconds < 4_102_444_800:
            return Written(0, len(text), datetime.fromtimestamp(seconds, UTC))
    return None


def _day(start: int, end: int, readings: dict[str, Day]) -> Written | None:
    days = {order: day for order, day in readings.items() if is_day(*day)}
    return Written(start, end, days=days, precision=DAY_SECONDS) if days else None


def _numeric(text: str) -> Iterator[Written]:
    found = [
        _day(*match.span(), {CERTAIN: (full_year(match[1]), int(match[3]), int(match[4]))})
        for match in re.finditer(_YEAR_FIRST, text)
    ]
    for match in re.finditer(_YEAR_LAST, text):
        first, mark, second, last = match.groups()
        if len(last) == 2 and mark == "." and len(first + second) < 4:
            continue  # 2.1.13 is more often a version
        year = full_year(last)
        days: dict[str, Day] = {
            "DMY": (year, int(second), int(first)),
            "MDY": (year, int(first), int(second)),
        }
        if len(last) == len(first) == 2:
            days["YMD"] = (full_year(first), int(second), int(last))
        found.append(_day(*match.span(), days))
    if "月" in text or "월" in text:
        for match in re.finditer(_EAST_ASIAN, text):
            era, digits = match[1], (match[2] or "").replace("元", "1")
            offset = _ERAS[era] if era else 1911 if len(digits) == 3 else 0
            known = offset + int(digits) if offset else full_year(digits) if digits else None
            found.append(_day(*match.span(), {CERTAIN: (known, int(match[3]), int(match[4]))}))
    return filter(None, found)


def _worded(text: str, words: Vocabulary) -> Iterator[Written]:
    for name in words.month_name.finditer(text):
        start, end = name.span()
        head = text[max(start - 16, 0) : start]
        numbered = (
            name[0][0].isdigit() and head[-1:].isdigit(),
            name[0][-1].isdigit() and text[end : end + 1].isdigit(),
        )
        if not (month := words.months[name[0]]) or any(numbered):
            continue
        readings = []
        if after := re.compile(_DAY_AFTER).match(text, end):
            readings.append((start, after.end(), after[1]))
        if before := re.search(_DAY_BEFORE, head):
            day = before[1] if before[1] and int(before[1]) < int(before[2]) else before[2]
            readings.insert(0, (start - len(before[0]), end, day))
        for first, last, day in readings:
            digits = ""
            if year := re.compile(_YEAR_AFTER).match(text, last):
                digits, last = "".join(year.groups("")), year.end()
            elif first == start and (year := re.search(_YEAR_BEFORE, head)):
                digits, first = year[1], start - len(year[0])
            elif name[0] in ("may", "march") and re.match(r" (?:be|have|not|also|contain)\b", text[last:]):
                continue
            if date := _day(first, last, {CERTAIN: (full_year(digits) if digits else None, month, int(day))}):
                yield date
                if digits:
                    break


def _formatted(text: str, words: Vocabulary, formats: Sequence[str]) -> Written | None:
    """By strptime, on any run of words in the text, with month names put into English for it."""
    for pattern in formats:
        plain = text
        if "%b" in pattern.lower():
            width = 3 if "%b" in pattern else None
            names = {name: MONTHS[number - 1][:width] for name, number in words.months.items()}
            plain = words.month_name.sub(lambda name, names=names: names[name[0]], text.lower())  # type: ignore[misc]
        tokens, count = plain.split()[:60], len(pattern.split())
        has_year = bool(re.search("%[YyGcx]", pattern))
        for part in (plain, *(" ".join(tokens[n : n + count]).strip("(),;") for n in range(len(tokens)))):
            with suppress(ValueError):
                # A leap year is lent to a date without one, so that 29 February passes.
                read = datetime.strptime(
                    *((part, pattern) if has_year else (f"{part} 2000", f"{pattern} %Y"))
                )
                clock = Clock(read.hour, read.minute, read.second, f"{read:%z}")
                date = _day(0, len(text), {CERTAIN: (read.year if has_year else None, read.month, read.day)})
                return date and date._replace(clock=clock if re.search("%[HIcX]", pattern) else None)
    return None
