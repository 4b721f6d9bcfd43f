"""Typed values as JSON. An object with a `$` names its type, and leaves out the members that have their default."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Any

from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import HTML, Markup
from feedscrape.documents.json import Json
from feedscrape.drafts import Body, Draft, Known, Row
from feedscrape.model import Enclosure, Feed, Group, Item

_RECORDS = (Draft, Enclosure, Feed, Group, Item, Known, Row)
_FROM_TEXT: dict[str, Any] = {
    "moment": datetime.fromisoformat,
    "day": date.fromisoformat,
    "body": Body,
    "html": Markup,
    "json": Json,
    "text": Text,
}
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def encode(value: object) -> str:
    return _ENCODER.encode(_plain(value))


def decode(text: str, more_records: Sequence[type] = ()) -> Any:
    return _typed(json.loads(text), {kind.__name__: kind for kind in (*_RECORDS, *more_records)})


def _plain(value: Any) -> object:
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (date, Body, Fragment)):
        kind, text = _as_text(value)
        return {"$": kind, "of": text}
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        members: dict[str, object] = {"$": type(value).__name__}
        for member, each in zip(value._fields, value, strict=True):
            if each != defaults.get(member, ...):
                members[member] = each if type(each) is str else _plain(each)
        return members
    if isinstance(value, (tuple, list)):
        return list(map(_plain, value))
    return {"$": "map", "of": {name: _plain(each) for name, each in value.items()}}


def _as_text(value: date | Body | Fragment) -> tuple[str, str]:
    if isinstance(value, date):
        return "moment" if isinstance(value, datetime) else "day", value.isoformat()
    if isinstance(value, Body):
        return "body", value.html
    if isinstance(value, Json):
        return "json", value.raw
    return "html" if isinstance(value, HTML) else "text", value.source


def _typed(value: Any, records: Mapping[str, type]) -> Any:
    if isinstance(value, list):
        return tuple(_typed(each, records) for each in value)
    if not isinstance(value, dict):
        return value
    kind = value.pop("$")
    if kind in _FROM_TEXT:
        return _FROM_TEXT[kind](value["of"])
    members = {name: _typed(each, records) for name, each in (value["of"] if kind == "map" else value).items()}
    return members if kind == "map" else records[kind](**members)
