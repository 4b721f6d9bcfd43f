"""RSS 2.0."""

from email.utils import format_datetime

from lxml import etree

from feedscrape.formats import Warn
from feedscrape.formats.generator import DUBLIN_CORE, MEDIA, entries, generator_for
from feedscrape.model import Feed, Item
from feedscrape.text import escape, legal


def render(feed: Feed, warn: Warn) -> bytes:
    generator = generator_for(feed)
    home = feed.home or next((item.link for item in feed.items if item.link), "http://localhost/")  # RSS needs one
    generator.link(href=home)
    generator.description(escape(feed.description or feed.title, quotes=False))
    if feed.image:
        generator.image(url=feed.image, title=feed.title, link=home)
    for entry, item in entries(generator, feed, _add_details):
        entry.guid(item.id)
        entry.description(legal(item.description) or None)
    document: bytes = generator.rss_str(pretty=True)
    return document


def _add_details(entry: etree._Element, item: Item) -> None:
    if item.link:
        etree.SubElement(entry, "link").text = item.link
    if item.date:  # feedgen would switch the process's locale for each one
        etree.SubElement(entry, "pubDate").text = format_datetime(item.date)
    if item.author:
        etree.SubElement(entry, DUBLIN_CORE + "creator").text = item.author
    for number, (url, media_type, length) in enumerate(item.enclosures):
        if number == 0:  # RSS allows one
            etree.SubElement(entry, "enclosure", url=url, length=str(length), type=media_type)
        else:
            etree.SubElement(entry, MEDIA + "content", url=url, type=media_type)
