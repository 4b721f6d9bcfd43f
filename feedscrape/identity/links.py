"""What a link's own form says: whether it was made for one item, and by which names."""

import re

from feedscrape.text import lazy_regex

_SERIAL = lazy_regex(r"(?!(?:19|20)\d\d$)(?=.*\d)\w{3,}")
_SLUG = lazy_regex(r"[^\W\d_]+(?:[-_ ][^\W_]+){2,}")
_FILE = lazy_regex(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|odt|csv|zip|gz|exe|msi|dmg|apk|jpe?g|png|gif|mp[34]|txt)$")


def is_permalink(link: str) -> bool:
    """Whether the link was made for one item, as `/news/1003` was and `/menu` was not."""
    return bool(names_in(link) or re.search(r"[/=]\d+(?:$|[/&])", link))


def is_file(link: str) -> bool:
    return bool(_FILE.search(link.partition("?")[0]))


def names_in(link: str) -> frozenset[str]:
    """The parts that may name an item: its serial numbers and slugs."""
    rest = link.partition("/")[2].casefold()
    stem = _FILE.sub("", rest)
    serials = (word for word in re.findall(r"[^\W_]+", stem) if _SERIAL.fullmatch(word) and not _is_slot(word))
    return frozenset((*serials, *_SLUG.findall(stem)))


def _is_slot(word: str) -> bool:
    """Such as `notice3`, which is used again."""
    return bool(re.fullmatch(r"[a-z]+\d\d?", word))
