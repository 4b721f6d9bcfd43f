"""Which item a row is. Whatever changes an ID here floods readers with duplicates.

A row claims an anchor, such as its link, which stays while the item is edited. A label, such as its
title, tells apart the rows that share an anchor. The state remembers which ID each label was given.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from feedscrape.config.places import DESCRIPTION, ID, LINK, TITLE
from feedscrape.documents.html import Markup
from feedscrape.items.rows import Row, SoleRow
from feedscrape.state.store import Sighting
from feedscrape.text import fold, urn
from feedscrape.urls import canonical, host

_TEXT = "text "
_MOST_WORDS_EDITED = 0.1


class Claim(NamedTuple):
    """`id` is the ID that the row gets unless the state or a rival says otherwise."""

    anchor: str
    label: str
    id: str


def claim(row: Row, *, followed: bool) -> Claim:
    """Until links are `followed`, an ID that depends on them is stood in for by the default one."""
    reader = row.reader
    recipe = reader.recipe
    link = canonical(row[LINK], recipe.settings.ignored_parameters)
    if (ID in recipe.rules or row.own) and (followed or ID not in recipe.late) and (given := row[ID]):
        # A rule is the user's word that equal IDs are one item. Two merged feeds may both have a guid of 1.
        return Claim(f"id {given}", "" if ID in recipe.rules else link or row[TITLE], given)
    if isinstance(row, SoleRow):
        content = urn(link, row[TITLE], lasting_text(row, Markup(row[DESCRIPTION]).text))
        return Claim(f"id {content}", "", content)
    if link:
        return Claim(link, row.listed(TITLE), urn(link))
    text = lasting_text(row, row.fragment.text) or row[TITLE] or row.fragment.source
    if row.group is not None:  # "Chapter 1" of two series
        fields = (place for place in recipe.rules if recipe.places[place].scope == "group")
        text = " ".join([*(row[place] for place in fields), text])
    return Claim(
        _TEXT + text.partition("\n")[0][:80], fold(text), urn(host(reader.sheet.address), fold(text))
    )


def lasting_text(row: Row, text: str) -> str:
    """Without the counters and the "3 hours ago" that change while the item does not."""
    from feedscrape.items.guess.words import COUNTER

    lines = []
    for line in COUNTER.sub("", text).split("\n"):
        date = row.reader.dates.find(line) if len(line) < 300 else None
        lines.append(fold(line[: date.start] + line[date.end :] if date and date.ago is not None else line))
    return "\n".join(filter(None, lines))


def assign_ids(claims: Sequence[Claim], known: Sequence[Sighting]) -> list[str]:
    """An ID for each claim. Equal claims get equal IDs, and all others different ones."""
    if not known and len({each.anchor for each in claims}) == len(claims):
        return [each.id for each in claims]
    labels: dict[str, set[str]] = defaultdict(set)
    for anchor, label, _ in claims:
        labels[anchor].add(label)
    given: dict[str, dict[str, str]] = defaultdict(dict)
    for sighting in known:
        given[sighting.anchor][sighting.label] = sighting.id

    ids = []
    for anchor, label, default in claims:
        remembered = given[anchor]
        if label not in remembered:
            if anchor.startswith(_TEXT):
                gone = (old for old in remembered if old not in labels[anchor] and _is_edit(old, label))
                remembered[label] = remembered.pop(old) if (old := next(gone, None)) is not None else default
            else:
                is_shared = len(labels[anchor]) > 1 or any(other != default for other in remembered.values())
                remembered[label] = urn(anchor, label) if is_shared else default
        ids.append(remembered[label])
    return ids


def _is_edit(old: str, new: str) -> bool:
    old_words = set(old.split())
    return len(old_words - set(new.split())) <= _MOST_WORDS_EDITED * len(old_words)
