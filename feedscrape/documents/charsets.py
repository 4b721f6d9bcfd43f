"""The charset of bytes that are not HTML, or that a reader hands over."""

from feedscrape.files import too_large
from feedscrape.model import MAX_PAGE_BYTES, Page

UTF8_LABEL = "; charset=utf-8"


def handed_over(body: bytes) -> Page:
    """A page from a reader. RSS Guard turns pages into UTF-8 and leaves their <meta charset> as it was."""
    if len(body) > MAX_PAGE_BYTES:
        raise too_large()
    return Page("", body, UTF8_LABEL if not body.isascii() and is_utf8(body) else "", from_stranger=True)


def is_ascii(body: bytes) -> bool:
    """Then every charset reads it alike, and none need be loaded. UTF-16 has zeros, and ISO-2022 escapes."""
    return body.isascii() and b"\0" not in body and b"\x1b" not in body


def is_utf8(body: bytes) -> bool:
    return body.decode(errors="replace").encode() == body


def plain_encoding(data: bytes, content_type: str = "", url: str = "") -> str:
    """By byte order mark, label, XML declaration or guess. A quoted <meta charset> is masked."""
    if is_ascii(data):
        return "utf-8"
    from w3lib.encoding import html_encoding

    masked = data.lstrip().replace(b"<m", b" m").replace(b"<M", b" M") + b"\n\n\n"
    return html_encoding(content_type, masked, url=url or None)


def decode_plain(data: bytes, content_type: str = "", url: str = "") -> str:
    if is_ascii(data):
        return data.decode()
    from w3lib.encoding import to_unicode

    return to_unicode(data, plain_encoding(data, content_type, url)).removeprefix("\ufeff")
