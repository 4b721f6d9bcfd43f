"""What a page calls a value: its column's header, or the words just before it."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from feedscrape.documents.html import ancestors, cells_of, text_of

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_LONGEST_LABEL = 30
_LEVELS = 3  # how deep a value may be wrapped below its label's level


def label_of(node: Node, row: Node) -> str:
    for each in (node, *islice(ancestors(node), _LEVELS)):
        if each.mem_id == row.mem_id:
            break
        if each.tag == "td" and each.parent and ((header := header_of(each)) or len(cells_of(each.parent)) > 2):
            return header
        if before := _worded_before(each):
            text = text_of(before)
            is_content = before.is_element_node and before.css_first("a[href], h1, h2, h3") is not None
            return "" if is_content or len(text) > _LONGEST_LABEL or re.search(r"\d", text) else text
    return ""


def header_of(cell: Node) -> str:
    """From the first row of the cell's table, if that has as many cells and no figures."""
    row = cell.parent
    table = next((each for each in ancestors(cell) if each.tag == "table"), None)
    first = table.css_first("tr") if table else None
    if row is None or first is None or first.mem_id == row.mem_id:
        return ""
    cells, headers = cells_of(row), cells_of(first)
    if len(cells) != len(headers) or re.search(r"\d", first.text()):
        return ""
    return next((text_of(header) for own, header in zip(cells, headers, strict=True) if own.mem_id == cell.mem_id), "")


def _worded_before(node: Node) -> Node | None:
    sibling = node.prev
    while sibling is not None and not text_of(sibling):
        sibling = sibling.prev
    return sibling
