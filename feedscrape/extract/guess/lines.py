"""A row's text, line by line."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

from feedscrape.documents.html import BLOCKS, UNSEEN

_BREAKS = BLOCKS | {"td", "th"}
_MOST_LINES = 100


class Line(NamedTuple):
    """With a space between any two elements, which styles may well set apart."""

    block: Node
    text: str


def lines_of(row: Node) -> Iterator[Line]:
    return islice((line for line in _lines(row) if line.text), _MOST_LINES)


def _lines(row: Node) -> Iterator[Line]:
    words: list[str] = []
    block = row
    waiting: list[tuple[Node | None, Node]] = [(row, row)]  # each with its block; None ends a block
    while waiting:
        node, outer = waiting.pop()
        if node is None or node.tag in _BREAKS:
            yield Line(block, " ".join(words))
            words = []
        if node is None or node.tag in UNSEEN:
            continue
        if node.is_text_node:
            words += (node.text_content or "").split()
            block = outer
            continue
        if node.tag in _BREAKS:
            waiting.append((None, outer))
            outer = node
        waiting += ((child, outer) for child in reversed(list(node.iter(include_text=True))))
    yield Line(block, " ".join(words))
