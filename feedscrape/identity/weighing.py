"""Pairs the rows that have changed with remembered items, in time that grows with their number.

Each row is weighed against the few items that share a link, title or text with it. The strongest pairs are taken
first, so that no item is given to two rows.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.likeness import is_successor
from feedscrape.identity.lookup import CommonKeys, Index, Key, keys
from feedscrape.identity.sightings import Identity, Remembered, Sighting, Span
from feedscrape.identity.signs import TELLING_WORDS, Context, Sign, shared_names, signs
from feedscrape.identity.traits import Traits, dates_differ, traits_of
from feedscrape.identity.turnover import Turnover

_NEIGHBOURS = 6  # of the items that share a key, those on each side of the row's date


class _Pair(NamedTuple):
    """The row at `position` on the page, and an item that it may be."""

    position: int
    item: Remembered
    row: Traits
    old: Traits
    was_absent: bool
    is_in_place: bool


def match_changed(
    rows: Sequence[Sighting],
    items: Sequence[Remembered],
    unchanged: Mapping[int, Remembered],
    dates: Mapping[str, DateReader],
    span_of: Callable[[Remembered], Span | None],
) -> dict[int, Identity]:
    """By the index of each other row that is a known item, that item and why."""

    @cache
    def traits(row: Sighting) -> Traits:
        return traits_of(row, dates[row.source])

    @cache
    def old_traits(item: Remembered) -> Traits:
        return traits(Sighting(item.source, item.link, item.guid, item.title, item.text, item.date_text, span_of(item)))

    paired = {item.id for item in unchanged.values()}
    unpaired = Index([item for item in items if item.id not in paired], old_traits)
    changed = {index: row for index, row in enumerate(rows) if index not in unchanged}
    turnover = Turnover(rows, items, unchanged)
    pairs = [
        _Pair(
            index,
            item,
            traits(rows[index]),
            old_traits(item),
            turnover.was_absent(index, item),
            turnover.is_in_place(index, item),
        )
        for index, item in _near({index: traits(row) for index, row in changed.items()}, unpaired, old_traits)
    ]
    settled = Index([rows[index] for index in unchanged], traits)
    context = Context(CommonKeys(settled, Index(list(changed.values()), traits), unpaired), is_lone_row=len(rows) == 1)
    return _strongest(pairs, _with_moves(context, pairs, len(unchanged), {item.link for item in items}))


def _near(
    rows: Mapping[int, Traits], items: Index[Remembered], traits: Callable[[Remembered], Traits]
) -> Iterator[tuple[int, Remembered]]:
    """Each row with the items that have something in common with it."""

    def start(each: Traits) -> int:
        return each.span.start if each.span else 0

    @cache
    def by_date(key: Key) -> list[Remembered]:
        return sorted(items.having(key), key=lambda item: (start(traits(item)), -item.last_seen))

    for index, row in rows.items():
        near: dict[Remembered, None] = {}
        for alike in filter(None, map(by_date, keys(row))):
            middle = bisect_left(alike, start(row), key=lambda item: start(traits(item)))
            near |= dict.fromkeys(alike[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS])
        yield from ((index, item) for item in near)


def _with_moves(context: Context, pairs: Sequence[_Pair], unchanged: int, old_links: set[str]) -> Context:
    """Rows that their words alone identify show what has happened to the links, and to the source's own IDs."""
    sure = [(pair.row, pair.old) for pair in pairs if not pair.was_absent and _is_sure(pair, context, old_links)]

    def is_most(count: int) -> bool:
        return count > 1 and 2 * count >= len(sure) + unchanged

    moved = [(row, old) for row, old in sure if row.link and old.link and row.link != old.link]
    held = sum(bool(shared_names(row, old, context)) for row, old in moved)
    return context._replace(
        # A link that now stands under other words, while its own stand elsewhere, is only a slot.
        slots=frozenset(old.link for _, old in moved),
        links_moved=is_most(len(moved)),
        names_held=2 * held > len(moved),
        guids_moved=is_most(sum(row.guid != old.guid for row, old in sure)),
    )


def _is_sure(pair: _Pair, context: Context, old_links: set[str]) -> bool:
    row, old, common = pair.row, pair.old, context.common
    if row.title != old.title or row.source != old.source or dates_differ(row, old):
        return False
    has_own_time = bool(row.span and row.span == old.span and not row.span.is_day and not row.span.is_relative)
    if row.guid and not row.link and has_own_time:  # one of a calendar's like events
        return True
    has_own_text = row.text == old.text and len(row.text) >= TELLING_WORDS and ("text", row.text) not in common
    is_new_edition = row.link not in old_links and is_successor(row.link, old.link)
    if is_new_edition and not (has_own_text or has_own_time or shared_names(row, old, context)):
        return False
    return ("title", row.title) not in common or (row.text == old.text and ("words", row.title, row.text) not in common)


def _strongest(pairs: Sequence[_Pair], context: Context) -> dict[int, Identity]:
    """Of equal pairs, that with the nearest dates is taken, and then the item that was seen last."""
    ranked = []
    for pair in pairs:
        found = signs(pair.row, pair.old, context, was_absent=pair.was_absent, is_in_place=pair.is_in_place)
        if (weight := sum(sign.weight for sign in found)) > 0:
            ranked.append(((-weight, _distance(pair.row.span, pair.old.span), -pair.item.last_seen), pair, found))
    matches: dict[int, Identity] = {}
    paired = set()
    for _, pair, found in sorted(ranked, key=lambda each: each[0]):
        if pair.position not in matches and pair.item.id not in paired:
            paired.add(pair.item.id)
            matches[pair.position] = Identity(pair.item.id, pair.item, _reason(found))
    return matches


def _distance(one: Span | None, other: Span | None) -> int:
    return abs(one.start + one.end - other.start - other.end) if one and other else 0


def _reason(found: Sequence[Sign]) -> str:
    reasons = ", ".join(sign.reason for sign in found if sign.weight >= 0)
    doubts = ", ".join(sign.reason for sign in found if sign.weight < 0)
    return f"{reasons}, despite {doubts}" if doubts else reasons
