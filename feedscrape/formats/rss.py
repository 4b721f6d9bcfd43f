"""RSS 2.0, which is also a podcast when its items have recordings."""

import re
from email.utils import format_datetime

from lxml import etree

from feedscrape.formats.xml import (
    DUBLIN_CORE,
    ITUNES,
    MEDIA,
    PREFIXES,
    Element,
    add,
    add_thumbnail,
    extensions,
    feed_extensions,
    serialised,
)
from feedscrape.model import Feed, Item, recording_of
from feedscrape.text import escape, legal

_NO_ARTWORK = r"(?i)favicon|\.(?:ico|svg|gif|webp|avif)(?:$|[?#])"  # Apple takes large JPEG and PNG files


def render(feed: Feed) -> bytes:
    root = etree.Element("rss", {"version": "2.0"}, PREFIXES)
    channel = etree.SubElement(root, "channel")
    home = feed.home or next((item.link for item in feed.items if item.link), "http://localhost/")  # RSS needs one
    add(channel, "title", feed.title)
    add(channel, "link", home)
    add(channel, "description", escape(feed.description or feed.title, quotes=False))
    add(channel, "generator", "feedscrape")
    if feed.image:
        image = etree.SubElement(channel, "image")
        add(image, "url", feed.image)
        add(image, "title", feed.title)
        add(image, "link", home)
    add(channel, "language", feed.language)
    add(channel, "lastBuildDate", format_datetime(feed.updated))
    add(channel, "ttl", str(feed.ttl or ""))
    channel.extend(feed_extensions(feed))
    if episodes := [item for item in feed.items if recording_of(item)]:
        _add_missing(channel, ITUNES + "author", feed.author)
        _add_artwork(channel, feed.image, *(episode.image for episode in episodes))
    for item in feed.items:
        _add_item(channel, item, feed)
    return serialised(root)


def _add_item(channel: Element, item: Item, feed: Feed) -> None:
    entry = etree.SubElement(channel, "item")
    add(entry, "title", item.title)
    add(entry, "link", item.link)
    add(entry, "description", legal(item.description))
    etree.SubElement(entry, "guid", {"isPermaLink": "false"}).text = item.id
    for category in item.categories:
        add(entry, "category", category)
    if item.date:
        add(entry, "pubDate", format_datetime(item.date))
    add(entry, DUBLIN_CORE + "creator", item.author)
    recording = recording_of(item)
    for enclosure in item.enclosures:
        url, media_type, length = enclosure
        if enclosure is (recording or item.enclosures[0]):  # RSS allows one
            etree.SubElement(entry, "enclosure", {"url": url, "length": str(length), "type": media_type})
        else:
            etree.SubElement(entry, MEDIA + "content", {"url": url, "type": media_type})
    add_thumbnail(entry, item)
    entry.extend(extensions(item.extensions, feed.ruled))
    if item.duration:
        _add_missing(entry, ITUNES + "duration", str(item.duration))
    if recording:
        _add_artwork(entry, item.image)


def _add_missing(parent: Element, tag: str, text: str) -> None:
    """Unless the source feed brought its own."""
    if parent.find(tag) is None:
        add(parent, tag, text)


def _add_artwork(parent: Element, *pictures: str) -> None:
    artwork = next((url for url in pictures if url and not re.search(_NO_ARTWORK, url)), "")
    if artwork and parent.find(ITUNES + "image") is None:
        etree.SubElement(parent, ITUNES + "image", {"href": artwork})
