"""Atom 1.0."""

import re

from lxml import etree

from feedscrape.formats import Warn
from feedscrape.formats.generator import entries, generator_for
from feedscrape.model import Feed, Item
from feedscrape.text import escape, legal, urn
from feedscrape.urls import host

_IRI = re.compile(
    r"(?:https?://[\w.-]+(?::\d+)?(?![^/?#])|urn:[a-zA-Z0-9][a-zA-Z0-9-]+:|tag:[\w.@-]+,\d{4}(?:-\d\d){0,2}:|yt:)"
    r"(?:[\w.~:/?#@!$&'()*+,;=-]++|%[0-9a-fA-F]{2})*+"
)


def render(feed: Feed, warn: Warn) -> bytes:
    generator = generator_for(feed)
    generator.id(feed.id)
    # Atom needs an author. Readers copy it to each item, so the stand-in must not change as a title may.
    generator.author(name=feed.author or host(feed.home) or "feedscrape")
    if feed.home:
        generator.link(href=feed.home, rel="alternate")
    generator.subtitle(feed.description or None)
    generator.icon(feed.image or None)
    for entry, item in entries(generator, feed, _add_links):
        entry.id(item.id if _IRI.fullmatch(item.id) else urn(item.id))
        entry.updated(item.date or feed.generated)
        entry.published(item.date)
        entry.content(legal(item.description) or escape(item.title), type="html")
        if item.author:
            entry.author(name=item.author)
    document: bytes = generator.atom_str(pretty=True)
    return document


def _add_links(entry: etree._Element, item: Item) -> None:
    if item.link:
        etree.SubElement(entry, "link", href=item.link, rel="alternate")
    for url, media_type, length in item.enclosures:
        link = etree.SubElement(entry, "link", href=url, rel="enclosure", type=media_type)
        if length:
            link.set("length", str(length))
