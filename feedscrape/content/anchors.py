"""The part of a page that a link's #fragment names, where that is one post or section among many."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote

from feedscrape.content.outline import unspaced
from feedscrape.documents.html import HEADINGS, Element, Markup, ancestors, attribute

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_ENDS_A_SECTION = ("footer", "nav", "aside")


def part_at(root: Node, fragment: str, title: str) -> Element | Markup | None:
    """None where it is a mere place in one article, as `#more` and `#comments` are. `title` is the listing's."""
    named = root.css("[id], a[name]")
    target = next((node for node in named if _name(node) in (fragment, unquote(fragment))), None)
    if target is None or target.tag in ("html", "body", "main"):
        return None
    inside = {node.mem_id for node in target.css("[id], a[name]")}
    others = [node for node in named if node.tag == target.tag and node.mem_id not in inside]
    peers = [node for node in others if _shape(node) == _shape(target)] or _titled_like(target, others, title)
    if not peers:
        return None
    holds_a_peer = _with_ancestors(peers)
    part = target
    for outer in ancestors(target):
        if outer.mem_id in holds_a_peer:
            break
        part = outer
    # A bare anchor or a heading only opens its part.
    is_opening = target.tag in HEADINGS or target.tag in ("a", "dt") or not target.text(strip=True)
    if is_opening and unspaced(part.text()) in (unspaced(target.text()), unspaced(_heading_at(part))):
        return Markup("".join(node.html or "" for node in _section(part, holds_a_peer)))
    return Element(part)


def _name(node: Node) -> str:
    return node.id or attribute(node, "name")


def _shape(node: Node) -> str:
    """Posts and releases are numbered alike: `m3` and `m17`, or `v1-2` and `v1-10-3`."""
    return re.sub(r"[\da-f-]{12,}|\d[\d._-]*", "0", _name(node))


def _titled_like(target: Node, others: list[Node], title: str) -> list[Node]:
    """Parts that are named in words are told apart by their headings."""
    heading, wanted = unspaced(_heading_at(target)).strip("#¶§"), unspaced(title)
    if not heading or not wanted or target.css_first("h1") or not (heading in wanted or wanted in heading):
        return []
    return [node for node in others if attribute(node, "class") == attribute(target, "class") and _heading_at(node)]


def _heading_at(node: Node) -> str:
    heading = node.css_first("h1, h2, h3, h4, h5, h6, dt, summary")
    return heading.text() if heading else ""


def _with_ancestors(nodes: list[Node]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        found.add(node.mem_id)
        for outer in ancestors(node):
            if outer.mem_id in found:
                break
            found.add(outer.mem_id)
    return found


def _section(opening: Node, holds_a_peer: set[int]) -> list[Node]:
    """The opening and what follows it, up to the next part or a heading of its own rank."""
    nodes = [opening]
    rank = opening.tag if opening.tag in HEADINGS else ""
    while (node := nodes[-1].next) is not None and node.mem_id not in holds_a_peer:
        if node.tag in _ENDS_A_SECTION or (node.tag in HEADINGS and (node.tag or "") <= (rank or "")):
            break
        nodes.append(node)
    return nodes
