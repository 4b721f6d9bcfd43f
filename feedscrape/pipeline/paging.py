"""The pages that continue a listing: those that the config asks for, and those missed during an absence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from feedscrape.config.places import NEXT_PAGE, place_of
from feedscrape.config.recipe import Recipe
from feedscrape.drafts import Draft
from feedscrape.errors import FeedscrapeError, PageError
from feedscrape.extract.extraction import Extraction, extract
from feedscrape.extract.page import ParsedPage, open_listing
from feedscrape.fetch.numbering import NoSuchPageError
from feedscrape.identity.addresses import canonical
from feedscrape.model import Page
from feedscrape.pipeline.evidence import SourceDrafts
from feedscrape.pipeline.job import Job
from feedscrape.pipeline.recognising import which_are_known
from feedscrape.pipeline.sources import download_all, each_source

_USUAL_PAGES = 5
_DEEPEST_INDEX = 3
_MOST_PINNED_SHARE = 0.3


def next_pages(job: Job, source: SourceDrafts, recipe: Recipe, first: Extraction) -> Iterator[Extraction]:
    """With nothing said of paging, they are read only to catch up."""
    is_numbered = job.fetcher.is_numbered(source.address)
    is_catching_up = not (recipe.settings.max_pages or NEXT_PAGE in recipe.rules or is_numbered)
    visited = {canonical(first.page.lasting_address)}
    seen: dict[tuple[str, str], Draft] = {}
    latest = first
    for index in range(1, recipe.settings.max_pages or _USUAL_PAGES):
        url = source.address if is_numbered else _next_address(latest, recipe)
        if not is_numbered and (not url or canonical(url) in visited):
            return
        before = len(seen)
        seen |= {(canonical(draft.link), draft.title if draft.link else draft.text): draft for draft in latest.drafts}
        if len(seen) == before or _has_enough(job, list(seen.values()), first.page):
            return
        if is_catching_up and not _has_gap(job, source._replace(drafts=latest.drafts)):
            return
        get = partial(job.fetcher.numbered, index=index) if is_numbered else job.fetcher.continuation
        page = download_all(job, get, [url], 1, job.run.spare)[url]
        if is_numbered and (isinstance(page, NoSuchPageError) or (isinstance(page, Page) and not page.body.strip())):
            return
        try:
            if isinstance(page, FeedscrapeError):
                raise page
            latest = extract(open_listing(page, recipe, job.run, first.page.dates), recipe, job.run)
            if not latest.drafts:
                _refuse_bot_wall(page)
        except FeedscrapeError as error:
            key = "Download URL" if is_numbered else NEXT_PAGE
            job.run.warn(f"{key}: page {index + 1} and those after it were left out: {error}")
            return
        visited |= {canonical(url), canonical(page.url)}
        yield latest
    if is_catching_up and _next_address(latest, recipe) and _has_gap(job, source._replace(drafts=latest.drafts)):
        job.run.warn(
            f'{_USUAL_PAGES} pages held only new items, so some may be missed; refresh sooner, or set "Max. pages"'
        )


def _refuse_bot_wall(page: Page) -> None:
    from feedscrape.fetch.walls import bot_wall

    if wall := bot_wall(page.body.decode(errors="replace")):
        raise PageError(wall)


def _has_gap(job: Job, source: SourceDrafts) -> bool:
    """Whether a source that was seen before shows nothing known, but for a few items pinned on top."""
    if source.is_sole or not (known := which_are_known(job, source)):
        return False
    return not any(known[int(_MOST_PINNED_SHARE * len(known)) :])


def _next_address(extraction: Extraction, recipe: Recipe) -> str:
    if NEXT_PAGE in recipe.rules:
        return extraction.about[NEXT_PAGE]
    page = extraction.page
    return page.base.resolve((page.head.next_page if page.head else "") or page.document.page.next_url)


def _has_enough(job: Job, drafts: Sequence[Draft], page: ParsedPage) -> bool:
    choice = job.recipe.choice
    if (
        not choice.limit
        or choice.sort not in ("", "page")
        or any(place_of(each.value) in job.recipe.late for each in choice.conditions)
    ):
        return False
    from feedscrape.pipeline.sifting import is_wanted

    wanted = (is_wanted(draft, None, choice, page.dates.language, job.run) for draft in drafts)
    return sum(wanted) >= choice.limit


def sitemap_parts(job: Job, index: ParsedPage, depth: int = 1) -> list[Extraction]:
    """The sitemaps that an index names."""
    recipe, run = job.recipe, job.run

    def read(url: str, downloaded: Page) -> list[Extraction]:
        page = open_listing(downloaded, recipe, run, index.dates)
        if page.source and page.source.parts and depth < _DEEPEST_INDEX:
            return sitemap_parts(job, page, depth + 1)
        return [extract(page, recipe, run)]

    urls = list(dict.fromkeys(map(index.base.resolve, index.source.parts if index.source else ())))
    pages = download_all(job, job.fetcher.continuation, urls, recipe.download.connections, run.spare)
    return [extraction for found in each_source(job, pages, read) for extraction in found]
