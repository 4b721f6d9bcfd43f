"""Dates counted from now: `3 hours ago`, `yesterday`, `vor 2 Tagen`."""

import re

from feedscrape.dates.vocabulary import UNIT_SECONDS, Vocabulary
from feedscrape.dates.written import Written

_SHORTHAND = {"h": "hour", "d": "day", "w": "week", "mo": "month", "y": "year"}


def find_relative(text: str, words: Vocabulary) -> Written | None:
    """`text` is lower case. An amount with no word for "ago" or "in" is a duration, and no date."""
    return _counted(text, words) or _amount(text, words) or _phrase(text, words)


def shorthand(text: str) -> Written | None:
    match = re.fullmatch(r"(\d\d?)(h|d|w|mo|y)", text)
    return _meaning(f"{match[1]} {_SHORTHAND[match[2]]} ago", 0, len(text)) if match else None


def _counted(text: str, words: Vocabulary) -> Written | None:
    numbers = list(re.finditer(r"\d+", text))
    if not numbers or len(numbers[0][0]) > 4 or len(words.amount.findall(text)) > 1:
        return None
    number = numbers[0]
    head, tail = text[: number.start()].rstrip(), text[number.end() :].lstrip()
    for before, after, meaning in words.counted_phrases:
        if tail.startswith(after) and head.endswith(before):
            start, end = len(head) - len(before), len(text) - len(tail) + len(after)
            if _stands_alone(text, start if before else number.start(), end):
                return _meaning(meaning.replace("\\1", number[0]), start, end)
    return None


def _amount(text: str, words: Vocabulary) -> Written | None:
    if not any(word in text for word in words.ago | words.hence):
        return None
    seconds = start = end = 0
    for match in words.amount.finditer(text):
        if not seconds or text[end : match.start()].strip(" ,") not in ("", "and"):  # `1 day, 2 hours ago`
            seconds, start = 0, match.start()
        unit, end = words.units[match[2]], match.end()
        seconds += unit * (words.numbers.get(match[1]) or int(match[1]))
        head, tail = text[:start].rstrip(), text[end:].lstrip()
        for sign, marks in ((1, words.ago), (-1, words.hence)):
            for mark in marks:
                if tail.startswith(mark) and mark != "in":
                    span = start, len(text) - len(tail) + len(mark)
                elif head.endswith(mark):
                    span = len(head) - len(mark), end
                else:
                    continue
                if _stands_alone(text, *span):
                    return Written(*span, ago=sign * seconds, precision=unit)
    return None


def _phrase(text: str, words: Vocabulary) -> Written | None:
    found = (phrase for phrase in words.phrases if phrase in text)
    for phrase in sorted(found, key=len, reverse=True):
        start, meaning = text.index(phrase), words.phrases[phrase]
        is_now = meaning.startswith("0 second")  # as in "Buy now"
        if _stands_alone(text, start, start + len(phrase)) and (not is_now or text in (phrase, "just now")):
            return _meaning(meaning, start, start + len(phrase))
    return None


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not any(edge.isalpha() and edge < "\u0e00" for edge in (text[start - 1 : start], text[end : end + 1]))


def _meaning(meaning: str, start: int, end: int) -> Written | None:
    match = re.fullmatch(r"(in )?(\d+) (\w+?)(?: ago)?", meaning)
    if not match or match[3] not in UNIT_SECONDS:
        return None
    unit = UNIT_SECONDS[match[3]]
    return Written(start, end, ago=int(match[2]) * unit * (-1 if match[1] else 1), precision=unit)
