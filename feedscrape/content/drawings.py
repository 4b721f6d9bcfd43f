"""Charts and diagrams in SVG, as pictures. Readers drop <svg>, while in an <img> it runs and fetches nothing."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from feedscrape.content.pictures import EMBEDDED_DRAWING, EMBEDDED_PICTURE
from feedscrape.documents.html import attribute, parse_piece
from feedscrape.text import escape, fold, legal

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_SVG_TAGS = (
    *("svg", "g", "defs", "symbol", "use", "style", "title", "image", "text", "tspan", "textPath", "foreignObject"),
    *("path", "rect", "circle", "ellipse", "line", "polyline", "polygon"),
    *("marker", "pattern", "clipPath", "mask", "linearGradient", "radialGradient", "stop", "switch"),
)
_LABEL_TAGS = ("div", "span", "p", "br", "b", "i", "em", "strong", "code", "sub", "sup")  # in a <foreignObject>
_TAGS = {tag.lower(): tag for tag in (*_SVG_TAGS, *_LABEL_TAGS)} | {"a": "g"}  # a link is kept as a group
_SVG_NAMESPACE, _HTML_NAMESPACE = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xhtml"
_PLAIN_ATTRIBUTE = r"(?!on|xml|data-)[A-Za-z][A-Za-z\d-]*"
_LABELS = "text, foreignObject"
_FEWEST_LABELS = 2  # an avatar or a placeholder has one
_SMALLEST_FIGURE = 3_000  # characters


def drawings_in(root: Node) -> list[Node]:
    """Those that are not icons, nor in another."""
    if not root.css_first(f"{_LABELS}, figure svg"):  # most pages have only icons
        return []
    figures = {svg.mem_id for svg in root.css("figure svg")}
    outermost = root.css("svg:not(svg *, button *)")
    return [svg for svg in outermost if _is_drawing(svg, is_figure=svg.mem_id in figures)]


def address_of(svg: Node) -> str:
    from base64 import b64encode

    return EMBEDDED_DRAWING + b64encode(legal(_as_xml(svg)).encode()).decode()


def caption_of(svg: Node) -> str:
    titles = (child.text() for child in svg.iter() if child.tag == "title")
    return fold(attribute(svg, "aria-label") or next(titles, ""))


def redrawn(address: str) -> str:
    """A drawing that is a `data:` address already, with only the parts that are known to be safe."""
    from base64 import b64decode

    try:
        source = b64decode(address.removeprefix(EMBEDDED_DRAWING)).decode(errors="replace")
    except ValueError:
        return ""
    svg = parse_piece(source).css_first("svg")
    return address_of(svg) if svg and _is_drawing(svg, is_figure=True) else ""


def _is_drawing(svg: Node, *, is_figure: bool) -> bool:
    is_hidden = attribute(svg, "aria-hidden") == "true" or re.search("display: ?none", attribute(svg, "style"))
    # One that the page's style sheet paints would come out all black.
    is_painted = svg.css_first("style, [fill], [stroke], [style]") or not svg.css_first("path[class]")
    if is_hidden or not is_painted:
        return False
    return len(svg.css(_LABELS)) >= _FEWEST_LABELS or (is_figure and len(svg.html or "") >= _SMALLEST_FIGURE)


def _as_xml(svg: Node) -> str:
    """A loop, as drawings can be deep. Each string that waits is an end tag."""
    pieces = []
    waiting: list[Node | str] = [svg]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            pieces.append(escape(node.text_content or "", quotes=False))
        elif tag := _TAGS.get((node.tag or "").lower()):
            attributes = "".join(f' {name}="{escape(value)}"' for name, value in _attributes(node, tag).items())
            pieces.append(f"<{tag}{attributes}>")
            waiting.append(f"</{tag}>")
            waiting += reversed(list(node.iter(include_text=True)))
    return "".join(pieces)


def _attributes(node: Node, tag: str) -> dict[str, str]:
    kept = {}
    if tag == "svg" or tag in _LABEL_TAGS:
        kept["xmlns"] = _SVG_NAMESPACE if tag == "svg" else _HTML_NAMESPACE
    for name, value in node.attributes.items():
        if name in ("href", "xlink:href"):
            if value and re.match(f"#|{EMBEDDED_PICTURE}", value):
                kept["href"] = value
        elif re.fullmatch(_PLAIN_ATTRIBUTE, name):
            kept[name] = value or ""
    return kept
