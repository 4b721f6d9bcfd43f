"""The dates that a row shows as its own, and not in the course of its text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

from feedscrape.dates.resolving import DateReader
from feedscrape.dates.written import Written
from feedscrape.documents.html import Element, attribute
from feedscrape.extract.guess.labels import label_of
from feedscrape.extract.guess.lines import Line, lines_of
from feedscrape.extract.guess.words import POSTED, UNRELATED, UPDATED
from feedscrape.extract.values import date_texts
from feedscrape.text import lazy_regex, may_be_east_asian

_MARKED = "time, [datetime], [itemprop^=date i], [itemprop=startDate]"
_NAMED = "[class*=date i], [class*=time i], [class*=publish i], [class*=posted i], [class*=fecha], [class~=age]"
_DATE_ATTRIBUTE = lazy_regex(r"date|time|publish|posted|created")
_TOOLTIPS = ("title", "aria-label")
_LONGEST_BYLINE = 110
_LONGEST_TILE = 9
_MOST_ELEMENTS, _MOST_SEARCHED = 20, 60


class Mention(NamedTuple):
    """`is_marked` where the markup says that `node` holds a date, and not only the text."""

    text: str
    date: Written
    node: Node
    is_marked: bool


class Rank(NamedTuple):
    """Lower is better, so that "updated" comes after even an inexact date. `is_unrelated` is a deadline's, say."""

    is_unrelated: bool
    is_other: bool
    floats: bool
    is_unmarked: bool
    is_unlabelled: bool


_IS_INEXACT = Rank(is_unrelated=False, is_other=False, floats=True, is_unmarked=False, is_unlabelled=False)


def in_elements(row: Node, title: str, dates: DateReader) -> Iterator[Mention]:
    nodes = {node.mem_id: node for selector in (_MARKED, _NAMED) for node in row.css(selector)[:_MOST_ELEMENTS]}
    for node in nodes.values():
        if mention := in_element(node, title, dates):
            yield mention


def in_element(node: Node, title: str, dates: DateReader) -> Mention | None:
    """An exact date is worth more than the "3 hours ago" beside it."""
    is_sure = node.tag == "time" or "datetime" in node.attrs or "date" in _names(node).lower()
    vague = None
    for text in date_texts(Element(node)):
        date = (dates.read if is_sure else dates.find)(text) if len(text) <= _LONGEST_BYLINE else None
        if date and not date.is_only_a_time and (date.exact or not title or title not in text):
            if not date.floats:
                return Mention(text, date, node, is_marked=True)
            vague = vague or Mention(text, date, node, is_marked=True)
    return vague


def in_bylines(row: Node, title: str, dates: DateReader) -> Iterator[Mention]:
    for block, line in _with_tiles_joined(lines_of(row)):
        text = line.replace(title, " ", 1).strip() if title else line
        if date := _byline_date(text, dates):
            yield Mention(text[: date.end], date, block, is_marked=False)


def in_attributes(row: Node, title: str, dates: DateReader) -> Iterator[Mention]:
    """Of elements that nothing else marks as a date's: `data-published`, or a tooltip."""
    for node in islice(row.traverse(), _MOST_SEARCHED):
        for name, value in node.attributes.items():
            if value and node.tag != "img" and (name in _TOOLTIPS or _DATE_ATTRIBUTE.search(name)):
                text = value.replace(title, " ").strip() if title else value
                date = dates.find(text) if re.search(r"\d{4}", text) else None
                if not date or date.floats:
                    continue
                label = f"{name} {text[: date.start]}"
                if not (UPDATED.search(label) or UNRELATED.search(label)):
                    yield Mention(text[date.start : date.end], date, node, is_marked=False)


def mentions_in(row: Node, title: str, dates: DateReader) -> list[Mention]:
    """A line cannot beat an exact date that is marked as one, and adds nothing to an element that holds its date."""
    marked = list(in_elements(row, title, dates))
    if any(rank(each, row) < _IS_INEXACT for each in marked):
        return marked
    shown = "".join("".join(mention.node.text().split()) for mention in marked)
    others = in_bylines(row, title, dates)
    return marked + [each for each in others if "".join(each.text[each.date.start :].split()) not in shown]


def rank(mention: Mention, row: Node) -> Rank:
    node = mention.node
    words = mention.text[: mention.date.start].strip() or label_of(node, row)
    names = _names(node) if mention.is_marked else ""
    is_posted = _says(POSTED, words, names)
    if "publish" in names:
        names = ""
    elif mention.is_marked and node.parent and node.parent.mem_id != row.mem_id:
        names += " " + _names(node.parent)
    return Rank(
        is_unrelated=not is_posted and _says(UNRELATED, words),
        is_other=_says(UPDATED, words, names) or _says(UNRELATED, names),
        floats=mention.date.floats,
        is_unmarked=not mention.is_marked,
        is_unlabelled=not is_posted,
    )


def _says(pattern: lazy_regex, *labels: str) -> bool:
    """Many dates have no label, and then the pattern is not compiled."""
    label = " ".join(labels).strip()
    return bool(label and pattern.search(label))


def time_alone(row: Node, dates: DateReader) -> str:
    """Sites show `14:30` for today's items. In a `<time>` or `.time`, it may be a video's length."""
    for node in row.css("[class*=date i], [class*=publish i], [class*=posted i]")[:_MOST_ELEMENTS]:
        text = " ".join(node.text().split())
        if (date := dates.read(text)) and date.is_only_a_time:
            return text
    return ""


def full_date_in(title: str, dates: DateReader) -> Written | None:
    date = dates.find(title) if re.search(r"\d{4}|\d[-/.]\d\d?[-/.]\d\d", title) else None
    return date if date and not date.floats else None


def in_title(title: str, dates: DateReader) -> str:
    """As changelogs write it: `2.1 (2024-03-05)`."""
    if not (date := full_date_in(title, dates)):
        return ""
    before, after = title[: date.start].rstrip(), title[date.end :].lstrip()
    opens = not before.strip("[(") and (not after or after[0] in "-–—:|()]")
    closes = not after.strip(")].") and before[-1:] in ("-", "–", "—", "(", "[", "|", "/", ",", ":")
    return title if opens or closes else ""


def _names(node: Node) -> str:
    return f"{attribute(node, 'class')} {attribute(node, 'itemprop')}"


def _with_tiles_joined(lines: Iterator[Line]) -> Iterator[Line]:
    """A calendar's tile has the day, month and year on lines of their own."""
    tile = None
    for line in lines:
        if len(line.text) <= _LONGEST_TILE and not re.search(r"\d[-/.]\d", line.text):
            tile = Line(tile.block, f"{tile.text} {line.text}") if tile else line
            continue
        if tile:
            yield tile
        yield line
        tile = None
    if tile:
        yield tile


def _byline_date(text: str, dates: DateReader) -> Written | None:
    """A date counts in a short line, or where it leads a long one."""
    if len(text) > _LONGEST_BYLINE:
        date = dates.find(text[:40]) if re.search(r"\d", text[:16]) else None
        is_lead = date and date.start <= 2 and re.match(r"\s*[-–—|:·)\]]|\s+[^\sa-z,]|\s+by ", text[date.end :])
        return date if is_lead and date and not date.lacks_year else None
    could_be_one = len(text) <= 30 or re.search(r"\d|\bago\b", text)
    if not could_be_one or not (date := dates.find(text)):
        return None
    before, after = text[: date.start], text[date.end :]
    if date.floats and not re.search(r"\d", text[date.start : date.end]):  # a word such as "today"
        return date if len(before + after) <= 12 else None
    words = re.findall(r"\b[a-zà-ÿа-я]{2,}\b", before + after)
    if may_be_east_asian(before + after):
        words += re.findall(r"[\u3040-\u9fff]{3}", before + after)
    is_byline = len(words) <= (3 if date.floats else 6) or re.search(r"\d\s+[^\W\d]+\s+ago\b", text)
    return date if is_byline else None
