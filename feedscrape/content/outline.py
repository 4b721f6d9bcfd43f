"""A page as nested boxes of text, measured once so that choosing among them is cheap."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from feedscrape.documents.html import BLOCKS, HEADINGS

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_BOXES = (BLOCKS | {"td", "th", "center"}) - {"br"}
SENTENCE = 60  # the size from which a line counts in full as prose
_SHORT_LINE_WORTH = 0.3
_LONGEST_HEADING = 120  # a longer one is a standfirst


class Box:
    """A block element, which has a `tag`, or a line: the inline nodes between two blocks or breaks.

    Boxes are numbered in page order, so a box and those inside it are the numbers from `start` up to `end`.
    """

    __slots__ = ("end", "linked", "nodes", "parent", "prose", "size", "start", "tag", "text")

    def __init__(self, nodes: list[Node], parent: Box | None, start: int) -> None:
        self.nodes, self.parent, self.start, self.end = nodes, parent, start, start + 1
        self.tag = self.text = ""
        # The size of all the text inside, of the part that is in links, and of the part that reads as sentences.
        self.size = self.linked = self.prose = 0

    @property
    def node(self) -> Node:
        return self.nodes[0]

    @property
    def is_mostly_links(self) -> bool:
        return self.linked * 2 > self.size

    def holds(self, other: Box) -> bool:
        return self.start <= other.start < self.end

    def ancestors(self) -> Iterator[Box]:
        box = self.parent
        while box:
            yield box
            box = box.parent

    def css(self, selector: str) -> list[Node]:
        return [found for node in self.nodes if node.is_element_node for found in node.css(selector)]


class Tally:
    """How much prose some chosen lines have inside any box."""

    def __init__(self, boxes: list[Box], lines: Iterable[Box]) -> None:
        figures = [0] * len(boxes)
        for line in lines:
            figures[line.start] = line.prose
        self._sums = [0, *accumulate(figures)]
        self.total = self._sums[-1]

    def inside(self, box: Box) -> int:
        return self._sums[box.end] - self._sums[box.start]


def size_of(text: str) -> int:
    """About how many Latin letters would say as much: a Chinese character counts double."""
    return (len(text) + len(text.encode(errors="replace"))) // 2


def unspaced(text: str) -> str:
    """The form in which texts from different places are compared."""
    return "".join(text.split()).casefold()


def outline(root: Node) -> list[Box]:
    """Every box in page order, the root's first."""
    blocks = _blocks(root)
    linked = _linked_sizes(root, blocks)
    boxes: list[Box] = []
    pending: list[tuple[list[Node], Box | None, bool]] = [([root], None, False)]
    while pending:
        nodes, parent, in_link = pending.pop()
        box = Box(nodes, parent, len(boxes))
        boxes.append(box)
        if nodes[0].mem_id in blocks:
            box.tag = nodes[0].tag or ""
            in_link = in_link or (box.tag == "a" and "href" in nodes[0].attrs)
            pending += [(part, box, in_link) for part in reversed(_parts(nodes[0], blocks))]
        else:
            box.text = " ".join("".join(node.text() for node in nodes).split())
            box.size = size_of(box.text)
            box.linked = box.size if in_link else sum(linked[node.mem_id] for node in nodes)
            box.prose = _prose(box)
    for box in reversed(boxes):
        if parent := box.parent:
            parent.size += box.size
            parent.linked += box.linked
            parent.prose += box.prose
            parent.end = max(parent.end, box.end)
    return boxes


def _prose(line: Box) -> int:
    size = line.size - line.linked
    if line.is_mostly_links or (line.parent and line.parent.tag in HEADINGS and size < _LONGEST_HEADING):
        return 0
    return size if size > SENTENCE else round(size * _SHORT_LINE_WORTH)


def _blocks(root: Node) -> set[int]:
    """The block elements, and any others that hold one."""
    found = {root.mem_id}
    for element in root.traverse():
        node = element if element.tag in _BOXES else None
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def _linked_sizes(root: Node, blocks: set[int]) -> Counter[int]:
    """How much linked text each outermost inline node has."""
    sizes: Counter[int] = Counter()
    for link in root.css("a[href]"):
        if link.mem_id not in blocks:
            outermost = link
            while (parent := outermost.parent) is not None and parent.mem_id not in blocks:
                outermost = parent
            sizes[outermost.mem_id] += size_of(" ".join(link.text().split()))
    return sizes


def _parts(block: Node, blocks: set[int]) -> list[list[Node]]:
    """Each child block alone, and each line's nodes together."""
    parts: list[list[Node]] = []
    is_line_open = False
    for child in block.iter(include_text=True):
        if child.mem_id in blocks:
            parts.append([child])
            is_line_open = False
        elif is_line_open:
            parts[-1].append(child)
            is_line_open = child.tag != "br"
        elif not child.is_empty_text_node and not child.is_comment_node and child.tag != "br":
            parts.append([child])
            is_line_open = True
    return parts
