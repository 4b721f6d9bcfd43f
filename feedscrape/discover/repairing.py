"""The smallest change that makes a config find, in a redesigned page, the items that it found before."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from feedscrape.config.places import (
    DATE,
    DESCRIPTION,
    ID,
    IMAGE,
    ITEM,
    LINK,
    PLACES,
    SNIP,
    STEPS,
    TITLE,
    Place,
)
from feedscrape.discover.detection import detect, no_list
from feedscrape.discover.selectors import field_selectors
from feedscrape.documents.html import HTML
from feedscrape.errors import FeedscrapeError, PageError
from feedscrape.items.extraction import Extraction
from feedscrape.items.reader import Reader
from feedscrape.items.rows import Row
from feedscrape.urls import canonical

Changes = dict[str, str]  # an empty value takes the key away
Known = Mapping[str, str]  # an item's values by place, as last seen

_ROWS_COMPARED = 6
_ELEMENTS_TRIED = 60
_FINDING_STEPS = ("selector", "xpath", "jq", "pattern")


class Repair(NamedTuple):
    """`recognised` counts the known items that were found again, and `kept` those that keep their IDs."""

    changes: Changes
    rows: int
    recognised: int
    kept: int
    notes: list[str]


def repair(reader: Reader, known: Sequence[Known]) -> Repair:
    whole_page = reader.with_keys(_uncut(reader))
    found = detect(whole_page, [item.get(TITLE, "") for item in known]) or detect(whole_page) or {}
    changes = _item_changes(reader, found, known)
    notes = []
    for place_id in sorted(reader.recipe.rules, key=lambda place: (place not in (TITLE, LINK), place == ID)):
        place = reader.recipe.places[place_id]
        if place.scope != "item" or place_id in reader.recipe.late or not reader.recipe.rules[place_id].steps:
            continue
        mended = next(
            (
                each
                for each in _options(reader, changes, place, found, known)
                if _works(reader, changes | each, place_id, known)
            ),
            None,
        )
        if mended is not None:
            changes |= mended
        elif place_id in (TITLE, LINK, DATE, DESCRIPTION, IMAGE):
            changes |= _removed(reader, place_id, STEPS)
            notes.append(f'"{place.label}" is now guessed')
        elif place_id == ID:
            raise PageError(
                "the old IDs are nowhere in the new rows; mend this rule by hand, or remove it", key=ID
            )
        else:
            notes.append(f'"{place.label}" matches nothing, and needs mending by hand')
    rows = _rows(reader, changes)
    if not rows:
        raise no_list(reader)
    pairs = _paired(rows, known)
    kept = sum(_identity(row) == _identity(item) for row, item in pairs)
    return Repair(changes, len(rows), len(pairs), kept, notes)


def _identity(item: Known) -> str:
    values = item if not isinstance(item, Row) else {place: item[place] for place in (ID, LINK, TITLE)}
    return values.get(ID) or canonical(values.get(LINK, "")) or values.get(TITLE, "")


def _rows(reader: Reader, changes: Changes) -> list[Row]:
    with suppress(FeedscrapeError):
        return Extraction(reader.with_keys(changes)).matched
    return []


def _uncut(reader: Reader) -> Changes:
    """Takes away the rules that cut up the page, and those that need them."""
    places = reader.recipe.places.values()
    doomed = [place.id for place in places if place.kind == "nodes" or place.level]
    changes = {key: "" for place in doomed for key in _removed(reader, place, STEPS)}
    return changes | ({"Item spans siblings": ""} if reader.recipe.settings.spans_siblings else {})


def _removed(reader: Reader, place_id: str, steps: Sequence[str]) -> Changes:
    return {key: "" for step in steps if (key := f"{place_id} {step}") in reader.recipe.entries}


def _item_changes(reader: Reader, found: Changes, known: Sequence[Known]) -> Changes:
    """Of the ways to cut up the page that find most known items, the one that changes least."""
    cutting = {
        key: value
        for key, value in found.items()
        if key.removeprefix(f"{ITEM} ") in (*STEPS, "spans siblings")
    }
    options = [{}, _removed(reader, SNIP, STEPS)]
    if cutting:
        options += [_removed(reader, ITEM, STEPS) | cutting, _uncut(reader) | cutting]
    texts = [item[TITLE] for item in known if TITLE in item]

    def merit(changes: Changes) -> tuple[int, bool]:
        rows = [" ".join(row.fragment.text.split()) for row in _rows(reader, changes)[:500]]
        return sum(any(text in row for text in texts) for row in rows), bool(rows)

    merits = [merit(option) for option in options]
    most = max(merits)
    return next(
        o
        for o, (count, has_rows) in zip(options, merits, strict=True)
        if count >= 0.8 * most[0] and has_rows == most[1]
    )


def _paired(rows: Sequence[Row], known: Sequence[Known]) -> list[tuple[Row, Known]]:
    """Each known item with the row that shows it, found by its link or else by its title."""
    by_link = {canonical(item[LINK]): item for item in known if item.get(LINK)}
    by_length = sorted((item for item in known if item.get(TITLE)), key=lambda item: -len(item[TITLE]))
    pairs = []
    for row in rows[:500]:
        text = " ".join(row.fragment.text.split())
        link = row[LINK] or row.reader.value(PLACES[LINK], row.unruled(LINK))
        item = by_link.get(canonical(link)) if len(by_link) == len(known) else None
        if item := item or next((item for item in by_length if item[TITLE] in text), None):
            pairs.append((row, item))
    return pairs


def _options(
    reader: Reader, changes: Changes, place: Place, found: Changes, known: Sequence[Known]
) -> Iterator[Changes]:
    """From the least change to the greatest."""
    yield {}
    detected = {key: value for key, value in found.items() if key.startswith(f"{place.id} ")}
    kept_steps = (
        _removed(reader, place.id, _FINDING_STEPS[:3]),
        _removed(reader, place.id, _FINDING_STEPS),
        _removed(reader, place.id, STEPS),
    )
    if detected:
        yield from (removal | detected for removal in kept_steps)
    pairs = [pair for pair in _paired(_rows(reader, changes), known) if pair[1].get(place.id)]
    fragment = pairs[0][0].fragment if pairs else None
    if isinstance(fragment, HTML):
        item = fragment.node
        for node in item.css("*")[:_ELEMENTS_TRIED]:
            wanted = pairs[0][1][place.id]
            suffixes = [
                f"::attr({name})"
                for name, value in node.attributes.items()
                if value and value in wanted and name != "href"
            ]
            for selector in (
                name + suffix for name in field_selectors(item, node)[:3] for suffix in ("", *suffixes)
            ):
                yield from (removal | {f"{place.id} selector": selector} for removal in _distinct(kept_steps))


def _distinct(options: Sequence[Changes]) -> list[Changes]:
    return [option for index, option in enumerate(options) if option not in options[:index]]


def _works(reader: Reader, changes: Changes, place_id: str, known: Sequence[Known]) -> bool:
    """Whether the place gives the values that it gave before or, with nothing to compare, any values."""
    rows = _rows(reader, changes)
    with suppress(FeedscrapeError):
        pairs = [(row, item[place_id]) for row, item in _paired(rows, known) if item.get(place_id)][
            :_ROWS_COMPARED
        ]
        agreeing = sum(_is_same(place_id, row, old) for row, old in pairs)
        return 2 * agreeing > len(pairs) if pairs else any(row[place_id] for row in rows)
    return False


def _is_same(place_id: str, row: Row, old: str) -> bool:
    if place_id == LINK:
        return canonical(row[LINK]) == canonical(old)
    if place_id == DATE:  # a redesign may write dates another way
        dates, now = row.reader.dates, row.reader.run.now
        new_date, old_date = dates.read(row[DATE]), dates.read(old)
        if not (new_date and old_date) or new_date.floats or old_date.floats:
            return bool(new_date)
        moments = dates.resolve(new_date, now), dates.resolve(old_date, now)
        return not moments[0] or not moments[1] or abs(moments[0] - moments[1]).days < 2
    return row[place_id] == old
