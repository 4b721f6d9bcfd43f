"""The date of a piece of HTML: its own, and not one that its text happens to mention."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from feedscrape.dates.finding import with_year
from feedscrape.dates.resolving import DateReader
from feedscrape.dates.written import CERTAIN, Written
from feedscrape.documents.html import BLOCKS, UNSEEN, Element, attribute
from feedscrape.items.values import date_texts
from feedscrape.text import lazy_regex

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_MARKED = "time, [datetime], [itemprop^=date i], [itemprop=startDate]"
_NAMED = (
    "[class*=date i], [class*=time i], [class*=publish i], [class*=posted i], [class*=fecha], [class~=age]"
)
_OTHER_DATE = lazy_regex(r"(?i)updat|modif|edit|last|deadline|clos|expir|end_?date|更新|aktualis|actualiz")
_IN_ADDRESS = r"(?<!\d)((?:19|20)\d\d)[/-](0[1-9]|1[0-2])[/-](0[1-9]|[12]\d|3[01])(?!\d)"
_LONGEST_BYLINE = 110


class DateGuesser:
    def __init__(self, dates: DateReader) -> None:
        self._dates = dates
        self._years: dict[int, str] = {}
        self._days: dict[int, str] = {}
        self._headed: dict[int, bool] = {}

    def guess(self, item: Node, title: str, href: str) -> str:
        """Text that holds the date, or ""."""
        vague, vague_date = "", None
        for text, date in self._candidates(item, title):
            if not date.floats:
                return text
            if not vague:
                vague, vague_date = text, date
        in_address = re.search(_IN_ADDRESS, href) if "uploads/" not in href else None
        if vague_date and vague_date.lacks_year:
            year = re.search(r"/((?:19|20)\d\d)[/-]\d\d?[/-]", href)
            return self._in_year(vague_date, self._year_above(item) or (int(year[1]) if year else 0)) or vague
        if in_address and not (vague_date and vague_date.precision < 86_400):
            return "-".join(in_address.groups())
        return vague or self._in_title(title) or self._day_above(item)

    def with_context(self, text: str, item: Node) -> str:
        """The date with the year that an archive shows once, above its rows."""
        date = self._dates.read(text)
        return (self._in_year(date, self._year_above(item)) if date and date.lacks_year else "") or text

    def holder(self, item: Node, text: str) -> Node | None:
        """The element that is marked as holding this date, if there is one."""
        nodes = (node for selector in (_MARKED, _NAMED) for node in item.css(selector)[:20])
        return next((node for node in nodes if text in date_texts(Element(node))), None) if text else None

    def _candidates(self, item: Node, title: str) -> Iterator[tuple[str, Written]]:
        others = []
        for selector in (_MARKED, _NAMED):
            nodes = item.css(selector)[:20]
            for node in nodes:
                is_other = len(nodes) > 1 and _is_other_date(node)
                for text in date_texts(Element(node)):
                    if len(text) <= _LONGEST_BYLINE and not (title and title in text):
                        date = self._dates.read(text) if selector is _MARKED else self._dates.find(text)
                        if date and is_other:
                            others.append((text, date))
                        elif date and not (date.ago == 0 and not date.precision):  # a time of day alone
                            yield text, date
        for text in _blocks(item):
            text = text.replace(title, " ", 1).strip() if title else text
            if (date := self._byline_date(text)) is None:
                continue
            if _OTHER_DATE.search(text[: date.start]):
                others.append((text[: date.end], date))
            else:
                yield text[: date.end], date
        yield from others

    def _byline_date(self, text: str) -> Written | None:
        """A date counts in a short line, or where it leads a long one."""
        if len(text) > _LONGEST_BYLINE:
            date = self._dates.find(text[:40]) if re.search(r"\d", text[:16]) else None
            is_lead = (
                date and date.start <= 2 and re.match(r"\s*[-–—|:·)\]]|\s+[^\sa-z,]|\s+by ", text[date.end :])
            )
            return date if is_lead and date and not date.lacks_year else None
        if not (date := self._dates.find(text)):
            return None
        before, after = text[: date.start], text[date.end :]
        is_sentence = len(re.findall(r"\b[a-zà-ÿа-я]{2,}\b|[\u3040-\u9fff]{3}", before + after)) > (
            6 if not date.floats else 3
        )
        if date.floats and not re.search(r"\d", text[date.start : date.end]):  # a word such as "today"
            is_sentence = len(before + after) > 12
        return None if is_sentence and not re.search(r"\d\s+[^\W\d]+\s+ago\b", text) else date

    def _in_title(self, title: str) -> str:
        """As changelogs write it: `2.1 (2024-03-05)`."""
        date = self._dates.find(title) if re.search(r"\d{4}", title) else None
        if not date or date.floats:
            return ""
        before, after = title[: date.start].rstrip(), title[date.end :].lstrip()
        opens = not before.strip("[(") and (not after or after[0] in "-–—:|)]")
        closes = not after.strip(")].") and before[-1:] in ("-", "–", "—", "(", "[", "|", "/", ",", ":")
        return title if opens or closes else ""

    @staticmethod
    def _in_year(date: Written, year: int) -> str:
        day = with_year(date, year).days.get(CERTAIN) if year else None
        clock = (
            f" {date.clock.hour:02}:{date.clock.minute:02} {date.clock.zone}".rstrip() if date.clock else ""
        )
        return "{}-{:02}-{:02}".format(*day) + clock if day else ""

    def _year_above(self, item: Node) -> int:
        return int(_nearest_above(item, _stated_year, self._years) or 0)

    def _day_above(self, item: Node) -> str:
        """A day that heads its items, as a <dt> or a heading does."""
        return _nearest_above(item, self._heading_day, self._days)

    def _heading_day(self, node: Node) -> str:
        text = _short_text(node, 48)
        if (
            not re.search(r"\d", text)
            or not self._dates.is_only_date(text)
            or (parent := node.parent) is None
        ):
            return ""
        if parent.mem_id not in self._headed:
            children = [child for child in islice(parent.iter(), 200) if child.is_element_node]
            days = [n for n, child in enumerate(children) if self._dates.is_only_date(_short_text(child, 48))]
            # Where a link comes before the first date, dates follow their items. A lone date may be the page's own.
            is_led = bool(days) and not any(child.css_first("a") for child in children[: days[0]])
            self._headed[parent.mem_id] = is_led and (len(days) > 1 or node.tag == "dt" or _has_twin(parent))
        return text if self._headed[parent.mem_id] else ""


def _nearest_above(node: Node | None, read: Callable[[Node], str], known: dict[int, str]) -> str:
    """What `read` makes of the nearest earlier sibling of the node or its ancestors. Each is passed once."""
    passed, found = [], ""
    while node is not None and node.tag != "body":
        if node.mem_id in known:
            found = known[node.mem_id]
            break
        passed.append(node.mem_id)
        previous = node.prev
        if previous is not None and previous.is_element_node and (found := read(previous)):
            break
        node = previous or node.parent
    known.update(dict.fromkeys(passed, found))
    return found


def _has_twin(node: Node) -> bool:
    """Whether a neighbour is built alike, as the sections of a page are when each is one day."""
    for step in ("prev", "next"):
        other = getattr(node, step)
        while other is not None and not other.is_element_node:
            other = getattr(other, step)
        if other is not None and (other.tag, attribute(other, "class")) == (
            node.tag,
            attribute(node, "class"),
        ):
            return node.tag != "div" or bool(attribute(node, "class"))
    return False


def _short_text(node: Node, limit: int) -> str:
    text = node.text(separator=" ", strip=True).strip()
    return " ".join(text.split()) if len(text) < limit else ""


def _stated_year(node: Node) -> str:
    """Of a heading that is only a year, or a month and year."""
    text = _short_text(node, 24) if node.tag != "a" else ""
    match = re.fullmatch(r"(?:[^\W\d]+,? )?((?:19|20)\d\d)(?: ?[年년].{0,4}|\W+\d*\W*)?", text)
    return match[1] if match else ""


def _is_other_date(node: Node) -> bool:
    names = " ".join(attribute(each, name) for each in (node, node.parent) for name in ("class", "itemprop"))
    return bool(_OTHER_DATE.search(names)) and "publish" not in attribute(node, "class")


def _blocks(item: Node) -> Iterator[str]:
    """The text of each block or cell. Tiny neighbours are joined, as calendar tiles split a date."""
    pieces: list[str] = []
    stack: list[Node | None] = [item]
    while stack:
        node = stack.pop()
        if node is None:
            pieces.append("\0")
        elif node.is_text_node:
            pieces.append(node.text_content or "")
        elif node.tag not in UNSEEN:
            if node.tag in BLOCKS or node.tag in ("td", "th"):
                pieces.append("\0")
                stack.append(None)
            stack.extend(reversed(list(node.iter(include_text=True))))
    tiny = ""
    for block in " ".join(pieces).split("\0")[:200]:
        if len(text := " ".join(block.split())) > 9 or re.search(r"\d[-/.]\d", text):
            yield from filter(None, (tiny.strip(), text))
            tiny = ""
        elif text:
            tiny += " " + text
    if tiny:
        yield tiny.strip()
