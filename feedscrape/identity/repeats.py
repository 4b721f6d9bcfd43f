"""Finds the rows that show an item a second time on one page, as a lead story does."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.links import is_permalink
from feedscrape.identity.sightings import Sighting

Repeat = tuple[int, str]  # the index of the earlier row, and why this one repeats it

_MOST_COMPARED = 8


def find_repeats(rows: Sequence[Sighting], dates: Mapping[str, DateReader]) -> dict[int, Repeat]:
    """By the index of each repeat."""
    anchors = Counter(anchor for row in rows for anchor in _anchors(row))
    if len(anchors) == anchors.total():
        return {}
    from feedscrape.identity.repeat_signs import reason_for_repeat
    from feedscrape.identity.traits import traits_of

    traits = cache(lambda index: traits_of(rows[index], dates[rows[index].source]))
    earlier: dict[tuple[str, ...], list[int]] = defaultdict(list)
    identical: dict[Sighting, int] = {}
    repeats: dict[int, Repeat] = {}
    for index, row in enumerate(rows):
        shared = [anchor for anchor in _anchors(row) if anchors[anchor] > 1]
        if not shared:
            continue
        if identical.setdefault(row, index) != index:
            first = identical[row]
            repeats[index] = repeats.get(first) or (first, "the same link and words")
            continue
        others = (other for anchor in shared for other in earlier[anchor][-_MOST_COMPARED:])
        if row.link and not row.guid and not is_permalink(row.link):  # "7. Meeting" and "8. Meeting" of /meetings
            others = (other for other in others if rows[other].title == row.title)
        for other in others:
            if reason := reason_for_repeat(traits(index), traits(other)):
                repeats[index] = other, reason
                break
        else:
            for anchor in shared:
                earlier[anchor].append(index)
    return repeats


def _anchors(row: Sighting) -> tuple[tuple[str, ...], ...]:
    path, _, query = row.link.partition("?")
    own = ("link", path if _is_only_words(query) else row.link) if row.link else ("title", row.title)
    return (own, ("guid", row.source, row.guid)) if row.guid else (own,)


def _is_only_words(query: str) -> bool:
    """As is `from=lead`, which says where a link stood."""
    return not query or query.replace("=", "").replace("&", "").replace("_", "").isalpha()
