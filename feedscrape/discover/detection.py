"""Chooses a page's main list, from its markup or its data."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from feedscrape.config.places import SNIP
from feedscrape.discover.hints import explain_no_match, page_hint
from feedscrape.discover.lists import rank_lists
from feedscrape.discover.markup import rules_for
from feedscrape.discover.survey import survey
from feedscrape.documents.fragment import Fragment
from feedscrape.documents.html import HTML
from feedscrape.errors import PageError
from feedscrape.items.reader import Reader
from feedscrape.urls import host

_SURE_SCORE = 24.0  # below this, a good list in the page's data beats the markup's
_LEAST_SCRIPT_SCORE, _SURE_SCRIPT_SCORE = 8.0, 13.0
_MOST_CANDIDATES = 200


def detect(reader: Reader, examples: Collection[str] = ()) -> dict[str, str] | None:
    """Config keys for the main list or, given the titles of some items, for the list that holds most of them."""
    reader.run.doing = "finding the items"
    scope, wanted = _scope(reader), {_letters(example) for example in examples} - {""}
    is_html = isinstance(scope, HTML)
    best, holds = None, 0
    if isinstance(scope, HTML):
        root = scope.node
        ranked = rank_lists(survey(root), host(reader.sheet.address).removeprefix("www."))[:_MOST_CANDIDATES]
        if wanted:
            counts = [_held(wanted, (spot.node.text() for spot in each.members)) for each in ranked]
            holds = max(counts, default=0)
            best = next(
                (each for each, count in zip(ranked, counts, strict=True) if count > 0.8 * holds), None
            )
        else:
            best = next((each for each in ranked if each.is_plausible), None)
    if not best or (not wanted and best.score < _SURE_SCORE):
        from feedscrape.discover.data import data_lists

        least = -99 if wanted or not is_html else _SURE_SCRIPT_SCORE if best else _LEAST_SCRIPT_SCORE
        lists = [each for each in data_lists(scope) if each.score >= least]
        if wanted:
            lists = sorted(
                (each for each in lists if _held(wanted, each.titles)),
                key=lambda each: -_held(wanted, each.titles),
            )
        if lists:
            return lists[0].keys
    return rules_for(best.members, root, reader) if best else None


def no_list(reader: Reader) -> PageError:
    advice = page_hint(reader) or (
        'to name one, use "feedscrape init URL --example TEXT"; to follow the page itself, --set "Watch changes=1"'
    )
    offer = "".join(f"; it already offers a feed: {url}" for url in reader.sheet.offered_feeds[:1])
    return PageError(f"no list of items was found on the page{offer}; {advice}")


def _scope(reader: Reader) -> Fragment:
    root = reader.sheet.root
    if not (snip := reader.recipe.rules.get(SNIP)):
        return root
    if (found := next(iter(snip.matches(root, reader.run)), None)) is None:
        raise explain_no_match(snip, root, reader)
    return found


def _letters(text: str) -> str:
    """People retype quotes, dashes and spaces their own way."""
    return "".join(filter(str.isalnum, text.casefold()))


def _held(examples: Collection[str], texts: Iterable[str]) -> int:
    """How many of the texts hold an example."""
    return sum(any(example in text for example in examples) for text in map(_letters, texts))
