"""Bytes to text, and text to the right kind of fragment."""

from __future__ import annotations

import re
from functools import cached_property
from urllib.parse import urlsplit

from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Markup
from feedscrape.documents.json import Json, looks_like_json
from feedscrape.documents.xml import XmlSource
from feedscrape.errors import PageError
from feedscrape.files import too_large
from feedscrape.model import MAX_PAGE_BYTES, Page

SOURCE_TYPES = ("html", "xml", "json", "text", "csv", "feed", "sitemap", "ical")
_PROLOGUE = r"(?is)\s*(?:<\?.*?>\s*|<!--.*?-->\s*|<!doctype\s+(?!html)(?:[^\[>]|\[.*?\])*+>\s*)*+"
_ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "urlset": "sitemap", "sitemapindex": "sitemap"}
_BINARY = {b"%PDF-": "pdf2text", b"\x89PNG": "ocr", b"\xff\xd8\xff": "ocr", b"GIF8": "ocr"}


class Document:
    """A page, decoded and classified when first needed."""

    def __init__(self, page: Page, charset: str = "", source_type: str = "") -> None:
        self.page = page._replace(body=gunzip(page.body)) if page.body.startswith(b"\x1f\x8b") else page
        self._charset, self._stated_type = charset, source_type

    @cached_property
    def text(self) -> str:
        from w3lib.encoding import html_to_unicode

        if self._charset:
            return self.page.body.decode(self._charset, "replace").removeprefix("\ufeff")
        return html_to_unicode(self.page.content_type, self.page.body, url=self.page.url or None)[1]

    @cached_property
    def type(self) -> str:
        return self._stated_type or detect_type(self.text, self.page.content_type, self.page.url)

    @cached_property
    def root(self) -> Fragment:
        if reader := self.binary_reader:
            raise PageError(f'the page is a PDF or a picture; read it with "Page filter = {reader}"')
        return as_fragment(self.text, self.type)

    @property
    def binary_reader(self) -> str:
        """The filter that this page needs, if it is not text."""
        return next((reader for start, reader in _BINARY.items() if self.page.body.startswith(start)), "")


class Original(Fragment):
    """A page for a filter that wants the very bytes."""

    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def source(self) -> str:
        return self._document.text

    @property
    def bytes(self) -> bytes:
        return self._document.page.body


def handed_over(body: bytes) -> Page:
    """A page from a reader. RSS Guard turns pages into UTF-8 and leaves their <meta charset> as it was."""
    if len(body) > MAX_PAGE_BYTES:
        raise too_large()
    is_utf8 = not body.isascii() and body.decode(errors="replace").encode() == body
    return Page("", body, "; charset=utf-8" * is_utf8, from_stranger=True)


def as_fragment(source: str, source_type: str) -> Fragment:
    if source_type == "html":
        return Markup(source, whole=True)
    if source_type in ("json", "feed") and looks_like_json(source):
        return Json.mended(source.strip())
    return XmlSource(source) if source_type in ("xml", "feed", "sitemap") else Text(source.replace("\r\n", "\n"))


def detect_type(source: str, content_type: str = "", url: str = "") -> str:
    """By the content first, since servers mislabel and stdin has no label."""
    start, label = source[:4096], content_type.partition(";")[0].lower()
    if re.match(r"(?i)\s*BEGIN:VCALENDAR", start):
        return "ical"
    if looks_like_json(start):
        return "feed" if re.search(r"jsonfeed\.org\\?/version", source[:500] + source[-500:]) else "json"
    if root := re.match(_PROLOGUE + r"<(?:[\w.-]+:)?([\w.-]+)([^>]*)", start):
        name = root[1].lower()
        declared = "xml" in label or start.lstrip().startswith("<?xml") or "xmlns" in root[2]
        return _ROOTS.get(name) or ("xml" if declared and name != "html" and "html" not in label else "html")
    if re.search(r"csv|tab-separated", label) or urlsplit(url).path.lower().endswith((".csv", ".tsv")):
        return "csv"
    if label.startswith("text/") and "html" not in label and not re.match(r"(?i)\s*<!doctype html", start):
        return "text"
    return "html" if re.search(r"(?i)</[a-z]|<(?:!doctype|br|p|li|a|img|div)\b", source) else "text"


def plain_encoding(data: bytes) -> str:
    """Of a text file as Notepad saves it. Tags are masked, so a <meta charset> quoted in it has no say."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, data.replace(b"<", b" ") + b"\n\n\n")[0]


def decode_plain(data: bytes) -> str:
    return data.decode(plain_encoding(data), "replace").removeprefix("\ufeff")


def gunzip(data: bytes) -> bytes:
    import zlib

    unpacked = bytearray()
    try:
        while data.strip(b"\0\r\n"):
            inflater = zlib.decompressobj(zlib.MAX_WBITS | 32 if data[:1] in b"\x1f\x78" else -zlib.MAX_WBITS)
            unpacked += inflater.decompress(data, MAX_PAGE_BYTES + 1 - len(unpacked))
            if len(unpacked) > MAX_PAGE_BYTES:
                raise too_large()
            if not inflater.eof:
                raise PageError("the compressed page was cut off; try again later")
            data = inflater.unused_data if inflater.unused_data.startswith(b"\x1f\x8b") else b""
    except zlib.error as error:
        raise PageError(f"the compressed page is damaged ({error})") from None
    return bytes(unpacked)
