"""Times of day and time zones, as pages write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from feedscrape.dates.written import Clock

_OFFSET_HOURS = {
    **{"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "mez": 1, "cest": 2},
    **{"mesz": 2, "eet": 2, "sast": 2, "eest": 3, "msk": 3, "мск": 3, "ist": 5.5, "wib": 7, "hkt": 8},
    **{"sgt": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"brt": -3, "edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8},
    **{"akdt": -8, "akst": -9, "hst": -10},
}
_REGIONS = {"et": "America/New_York", "ct": "America/Chicago", "mt": "America/Denver", "pt": "America/Los_Angeles"}
_AFTERNOON, _MORNING = "下午|晚上|中午|午後|오후", "上午|早上|凌晨|午前|오전"
_HALF = r"[ap]\.?\s?m\b\.?"
_TIME = rf"""(?x)
    (?P<before> {_AFTERNOON}|{_MORNING} )? (?P<said> \b(?:klo|kl\.?|ore|um|at) \s )? \s* (?<![\d:.+-])
    (?P<hour> \d\d? )
    (?: (?: [:：] | \s?h\s? | [時时点시]\s? | \.(?(said)|(?=\d\d\s?(?:uhr|{_HALF}))) ) (?P<minute> \d\d ) (?!\d) [分분]?
        (?: : (?P<second> \d\d ) (?:\.\d+)? )?
      | (?= (?:\s?-\s?[\d:]+)? \s? (?:{_HALF}|uhr) )
      | [時时点시] (?![間间간]) )
    (?(second) | (?: \s?(?:-|to)\s? (?P<until> \d\d? ) (?::\d\d)? (?!\d) )? )
    (?: \s? (?P<half> {_HALF} ) | \s?uhr )?
    (?: \s? \(? (?P<zone> (?:gmt|utc)\s?[+-]\d\d?(?::?\d\d)? | [+-]\d\d:?\d\d(?!\s?{_HALF})
                        | (?:africa|america|asia|australia|europe|pacific)/[a-z_]+
                        | (?:{"|".join(_OFFSET_HOURS)}|(?<=m\s)et|ct|mt|pt|et(?!\s\w))\b ) )?
"""
_GAP = 14  # room for words such as "at" or "(Tuesday)"


def clock_near(text: str, start: int, end: int) -> tuple[Clock | None, int, int]:
    """The time of day just after or before a date, and the stretch that both cover. `text` is lower case."""
    after, before = text[end : end + 60], text[max(start - 30, 0) : start]
    if noon := re.match(r"\D{0,8}?\b(?:12 )?noon\b", after):
        return Clock(12, 0, 0, ""), start, end + noon.end()
    if not re.search(r"\d", after + before):
        return None, start, end
    match = re.search(_TIME, after := re.sub("^:", " ", after))
    if match and match.start() <= _GAP and not re.search(r"\d", after[: match.start()]):
        return _clock(match), start, end + match.end()
    for match in re.finditer(_TIME, before):
        if re.fullmatch(r"\D{0,7}", before[match.end() :]):
            return _clock(match), start - len(before) + match.start(), end
    return None, start, end


def only_clock(text: str) -> Clock | None:
    return _clock(match) if (match := re.fullmatch(_TIME, text)) else None


def _clock(match: re.Match[str]) -> Clock | None:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if (half := match["half"] or match["before"]) and hour <= 12:
        is_afternoon = half[0] == "p" or half in _AFTERNOON
        started_earlier = match["until"] and hour % 12 > int(match["until"]) % 12  # 11-1 pm
        hour = hour % 12 + (12 if is_afternoon != bool(started_earlier) else 0)
    is_time = (hour < 24 or (hour, minute) == (24, 0)) and max(minute, second) < 60
    return Clock(hour, minute, second, match["zone"] or "") if is_time else None


def named_zone(name: str) -> tzinfo:
    """An IANA name in any letter case, or an offset. Raises LookupError for anything else."""
    if name.lower() in ("utc", "gmt", "z"):
        return UTC
    if offset := re.fullmatch(r"(?i)(?:gmt|utc)?\s?([+−-])(\d\d?):?(\d\d)?", name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        if span > timedelta(hours=14):
            raise LookupError(name)
        return timezone(span if offset[1] == "+" else -span)
    from zoneinfo import ZoneInfo, available_timezones

    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return ZoneInfo({known.lower(): known for known in available_timezones()}[name.lower().replace(" ", "_")])


def in_zone(naive: datetime, written: str, site_zone: tzinfo) -> datetime:
    """The site's own zone has the first claim to an abbreviation: CST is Chicago, but also Shanghai."""
    local = naive.replace(tzinfo=site_zone)
    if not written or written == (local.tzname() or "").lower():
        return local
    if written in _OFFSET_HOURS:
        return naive.replace(tzinfo=timezone(timedelta(hours=_OFFSET_HOURS[written])))
    try:
        return naive.replace(tzinfo=named_zone(_REGIONS.get(written, written)))
    except LookupError:
        return local
