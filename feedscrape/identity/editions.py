"""The chapter, episode or version that a title names, which tells items apart even at one address."""

from feedscrape.text import lazy_regex

_KINDS = (
    "chapter|ch|episode|ep|part|issue|vol|volume|season|week|version|kapitel|folge|teil|ausgabe|chapitre|partie|tome"
    "|capitulo|capitolo|episodio|parte|hoofdstuk|rozdział|odcinek|bolum|chuong|глава|серия|часть|выпуск"
)
_UNITS = "one|two|three|four|five|six|seven|eight|nine"
_IN_WORDS = rf"{_UNITS}|ten|eleven|twelve|[a-z]+teen|(?:twen|thir|for|fif)ty(?:[- ](?:{_UNITS}))?"
_EDITION = lazy_regex(
    rf"\b(?:{_KINDS})\.?(?: ?#?(\d+(?:\.\d+)*)| ([ivx]+|{_IN_WORDS})\b)"  # chapter 12, part iv, episode two
    r"|(?<![\d.])(\d{1,3}\.\d+\.\d{1,3})(?!\d)"  # 2.10.1
    r"|第 ?([\d〇零一二三四五六七八九十百千]+)|(\d+)화"
)


def is_another_edition(title: str, other: str) -> bool:
    """Of plain titles. One that only gains a "part 1" is the same edition."""
    if title == other:
        return False
    editions, others = _EDITION.findall(title), _EDITION.findall(other)
    return any(one != another for one, another in zip(editions, others, strict=False))
