"""XML source to a tree, mended if it is not well-formed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedscrape.documents.detecting import unwrapped
from feedscrape.documents.fragment import too_deep
from feedscrape.documents.xml_mending import with_known_entities, with_prefixes_declared, with_sound_markup
from feedscrape.errors import PageError
from feedscrape.text import legal

if TYPE_CHECKING:
    from lxml.etree import _Element


def parse_xml(source: str) -> _Element:
    from lxml import etree

    source = with_known_entities(legal(unwrapped(source).lstrip()))
    try:
        return _parsed(source)
    except etree.XMLSyntaxError as error:
        if "depth" in error.msg:
            raise too_deep() from None
    try:
        return _parsed(with_sound_markup(source, _is_well_formed))
    except etree.XMLSyntaxError as error:
        raise PageError(f"the page is not well-formed XML: {error.msg}") from None


def _parsed(source: str) -> _Element:
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True
    )
    return etree.fromstring(source.encode(), parser)


def _is_well_formed(source: str) -> bool:
    try:
        _parsed(with_prefixes_declared(source))
    except SyntaxError:
        return False
    return True
