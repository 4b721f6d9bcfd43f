"""Each row's date: from the row itself, its link, its title, or a heading above it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from feedscrape.dates.resolving import DateReader
from feedscrape.documents.html import Element, Markup, Siblings
from feedscrape.extract.guess.above import Above
from feedscrape.extract.guess.date_columns import DateColumns
from feedscrape.extract.guess.headline import Headline
from feedscrape.extract.guess.mentions import full_date_in, in_elements, in_title, rank, time_alone
from feedscrape.extract.guess.sampling import FEWEST_ROWS, sample_of
from feedscrape.model import DAY_SECONDS

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_DAY_IN_ADDRESS = r"(?<!\d)((?:19|20)\d\d)[/-](0[1-9]|1[0-2])[/-](0[1-9]|[12]\d|3[01])(?!\d)"
_LONGEST_DATED_TITLE = 80  # a longer one is a sentence
_YEAR_IN_ADDRESS = r"/((?:19|20)\d\d)[/-]\d\d?[/-]"


class DateGuesser:
    def __init__(self, dates: DateReader) -> None:
        self._dates, self._above = dates, Above(dates)

    def guess(self, rows: Sequence[tuple[Element | Markup, Headline]]) -> list[str]:
        """For each row, text that holds its date, or ""."""
        columns = DateColumns([(row.node, headline.title) for row, headline in sample_of(rows)], self._dates)
        texts = [self._guess(row, headline, columns) for row, headline in rows]
        if 2 * sum(map(bool, texts)) > len(rows):
            return texts
        # One title may mention any day, but where most have one, it is theirs: "Minutes of 3 May 2024".
        titles = [headline.title if self._is_dated(headline.title) else "" for _, headline in rows]
        dated = sum(map(bool, titles))
        if dated < FEWEST_ROWS or 2 * dated <= len(rows):
            return texts
        return [text or title for text, title in zip(texts, titles, strict=True)]

    def holder(self, row: Node) -> Node | None:
        """The element that is marked as holding the row's date, if there is one."""
        best = min(in_elements(row, "", self._dates), key=lambda mention: rank(mention, row), default=None)
        return best.node if best else None

    def _guess(self, row: Element | Markup, headline: Headline, columns: DateColumns) -> str:
        start = row.first if isinstance(row, Siblings) else row.node
        # Where dates come before their headings, a run of siblings ends with the next item's date.
        if isinstance(row, Siblings) and (day := self._day_before(start)):
            return self._above.with_year(day, start)
        mention = columns.mention(row.node, headline.title)
        if mention and not mention.date.floats:
            return mention.text
        if mention and mention.date.lacks_year:
            stated = re.search(_YEAR_IN_ADDRESS, headline.href)
            year = self._above.year(start) or (int(stated[1]) if stated else 0)
            return self._above.in_year(mention.date, year) or mention.text
        in_address = re.search(_DAY_IN_ADDRESS, headline.href) if "uploads/" not in headline.href else None
        if in_address and not (mention and mention.date.precision < DAY_SECONDS):
            return "-".join(in_address.groups())
        if mention:
            return mention.text
        day = in_title(headline.title, self._dates) or self._above.with_year(self._above.day(start), start)
        return day or time_alone(row.node, self._dates)

    def _is_dated(self, title: str) -> bool:
        return len(title) <= _LONGEST_DATED_TITLE and full_date_in(title, self._dates) is not None

    def _day_before(self, start: Node) -> str:
        """On the line that the item starts in, as a server's index of a folder has it, or else above."""
        if self._dates.find(start.text()):
            return ""
        before = start.prev
        if before is not None and before.is_text_node and (before.prev is None or before.prev.tag == "br"):
            text = " ".join(before.text().split())
            if start.tag == "a" and (date := self._dates.find(text)):
                return text[: date.end]
        return self._above.day(start)
