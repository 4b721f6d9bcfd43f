"""Gives each item a date that stays put."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from feedscrape.dates.resolving import DateReader, is_whole_day
from feedscrape.dates.written import Written, with_year
from feedscrape.identity.sightings import Pin, Span
from feedscrape.model import DAY_SECONDS

_MINUTE = 60
_FEWEST_RESTAMPED = 3


def moment_of(pin: Pin, dates: DateReader) -> datetime | None:
    written = dates.read(pin.text)
    if not written:
        return None
    if pin.year and written.lacks_year:
        written = with_year(written, pin.year)
    return dates.resolve(written, datetime.fromtimestamp(pin.seen, UTC))


def span_of(moment: datetime | None, written: Written | None) -> Span | None:
    if not (moment and written):
        return None
    seconds = int(moment.timestamp())
    if written.ago is not None and not written.clock:  # sites round "3 days ago" either way
        leeway = max(written.precision, 10 * _MINUTE)
        return Span(seconds - leeway, seconds + leeway, is_relative=True)
    if is_whole_day(written):
        return Span(seconds, seconds + DAY_SECONDS - 3600, is_day=True)  # a day may be an hour short
    minute = seconds - seconds % _MINUTE
    return Span(minute, minute + _MINUTE)


def pinned_span(pin: Pin, dates: DateReader) -> Span | None:
    return span_of(moment_of(pin, dates), dates.read(pin.text))


def lasting_pin(old: Pin, new: Pin, dates: DateReader) -> Pin:
    """The date as first seen, for as long as the page only rewords it."""
    if not new.text:  # the page dropped it for a run, or another config dates this item
        return old
    if old.text == new.text or _is_reworded(old, new, dates):
        return old if old.rule == new.rule else old._replace(rule=new.rule)
    return new


def is_stamped_on_all(new: Sequence[Pin], old: Iterable[Pin]) -> bool:
    """Whether every row now has one date that several known items did not have, as when a template shows today's."""
    if not new or not new[0].text or any(pin.text != new[0].text for pin in new):
        return False
    return sum(pin.text not in ("", new[0].text) and pin.rule == new[0].rule for pin in old) >= _FEWEST_RESTAMPED


def _is_reworded(old: Pin, new: Pin, dates: DateReader) -> bool:
    then, now = dates.read(old.text), dates.read(new.text)
    if not (then and now):
        return bool(then)
    if old.rule == new.rule and now.ago is not None and then.floats:
        return True
    if now.lacks_year and then.lacks_year and (now.days, now.clock) == (then.days, then.clock):
        return True
    if old.rule != new.rule and not now.floats:  # a better rule is there to correct the date
        return False
    old_span, new_span = pinned_span(old, dates), pinned_span(new, dates)
    return bool(old_span and new_span and old_span.agrees(new_span))


def first_sights(known: Sequence[int], page_dates: Sequence[datetime | None], now: int) -> list[int]:
    """When each row was first seen, where 0 in `known` is a new one.

    New rows step back a second each, so that readers keep the page's order, but never to before the row below.
    """
    sights = list(known)
    rank, below = sights.count(0), 0
    for index in reversed(range(len(sights))):
        if not sights[index]:
            rank -= 1
            sights[index] = min(max(now - rank, below + 1), now)
        date = page_dates[index]
        below = int(date.timestamp()) if date else sights[index]
    return sights
