"""Finds known words in a text of any script, without the cost of compiling them into a pattern."""

from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

from feedscrape.text import lazy_regex

Meaning = TypeVar("Meaning")

_ZEROS = "٠۰०০੦૦୦௦౦೦൦๐໐༠၀០０"
_PLAIN = {
    **{ord(zero) + digit: str(digit) for zero in _ZEROS for digit in range(10)},
    **dict.fromkeys(map(ord, "\t\n\r\xa0\u2009\u202f\u3000\u200b\u200e\u200f\u061c"), " "),
    **dict.fromkeys(map(ord, "‐‑‒–—−－～〜"), "-"),
    **dict.fromkeys(map(ord, "’ʼʻ‘"), "'"),
    **dict.fromkeys(map(ord, "．॰׳․"), "."),
    **{ord(mark): plain for mark, plain in zip("İᵉʳ：／，،（）＋", "Ier:/,,()+", strict=True)},
}
# The scripts that put spaces between words. In the others, a word may start anywhere.
_WORD = lazy_regex("[a-zà-öø-ɏ\u0300-\u0dff\u10a0-\u10ff\u1e00-\u1fff]+")


class Offset(NamedTuple):
    """What a phrase such as `yesterday` means. With a weekday, it is the day from which to look for that."""

    ago: int
    precision: int
    weekday: int | None = None


def plain(text: str) -> str:
    """With ASCII digits and punctuation. Each character stays in its place, also once the text is lower case."""
    return text if text.isascii() and text.isprintable() else text.translate(_PLAIN)


def is_boundary(text: str, index: int) -> bool:
    """Whether a word or number may start or end here: not `mar` in `market`, nor `1月` in `11月`."""
    if not 0 < index < len(text):
        return True
    pair = text[index - 1 : index + 1]
    return not (pair.isdigit() or _WORD.fullmatch(pair))


class Lexicon(Generic[Meaning]):
    """Words and what they mean. Texts must be plain and lower case. The longest word that fits is taken."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self.meanings = meanings
        self._lengths = sorted({len(word) for word in meanings}, reverse=True)
        self._firsts, self._lasts = {word[0] for word in meanings}, {word[-1] for word in meanings}
        self._phrases = [word for word in meanings if not _WORD.fullmatch(word)]

    def after(self, text: str, start: int) -> tuple[int, Meaning] | None:
        """The end and meaning of the word that starts here, or after a space."""
        start += text.startswith(" ", start)
        if text[start : start + 1] not in self._firsts:
            return None
        for length in self._lengths:
            word = text[start : start + length]
            if word in self.meanings and is_boundary(text, start + len(word)):
                return start + len(word), self.meanings[word]
        return None

    def before(self, text: str, end: int) -> tuple[int, Meaning] | None:
        """The start and meaning of the word that ends here, or before a space."""
        end -= text.endswith(" ", 0, end)
        if text[end - 1 : end] not in self._lasts:
            return None
        for length in self._lengths:
            word = text[max(end - length, 0) : end]
            if word in self.meanings and is_boundary(text, end - len(word)):
                return end - len(word), self.meanings[word]
        return None

    def find_all(self, text: str) -> list[tuple[int, int, Meaning]]:
        """The start, end and meaning of each word, in order."""
        spans = [word.span() for word in _WORD.finditer(text) if word[0] in self.meanings]
        for phrase in self._phrases:
            start = text.find(phrase) if phrase in text else -1
            while start >= 0:
                if is_boundary(text, start) and is_boundary(text, start + len(phrase)):
                    spans.append((start, start + len(phrase)))
                start = text.find(phrase, start + 1)
        found: list[tuple[int, int, Meaning]] = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if not found or start >= found[-1][1]:
                found.append((start, end, self.meanings[text[start:end]]))
        return found
