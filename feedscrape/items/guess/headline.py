"""The title and link of a piece of HTML."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from math import log2
from typing import TYPE_CHECKING, NamedTuple

from feedscrape.dates.resolving import DateReader
from feedscrape.documents.html import BLOCKS, HEADINGS, ancestors, attribute, text_of
from feedscrape.items.guess.words import COUNTER, READ_MORE, SIDE_ADDRESS, SIDE_NAME, TITLE_NAME
from feedscrape.text import fold, shorten

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

LONGEST_TITLE = 200
_NAMED_TITLES = (
    "[class*=title i], [class*=headline i], [class*=heading i], [itemprop=name], [itemprop=headline]"
)
_MOST_LINKS = 40


class Headline(NamedTuple):
    """With the nodes that they came from, which detection turns into selectors."""

    title: str = ""
    href: str = ""
    title_node: Node | None = None
    link_node: Node | None = None


def find_headline(item: Node, dates: DateReader) -> Headline:
    heading, title = _heading(item, dates)
    if heading:
        for anchor in _links(heading):
            text = _title_text(anchor, dates)
            if text == title or _is_title(text, dates) and not _is_side(anchor):
                is_most = 2 * len(text) >= len(title) or anchor.parent is not None and _is_decorated(heading)
                whole = anchor.css_first(heading.tag or "*") is not None or not is_most
                return Headline(title if whole else text, _href(anchor), heading if whole else anchor, anchor)
    link = _main_link(item, title, dates)
    href = _href(link) if link else attribute(item, "data-href") or attribute(item, "data-url")
    if heading:
        if (name := heading.id) and (not link or (_is_in_prose(link) and href[:1] != "#")):
            return Headline(title, f"#{name}", heading)
        return Headline(title, href, heading, link)
    if link and _is_title(title := _title_text(link, dates), dates):
        return Headline(shorten(title, LONGEST_TITLE), href, link, link)
    return Headline(_plain_title(item, link, dates), href, None, link)


def _href(anchor: Node) -> str:
    href = attribute(anchor, "href")
    return "" if href in ("#", "#!") or href[:11].lower() == "javascript:" else href


def _links(node: Node) -> Iterator[Node]:
    """The links in a node, or else the one around it."""
    inside = node.css("a[href]")[:_MOST_LINKS]
    return filter(_href, inside or (each for each in ancestors(node) if each.tag == "a"))


def _names(node: Node) -> str:
    attributes = node.attributes
    return f"{attributes.get('class') or ''} {attributes.get('rel') or ''} {attributes.get('itemprop') or ''}"


def _is_side(anchor: Node) -> bool:
    return bool(SIDE_ADDRESS.search(_href(anchor)) or SIDE_NAME.search(_names(anchor).replace("_", " ")))


def _is_title(text: str, dates: DateReader) -> bool:
    if len(text) > 40:
        return not text.lower().startswith(("read more", "continue reading"))
    if READ_MORE.fullmatch(text) or COUNTER.fullmatch(text):
        return False
    return not dates.is_only_date(text)


def _is_decorated(heading: Node) -> bool:
    """Whether all of a heading's words are in child elements, such as a link and a badge."""
    return not re.search(r"\w", heading.text(deep=False))


def _heading(item: Node, dates: DateReader) -> tuple[Node | None, str]:
    """The heading that names the item, rather than its category, author or date."""
    nodes = item.css("h1, h2, h3, h4, h5, h6")[:_MOST_LINKS]
    lead = attribute(item.css_first("a[href]"), "href")
    if not any(_href(link) == lead for node in nodes[:3] for link in _links(node)):
        named = (node for node in item.css(_NAMED_TITLES)[:_MOST_LINKS] if node.mem_id != item.mem_id)
        nodes += [node for node in named if _is_named_title(node)]
    for node in sorted(nodes, key=lambda node: _heading_rank(node, lead)) if len(nodes) > 1 else nodes:
        if _is_title(text := _title_text(node, dates), dates) and len(text) <= 2 * LONGEST_TITLE:
            return node, text
    return None, ""


def _is_named_title(node: Node) -> bool:
    """And not just the wrapper of one."""
    names = _names(node)
    if not (TITLE_NAME.search(names) or "itemprop" in node.attrs) or SIDE_NAME.search(names):
        return False
    return all(inner.mem_id == node.mem_id for inner in node.css(_NAMED_TITLES))


def _heading_rank(node: Node, lead: str) -> tuple[object, ...]:
    """Lower is better. `lead` is the item's first link."""
    links = [link for link in _links(node) if _href(link)[0] != "#"]
    is_side = bool(links and all(map(_is_side, links))) or bool(SIDE_NAME.search(_names(node)))
    is_named, level = bool(TITLE_NAME.search(_names(node))), node.tag if node.tag in HEADINGS else "h7"
    leads = is_named and lead in map(_href, links) and len(node.text(strip=True)) > 20
    return is_side, not links, not leads, level == "h7", not is_named, level


def _title_text(node: Node, dates: DateReader) -> str:
    """A node's text without the date, teaser or permalink sign that shares it with the title."""
    text = _without_leading_date(_in_full(text_of(node), node), dates)
    children = [child for child in node.iter() if child.is_element_node]
    if not children:
        return fold(text)
    if len(lines := text.split("\n")) > 1 and any(child.tag != "br" for child in children):
        bold = node.css_first("strong, b") if node.tag == "a" else None
        titles = [line for line in ([text_of(bold)] if bold else []) + lines if _is_title(line, dates)]
        text = next(
            (line for line in titles if len(line) >= 12 or line[-1] > "\u2e80"), titles[0] if titles else text
        )
    for child in children:
        part = text_of(child)
        is_extra = len(part) < 40 and (
            part in ("#", "¶", "§", "🔗") or dates.is_only_date(part) or COUNTER.fullmatch(part)
        )
        if part and part != text and is_extra:
            text = (text.removesuffix(part) if text.endswith(part) else text.removeprefix(part)).strip(
                " -–—·|:»"
            )
    return fold(text).strip("\u200b")


def _in_full(text: str, node: Node) -> str:
    """A title that the page cut short is often whole in a tooltip."""
    if text.endswith(("...", "…")):
        whole = attribute(node.css_first("[title]"), "title")
        return whole if whole.startswith(text.rstrip(".… ")) else text
    return text


def _without_leading_date(text: str, dates: DateReader) -> str:
    """`2024-03-05 | Title`."""
    parts = re.split(r" [|»·–—-] |: ", text, maxsplit=1) if re.search(r"\d{4}", text[:24]) else ()
    return parts[1] if len(parts) == 2 and len(parts[1]) > 8 and dates.is_only_date(parts[0]) else text


def _is_in_prose(anchor: Node) -> bool:
    text = text_of(anchor)
    block = next((each for each in ancestors(anchor) if each.tag in BLOCKS or each.tag == "td"), None)
    return bool(block and not READ_MORE.fullmatch(text) and len(block.text(strip=True)) > len(text) + 15)


def _main_link(item: Node, title: str, dates: DateReader) -> Node | None:
    anchors = list(_links(item))
    if len(anchors) < 2:
        return next((a for a in anchors if not (title and _is_side(a) and text_of(a) != title)), None)
    uses = Counter(_href(anchor).partition("#")[0] for anchor in anchors)

    def weight(anchor: Node) -> float:
        text, href = fold(text_of(anchor)), _href(anchor)
        is_title = _is_title(text, dates)
        score = 2 * min(uses[href.partition("#")[0]] - 1, 2) - 8 * _is_side(anchor)
        score += 3 * bool(TITLE_NAME.search(_names(anchor)) or "bookmark" in _names(anchor))
        if title:
            return (
                score
                + 9 * (title in (text, attribute(anchor, "title")))
                + 3 * (not is_title)
                - 2 * _is_in_prose(anchor)
            )
        return score + (2 + log2(len(text)) if is_title else 0)

    best = max(anchors, key=weight)
    return None if title and _is_side(best) else best


def _plain_title(item: Node, link: Node | None, dates: DateReader) -> str:
    """For an item with no heading, and no link that names it."""
    if item.tag in ("tr", "tbody", "table"):
        cells = [fold(text_of(cell)) for cell in item.css("td, th")]
        worded = [cell for cell in cells if re.search(r"[^\W\d]", cell) and _is_title(cell, dates)]
        lines = [cell for cell in worded if len(cell) >= 12] or worded or cells
    else:
        lead = item.css_first("dt, strong, b, summary")
        leads = [text_of(lead)] if lead and text_of(item).startswith(text_of(lead)) else []
        lines = [*leads, _title_text(item, dates), *text_of(item).split("\n")]
    label = text_of(link) if link else ""
    lines = [line.removesuffix(label).strip(" -–—·|:(") or line for line in lines]
    described = [
        attribute(link, "title"),
        attribute(link, "aria-label"),
        attribute(item.css_first("img"), "alt"),
    ]
    return shorten(
        next((line for line in (*lines, *described) if _is_title(line, dates)), text_of(item)), 120
    )
