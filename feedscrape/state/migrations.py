"""Brings a state file up to today's format. The caller holds a transaction, so a kill leaves the old one whole."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from sqlite3 import Connection
from typing import Any

from feedscrape.config.places import CATEGORIES, DESCRIPTION, ENCLOSURE
from feedscrape.documents.fragment import Text
from feedscrape.drafts import Body, Draft, Known, Row, Value
from feedscrape.identity.sightings import Remembered
from feedscrape.model import Enclosure
from feedscrape.state.detections import Detection
from feedscrape.state.encoding import encode
from feedscrape.state.fetching import Pause
from feedscrape.state.layout import ANY_FEED
from feedscrape.state.links import Held, Waiting
from feedscrape.state.records import DayOrder, FeedRecord, Listing
from feedscrape.state.schema import FORMAT_VERSION, ITEMS_INDEX, TABLES
from feedscrape.state.watches import Change, Watch


def migrate(connection: Connection, version: int) -> None:
    if version == 0:
        _create_tables(connection)
        connection.execute(ITEMS_INDEX)
    else:
        for migration in MIGRATIONS[version - 1 :]:
            migration(connection)
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _create_tables(connection: Connection) -> None:
    for name, columns in TABLES.items():
        connection.execute(f"CREATE TABLE {name} ({columns.replace(' JSON', ' TEXT')})")


def _from_format_1(connection: Connection) -> None:
    """Its copies of pages and linked values are left behind, as they did not say whose login had got them."""
    connection.execute("ALTER TABLE items RENAME TO old_items")
    _create_tables(connection)
    for row in connection.execute("SELECT * FROM old_items ORDER BY last_seen").fetchall():
        _insert(connection, "items", _item(*row)._asdict())
    lasting = "SELECT * FROM notes WHERE key NOT LIKE 'page %' AND key NOT LIKE 'output %' AND key NOT LIKE 'linked %'"
    for key, expires, value in connection.execute(lasting).fetchall():
        with suppress(ValueError, LookupError, TypeError):  # one damaged note must not cost the others
            for table, record in _from_note(key, json.loads(value)):
                _insert(connection, table, record._asdict() | {"expires": expires})
    connection.execute("DROP TABLE old_items")
    connection.execute("DROP TABLE notes")


def _insert(connection: Connection, table: str, members: dict[str, Any]) -> None:
    values = [each if isinstance(each, str | int) else encode(each) for each in members.values()]
    connection.execute(f"REPLACE INTO {table} ({', '.join(members)}) VALUES ({', '.join('?' * len(values))})", values)


def _item(
    source: str, anchor: str, id: str, label: str, first_seen: int | None, last_seen: int, *date: Any
) -> Remembered:
    """A row was known by an anchor, and told from others with that anchor by a label."""
    text, seen, rule = date
    item = Remembered(source, id, "", "", "", "", first_seen or last_seen, last_seen, 0, "", text, seen, 0, rule)
    if anchor.startswith("id "):
        is_link = re.match(r"[\w.-]+\.\w+(?::\d+)?(?:/|$)\S*$", label)
        return item._replace(
            guid=anchor.removeprefix("id "), link=label if is_link else "", title="" if is_link else label
        )
    if anchor.startswith("text "):
        words = label.partition("\n\n@")[0]
        return item._replace(title=words.partition("\n")[0], text=words)
    return item._replace(link=anchor, title=label.partition("\n")[0])


def _from_note(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    kind, _, rest = key.replace("date order", "order").partition(" ")
    source, _, rules = rest.partition(" ")
    if kind == "order":
        yield "day_orders", DayOrder(source, ANY_FEED, value)
    elif kind == "detected":
        yield "detections", Detection(source, rules, ANY_FEED, (value,))
    elif kind == "listing":
        yield "listings", Listing(source, rules, ANY_FEED, value["count"], tuple(value["items"]))
    elif kind == "since":
        yield "feeds", FeedRecord(source, ANY_FEED, "", "", int(value))
    elif kind == "pause":
        yield "pauses", Pause(key, int(value))
    elif kind == "watch":
        members = ("id", "time", "title", "link", "first", "difference", "shown")
        changes = tuple(Change(*(change[name] for name in members)) for change in value["changes"])
        yield "watches", Watch(key, ANY_FEED, value["text"], changes)
    elif kind == "waiting":
        held = (Held(each["waits"], Known(_draft(each), source, id)) for id, each in value.items())
        yield "waiting", Waiting(source, rules, ANY_FEED, tuple(held))


def _draft(held: dict[str, Any]) -> Draft:
    values = {name: _value(name, text) for name, text in held["values"].items()}
    return Draft(text=held["text"], row=Row(Text(held["text"]))).with_values(values)


def _value(name: str, text: str) -> Value:
    """Every value was a string, with a line for each match."""
    if name == DESCRIPTION:
        return Body(text)
    if name == ENCLOSURE:
        return tuple(Enclosure(url, kind, int(length)) for url, kind, length in map(str.split, text.splitlines()))
    return tuple(text.splitlines()) if name == CATEGORIES or re.match(r"Field |Group.* field ", name) else text


def _from_format_2(connection: Connection) -> None:
    connection.execute(ITEMS_INDEX)


MIGRATIONS: tuple[Callable[[Connection], None], ...] = (_from_format_1, _from_format_2)  # each to the next format
