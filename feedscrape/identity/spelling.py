"""The same letters, however a new theme or database writes them."""

import re
from contextlib import suppress
from unicodedata import normalize

from feedscrape.text import lazy_regex

_MISREAD_UTF8 = lazy_regex(r"[Â-ß][^\x00-\x7fÀ-ÿ]|[à-ï][^\x00-\x7fÀ-ÿ]{2}")  # "Ã©" for "é"
_ACCENT_OR_UNSEEN = lazy_regex("[\u0300-\u036f\xad\u200b\u2060]")


def plain(text: str) -> str:
    """Without case, accents or soft hyphens. Only for comparing."""
    if text.isascii():
        return text.lower()
    decomposed = normalize("NFD", _MISREAD_UTF8.sub(_read_again, text).casefold())
    return normalize("NFC", _ACCENT_OR_UNSEEN.sub("", decomposed))


def _read_again(letters: re.Match[str]) -> str:
    with suppress(UnicodeError):
        return letters[0].encode("cp1252").decode()
    return letters[0]
