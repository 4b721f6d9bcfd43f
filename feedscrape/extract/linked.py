"""The values that come from an item's own page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from urllib.parse import urlsplit

from feedscrape.config.places import DATE, DESCRIPTION, DURATION, ENCLOSURE, FOLLOW_2, TITLE, place_of
from feedscrape.config.recipe import Recipe
from feedscrape.content import walls
from feedscrape.content.anchors import part_at
from feedscrape.content.outline import SENTENCE, unspaced
from feedscrape.content.recordings import playing_time_in, recording_in
from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import Element, Markup
from feedscrape.drafts import Body, Draft, Row, Value
from feedscrape.errors import NetworkError, PageError
from feedscrape.extract.fields import FieldReader
from feedscrape.extract.guess.fields import Guesses
from feedscrape.extract.page import ParsedPage
from feedscrape.identity.addresses import canonical
from feedscrape.run import Run
from feedscrape.urls import is_web

_LONGEST_NOTICE = 400  # letters


class LinkedPage:
    """A page as read for one item. `url` is the link to it, whose #fragment may name a part."""

    def __init__(self, page: ParsedPage, url: str, draft: Draft, recipe: Recipe, run: Run) -> None:
        self.page, self._url, self._draft, self._recipe, self._run = page, url, draft, recipe, run
        self._html = page.root if isinstance(page.root, Markup) else None
        self._reader = FieldReader(recipe, run, page.converter(recipe.settings))
        fragment = url.partition("#")[2]
        self._part = part_at(self._html.node, fragment, draft.title) if self._html and fragment else None

    def values(self, names: Iterable[str] | None = None) -> dict[str, Value]:
        """Each linked value that the page has."""
        values: dict[str, Value] = {}
        for name in self._recipe.linked_names if names is None else names:
            if value := self._read(name, self._draft.with_values(values)):
                values[name] = Body(str(value)) if name == DESCRIPTION else value
        return values

    def second_link(self) -> str:
        if is_web(url := str(self._read(FOLLOW_2, self._draft))):
            return url
        self.refuse_wall({})
        raise PageError(f"it found no address on {self.page.address}", key=self._recipe.rules[FOLLOW_2].key)

    @property
    def may_continue(self) -> bool:
        """Whether a later page would have more of the same. After a rule's first match of many, it has other posts."""
        rule = self._recipe.rules.get(DESCRIPTION)
        if self._part or (rule and rule.template):
            return False
        if not rule or self._recipe.settings.all_matches:
            return True
        return len(list(islice(rule.matches(self.page.root, self._run), 2))) == 1

    def wall(self, values: Mapping[str, Value], earlier: str = "") -> walls.Wall | None:
        """What stands in the way of the item's page. `earlier` is the body that the link gave last time."""
        page = self._sparse
        if not page or not self._is_read_from(page, values):
            return None
        wall = walls.wall_in(page, self._draft.title, self._teaser, self._sent_to)
        is_the_items = page.shows(self._draft.title, self._teaser)
        if DESCRIPTION not in self._recipe.linked and (is_the_items or wall is walls.SCRIPT):
            return None  # its metadata is good, though its text is kept back
        if not wall and earlier and not is_the_items and page.displaces(Markup(earlier).text):
            return walls.NOTICE
        return wall

    def refuse_wall(self, values: Mapping[str, Value], earlier: str = "") -> None:
        if wall := self.wall(values, earlier):
            raise NetworkError(wall.message(self._url), passing=True)

    def notice(self, values: Mapping[str, Value]) -> str:
        """The text of a short page that does not look like the item's. If other links give it too, it is a wall."""
        page = self._sparse
        if not page or not self._html or page.has_media or values.keys() & self._recipe.rules.keys():
            return ""
        if not (page.title or page.headings) or self._html.node.css_first("article"):
            return ""
        text = unspaced(page.text)
        return text if len(text) <= _LONGEST_NOTICE and not page.shows(self._draft.title, self._teaser) else ""

    def _is_read_from(self, page: walls.Sparse, values: Mapping[str, Value]) -> bool:
        """Whether the values are of what the page shows. Rules may find the real ones behind it, as in a script."""
        if isinstance(body := values.get(DESCRIPTION), Body):
            return page.has_words_of(Markup(body.html).text)
        linked = self._recipe.linked
        return DESCRIPTION in linked or TITLE in linked or not values.keys() & self._recipe.rules.keys()

    @cached_property
    def _sparse(self) -> walls.Sparse | None:
        return walls.sparse(self._html, was_redirected=bool(self._sent_to)) if self._html and not self._part else None

    @property
    def _sent_to(self) -> str:
        """The host and path that the link was redirected to, if those are another page's."""
        reached, asked = (canonical(url).partition("#")[0].partition("?")[0] for url in (self.page.address, self._url))
        return reached if urlsplit("//" + reached).path != urlsplit("//" + asked).path else ""

    @cached_property
    def _teaser(self) -> str:
        """The longest line of the item's row, other than its title."""
        lines = (line for line in Markup(self._draft.body.html).text.split("\n") if self._draft.title != line)
        return max(lines, key=len, default="").removeprefix(self._draft.title).strip()

    def _read(self, name: str, known: Draft) -> Value:
        """A rule that finds nothing in the linked part is tried on the whole page, as for the title of a topic."""
        rule = self._recipe.rule_of(name)
        unruled = self._unruled(place_of(name)) if not rule or rule.uses_unruled else ()
        read = self._reader.reading(name, rule)
        if self._part and (value := read(Row(self._part), unruled, known.value)):
            return value
        return read(Row(self.page.root), unruled, known.value)

    def _unruled(self, place: str) -> Iterator[Fragment]:
        page, html = self.page, self._html
        if place == DESCRIPTION:
            yield from self._article()
        elif self._part:
            yield from next(iter(Guesses([self._part], page.dates).column(place)), ())
        elif not html or not page.head:
            yield from page.says(place)
        elif place == DATE:
            from feedscrape.extract.published import publication_date

            title, listed = self._draft.title, self._draft.date
            yield Text(publication_date(html, page.head, page.address, page.dates, self._run.now, title, listed))
        elif place == ENCLOSURE:
            yield from islice(filter(None, (recording_in(html.node), *page.says(place))), 1)
        else:
            if place == TITLE:
                yield Text(page.head.headline)
            yield from page.says(place)
            if place == DURATION:
                yield Text(playing_time_in(html.node))

    def _article(self) -> Iterator[Fragment]:
        from feedscrape.content.article import extract_article

        scope = Markup(self._part.source) if isinstance(self._part, Element) else self._part or self.page.root
        address = (self.page.head.address if self.page.head else "") or self.page.address
        found = extract_article(scope, address, self._draft.title, self._teaser, self._recipe.settings.remove)
        # A page that scripts fill in may still tell search engines its text.
        if self._sparse and self._sparse.prose < _LONGEST_NOTICE and self.page.head:
            stated = self.page.head.article_body
            if len(stated.text) > 2 * max(self._sparse.prose, SENTENCE):
                yield stated
        yield from found
