"""Reads a selector in the dialects that people write, and restates it for lexbor and for cssselect."""

import re
from typing import NamedTuple

from feedscrape.errors import ConfigError
from feedscrape.text import fold, lazy_regex

# lexbor has neither :scope nor :contains(), so the elements that they mean get an attribute while it searches.
SCOPE_MARK = "data-feedscrape-scope"
_TEXT_MARK = "data-feedscrape-text"

_STRING = r""" "(?:[^"\\]|\\.)*" | '(?:[^'\\]|\\.)*' """
_TOKEN = lazy_regex(rf"""(?sx)
      :(?:-soup-)?contains\( (?P<contains> (?: {_STRING} | [^()"'] )* ) \)
    | ::attr\( (?P<attribute> [^()]* ) \)
    | :eq\( \s* (?P<position> \d+ ) \s* \)
    | ::?[\w-]+ | \\. | {_STRING} | .""")
_ARGUMENT = lazy_regex(rf"(?sx) \s* ( {_STRING} | [^,]+ )")
_EXTENDED = lazy_regex(r"::|:(?:contains|-soup|scope|eq|first(?!-)|last(?!-))|(?:^|,)\s*[>+]")

# html2rss's positions are among siblings of one type, and count from 1.
_POSITIONS = {":first": ":first-of-type", ":last": ":last-of-type"}


class Syntax(NamedTuple):
    for_html: str
    for_xml: str
    texts: tuple[tuple[str, str], ...] = ()  # each mark, and the text that its elements hold
    attribute: str = ""  # from ::attr(name)
    as_text: bool = False  # from ::text


def parse_selector(query: str) -> Syntax:
    if set(query).isdisjoint(":>+") or not _EXTENDED.search(query):
        return Syntax(query, query)
    for_html, for_xml = "", ""
    marks: dict[str, str] = {}  # by text
    endings = set()  # attribute names, and "" for ::text
    depth, at_start = 0, True
    for token in _TOKEN.finditer(query):
        word = token[0]
        if word == "::text" or token["attribute"] is not None:
            endings.add((token["attribute"] or "").strip(" \"'"))
            if len(endings) > 1 or query[token.end() :].lstrip()[:1] not in ("", ","):
                raise ConfigError(f'"{query}" may have one ::text or ::attr(name), at its end')
            html, xml = (f"[{SCOPE_MARK}]", ":scope") if at_start else ("", "")
        elif token["contains"] is not None:
            texts = _texts(token["contains"], is_list=word.startswith(":-soup"))
            html = _any_of([f"[{marks.setdefault(text, _TEXT_MARK + str(len(marks)))}]" for text in texts])
            xml = _any_of([f":contains({quoted(text)})" for text in texts])
        elif token["position"] is not None:
            if not token["position"].strip("0"):
                raise ConfigError(f'"{query}" can never match, as :eq() counts from 1')
            html = xml = f":nth-of-type({token['position']})"
        elif word == ":scope":
            html, xml = f"[{SCOPE_MARK}]", word
        elif at_start and word in (">", "+"):
            html, xml = f"[{SCOPE_MARK}] {word}", f":scope {word}"
        else:
            html = xml = _POSITIONS.get(word, word)
        for_html, for_xml = for_html + html, for_xml + xml
        depth += {"(": 1, ")": -1}.get(word, 0)
        at_start = (word == "," and depth == 0) or (at_start and word.isspace())
    marked = tuple((mark, text) for text, mark in marks.items())
    return Syntax(for_html, for_xml, marked, max(endings, default=""), as_text="" in endings)


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _texts(argument: str, *, is_list: bool) -> list[str]:
    """What `:contains()` looks for. Quotes are optional."""
    texts = []
    for written in _ARGUMENT.findall(argument) if is_list else [argument]:
        text = written.strip()
        if text.startswith(("'", '"')):
            text = text[1:-1]
        texts.append(fold(re.sub(r"\\(.)", r"\1", text)))
    return texts or [""]


def _any_of(selectors: list[str]) -> str:
    return selectors[0] if len(selectors) == 1 else f":is({', '.join(selectors)})"
