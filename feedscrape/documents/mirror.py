"""Copies the browser's tree into lxml for XPath, which lxml's own HTML parser would build differently."""

from __future__ import annotations

import re
import threading
from typing import TYPE_CHECKING

from lxml import etree

from feedscrape.documents.html import ancestors
from feedscrape.text import legal

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node


class Mirror(threading.local):
    """Twin nodes, found in either direction. Holding a node keeps its address from being used again."""

    def __init__(self) -> None:
        self._twins: dict[int, etree._Element] = {}
        self.originals: dict[etree._Element, Node] = {}

    def twin(self, node: Node) -> etree._Element:
        if node.mem_id not in self._twins:
            self._copy([node, *ancestors(node)][-1])
        return self._twins[node.mem_id]

    def _copy(self, root: Node) -> None:
        # Elements made by an HTML parser may have names such as `o:p` or `@click`.
        stack = [(root, etree.HTMLParser().makeelement(root.tag or "div", _attributes(root)))]
        while stack:
            node, element = stack.pop()
            self._twins[node.mem_id], self.originals[element] = element, node
            last: etree._Element | None = None
            for child in node.iter(include_text=True):
                if child.is_element_node:
                    try:
                        last = etree.SubElement(element, (child.tag or "").lower(), _attributes(child))
                    except ValueError:
                        last = _with_odd_names(element, child)
                    stack.append((child, last))
                elif text := child.text_content:
                    if last is None:
                        element.text = (element.text or "") + legal(text)
                    else:
                        last.tail = (last.tail or "") + legal(text)


def _attributes(node: Node) -> dict[str, str]:
    return {name.lower(): legal(value or "") for name, value in node.attributes.items() if name[0] not in "{\"'<"}


def _with_odd_names(parent: etree._Element, node: Node) -> etree._Element:
    attributes = {_tame(name): value for name, value in _attributes(node).items()}
    return etree.SubElement(parent, _tame(node.tag or ""), attributes)


def _tame(name: str) -> str:
    return re.sub(r"[^\w:.-]", "_", name)


MIRROR = Mirror()
