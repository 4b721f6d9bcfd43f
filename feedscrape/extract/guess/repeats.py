"""What most rows of a list have in common, and which therefore says nothing of any one of them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from feedscrape.documents.html import attribute
from feedscrape.extract.guess.sampling import in_most

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node


class Repeats(NamedTuple):
    texts: frozenset[str] = frozenset()
    addresses: frozenset[str] = frozenset()

    def has_text(self, node: "Node") -> bool:
        """Whether the node has text, and all of it is repeated."""
        texts = _texts(node) if self.texts else None
        return bool(texts and texts <= self.texts)


NO_REPEATS = Repeats()


def repeated_texts(rows: "Sequence[Node]") -> frozenset[str]:
    return in_most([_texts(row) for row in rows])


def repeated_addresses(rows: "Sequence[Node]") -> frozenset[str]:
    return in_most([[attribute(link, "href") for link in row.css("a[href]")] for row in rows])


def _texts(node: "Node") -> set[str]:
    return set(node.text(separator="\0", strip=True).split("\0")) - {""}
