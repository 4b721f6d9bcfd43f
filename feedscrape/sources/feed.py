"""RSS, RDF, Atom and JSON Feed. Read here so that IDs stay verbatim and rules can run on each entry."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from feedscrape.config import places
from feedscrape.config.settings import Settings
from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Markup
from feedscrape.documents.json import Json
from feedscrape.documents.xml import XmlElement, XmlSource, local_name
from feedscrape.errors import PageError
from feedscrape.run import Run
from feedscrape.sources.source import Entry, Source, Values
from feedscrape.text import legal
from feedscrape.urls import Base

if TYPE_CHECKING:
    from lxml.etree import _Element

_XML = "{http://www.w3.org/XML/1998/namespace}"
_MODULES = {"/dc/": "dc:", "/mrss": "media:", "itunes.com": "itunes:", "modules/content": "content:"}
_CORE = ("/Atom", "/atom/ns", "/rss/1.0/", "/rss2", "/rdf/simple")

# The members that hold each value, best first.
_XML_ENTRY = {
    places.ID: ("guid", "id"),
    places.TITLE: ("title", "dc:title", "media:title"),
    places.LINK: ("link", "permalink"),
    places.DESCRIPTION: ("content:encoded", "content", "description", "summary", "media:description", "itunes:summary"),
    places.DATE: ("published", "pubDate", "pubdate", "issued", "dc:date", "updated", "modified"),
    places.AUTHOR: ("dc:creator", "author", "itunes:author"),
    places.IMAGE: ("media:thumbnail", "itunes:image", "picture"),
    places.CATEGORIES: ("category", "dc:subject"),
    places.ENCLOSURE: ("enclosure", "media:content"),
}
_XML_FEED = {
    places.FEED_TITLE: ("title",),
    places.FEED_DESCRIPTION: ("description", "subtitle"),
    places.FEED_HOME: ("link",),
    places.FEED_IMAGE: ("icon", "image", "logo", "itunes:image"),
    places.FEED_LANGUAGE: ("language", "dc:language"),
    places.FEED_AUTHOR: ("author", "dc:creator", "itunes:author"),
}
_JSON_ENTRY = {
    places.ID: ("id",),
    places.TITLE: ("title",),
    places.LINK: ("url", "external_url"),
    places.DESCRIPTION: ("content_html", "content_text", "summary"),
    places.DATE: ("date_published", "date_modified"),
    places.AUTHOR: ("authors", "author"),
    places.IMAGE: ("image", "banner_image"),
    places.CATEGORIES: ("tags",),
    places.ENCLOSURE: ("attachments",),
}
_JSON_FEED = {
    places.FEED_TITLE: ("title",),
    places.FEED_DESCRIPTION: ("description",),
    places.FEED_HOME: ("home_page_url",),
    places.FEED_IMAGE: ("icon", "favicon"),
    places.FEED_LANGUAGE: ("language",),
    places.FEED_AUTHOR: ("authors", "author"),
}


def read(root: Fragment, settings: Settings, run: Run) -> Source:
    if isinstance(root, Json):
        return _json_feed(root.data)
    assert isinstance(root, XmlSource)
    top, prefixes = root.root.element, root.root.prefixes
    if local_name(top).lower() not in ("rss", "feed", "rdf"):
        raise PageError(f'the page is <{local_name(top)}>, and not a feed; remove "Source type"')
    channel = next(iter(top.iterchildren("{*}channel")), top)
    about = _xml_values(channel, _XML_FEED, prefixes)
    about[places.FEED_LANGUAGE].append(Text(top.get(f"{_XML}lang", "")))
    entries = []
    for element in top.iter("{*}item", "{*}entry"):
        values = _xml_values(element, _XML_ENTRY, prefixes)
        values[places.ID] += [Text(value) for name, value in element.items() if name.endswith("}about")]
        if local_name(element) == "entry":  # in Atom, the feed's author is that of each entry without one
            values[places.AUTHOR] += about[places.FEED_AUTHOR]
        entries.append(Entry(XmlElement(element, prefixes), values))
    home = next((link.text for link in about[places.FEED_HOME]), "")
    return Source(entries, about, home, top.get(f"{_XML}base", ""))


def _xml_values(
    parent: _Element, table: dict[str, tuple[str, ...]], prefixes: dict[str, str]
) -> dict[str, list[Fragment]]:
    members: dict[str, list[Fragment]] = defaultdict(list)
    for child in parent.iterchildren("*"):
        for element in child.iterchildren("*") if local_name(child) == "group" else (child,):
            name, value = _member(element, prefixes)
            members[name].append(value)
            if name == "guid" and element.get("isPermaLink") != "false" and "://" in value.text:
                members["permalink"].append(value)
    return {place: [value for name in names for value in members[name]] for place, names in table.items()}


def _member(element: _Element, prefixes: dict[str, str]) -> tuple[str, Fragment]:
    """The element's name under the customary prefix, whichever the feed uses, and its value."""
    namespace, _, name = str(element.tag).rpartition("}")
    is_core = not namespace or any(mark in namespace for mark in _CORE)
    name = next((prefix for mark, prefix in _MODULES.items() if mark in namespace), "" if is_core else "other:") + name
    xml = XmlElement(element, prefixes)
    if name == "link" and (href := element.get("href")):
        relation = element.get("rel", "alternate")
        if relation == "enclosure":
            return relation, xml
        return name if relation == "alternate" else "other", Text(
            Base(element.base).resolve(href) if element.base else href
        )
    if name == "media:content" and (element.get("medium") or element.get("type") or "").startswith("image"):
        return "picture", xml
    if name in ("author", "image") and (inner := element.find("{*}name" if name == "author" else "{*}url")) is not None:
        return name, Text(inner.text or "")
    if name == "category" and element.get("term"):
        return name, Text(element.get("label") or element.get("term", ""))
    if name in ("title", "content", "summary", "subtitle", "media:description"):
        has_entities = name == "title" and "&" in xml.text and "<" not in xml.text and not element.get("type")
        return name, Markup(xml.html) if "html" in element.get("type", "") or has_entities else Text(xml.text)
    return name, Markup(xml.html) if name in ("description", "content:encoded") else xml


def _json_feed(feed: Any) -> Source:
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise PageError('the page is JSON, but not a JSON Feed; remove "Source type"')
    entries = [
        Entry(Json.of(item), _json_values(item, _JSON_ENTRY)) for item in feed["items"] if isinstance(item, dict)
    ]
    return Source(entries, _json_values(feed, _JSON_FEED), str(feed.get("feed_url") or feed.get("home_page_url") or ""))


def _json_values(data: dict[str, Any], table: dict[str, tuple[str, ...]]) -> Values:
    def fragments(name: str) -> list[Fragment]:
        members = data[name] if isinstance(data[name], list) else [data[name]]
        if name == "attachments":
            return [Json.of(member) for member in members]
        texts = (member.get("name") if isinstance(member, dict) else member for member in members)
        return [(Markup if name == "content_html" else Text)(legal(str(text))) for text in texts if text is not None]

    return {
        place: [each for name in names if name in data for each in fragments(name)] for place, names in table.items()
    }
