"""Each row's own picture, which is not one that most rows show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from feedscrape.content.pictures import BACKDROPS, first_picture
from feedscrape.extract.guess.sampling import in_most, sample_of

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node


def guess_pictures(rows: Sequence[Node]) -> list[str]:
    firsts = [first_picture(row, guessing=True) for row in rows]
    if not any(in_most([[url] for url in sample_of(firsts)])):
        return firsts
    repeated = in_most([list(_pictures(row)) for row in sample_of(rows)])
    return [next((url for url in _pictures(row) if url not in repeated), "") for row in rows]


def _pictures(row: Node) -> Iterator[str]:
    return filter(None, (first_picture(node, guessing=True) for node in row.css(f"img, amp-img, {BACKDROPS}")))
