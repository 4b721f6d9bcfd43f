"""JSON Feed 1.1."""

import json

from feedscrape.model import Enclosure, Feed, Item, recording_of
from feedscrape.text import escape


def render(feed: Feed) -> bytes:
    about = {
        "version": "https://jsonfeed.org/version/1.1",
        "title": feed.title,
        "home_page_url": feed.home,
        "description": feed.description,
        "icon": feed.image,
        "language": feed.language,
        "authors": feed.author and [{"name": feed.author}],
    }
    document = {name: value for name, value in about.items() if value} | {"items": list(map(_item, feed.items))}
    return json.dumps(document, ensure_ascii=False, check_circular=False).encode() + b"\n"


def _item(item: Item) -> dict[str, object]:
    members = {
        "id": item.id,
        "url": item.link,
        "title": item.title,
        "content_html": item.description or escape(item.title),
        "date_published": item.date and item.date.isoformat("T", "seconds"),
        "image": item.image,
        "authors": item.author and [{"name": item.author}],
        "tags": item.categories,
        "attachments": item.enclosures and [_attachment(enclosure, item) for enclosure in item.enclosures],
    }
    return {name: value for name, value in members.items() if value}


def _attachment(enclosure: Enclosure, item: Item) -> dict[str, object]:
    members = {
        "url": enclosure.url,
        "mime_type": enclosure.type,
        "size_in_bytes": enclosure.length,
        "duration_in_seconds": item.duration if enclosure is recording_of(item) else 0,
    }
    return {name: value for name, value in members.items() if value}
