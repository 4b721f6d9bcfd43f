"""Finds the rows or items that have something in common with a row, and reads few of the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

from feedscrape.identity.sightings import Remembered, Sighting
from feedscrape.identity.spelling import plain
from feedscrape.identity.traits import Traits

Key = tuple[Any, ...]  # a kind, such as "title", and then the value
Member = TypeVar("Member", Sighting, Remembered)

_END_WORDS, _END_CHARACTERS = 2, 20
_SEARCHES_PER_READ = 200  # a member's text can be searched this often in the time that its keys take to read


def keys(each: Traits) -> Iterator[Key]:
    """All that a row may be looked up by."""
    yield "words", each.title, each.text
    yield "title", each.title
    if each.text:
        yield "text", each.text
    if each.guid:
        yield "guid", each.source, each.guid
    if each.link:
        yield "link", each.link
        yield "path", each.path
        yield from (("name", name) for name in each.names)
    if each.stamp:
        yield "stamp", each.stamp
    # An edit seldom touches both ends.
    yield "start", each.title[:_END_WORDS]
    yield "end", each.title[-_END_WORDS:]
    if each.text:
        yield "opening", each.teaser[:_END_CHARACTERS]
        yield "close", each.teaser[-_END_CHARACTERS:]
    yield "whole", frozenset(each.title + each.text), each.counts


def _sought(key: Key) -> tuple[str, Collection[str]]:
    """The part of a member that a key comes from, and the strings that it must then contain."""
    kind = key[0]
    if kind in ("link", "path", "name", "guid"):
        return "address", [key[-1].casefold()]
    if kind == "stamp":
        return "date", [key[1]]
    if kind in ("opening", "close"):
        return "text", [key[1]]
    if kind == "words":
        return "text", key[1] + key[2]
    return "title" if kind in ("title", "start", "end") else "text", key[1]


class Index(Generic[Member]):
    """Traits are slow to work out. So at first only the members that contain a key's words are asked for theirs.

    Once that has cost as much as reading every member, they are all indexed.
    """

    def __init__(self, members: Sequence[Member], traits: Callable[[Member], Traits]) -> None:
        self._members: Sequence[Member] = members
        self._traits: Callable[[Member], Traits] = traits
        self._found: dict[Key, list[Member]] = {}
        self._reads = 0.0

    def having(self, key: Key) -> Sequence[Member]:
        """In the order given."""
        if self._reads >= len(self._members):
            return self._by_key.get(key, ())
        if key not in self._found:
            containing = self._containing(key)
            self._reads += len(containing) + len(self._members) / _SEARCHES_PER_READ
            self._found[key] = [member for member in containing if key in keys(self._traits(member))]
        return self._found[key]

    def _containing(self, key: Key) -> list[Member]:
        part, strings = _sought(key)
        texts = self._parts[part]
        positions: Sequence[int] = range(len(texts))
        for string in sorted(set(strings), key=len, reverse=True):
            positions = [position for position in positions if string in texts[position]]
        return [self._members[position] for position in positions]

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        return {
            "address": [f"{member.link} {member.guid}".casefold() for member in self._members],
            "title": [plain(member.title) for member in self._members],
            "text": [plain(f"{member.title} {member.text}") for member in self._members],
            "date": [member.date_text for member in self._members],
        }

    @cached_property
    def _by_key(self) -> dict[Key, list[Member]]:
        by_key = defaultdict(list)
        for member in self._members:
            for key in keys(self._traits(member)):
                by_key[key].append(member)
        return by_key


class CommonKeys:
    """Holds each key that more than one row has, or more than one item. An unchanged row stands for its item too."""

    def __init__(self, unchanged: Index[Sighting], changed: Index[Sighting], unpaired: Index[Remembered]) -> None:
        self._unchanged, self._changed, self._unpaired = unchanged, changed, unpaired

    def __contains__(self, key: object) -> bool:
        assert isinstance(key, tuple)
        others = max(len(self._changed.having(key)), len(self._unpaired.having(key)))
        return others > 1 or others + len(self._unchanged.having(key)) > 1
