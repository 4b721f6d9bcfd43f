"""Finds the items of state format 1 whose link was guessed wrongly, such as a job's company for the job.

That format kept a link and a title but not the row's text, by which the matcher would know the row again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from feedscrape.dates.resolving import DateReader
from feedscrape.documents.html import Element, Markup, attribute
from feedscrape.drafts import Draft
from feedscrape.identity.addresses import canonical
from feedscrape.identity.dating import pinned_span
from feedscrape.identity.sightings import Remembered, Sighting
from feedscrape.model import DAY_SECONDS
from feedscrape.urls import Base


def relinked(
    items: Sequence[Remembered],
    rows: Sequence[Sighting],
    drafts: Sequence[Draft],
    dates: Mapping[str, DateReader],
    ignored: tuple[str, ...],
) -> Sequence[Remembered]:
    """The items, with today's link and title for each one whose old link and title stand in a new row."""
    strays = _strays(items, rows)
    if not strays:
        return items
    known_links = {item.link for item in items}
    moved: dict[Remembered, Sighting] = {}
    for row, draft in zip(rows, drafts, strict=True):
        if not row.link or row.link in known_links:
            continue
        for item in (item for link in _links(draft, ignored) for item in strays.get(link, ())):
            if item not in moved and _may_be(item, row, dates[row.source]):
                moved[item] = row
                break
    if len(moved) == 1 and not any(item.date_text and row.span for item, row in moved.items()):
        return items  # it may as well be a new row that mentions an old one
    return [item._replace(link=moved[item].link, title=moved[item].title) if item in moved else item for item in items]


def _strays(items: Sequence[Remembered], rows: Sequence[Sighting]) -> dict[str, list[Remembered]]:
    """By their links, such items as were on the page at the last look, and are no row's own link now."""
    last_look = max((item.last_seen for item in items), default=0)
    shown = {row.link for row in rows}
    strays = defaultdict(list)
    for item in items:
        was_there = item.last_seen >= last_look - DAY_SECONDS
        if item.is_textless and was_there and item.link not in shown:
            strays[item.link].append(item)
    return strays


def _links(draft: Draft, ignored: tuple[str, ...]) -> Iterator[str]:
    if isinstance(draft.row.fragment, Element | Markup):
        base = Base(draft.base)
        for anchor in draft.row.fragment.node.css("a[href]"):
            yield canonical(base.resolve(attribute(anchor, "href")), ignored)


def _may_be(item: Remembered, row: Sighting, dates: DateReader) -> bool:
    span = pinned_span(item.pin, dates)
    is_same_date = not (span and row.span) or span.agrees(row.span)
    return item.source == row.source and item.title in " ".join(row.text.split()) and is_same_date
