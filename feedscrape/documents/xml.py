"""XML, with its default namespace out of the way."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Markup
from feedscrape.text import escape

if TYPE_CHECKING:
    from lxml.etree import _Element

_BROWSER_NAMESPACES = ("{http://www.w3.org/1999/xhtml}*", "{http://www.w3.org/1998/Math/MathML}*")


class XmlElement(Fragment):
    def __init__(self, element: _Element, prefixes: dict[str, str]) -> None:
        self.element, self.prefixes = element, prefixes

    @property
    def source(self) -> str:
        from lxml import etree

        return etree.tostring(self.element, encoding="unicode", with_tail=False)

    @property
    def text(self) -> str:
        return "".join(self.element.itertext()).strip()

    @property
    def html(self) -> str:
        """Text in XML is by custom escaped HTML; child elements are XHTML."""
        if not len(self.element):
            return self.text
        from copy import deepcopy

        from lxml import etree

        copy = deepcopy(self.element)
        for element in copy.iter(*_BROWSER_NAMESPACES):  # a browser would not know <xhtml:p>
            element.tag = local_name(element)
        children = (etree.tostring(child, encoding="unicode", method="html") for child in copy)
        return escape(copy.text or "") + "".join(children)

    def rewritten(self, source: str) -> Fragment:
        return _as_markup(source)


class XmlSource(Text):
    """A whole XML document."""

    @cached_property
    def root(self) -> XmlElement:
        from feedscrape.documents.xml_parsing import parse_xml

        root = parse_xml(self.source)
        for element in root.iter("*"):
            if element.prefix is None:
                element.tag = local_name(element)
        declared = dict(re.findall(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)""", self.source))
        return XmlElement(root, {prefix: address for prefix, address in root.nsmap.items() if prefix} | declared)

    def rewritten(self, source: str) -> Fragment:
        return XmlSource(source)

    def part(self, source: str) -> Fragment:
        return _as_markup(source)


def _as_markup(source: str) -> Markup:
    from feedscrape.documents.xml_mending import without_cdata

    return Markup(without_cdata(source))


def local_name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def prefixed_name(element: _Element) -> str:
    return f"{element.prefix}:{local_name(element)}" if element.prefix else local_name(element)
