"""Turns what a rule or guess found into a field's value: plain text, safe HTML, or an absolute URL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

from feedscrape.config.places import LINK, Place
from feedscrape.config.settings import Settings
from feedscrape.content.direction import in_its_direction
from feedscrape.content.sanitiser import Sanitiser
from feedscrape.dates.resolving import DateReader
from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Element
from feedscrape.documents.json import Json, markup_of
from feedscrape.drafts import Value
from feedscrape.errors import PageError
from feedscrape.extract import values
from feedscrape.model import Enclosure
from feedscrape.text import fold
from feedscrape.urls import Base, is_absolute


class Converter:
    """Each conversion gives "" for a fragment that holds nothing of its kind."""

    def __init__(
        self, base: Base, dates: DateReader, settings: Settings, *, is_table: bool = False, right_to_left: bool = False
    ) -> None:
        """In a table, a date may be a spreadsheet's serial number."""
        self._is_table, self._right_to_left = is_table, right_to_left
        self._base, self._dates, self._settings = base, dates, settings
        self._by_kind = {
            "text": self._text,
            "html": self.html,
            "link": self._link,
            "image": self._image,
            "date": self._date,
        }

    def conversion(self, place: Place) -> Callable[[Iterable[Fragment]], Value]:
        """To the first usable match, or to all of them for a place that keeps many."""
        return partial(self._every if place.many else self.text, place)

    def text(self, place: Place, fragments: Iterable[Fragment]) -> str:
        convert = self._by_kind[place.kind]
        for fragment in fragments:
            if value := convert(fragment):
                return value if self._base.url or place.label != LINK else _needing_no_address(value)
        return ""

    def html(self, fragment: Fragment) -> str:
        if not (html := markup_of(fragment)):
            return ""
        origin = fragment.node if isinstance(fragment, Element) else None
        return in_its_direction(self._sanitiser.clean(html), origin, right_to_left=self._right_to_left)

    def _every(self, place: Place, fragments: Iterable[Fragment]) -> Value:
        matches = _spread(fragments, by_line=not place.is_custom)
        if place.kind == "enclosure":
            return tuple(dict.fromkeys(filter(None, map(self._enclosure, matches))))
        texts = filter(None, map(self._text, matches))
        return tuple(texts if place.is_custom else dict.fromkeys(texts))

    @cached_property
    def _sanitiser(self) -> Sanitiser:
        return Sanitiser(self._base, self._settings.remove, translate=self._settings.translate_links)

    @staticmethod
    def _text(fragment: Fragment) -> str:
        return fold(fragment.text)

    def _link(self, fragment: Fragment) -> str:
        return self._base.resolve(values.link_in(fragment))

    def _image(self, fragment: Fragment) -> str:
        url = self._base.resolve(values.image_in(fragment))
        return url if url.startswith("http") else ""

    def _date(self, fragment: Fragment) -> str:
        """An exact date is worth more than the "3 hours ago" beside it."""
        floating = ""
        for text in values.date_texts(fragment):
            if self._is_table:
                from feedscrape.dates.serial import from_serial

                text = from_serial(text) or text
            if date := self._dates.read(text):
                if not date.floats:
                    return text
                floating = floating or text
        return floating

    def _enclosure(self, fragment: Fragment) -> Enclosure | None:
        written, media_type, length = values.enclosure_in(fragment)
        url = self._base.resolve(written)
        media_type = self._settings.enclosure_type or media_type or values.media_type(url)
        return Enclosure(url, media_type, length) if is_absolute(url) else None


def _needing_no_address(link: str) -> str:
    if link.startswith("#"):
        return ""
    if not is_absolute(link):
        raise PageError("the page's links are relative and its address is not known; give it with --url")
    return link


def _spread(fragments: Iterable[Fragment], *, by_line: bool) -> Iterator[Fragment]:
    """A JSON array is several matches, and so are the lines that a filter gives to a list."""
    for fragment in fragments:
        if isinstance(fragment, Json):
            yield from fragment.members()
        elif by_line and isinstance(fragment, Text) and "\n" in fragment.source and "<" not in fragment.source:
            yield from map(fragment.rewritten, fragment.source.split("\n"))
        else:
            yield fragment
