"""Which place in the rows holds their own date, as a sample of them shows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from feedscrape.dates.resolving import DateReader
from feedscrape.dates.written import Written
from feedscrape.extract.guess.mentions import Mention, in_attributes, in_bylines, in_element, mentions_in, rank
from feedscrape.extract.guess.paths import Path, follow, path_to
from feedscrape.extract.guess.sampling import FEWEST_ROWS

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_FEWEST_SORTED = 5  # fewer dates are often in order by chance
_RARELY = 0.4  # of the rows that have a place


class DateColumns:
    def __init__(self, sample: Sequence[tuple[Node, str]], dates: DateReader) -> None:
        """The sample is of rows with their titles."""
        self._dates = dates
        rows = [row for row, _ in sample]
        mentions = [mentions_in(row, title, dates) for row, title in sample]
        columns: dict[Path | None, dict[int, Mention]] = defaultdict(dict)
        for row, found in zip(rows, mentions, strict=True):
            for mention in found:
                columns[path_to(mention.node, row)].setdefault(row.mem_id, mention)
        self._teasers = {path for path, column in columns.items() if _is_rarely_dated(path, len(column), rows)}
        chosen = [self._best(found, row) for row, found in zip(rows, mentions, strict=True)]
        dated = [(row, mention) for row, mention in zip(rows, chosen, strict=True) if mention]

        # One row's "deadline" may be its subject, and in a list of events it is the date that is wanted.
        unrelated = sum(rank(mention, row).is_unrelated for row, mention in dated)
        self._drops_unrelated = 2 * unrelated > len(dated) and not dates.future
        self._uses_attributes = self._attributes_tell(sample, chosen)
        self._path: Path | None = None
        self._is_marked = False
        paths = {path_to(mention.node, row) for row, mention in dated}
        if len(dated) == len(rows) and len(paths) == 1 and (path := paths.pop()) and not self._drops_unrelated:
            full = {path: list(column.values()) for path, column in columns.items() if len(column) == len(rows)}
            self._path = path if dates.future else _posting_path(path, full, rows)
            self._is_marked = full[self._path][0].is_marked

    def mention(self, row: Node, title: str) -> Mention | None:
        mention = self._at_path(row, title) or self._best(mentions_in(row, title, self._dates), row)
        if mention and self._drops_unrelated and rank(mention, row).is_unrelated:
            mention = None
        if self._uses_attributes and (not mention or mention.date.floats):
            return next(in_attributes(row, title, self._dates), mention)
        return mention

    def _at_path(self, row: Node, title: str) -> Mention | None:
        node = follow(self._path, row) if self._path else None
        if node is None:
            return None
        if self._is_marked:
            return in_element(node, title, self._dates)
        return self._best(list(in_bylines(node, title, self._dates)), row)

    def _best(self, mentions: Sequence[Mention], row: Node) -> Mention | None:
        own = [each for each in mentions if not self._is_in_teaser(each, row)]
        return min(own, key=lambda each: rank(each, row)) if len(own) > 1 else next(iter(own), None)

    def _is_in_teaser(self, mention: Mention, row: Node) -> bool:
        if not self._teasers or mention.is_marked or self._dates.is_only_date(mention.text):
            return False
        return path_to(mention.node, row) in self._teasers

    def _attributes_tell(self, sample: Sequence[tuple[Node, str]], chosen: Sequence[Mention | None]) -> bool:
        """Whether most rows that lack an exact date have one there. The time of rendering is in all alike."""
        vague = [pair for pair, mention in zip(sample, chosen, strict=True) if not mention or mention.date.floats]
        texts = [each.text for row, title in vague if (each := next(in_attributes(row, title, self._dates), None))]
        return 2 * len(texts) > len(vague) and len(set(texts)) > 1


def _is_rarely_dated(path: Path | None, dated: int, rows: Sequence[Node]) -> bool:
    if path is None or dated >= _RARELY * len(rows):
        return False
    present = sum(follow(path, row) is not None for row in rows)
    return present >= FEWEST_ROWS and dated < _RARELY * present


def _posting_path(chosen: Path, columns: dict[Path | None, list[Mention]], rows: Sequence[Node]) -> Path:
    """A list is in the order of posting, and what it announces, such as a day to move in, comes later."""
    own = columns[chosen]
    if len(rows) < _FEWEST_SORTED or _is_newest_first(own) or _is_newest_first(own[::-1]):
        return chosen
    for path, column in columns.items():
        is_earlier = all(
            other.date.ago is not None or _order(other.date) <= _order(mention.date)
            for other, mention in zip(column, own, strict=True)
        )
        kind = rank(column[0], rows[0])
        if path and is_earlier and _is_newest_first(column) and not (kind.is_other or kind.is_unrelated):
            return path
    return chosen


def _is_newest_first(column: Sequence[Mention]) -> bool:
    """In any one reading of the figures."""
    return any(
        all(_order(newer.date, order) >= _order(older.date, order) for newer, older in pairwise(column))
        for order in ("DMY", "MDY")
    )


def _order(date: Written, order: str = "DMY") -> tuple[int, ...]:
    """Lists give ages for their newest items."""
    if date.ago is not None:
        return 9999, -date.ago
    if date.exact:
        return date.exact.year, date.exact.month, date.exact.day
    year, month, day = date.days.get(order) or next(iter(date.days.values()))
    return year or 9998, month, day
