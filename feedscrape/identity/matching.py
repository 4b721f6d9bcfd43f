"""Pairs a page's rows with the remembered items. Those that have not changed are paired at once."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.dating import pinned_span
from feedscrape.identity.links import is_file
from feedscrape.identity.sightings import Identity, Remembered, Sighting, Span, last_looks
from feedscrape.model import DAY_SECONDS

_LAPSE_SECONDS = 60 * DAY_SECONDS


def match_rows(
    rows: Sequence[Sighting], items: Sequence[Remembered], dates: Mapping[str, DateReader], date_rule: str
) -> dict[int, Identity]:
    """By the index of each row that is a known item. A date that another rule found than `date_rule` is no evidence."""

    def span_of(item: Remembered) -> Span | None:
        return pinned_span(item.pin, dates[item.source]) if item.date_rule == date_rule else None

    looks = last_looks(items)
    items = [item for item in items if not _has_lapsed(item, looks[item.source])]
    unchanged = _unchanged(rows, items, span_of)
    matches = {
        index: Identity(item.id, item, "the same link and title" if item.link else "the same words")
        for index, item in unchanged.items()
    }
    if len(matches) in (len(rows), len(items)):
        return matches
    from feedscrape.identity.weighing import match_changed

    return matches | match_changed(rows, items, unchanged, dates, span_of)


def _has_lapsed(item: Remembered, last_look: int) -> bool:
    """Words alone, such as "No ferry today", are news again when they come back after months."""
    return item.last_seen < last_look - _LAPSE_SECONDS and not (item.link or item.guid or item.date_text)


def _unchanged(
    rows: Sequence[Sighting], items: Sequence[Remembered], span_of: Callable[[Remembered], Span | None]
) -> dict[int, Remembered]:
    shared_links = _repeated([row.link for row in rows]) | _repeated([item.link for item in items])

    def key(each: Sighting | Remembered) -> tuple[str, ...]:
        if not each.link:  # its text has all its words, whichever of them were taken for its title
            return each.source, "", each.guid, each.text
        return each.source, each.link, each.guid, each.title, each.text if each.link in shared_links else ""

    row_keys, item_keys = list(map(key, rows)), list(map(key, items))
    shared_keys = _repeated(row_keys) | _repeated(item_keys)
    by_key = dict(zip(item_keys, items, strict=True))
    matches = {}
    for index, (row, row_key) in enumerate(zip(rows, row_keys, strict=True)):
        item = by_key.get(row_key)
        if not item or row_key in shared_keys:
            continue
        if row.text != item.text and (len(rows) == 1 or is_file(row.link)):  # its address may be used again
            continue
        may_be_redated = row.span and (row.span.is_relative or row.text != item.text or row.date_text != item.date_text)
        span = span_of(item) if may_be_redated else None
        if span and row.span and not span.agrees(row.span):
            continue
        matches[index] = item
    return matches


def _repeated(values: Sequence[Hashable]) -> set[Hashable]:
    counts = Counter(values)
    return {value for value, count in counts.items() if count > 1} if len(counts) < len(values) else set()
