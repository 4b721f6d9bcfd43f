"""iCalendar, read by the icalendar library."""

from datetime import date

from icalendar import Calendar, Component

from feedscrape.errors import PageError
from feedscrape.text import shorten


def read_calendar(source: str) -> Component:
    if "END:VCALENDAR" not in source[-2000:].upper():
        raise PageError("the page is not a whole iCalendar file: END:VCALENDAR is missing")
    try:
        first, *others = Calendar.from_ical(source.strip().encode(errors="replace"), multiple=True)
    except (ValueError, LookupError, TypeError) as error:
        raise PageError(f"the page is not valid iCalendar: {shorten(str(error), 120)}") from None
    for calendar in others:
        first.subcomponents += calendar.subcomponents
    return first


def event_time(event: Component, name: str) -> date | None:
    try:
        value = getattr(event.get(name), "dt", None)
    except ValueError:  # a broken value is reported only when it is read
        return None
    return value if isinstance(value, date) else None
