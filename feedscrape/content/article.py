"""The body of an article, on a page that no rule describes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from feedscrape.content.clutter import remove_controls
from feedscrape.content.direction import in_its_direction
from feedscrape.content.footnotes import Footnotes
from feedscrape.content.formulas import mend_formulas
from feedscrape.content.locating import locate
from feedscrape.content.media import mend_drawings, mend_pictures
from feedscrape.content.outline import outline
from feedscrape.content.surroundings import gallery, lead
from feedscrape.content.trimming import Trimmer
from feedscrape.documents.fragment import Fragment
from feedscrape.documents.html import Markup, attribute, parse_page
from feedscrape.urls import host

if TYPE_CHECKING:
    from feedscrape.steps.css import Selector


def extract_article(
    page: Fragment, url: str = "", title: str = "", teaser: str = "", remove: Sequence[Selector] = ()
) -> list[Fragment]:
    """`title` and `teaser` are the listing's."""
    if not isinstance(page, Markup):
        return [page]
    root = parse_page(page.source)  # a tree of our own to cut, as rules read the page's
    titles = [title, attribute(root.css_first('meta[property="og:title"]'), "content")]
    titles += [node.text() for node in root.css("head > title")]
    if (body := root.css_first("body")) is None:
        return []
    for selector in remove:
        selector.remove_from(body)
    mend_formulas(body)
    mend_drawings(body)
    remove_controls(body)
    mend_pictures(body)
    footnotes = Footnotes(body)
    layout = locate(outline(body), titles, teaser)
    before, after = lead(layout), gallery(layout)
    html = before + Trimmer(layout, host(url)).html() + after + footnotes.missing_from(layout.body.node)
    return [Markup(in_its_direction(html, layout.body.node))]
