"""Dates written in figures: `2024-03-05`, `05/03/24`, `2024年3月5日`."""

import re
from collections.abc import Iterator

from feedscrape.dates.written import CERTAIN, Day, Written, full_year, on_day

_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_NOT_A_VERSION = r"(?<![\da-z])(?<!\d[.-])(?<!version )(?<!ver\. )"
_YEAR_FIRST = rf"{_NOT_A_VERSION}(\d{{4}}) ?([-/.／]) ?(\d\d?) ?\2 ?(\d\d?)(?!\.?\d)"
_RANGE_START = r"(?:(\d\d?)\.(?:(\d\d?)\.)? ?(?:-|bis) ?)?"  # 05.-07.03.2024
_YEAR_LAST = rf"{_NOT_A_VERSION}{_RANGE_START}(\d\d?)([-/.]) ?(\d\d?)\4 ?(\d{{4}}|\d\d)(?![./-]?\d)(?![a-z%])"
_EAST_ASIAN = rf"(?<!\d)(?:({'|'.join(_ERAS)})? ?(\d{{1,4}}|元) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日일号號]"


def numeric_dates(text: str, *, short_dotted: bool = False) -> Iterator[Written]:
    """`short_dotted` lets in 2.1.13, which in running text is more often a version."""
    found = [
        on_day(*match.span(), {CERTAIN: (full_year(match[1]), int(match[3]), int(match[4]))})
        for match in re.finditer(_YEAR_FIRST, text)
    ]
    for match in re.finditer(_YEAR_LAST, text):
        from_day, from_month, first, mark, second, last = match.groups()
        if len(last) == 2 and mark == "." and len(first + second) < 4 and not short_dotted:
            continue
        year = full_year(last)
        days: dict[str, Day] = {"DMY": (year, int(second), int(first)), "MDY": (year, int(first), int(second))}
        if from_day:
            month = int(from_month or second)
            days = {CERTAIN: (year - (month > int(second)), month, int(from_day))}
        elif len(last) == len(first) == 2:
            days["YMD"] = (full_year(first), int(second), int(last))
        found.append(on_day(*match.span(), days))
    if "月" in text or "월" in text:
        found += map(_east_asian, re.finditer(_EAST_ASIAN, text))
    return filter(None, found)


def _east_asian(match: re.Match[str]) -> Written | None:
    era, digits = match[1], (match[2] or "").replace("元", "1")
    offset = _ERAS[era] if era else _ERAS["民國"] if len(digits) == 3 else 0
    year = offset + int(digits) if offset else full_year(digits) if digits else None
    return on_day(*match.span(), {CERTAIN: (year, int(match[3]), int(match[4]))})
