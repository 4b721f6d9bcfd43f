"""Pictures, audio, video and players, made to work without the page's scripts and styles."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from feedscrape.content.drawings import address_of, caption_of, drawings_in, redrawn
from feedscrape.content.pictures import (
    BACKDROPS,
    EMBEDDED_DRAWING,
    EMBEDDED_PICTURE,
    backdrop_of,
    is_decoration,
    is_tracker,
    source_of,
    source_set,
)
from feedscrape.documents.html import attribute, next_element
from feedscrape.urls import Base, host

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_AMP_TAGS = {"amp-img": "img", "amp-anim": "img", "amp-video": "video", "amp-audio": "audio", "amp-iframe": "iframe"}
_PLAYERS_BY_ID = {
    "amp-youtube": "https://www.youtube.com/watch?v=",
    "lite-youtube": "https://www.youtube.com/watch?v=",
    "amp-vimeo": "https://vimeo.com/",
    "lite-vimeo": "https://vimeo.com/",
}
_WATCH_PAGES = (
    (r"//(?:www\.)?youtube(?:-nocookie)?\.com/embed/(?!videoseries)([\w-]+).*", r"//www.youtube.com/watch?v=\1"),
    (r"//player\.vimeo\.com/video/(\d+)(?!.*\bh=).*", r"//vimeo.com/\1"),
)
_SMALLEST_EMBEDDED, _LARGEST_EMBEDDED = 3_000, 500_000
_LONGEST_LABEL = 60
_LONGEST_OVERLAY = 200  # behind more text than this, a background is only decoration


def mend_drawings(root: Node) -> None:
    for svg in drawings_in(root):
        svg.replace_with(element(root, "img", {"src": address_of(svg), "alt": caption_of(svg)}))


def mend_pictures(root: Node) -> None:
    """Afterwards each picture is one <img> with its real address in `src`."""
    for node in root.css(", ".join(_AMP_TAGS)):
        renamed(node, _AMP_TAGS[node.tag or ""])
    shown = set()
    for image in root.css("img"):
        url = source_of(image) or _embedded(image)
        if not url or is_tracker(image.attributes) or (_file(url) in shown and _is_fallback(image)):
            image.decompose()
        else:
            image.attrs["src"] = url
            shown.add(_file(url))
    for holder in root.css(BACKDROPS):
        url = backdrop_of(holder.attributes)
        if url and _file(url) not in shown and _shows_backdrop(holder, url):
            _prepend(holder, element(root, "img", {"src": url}))
            shown.add(_file(url))
    for fallback in root.css("noscript"):  # the sanitiser would show its markup as text
        if fallback.css_first("img"):
            fallback.unwrap()
        else:
            fallback.decompose(recursive=False)


def mend_players(root: Node, base: Base) -> None:
    """Audio and video get controls, and an embedded player becomes a link."""
    for node in root.css("audio, video, source"):
        if lazy := attribute(node, "data-src"):
            node.attrs["src"] = lazy
        if node.tag != "source":
            node.attrs["controls"] = ""
    for node in root.css(", ".join(("iframe", "embed", "object", *_PLAYERS_BY_ID))):
        if (url := _watch_page(node, base)) and not is_tracker(node.attributes):
            link = element(root, "a", {"href": url})
            link.insert_child(attribute(node, "title") or (url if len(url) <= _LONGEST_LABEL else host(url)))
            node.replace_with(link)


def resolve_source_sets(root: Node, base: Base) -> None:
    """The sanitiser neither resolves nor checks the URLs in a srcset."""
    for node in root.css("img, source"):
        resolved = ((base.resolve(url), size) for url, size in source_set(node.attributes))
        if value := ", ".join(f"{url} {size}".strip() for url, size in resolved if url):
            node.attrs["srcset"] = value
        elif "srcset" in node.attrs:
            del node.attrs["srcset"]


def element(beside: Node, tag: str, attributes: Mapping[str, str | None]) -> Node:
    """A new element, for the document that `beside` is in."""
    node: Node = beside.parser.create_node(tag)
    for name, value in attributes.items():
        node.attrs[name] = value or ""
    return node


def renamed(node: Node, tag: str) -> Node:
    """Put another kind of element in the node's place. A picture holds nothing, so its fallbacks go."""
    new = element(node, tag, node.attributes)
    if tag != "img":
        for child in list(node.iter(include_text=True)):
            new.insert_child(child, move=True)
    node.insert_before(new, move=True)
    node.decompose(recursive=False)
    return new


def _file(url: str) -> str:
    return url.removeprefix("https:").removeprefix("http:")


def _embedded(image: Node) -> str:
    """A picture that the page holds itself, as a notebook does its plots. A small one only stands in for another."""
    data = attribute(image, "src")
    beside = next_element(image)
    if len(data) >= _LARGEST_EMBEDDED or (beside is not None and beside.tag == "noscript"):
        return ""
    if data.startswith(EMBEDDED_DRAWING):
        return redrawn(data)
    return data if len(data) >= _SMALLEST_EMBEDDED and re.match(EMBEDDED_PICTURE, data) else ""


def _is_fallback(image: Node) -> bool:
    parent = image.parent
    if parent is not None and parent.tag == "picture":
        parent = parent.parent
    return parent is not None and parent.tag == "noscript"


def _shows_backdrop(holder: Node, url: str) -> bool:
    """Whether the element is there to show its background, as a photo."""
    is_pattern = re.search(r"(?<![\w-])repeat(?![\w-]*\s*:)", attribute(holder, "style"))
    if is_pattern or is_decoration(url, holder.attributes) or holder.css_first("img, video"):
        return False
    return len(holder.text(strip=True)) <= _LONGEST_OVERLAY


def _prepend(parent: Node, child: Node) -> None:
    if first := parent.first_child:
        first.insert_before(child)
    else:
        parent.insert_child(child)


def _watch_page(player: Node, base: Base) -> str:
    if page := _PLAYERS_BY_ID.get(player.tag or ""):
        video = attribute(player, "videoid") or attribute(player, "data-videoid")
        return video and base.resolve(page + video)
    url = base.resolve(attribute(player, "data-src") or attribute(player, "src") or attribute(player, "data"))
    for embedded, watched in _WATCH_PAGES:
        url = re.sub(embedded, watched, url)
    return url
