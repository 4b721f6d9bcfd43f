"""A shop shows the old price, struck out, beside the one that holds."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment
from feedscrape.documents.html import HTML, Element, ancestors, attribute, parse_piece, text_of
from feedscrape.text import fold, lazy_regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_TAGS = ("del", "s", "strike")
_FORMER = "(?:old|was|former|previous|original|compare(?:[-_]?at)?)"
_CLASS = lazy_regex(
    rf"(?i)(?<![a-z])(?:{_FORMER}[-_]*price|price[-_]*{_FORMER}|strike(?:[-_]?(?:through|out))?|line-through)(?![a-z])"
)
_WRAPPER_CLASS = lazy_regex(r"(?i)(?<![a-z])(?:has|with|without|no)[-_]")  # such as `has-old-price`
_READ_ALOUD = ".screen-reader-text, .sr-only, .visually-hidden"  # these say the old price again
_LEVELS = 3  # how far above a match the element that strikes it out may be


def standing_texts(matches: Iterable[Fragment]) -> tuple[str, ...]:
    """Each match's text less what is struck out, unless that leaves no number."""
    matches = list(matches)
    standing = tuple(map(_standing_text, matches))
    if any(re.search(r"\d", text) for text in standing):
        return standing
    return tuple(fold(match.text) for match in matches)


def _standing_text(match: Fragment) -> str:
    if isinstance(match, Element) and any(map(_is_struck, (match.node, *islice(ancestors(match.node), _LEVELS)))):
        return ""
    if not isinstance(match, HTML) or not any(map(_is_struck, match.node.traverse())):
        return fold(match.text)
    copy = parse_piece(match.source)
    for node in [*filter(_is_struck, copy.traverse()), *copy.css(_READ_ALOUD)]:
        node.decompose(recursive=False)
    return fold(text_of(copy))


def _is_struck(node: Node) -> bool:
    if node.tag in _TAGS or "line-through" in attribute(node, "style"):
        return True
    return any(_CLASS.search(name) and not _WRAPPER_CLASS.search(name) for name in attribute(node, "class").split())
