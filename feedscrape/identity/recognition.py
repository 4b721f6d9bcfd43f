"""Gives each row its ID: that of the row that it repeats, of the item that it is, or a new one."""

from collections.abc import Mapping, Sequence

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.first_ids import first_ids
from feedscrape.identity.matching import match_rows
from feedscrape.identity.repeats import find_repeats
from feedscrape.identity.sightings import Identity, Remembered, Sighting

_BY_RULE = "the same ID by the config's rule"


def identify(
    rows: Sequence[Sighting], remembered: Sequence[Remembered], dates: Mapping[str, DateReader], date_rule: str
) -> list[Identity]:
    """`dates` reads each source's dates, and `date_rule` is the rule that found them."""
    # An item that two merged sources have shown keeps what the earlier one knew.
    items = {item.id: item for item in sorted(remembered, key=lambda item: -item.first_seen)}
    ruled = {index: row.guid for index, row in enumerate(rows) if row.is_ruled}
    ruled_ids = set(ruled.values())
    by_rule = _by_rule(ruled, items)
    candidates = [item for item in items.values() if item.id not in ruled_ids]
    unruled = [row for row in rows if not row.is_ruled]
    by_evidence = iter(_by_evidence(unruled, candidates, ruled_ids, dates, date_rule))
    return [by_rule.get(index) or next(by_evidence) for index in range(len(rows))]


def _by_evidence(
    rows: Sequence[Sighting],
    items: Sequence[Remembered],
    ruled_ids: set[str],
    dates: Mapping[str, DateReader],
    date_rule: str,
) -> list[Identity]:
    repeats = find_repeats(rows, dates)
    distinct = [index for index in range(len(rows)) if index not in repeats]
    matches = match_rows([rows[index] for index in distinct], items, dates, date_rule)
    identities = {distinct[position]: identity for position, identity in matches.items()}

    if new := [index for index in distinct if index not in identities]:
        used_links = {item.link for item in items if item.link and not item.guid}
        # In the first release a repeat under another headline made its link a shared one.
        headlines = ((rows[index], rows[first]) for index, (first, _) in repeats.items())
        used_links |= {row.link for row, first in headlines if row.link == first.link and row.title != first.title}
        ids = first_ids([rows[index] for index in new], ruled_ids.union(item.id for item in items), used_links)
        identities.update(zip(new, map(Identity, ids), strict=True))
    for index, (first, reason) in repeats.items():
        identities[index] = Identity(identities[first].id, None, reason, is_repeat=True)
    return [identities[index] for index in range(len(rows))]


def _by_rule(ids: Mapping[int, str], items: Mapping[str, Remembered]) -> dict[int, Identity]:
    """A rule is the user's word that equal IDs are one item, and others are not."""
    identities, seen = {}, set()
    for index, given in ids.items():
        if given in seen:
            identities[index] = Identity(given, None, _BY_RULE, is_repeat=True)
        else:
            identities[index] = Identity(given, items.get(given), _BY_RULE if given in items else "")
        seen.add(given)
    return identities
