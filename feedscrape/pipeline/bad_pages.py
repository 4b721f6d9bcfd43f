"""Tells a page that stands in for the real one, and rows that stand in for items."""

from __future__ import annotations

import re
from collections.abc import Sequence

from feedscrape.config.places import DESCRIPTION, ITEM, SNIP, TITLE
from feedscrape.config.recipe import Recipe
from feedscrape.documents.html import Markup
from feedscrape.drafts import Draft
from feedscrape.errors import PageError
from feedscrape.extract.page import ParsedPage
from feedscrape.text import lazy_regex

_LONGEST_TEXT_WALL = 300
_BLANK = r"\{\{.*\}\}|\$\{.*\}|<%.*%>|undefined|null|\[object Object\]|(?:loading|laden|chargement|cargando)[ .…]*"
_BLANK_TITLE = lazy_regex(f"(?i){_BLANK}")
_BLANK_ENDS = ("/undefined", "=undefined", "/null", "=null")


def without_placeholders(drafts: Sequence[Draft], page: ParsedPage) -> list[Draft]:
    """Such as "Loading…" and "{{ title }}". A story that is called "Null" has a link of its own."""

    def is_placeholder(draft: Draft) -> bool:
        has_no_link = draft.link.rstrip("#") in ("", page.address) or _is_blank(draft.link)
        return has_no_link and bool(_BLANK_TITLE.fullmatch(draft.title))

    return [draft for draft in drafts if not is_placeholder(draft)]


def _is_blank(link: str) -> bool:
    link = link.lower()
    return "{" in link or "%7b" in link or link.removesuffix("/").endswith(_BLANK_ENDS)


def is_broad(recipe: Recipe) -> bool:
    """Whether the rules would match on any page, as `li` does, and so do not show that this is the right one."""
    places = (SNIP, ITEM) if ITEM in recipe.rules else (SNIP, TITLE, DESCRIPTION)
    steps = [each for place in places if place in recipe.rules for each in recipe.rules[place].steps.items()]
    if any(kind == "pattern" or re.search(r"[.#\[]", step.query) for kind, step in steps):
        return False
    page_filter = recipe.entries.get("Page filter")
    return not (page_filter and re.search(r"\b(?:css|xpath|element-by-\w+|grep|jq)\b", page_filter.value))


def refuse_wall(page: ParsedPage) -> None:
    """Fails if it is a maintenance, error, login or consent page."""
    document = page.document
    is_short_text = document.type == "text" and len(document.page.body) <= _LONGEST_TEXT_WALL
    if not page.head and not is_short_text:
        return
    from feedscrape.content.walls import wall_of
    from feedscrape.fetch.walls import bot_wall

    if wall := wall_of(Markup(document.text, whole=True)):
        raise PageError(f"the source gave {wall}; if it is the page that you want, select its part by a class or id")
    if wall := bot_wall(f"<title>{page.head.titles[-1]}" if page.head and page.head.titles else ""):
        raise PageError(wall)
