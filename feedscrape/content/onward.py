"""Where a linked page leads on: from a stub to the article, and from one page of the article to the next."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlsplit

from feedscrape.content.outline import unspaced
from feedscrape.documents.html import attribute, text_of
from feedscrape.urls import Base, is_web

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_LONGEST_STUB = 600  # of text
_SCRIPTED = re.compile(
    r"""\s*(?:(?:window|document|top|self)\.)*location(?:(?:\.href)?\s*=|\.(?:replace|assign)\()\s*["']([^"']+)["']\)?;?\s*"""
)
_PAGE_WORD = r"(?:page|paged|pg|pag|pagina|pagenum|page_?no|pn|seite|strona|sayfa|str|sida|side)"
_NUMBER_IN_TITLE = re.compile(
    rf"(?i){_PAGE_WORD}|página|страница|ページ目?|第|[页頁]|\b(?:of|von|de|sur|di|из)\b|[\W\d_]"
)


def destination(root: Node, base: Base, refresh: str) -> str:
    """The page that this one only passes its visitors on to, or "". `refresh` is from its <meta> tag."""
    scripts = (_SCRIPTED.fullmatch(script.text()) for script in root.css("script:not([src])"))
    target = refresh or next((script[1].replace("\\/", "/") for script in scripts if script), "")
    wrapped = [value for _, value in parse_qsl(urlsplit(base.url).query) if is_web(value)]
    if not (target or wrapped) or len(text_of(root.css_first("body") or root)) > _LONGEST_STUB:
        return ""
    if not target:  # as on a page that says "You are leaving this site"
        links = {unquote(attribute(link, "href")) for link in root.css("a[href]")}
        target = next((url for url in wrapped if unquote(url) in links), "")
    url = base.resolve(target)
    return url if is_web(url) else ""


def numbered_page(root: Node, base: Base, first: str, number: int) -> str:
    """The link to this page of the article whose first page is at `first`, or "".

    Its address must be the first page's with the number added, since `rel="next"` often leads to the next post.
    """
    start = _numberless(first, 1, bare=False) or _plain(first)
    if "/" not in start[0] and not start[1]:  # a home page's later pages are older posts
        return ""
    for link in root.css(f'a[href*="{number}"], link[rel~=next i][href]'):
        if not re.search(rf"(?<!\d)0?{number}(?:$|[/.&#?])", href := attribute(link, "href")):
            continue
        url = base.resolve(href)
        # `/story/2` and `/story-2` may be other posts, unless the page's own numbering has them.
        is_numbering = link.text().strip(" \n\t[]()") == str(number)
        is_next = "next" in attribute(link, "rel").lower() and bool(re.search(rf"/{number}/?$", url))
        if is_web(url) and _numberless(url, number, bare=is_numbering or is_next) == start:
            return url.partition("#")[0]
    return ""


def is_same_article(first_title: str, later_title: str) -> bool:
    """Whether two pages' titles differ only in a page number."""
    first, later = (unspaced(_NUMBER_IN_TITLE.sub("", title)) for title in (first_title, later_title))
    return first in later or later in first


def _plain(url: str) -> tuple[str, list[tuple[str, str]]]:
    parts = urlsplit(url)
    path = re.sub(r"(?:/index)?(?:\.[a-z]{3,5})?/?$", "", parts.path)
    return parts.netloc.lower() + path, sorted(
        pair for pair in parse_qsl(parts.query) if not pair[0].startswith("utm_")
    )


def _numberless(url: str, number: int, *, bare: bool) -> tuple[str, list[tuple[str, str]]] | None:
    """The address without this page number, or None if it has none. A `bare` number has no word before it."""
    path, query = _plain(url)
    names = _PAGE_WORD + ("|p" if number > 1 else "")  # `?p=1` is a post's ID
    rest = [(name, value) for name, value in query if not (value == str(number) and re.fullmatch(names, name.lower()))]
    if rest != query:
        return path, rest
    word = rf"(?:{_PAGE_WORD}[/_-]?|p)" if number > 1 else rf"(?:{_PAGE_WORD}[/_-]?)"
    marked = re.search(rf"(?i)[/_,-]{word}{'?' if bare else ''}0?{number}$", path)
    return (path[: marked.start()], query) if marked else None
