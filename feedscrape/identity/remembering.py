"""What is remembered of each row after a run, and the date that it goes out with."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.dating import first_sights, is_stamped_on_all, lasting_pin, moment_of
from feedscrape.identity.sightings import Evidence, Identity, Pin, Remembered, Sighting
from feedscrape.model import DAY_SECONDS

# RSS Guard 4.0 stores none of an update's articles if one is dated before 1970.
_EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)


class Look(NamedTuple):
    """One run, as a new item records it. It `pins_dates` unless they are still to come from linked pages."""

    now: int
    arrival: int
    scope: str
    pins_dates: bool


class Update(NamedTuple):
    """`moment` is the page's date, and `shown` the same if a feed can show it."""

    item: Remembered
    moment: datetime | None
    shown: datetime | None


def updates(
    rows: Sequence[Evidence], identities: Sequence[Identity], dates: Mapping[str, DateReader], look: Look
) -> list[Update]:
    if is_stamped_on_all([row.pin for row in rows], (each.item.pin for each in identities if each.item)):
        rows = [row._replace(pin=Pin()) if each.item else row for row, each in zip(rows, identities, strict=True)]
    dated = [
        _dated(row, each.item, dates[row.sighting.source], look) for row, each in zip(rows, identities, strict=True)
    ]
    shown = [moment if moment and moment >= _EARLIEST else None for _, moment in dated]
    sights = [each.item.first_seen if each.item else 0 for each in identities]
    if not all(sights):
        sights = first_sights(sights, shown, look.now)
    return [
        Update(_remembered(row.sighting, identity, pin, first_seen, look), moment, date)
        for row, identity, (pin, moment), first_seen, date in zip(rows, identities, dated, sights, shown, strict=True)
    ]


def _dated(row: Evidence, item: Remembered | None, dates: DateReader, look: Look) -> tuple[Pin, datetime | None]:
    old = item.pin if item else Pin()
    pin = lasting_pin(old, row.pin, dates) if look.pins_dates else old
    is_as_today = pin is row.pin or (pin.text == row.pin.text and not _floats(pin.text, dates))
    return pin, row.moment if is_as_today else moment_of(pin, dates)


def _floats(text: str, dates: DateReader) -> bool:
    return (written := dates.read(text)) is not None and written.floats


def _remembered(row: Sighting, identity: Identity, pin: Pin, first_seen: int, look: Look) -> Remembered:
    old = identity.item or Remembered(
        row.source, identity.id, guid=row.guid, arrival=look.arrival, scope=look.scope if row.is_ruled else ""
    )
    last_seen = old.last_seen if old.last_seen > look.now - DAY_SECONDS else look.now  # so most runs write nothing
    shown = old if row.is_ruled else row
    link, guid, title, text = shown.link or old.link, shown.guid, shown.title, shown.text
    return Remembered(row.source, old.id, link, guid, title, text, first_seen, last_seen, old.arrival, old.scope, *pin)
