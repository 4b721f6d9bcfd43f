"""JSON, kept as text so that long numbers stay whole."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Element, Markup
from feedscrape.errors import PageError

_ENCODER, _DECODER = json.JSONEncoder(ensure_ascii=False), json.JSONDecoder(strict=False)
_ESCAPES = r"(?i)(\\ud[89ab]..\\ud[c-f]..|\\\\)|\\ud[89a-f].."
_PARSED_STRING = r"""JSON\.parse\(\s*("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""


class Json(Fragment):
    following: Json | None = None  # the next value in the list that this one came from

    def __init__(self, raw: str) -> None:
        self.raw = raw

    @staticmethod
    def in_sequence(values: Iterable[Json]) -> list[Json]:
        listed = list(values)
        for value, following in pairwise(listed):
            value.following = following
        return listed

    @classmethod
    def of(cls, data: object) -> Json:
        raw = _ENCODER.encode(data)
        return cls(raw if raw.isascii() else raw.encode(errors="ignore").decode())

    @classmethod
    def mended(cls, raw: str) -> Json:
        """Without the half emoji that APIs leave where they cut a string short, and that jq rejects."""
        return cls(re.sub(_ESCAPES, r"\1", raw) if "\\ud" in raw or "\\uD" in raw else raw)

    @cached_property
    def data(self) -> Any:
        try:
            return _DECODER.decode(self.raw)
        except RecursionError:
            raise PageError("the JSON is nested too deeply") from None
        except ValueError as error:
            raise PageError(f"the page is not valid JSON: {error}") from None

    @property
    def is_string(self) -> bool:
        return self.raw.startswith('"')

    @property
    def source(self) -> str:
        if self.raw.startswith('"'):
            return str(self.data) if "\\" in self.raw else self.raw[1:-1]
        return "" if self.raw == "null" else self.raw

    def rewritten(self, source: str) -> Fragment:
        return Json.of(source) if self.is_string else Json(source) if looks_like_json(source) else Text(source)

    def part(self, source: str) -> Fragment:
        if self.is_string:
            return Json.of(source)
        try:  # the inside of a string, escapes and all
            return Json.of(json.loads(f'"{source}"'))
        except ValueError:
            return Text(source)

    def members(self) -> list[Json]:
        """An array's members, or else the value itself."""
        return Json.in_sequence(map(Json.of, self.data)) if self.raw.startswith("[") else [self]


def markup_of(value: Fragment) -> str:
    """A value as a whole description, where a JSON string with tags or entities in it counts as HTML."""
    is_html = isinstance(value, Json) and value.is_string and re.search(r"<[a-zA-Z/]|&#?\w+;", value.source)
    return value.source if is_html else value.html


def looks_like_json(source: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[\[\]{"]|-?\d[\d.]*\s*(?:,|\]\s*$)))', source))


def json_in(fragment: Fragment) -> Iterator[Json]:
    """Each JSON value or JavaScript literal that a fragment holds, in order."""
    if isinstance(fragment, Json) and not fragment.is_string:
        yield fragment
    elif isinstance(fragment, Element) or (isinstance(fragment, Markup) and "<script" in fragment.source):
        for script in fragment.node.css("script") or [fragment.node]:
            yield from literals(script.text())
    elif isinstance(fragment, Markup) and "&quot;" in fragment.source[:20]:
        yield from literals(fragment.text)
    else:
        yield from literals(fragment.source)


def literals(script: str) -> Iterator[Json]:
    try:
        json.loads(script)
    except (ValueError, RecursionError):
        pass
    else:
        yield Json.mended(script.strip())
        return
    if "{" not in script and "[" not in script:
        return
    import chompjs

    for quoted in re.findall(_PARSED_STRING, script):
        strings: Iterable[Any] = chompjs.parse_js_objects(f"[{quoted}]")  # lets chompjs undo the escapes
        yield from (literal for (inner,) in strings for literal in literals(inner))
    try:
        yield from map(Json.of, chompjs.parse_js_objects(script, omitempty=True, loader_kwargs={"strict": False}))
    except (RecursionError, ValueError):
        return
