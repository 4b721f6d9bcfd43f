"""XML, with its default namespace out of the way."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment, Text, too_deep
from feedscrape.documents.html import Markup
from feedscrape.errors import PageError
from feedscrape.text import escape, legal

if TYPE_CHECKING:
    from lxml.etree import _Element

_CDATA = r"(?s)<!\[CDATA\[(.*?)\]\]>"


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
        from lxml import etree

        if not len(self.element):
            return self.text
        children = (etree.tostring(child, encoding="unicode", method="html") for child in self.element)
        return escape(self.element.text or "") + "".join(children)

    def rewritten(self, source: str) -> Fragment:
        return _as_markup(source)


class XmlSource(Text):
    """A whole XML document."""

    @cached_property
    def root(self) -> XmlElement:
        root = parse_xml(self.source)
        for element in root.iter("*"):
            if element.prefix is None:
                element.tag = local_name(element)
        return XmlElement(root, dict(re.findall(r"""xmlns:([\w.-]+)\s*=\s*["']([^"']+)""", self.source)))

    def rewritten(self, source: str) -> Fragment:
        return XmlSource(source)

    def part(self, source: str) -> Fragment:
        return _as_markup(source)


def _as_markup(source: str) -> Markup:
    return Markup(re.sub(_CDATA, r"\1", source))


def local_name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def parse_xml(source: str) -> _Element:
    """Mends the slips that real feeds make, but never accepts a document that was cut short."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True
    )
    try:
        return etree.fromstring(_mended(legal(source.lstrip())).encode(), parser)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise too_deep() from None
        raise PageError(f"the page is not well-formed XML: {error.msg}") from None


def _mended(source: str) -> str:
    if "<!ENTITY" not in source:
        source = re.sub(rf"{_CDATA}|&(?!(?:amp|lt|gt|quot|apos|#\d{{3,}}|#x\w{{3,}});)(#?\w+;)?", _mend_entity, source)
    if root := re.search(r"<(rss|feed|rdf:RDF|urlset)(?=[\s>])", source[:2000]):
        end = source.rfind(closing := f"</{root[1]}>")
        source = source[: end + len(closing)] if end > 0 else source  # servers append their own remarks
        used = set(re.findall(r"<([a-zA-Z]+):", source))
        missing = "".join(f' xmlns:{name}="urn:/{name}/"' for name in sorted(used) if f"xmlns:{name}" not in source)
        source = source[: root.end()] + missing + source[root.end() :]
    return source


def _mend_entity(match: re.Match[str]) -> str:
    """An HTML entity becomes its character, a forbidden one nothing, and a bare ampersand is escaped."""
    from html import unescape

    return match[0] if match[1] is not None else escape(legal(unescape(match[0])))
