"""The lines of a page that trafilatura takes for its article."""

import warnings

from feedscrape.content.outline import SENTENCE, Box, unspaced
from feedscrape.text import escape, legal

# trafilatura's downloader, which is never used here, warns of this as it is imported.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

_TELLING = ("id", "class", "role", "itemprop", "style", "href")
_LONGEST_LINK_LIST = 12  # boxes
_COMPARED = 20  # letters at each end of a line


def picked_lines(boxes: list[Box]) -> list[Box]:
    """It gives back bare text, so these are the lines that start and end as some piece of that text does."""
    from trafilatura import bare_extraction
    from trafilatura.settings import Document

    found = bare_extraction(legal(_skeleton(boxes)), fast=True, include_comments=False)
    if not isinstance(found, Document):
        return []
    wholes = ("".join(element.itertext()) for element in found.body.iterdescendants())
    pieces = {unspaced(text) for text in (*found.body.itertext(), *wholes)}
    starts, ends = {piece[:_COMPARED] for piece in pieces}, {piece[-_COMPARED:] for piece in pieces}
    texts = ((box, unspaced(box.text)) for box in boxes if box.text)
    return [line for line, text in texts if text[:_COMPARED] in starts and text[-_COMPARED:] in ends]


def _skeleton(boxes: list[Box]) -> str:
    """The page without its menus, empty boxes and inline markup, which halves the time that trafilatura takes."""
    pieces = ["<html>"]
    open_boxes: list[Box] = []
    position = 0
    while position < len(boxes):
        box = boxes[position]
        while open_boxes and not open_boxes[-1].holds(box):
            pieces.append(f"</{open_boxes.pop().tag}>")
        is_menu = box.end - box.start > _LONGEST_LINK_LIST and box.prose < SENTENCE and box.is_mostly_links
        if position and (is_menu or not box.size):
            position = box.end
            continue
        if box.tag:
            attributes = box.node.attributes
            named = (f' {name}="{escape(value)}"' for name in _TELLING if (value := attributes.get(name)))
            pieces.append(f"<{box.tag}{''.join(named)}>")
            open_boxes.append(box)
        else:
            pieces.append("".join(node.html or "" for node in box.nodes) if box.linked else escape(box.text))
            if box.nodes[-1].tag == "br" and not box.linked:
                pieces.append("<br>")
        position += 1
    return "".join([*pieces, *(f"</{box.tag}>" for box in reversed(open_boxes)), "</html>"])


def load_picker() -> None:
    """Importing takes a tenth of a second, which is best spent while the pages download."""
    import trafilatura  # noqa: F401
