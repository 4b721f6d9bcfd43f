"""Where the rows of one template have their title and link, as a sample of them shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode as Node

from feedscrape.dates.resolving import DateReader
from feedscrape.extract.guess.headline import Headline, find_headline
from feedscrape.extract.guess.links import href_of, is_mid_sentence, is_side
from feedscrape.extract.guess.paths import Path, find, follow, path_to
from feedscrape.extract.guess.read_more import is_read_more
from feedscrape.extract.guess.repeats import Repeats, repeated_addresses, repeated_texts
from feedscrape.extract.guess.sampling import FEWEST_ROWS, sample_of
from feedscrape.extract.guess.subject import subject_at, subject_path
from feedscrape.extract.guess.title import LONGEST_TITLE, plain_title, title_of


class _Slot(NamedTuple):
    """A title with no path is somewhere in the row's plain text."""

    title: Path | None
    link: Path


def guess_headlines(rows: Sequence[Node], dates: DateReader) -> list[Headline]:
    templates = [_template_of(row) for row in rows]
    alike = defaultdict(list)
    for template, row in zip(templates, rows, strict=True):
        alike[template].append(row)
    # Of the whole list, as a front page may show one story several times in a template of its own.
    addresses = repeated_addresses(sample_of(rows))
    layouts = {template: _Layout(own, addresses, dates) for template, own in alike.items()}
    return [layouts[template].headline(row) for template, row in zip(templates, rows, strict=True)]


def _template_of(row: Node) -> tuple[str | None, str | None]:
    """Enough to tell the lead stories of a page from its cards and its bare links."""
    heading = row.css_first("h1, h2, h3, h4, h5, h6")
    return row.tag, heading.tag if heading else None


class _Layout:
    def __init__(self, rows: Sequence[Node], addresses: frozenset[str], dates: DateReader) -> None:
        sample = sample_of(rows)
        self._dates, self._repeats = dates, Repeats(repeated_texts(sample), addresses)
        self._own = {row.mem_id: find_headline(row, dates, self._repeats) for row in sample}
        self._slots: list[_Slot] = []
        self._subject: Path | None = None
        if len(sample) >= FEWEST_ROWS:
            self._slots = self._agreed_slots(sample)
            headlines = [self.headline(row) for row in sample]
            self._subject = subject_path(sample, headlines, dates, self._repeats)

    def headline(self, row: Node) -> Headline:
        headline = self._in_slots(row) or self._own.get(row.mem_id) or find_headline(row, self._dates, self._repeats)
        if self._subject is None or not (subject := subject_at(self._subject, row, self._dates, self._repeats)):
            return headline
        if headline.href in self._repeats.addresses:
            headline = Headline()
        return headline._replace(title=subject, title_node=find(self._subject, row))

    def _agreed_slots(self, sample: Sequence[Node]) -> list[_Slot]:
        """Those that most of the rows that have them chose by themselves."""
        votes = Counter(slot for row in sample if (slot := _slot_of(self._own[row.mem_id], row)))
        return [slot for slot, count in votes.most_common() if count >= FEWEST_ROWS and self._agrees(slot, sample)]

    def _agrees(self, slot: _Slot, sample: Sequence[Node]) -> bool:
        links = [(follow(slot.link, row), self._own[row.mem_id].href) for row in sample]
        matches = [href_of(link) == own for link, own in links if link is not None]
        return 2 * sum(matches) > len(matches)

    def _in_slots(self, row: Node) -> Headline | None:
        for slot in self._slots:
            link = follow(slot.link, row)
            if link is None or not (href := href_of(link)) or is_side(link):
                continue
            if slot.title is None:
                return Headline(plain_title(row, link, self._dates), href, None, link)
            node = link if slot.title == slot.link else follow(slot.title, row)
            title = title_of(node, self._dates, self._repeats) if node else ""
            if len(title) <= LONGEST_TITLE and not is_read_more(title):
                return Headline(title, href, node, link)
        return None


def _slot_of(headline: Headline, row: Node) -> _Slot | None:
    """A link in a sentence has no fixed place."""
    _, _, title, link = headline
    if link is None or is_mid_sentence(link) or (path := path_to(link, row)) is None:
        return None
    return _Slot(path_to(title, row) if title else None, path)
