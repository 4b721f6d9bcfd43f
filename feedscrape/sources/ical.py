"""Calendars: every single event, and each occurrence of a recurring one within a window around today."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from icalendar import Calendar, Component

from feedscrape.config import places
from feedscrape.config.settings import Settings
from feedscrape.documents.calendar import event_time, read_calendar
from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.json import Json
from feedscrape.run import Run
from feedscrape.sources.source import Entry, Source
from feedscrape.text import shorten

_DAYS_BACK = 30
_TEXTS = {places.TITLE: "SUMMARY", places.DESCRIPTION: "DESCRIPTION", places.LOCATION: "LOCATION", places.LINK: "URL"}


def read(root: Fragment, settings: Settings, run: Run) -> Source:
    calendar = read_calendar(root.source)
    events = calendar.walk("VEVENT")
    recurring = {event.get("UID") for event in events if "RRULE" in event or "RDATE" in event}
    series: dict[object, list[Component]] = {}
    for event in events:
        uid = event.get("UID")
        series.setdefault(uid if uid and uid in recurring else id(event), []).append(event)
    entries = [
        _entry(event)
        for members in series.values()
        for event in _occurrences(members, settings, run)
        if event.get("STATUS") != "CANCELLED"
    ]
    names = {places.FEED_TITLE: ("X-WR-CALNAME", "NAME"), places.FEED_DESCRIPTION: ("X-WR-CALDESC", "DESCRIPTION")}
    return Source(entries, {place: [Text(str(calendar.get(n, ""))) for n in names[place]] for place in names})


def _occurrences(members: list[Component], settings: Settings, run: Run) -> Iterator[Component]:
    if not any("RRULE" in event or "RDATE" in event for event in members):
        yield from members
        return
    import recurring_ical_events

    series = Calendar()
    series.subcomponents = members
    today = run.now.date()
    try:
        window = today - timedelta(_DAYS_BACK), today + timedelta(min(settings.calendar_days, 36_500))
        yield from recurring_ical_events.of(series).between(*window)
    except (ValueError, LookupError, TypeError) as error:
        run.warn(f'the recurring event "{members[0].get("SUMMARY")}" was left out: {shorten(str(error), 100)}')


def _entry(event: Component) -> Entry:
    start, end = event_time(event, "DTSTART"), event_time(event, "DTEND")
    if start and not end and isinstance(length := getattr(event.get("DURATION"), "dt", None), timedelta):
        end = start + length
    if end and not isinstance(end, datetime):
        end -= timedelta(days=1)  # an all-day event ends the day before its DTEND
    uid, occurrence = str(event.get("UID", "")), event_time(event, "RECURRENCE-ID")
    stated = event.get("CATEGORIES", [])
    categories = [str(name) for line in (stated if isinstance(stated, list) else [stated]) for name in line.cats]
    texts = {place: str(event.get(name, "")) for place, name in _TEXTS.items()} | {
        places.ID: f"{uid}/{_stamp(occurrence)}" if uid and occurrence else uid,
        places.DATE: start.isoformat() if start else "",
        places.END_DATE: end.isoformat() if end else "",
        places.AUTHOR: str(getattr(event.get("ORGANIZER"), "params", {}).get("CN", "")),
    }
    values: dict[str, list[Fragment]] = {place: [Text(text)] for place, text in texts.items()}
    values[places.CATEGORIES] = [Text(name) for name in categories]
    record = {name.lower(): str(value) for name, value in event.items() if isinstance(value, str)}
    return Entry(Json.of(record | {"start": texts[places.DATE], "end": texts[places.END_DATE]}), values)


def _stamp(moment: date) -> str:
    if not isinstance(moment, datetime):
        return f"{moment:%Y%m%d}"
    return f"{moment.astimezone(UTC):%Y%m%dT%H%M%SZ}" if moment.tzinfo else f"{moment:%Y%m%dT%H%M%S}"
