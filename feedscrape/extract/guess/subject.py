"""The text that says what each row is about, for a list whose headings and links do not."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

from feedscrape.dates.resolving import DateReader
from feedscrape.documents.html import HEADINGS, ancestors, text_of
from feedscrape.extract.guess.headline import Headline
from feedscrape.extract.guess.labels import label_of
from feedscrape.extract.guess.lines import lines_of
from feedscrape.extract.guess.links import is_side
from feedscrape.extract.guess.paths import Path, find, path_to
from feedscrape.extract.guess.repeats import Repeats
from feedscrape.extract.guess.title import first_line
from feedscrape.extract.guess.words import COUNTER, SUBJECT_HEADER, TITLE_HEADER, VERSION
from feedscrape.text import fold, lazy_regex, may_be_east_asian

_WORD = lazy_regex(r"[^\W\dA-Z_]{3}|[^\W\d_]{3,} [^\W\d_]{3,}|(?<!\S)[A-Z]{5,}(?!\S)")
_EAST_ASIAN_WORD = lazy_regex(r"[\u2e80-\ud7ff]{2}")
_MOST, _NEARLY_ALL = 0.6, 0.9  # of the rows
_ROWS_FOR_COLUMNS, _MOST_COLUMNS = 3, 24
_LEAST_VARIETY = 0.3  # different texts for each row
_FULL_LENGTH = 25  # a longer text is no likelier to be the title
_LATER, _PROSE, _LABELLED_TITLE, _LABELLED_SUBJECT = 0.8, 0.5, 4, 2  # factors of a column's score


class _Faults(NamedTuple):
    """Of the titles that the rows suggest."""

    say_nothing: bool  # they are stray lines, numbers, or all alike
    recur: bool  # as buttons do, but real titles may too
    are_mostly_one: bool
    are_buttons: bool

    def yield_to(self, *, varies: bool, comes_before: bool) -> bool:
        if self.are_buttons or (self.say_nothing and varies):
            return True
        return self.recur and comes_before and (varies or self.are_mostly_one)


def subject_path(
    rows: Sequence[Node], headlines: Sequence[Headline], dates: DateReader, repeats: Repeats
) -> Path | None:
    """None if the headlines will do, or nothing in the rows is better."""
    faults = _faults(rows, headlines, repeats)
    if not (faults.say_nothing or faults.recur):
        return None
    wholes = [fold(text_of(row)) for row in rows]
    best, best_score, earliness = None, 0.0, 1.0
    for path, label in islice(_columns(rows).items(), _MOST_COLUMNS):
        subjects = [subject_at(path, row, dates, repeats) for row in rows]
        texts = list(filter(_has_words, subjects))
        variety = len(set(texts)) / len(rows)
        varies = variety >= _LEAST_VARIETY and len(set(texts)) > 1
        comes_before = any(map(_comes_before, subjects, headlines, wholes))
        if len(texts) < _MOST * len(rows) or not faults.yield_to(varies=varies, comes_before=comes_before):
            continue
        if (score := earliness * variety * _likeness_to_titles(texts, label)) > best_score:
            best, best_score = path, score
        if varies:
            earliness *= _LATER
    return best


def subject_at(path: Path, row: Node, dates: DateReader, repeats: Repeats) -> str:
    node = find(path, row)
    return first_line(node, dates, repeats) if node else ""


def _faults(rows: Sequence[Node], headlines: Sequence[Headline], repeats: Repeats) -> _Faults:
    titles = Counter(headline.title for headline in headlines)
    most, commonest = _MOST * len(rows), max(titles.values())
    has_headings = any(map(_is_heading, headlines))
    are_numbers = not has_headings and sum(map(_is_number, titles.elements())) >= most
    recur = not has_headings and 2 * len(titles) <= len(rows)
    return _Faults(
        say_nothing=sum(map(_is_plain, headlines)) >= most or are_numbers or commonest >= _NEARLY_ALL * len(rows),
        recur=recur,
        are_mostly_one=2 * commonest > len(rows),
        are_buttons=recur and sum(_has_several_buttons(row, repeats) for row in rows) >= most,
    )


def _has_several_buttons(row: Node, repeats: Repeats) -> bool:
    return sum(map(repeats.has_text, row.css("a"))) > 1


def _comes_before(subject: str, headline: Headline, whole: str) -> bool:
    return bool(subject) and headline.title not in subject and 0 <= whole.find(subject) < whole.find(headline.title)


def _is_plain(headline: Headline) -> bool:
    """Whether the title is only a line that was picked from the row, or from a link around all of it."""
    node = headline.title_node
    return node is None or (not _is_heading(headline) and node.tag == "a" and "\n" in text_of(node))


def _is_heading(headline: Headline) -> bool:
    node = headline.title_node
    return node is not None and any(each.tag in HEADINGS for each in (node, *ancestors(node)))


def _has_words(text: str) -> bool:
    return bool(_WORD.search(text) or (may_be_east_asian(text) and _EAST_ASIAN_WORD.search(text)))


def _is_number(title: str) -> bool:
    """Such as a case's or a tender's. A version is what a release is known by."""
    return bool(re.search(r"\d", title)) and not _has_words(title) and not VERSION.search(title)


def _columns(rows: Sequence[Node]) -> dict[Path, str]:
    """Each block that holds text in one of the first rows, with its label. "12 views" starts a footer."""
    columns: dict[Path, str] = {}
    for row in rows[:_ROWS_FOR_COLUMNS]:
        for block, text in lines_of(row):
            is_byline = any(is_side(link) and text_of(link) == text for link in block.css("a[href]")[:1])
            if not is_byline and not COUNTER.match(text) and (path := path_to(block, row)) is not None:
                columns[path] = label_of(block, row)
    return columns


def _likeness_to_titles(texts: Sequence[str], label: str) -> float:
    usual = sorted(texts, key=len)[len(texts) // 2]
    score: float = min(len(usual), _FULL_LENGTH)
    if 2 * sum(text.endswith((".", "…", "。")) for text in texts) > len(texts):
        score *= _PROSE
    if TITLE_HEADER.search(label):
        return score * _LABELLED_TITLE
    return score * _LABELLED_SUBJECT if SUBJECT_HEADER.search(label) else score
