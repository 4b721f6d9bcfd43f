"""What Atom and RSS share: a feedgen generator, and the extension that writes what feedgen drops."""

from collections.abc import Callable, Iterator
from typing import Any

from feedgen.ext.base import BaseEntryExtension, BaseExtension
from feedgen.feed import FeedGenerator
from lxml import etree

from feedscrape.model import Feed, Item

MEDIA = "{http://search.yahoo.com/mrss/}"
DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"

Mend = Callable[[etree._Element, Item], None]


class _Namespaces(BaseExtension):  # type: ignore[misc]
    def extend_ns(self) -> dict[str, str]:
        return {"media": MEDIA.strip("{}"), "dc": DUBLIN_CORE.strip("{}")}


class _Mending(BaseEntryExtension):  # type: ignore[misc]
    item: Item
    mend: Mend

    def extend_atom(self, entry: etree._Element) -> etree._Element:
        self.mend(entry, self.item)
        if self.item.image:
            etree.SubElement(entry, MEDIA + "thumbnail", url=self.item.image)
        return entry

    extend_rss = extend_atom


def generator_for(feed: Feed) -> Any:
    generator = FeedGenerator()
    generator.register_extension("mending", _Namespaces, _Mending)
    generator.generator("feedscrape")
    generator.title(feed.title)
    generator.updated(feed.updated)
    if feed.language:
        generator.language(feed.language)
    return generator


def entries(generator: Any, feed: Feed, mend: Mend) -> Iterator[tuple[Any, Item]]:
    for item in feed.items:
        entry = generator.add_entry(order="append")
        entry.mending.item, entry.mending.mend = item, mend
        entry.title(item.title)
        if item.categories:
            entry.category([{"term": category} for category in item.categories])
        yield entry, item
