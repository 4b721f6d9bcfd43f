"""A row or a remembered item, boiled down to what can be compared."""

import re
from typing import NamedTuple

from feedscrape.dates.resolving import DateReader
from feedscrape.identity.first_ids import COUNTER
from feedscrape.identity.links import names_in
from feedscrape.identity.sightings import Sighting, Span
from feedscrape.identity.spelling import plain
from feedscrape.text import lazy_regex, may_be_east_asian

Words = tuple[str, ...]

_SHORTEST_CODE = 8  # a guid that long is in a row's text only as itself

_LONGEST_DATED_LINE = 80
_PLANNED_SECONDS = 5 * 60  # a time that people choose is a multiple of this
_PRICE = lazy_regex(r"(?i)[$€£¥₹₽]\s?\d[\d.,]*|(?<![\d.,])\d[\d.,]*\s?(?:[$€£¥₹₽]|(?:usd|eur|gbp|kr|zł)\b)")
# What else changes while an item does not: a rank, a figure in brackets, an age, a word cut short.
_PASSING = lazy_regex(
    r"""(?xm) ^\#?\d{1,3}[.)]\s | [(\[]\s*\d{1,3}(?:\s[^\W\d]+)?\s*[)\]]
    | \b\d+\s\w+\sago(?![a-z]) | \b[^\W\d]{1,20}(?:\s?\[)?(?:…|\.\.\.)\]?$"""
)
_BADGES = frozenset(
    {"new", "hot", "updated", "update", "sticky", "pinned", "featured", "breaking", "live", "neu", "nouveau", "nuevo"}
)
_EDITIONS = frozenset(
    """jan feb mar apr jun jul aug sep oct nov dec january february march april may june july august september october
    november december monday tuesday wednesday thursday friday saturday sunday ii iii iv vii viii alpha beta rc
    spring summer autumn winter
    """.split()  # noqa: SIM905
)
# In the scripts that have no spaces, each letter counts as a word.
_WORD = lazy_regex(r"[\u0e00-\u0e7f]|[^\W_\u0e00-\u0e7f]+")
_EAST_ASIAN_WORD = lazy_regex(r"[\u3040-\u9fff\u0e00-\u0e7f]|[^\W_\u3040-\u9fff\u0e00-\u0e7f]+")
_BARE_NUMBER = lazy_regex(r"#?\d[\d,.]*k?")


class Traits(NamedTuple):
    """`text` leaves out the title, the date and `counts`, which are its prices and the cells that hold only a number.

    `headline` is the title and `teaser` the longest other line, both in plain letters but otherwise whole.
    """

    source: str
    link: str
    guid: str
    title: Words
    text: Words
    counts: Words
    names: frozenset[str]
    span: Span | None
    date_text: str
    headline: str
    teaser: str
    is_textless: bool

    @property
    def all_words(self) -> list[str]:
        return sorted(self.title + self.text)

    @property
    def path(self) -> str:
        return re.split("[?#]", self.link)[0]

    @property
    def stamp(self) -> str:
        """Its date's text, if that is a time such as 14:37, which a machine has stamped and no one has planned."""
        span = self.span
        is_stamp = span and not (span.is_day or span.is_relative) and span.start % _PLANNED_SECONDS
        return self.date_text if is_stamp else ""

    @property
    def folder(self) -> list[str]:
        """Its host and first folder."""
        return self.path.split("/")[:-1][:2]


def dates_differ(one: Traits, other: Traits) -> bool:
    """A day with no year is the same in the same words, whichever year each was taken to mean."""
    if not (one.span and other.span) or (one.date_text == other.date_text and one.span.is_day):
        return False
    return not one.span.agrees(other.span)


def traits_of(row: Sighting, dates: DateReader) -> Traits:
    said = row.text.replace(row.guid, " ") if len(row.guid) >= _SHORTEST_CODE else row.text
    lines = [_without_date(line, dates) if row.span else line for line in said.split("\n")]
    counts = tuple(line.strip() for line in lines if _BARE_NUMBER.fullmatch(line.strip()) and line != row.title)
    title = _unbadged(words(row.title)) or words(row.title)
    text = _without(_unbadged(words("\n".join(line for line in lines if line.strip() not in counts))), title)
    counts += tuple(_PRICE.findall(said.casefold()))
    teaser = max((line for line in row.text.split("\n") if line != row.title), key=len, default="")
    names = names_in(row.link)
    return Traits(
        row.source,
        row.link,
        row.guid,
        title,
        text,
        counts,
        names,
        row.span,
        row.date_text,
        plain(row.title),
        plain(teaser),
        is_textless=not (row.text or row.guid),
    )


def words(text: str) -> Words:
    return _split(_PASSING.sub(" ", plain(COUNTER.sub(" ", _PRICE.sub(" ", text)))))


def numbers(said: Words) -> list[str]:
    """What tells one edition from the next."""
    return [word for word in said if word in _EDITIONS or not word.isalpha()]


def link_words(link: str) -> Words:
    return _split(plain(link.partition("/")[2]))


def _split(text: str) -> Words:
    return tuple((_EAST_ASIAN_WORD if may_be_east_asian(text) else _WORD).findall(text))


def _without_date(line: str, dates: DateReader) -> str:
    """A number alone is a count, however much it looks like a date."""
    date = dates.read(line) if len(line) <= _LONGEST_DATED_LINE and not line.isdecimal() else None
    if not date:
        return line
    return "" if dates.is_only_date(line) else f"{line[: date.start]} {line[date.end :]}"


def _unbadged(said: Words) -> Words:
    return said if _BADGES.isdisjoint(said) else tuple(word for word in said if word not in _BADGES)


def _without(said: Words, part: Words) -> Words:
    return tuple(f" {' '.join(said)} ".replace(f" {' '.join(part)} ", " ", 1).split())
