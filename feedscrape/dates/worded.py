"""Dates with a month's name: `5 March 2024`, `Mar 5th`, `2024. március 5.`"""

import re
from collections.abc import Iterator

from feedscrape.dates.vocabulary import Vocabulary
from feedscrape.dates.written import CERTAIN, Written, full_year, on_day
from feedscrape.text import lazy_regex

UNTIL = r" ?(?:[&-]|to|until|and|bis|und|au|et|al?|y|e|tot) ?"
_ORDINAL = r"(?:st|nd|rd|th|er|re|º|°|\.|:e|-?го|-?е)?"
_DAY_BEFORE = lazy_regex(
    rf"(?<![\d:.$€£#])(?:(\d\d?){_ORDINAL}{UNTIL})?(\d\d?){_ORDINAL}(?: de| of| d[’'])?[ ,/-]{{0,3}}$"
)
_DAY_AFTER = lazy_regex(
    rf"\.?[ ,/-]{{0,3}}(?:the )?(\d\d?){_ORDINAL}(?![\d%a-z]|:\d)"
    rf"(?:{UNTIL}\d\d?{_ORDINAL}(?=,? \d{{4}}|$))?"
)
_YEAR_AFTER = lazy_regex(
    r"""(?x) \.? (?: [ ,/·|-]{0,3} (?:del?\ |of\ |năm\ |พ\.ศ\.\ )? (\d{4}) (?!\d)
                  | (?: [-/] | ,?\ ['’] ) (\d\d) (?![\d:]|\ \w{3,9},?\ \d{4})
                  | ,?\ (\d\d) (?=,?\ \d\d?:|$) )"""
)
_YEAR_BEFORE = lazy_regex(r"(?<!\d)(\d{4})(?:\.| ?年| m\.|\. gada)?[ ,/-]{0,2}$")
_CONTEXT = 24


def worded_dates(text: str, words: Vocabulary) -> Iterator[Written]:
    for name in words.month_name.finditer(text):
        month = words.months[name[0]]
        if not month or _is_part_of_a_number(name):
            continue
        for start, end, day in _days_beside(name):
            digits = ""
            if year := _YEAR_AFTER.match(text, end):
                digits, end = "".join(year.groups("")), year.end()
            year = None if len(digits) == 4 else _YEAR_BEFORE.search(text, max(start - _CONTEXT, 0), start)
            if year and (start == name.start() or "gada" in year[0]):
                digits, start = year[1], year.start()
            if not digits and name[0] in ("may", "march") and _is_a_verb_or_title(text, start, end):
                continue
            if date := on_day(start, end, {CERTAIN: (full_year(digits) if digits else None, month, day)}):
                yield date
                if digits:
                    break


def _is_part_of_a_number(name: re.Match[str]) -> bool:
    """`1月` in `11月`, or `tháng 1` in `tháng 11`."""
    edges = (name.string[max(name.start() - 1, 0) : name.start() + 1], name.string[name.end() - 1 : name.end() + 1])
    return any(len(edge) == 2 and edge.isdigit() for edge in edges[name.start() == 0 :])


def _days_beside(name: re.Match[str]) -> Iterator[tuple[int, int, int]]:
    """The start, end and day of each reading. A range gives its first day."""
    text, (start, end) = name.string, name.span()
    if before := _DAY_BEFORE.search(text, max(start - _CONTEXT, 0), start):
        is_range = before[1] and int(before[1]) < int(before[2])
        yield before.start(1 if is_range else 2), end, int(before[1 if is_range else 2])
    if after := _DAY_AFTER.match(text, end):
        yield start, after.end(), int(after[1])


def _is_a_verb_or_title(text: str, start: int, end: int) -> bool:
    """`you may 2`, `2 may contain`, `top 10 march`."""
    before, after = text[:start].split()[-1:], text[end:].split()[:1]
    return not {"you", "we", "top", "be", "have", "not", "also", "contain"}.isdisjoint(before + after)
