"""A config's sources: their first pages, the names that the state knows them by, and doing without those that fail."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from feedscrape.errors import FeedscrapeError
from feedscrape.extract.page import ParsedPage, open_listing
from feedscrape.identity.addresses import canonical, without_keys
from feedscrape.model import Page
from feedscrape.pipeline.job import Job
from feedscrape.text import digest
from feedscrape.urls import is_web

T = TypeVar("T")
Pages = Mapping[str, Page | FeedscrapeError]

_SOURCE_THREADS = 16


def first_pages(job: Job) -> Pages:
    """Each source's page, or why there is none. Several sources leave time to do without the slow ones."""
    sources, run = job.fetcher.sources, job.run
    run.begin("Download URL")
    if len(sources) == 1 and not job.fetcher.is_remote(sources[0]):
        return {sources[0]: job.fetcher.source(sources[0])}
    seconds = run.remaining if len(sources) == 1 else run.spare
    pages = download_all(job, job.fetcher.source, sources, _SOURCE_THREADS, seconds)
    return {source: page if isinstance(page, Page) else page.at(key="Download URL") for source, page in pages.items()}


def download_all(job: Job, get: Callable[[str], Page], urls: Sequence[str], threads: int, seconds: float) -> Pages:
    job.fetcher.prepare()
    pages = dict(job.run.gather(get, urls, threads, seconds))
    return {url: pages.get(url) or job.run.overdue(f"the download of {url}") for url in urls}


def open_first_page(job: Job) -> tuple[str, ParsedPage]:
    """The first source's key and page, for the commands that look at one page."""
    source, page = next(iter(first_pages(job).items()))
    if isinstance(page, FeedscrapeError):
        raise page
    parsed = open_listing(page, job.recipe, job.run)
    return source_key(job, source, parsed), parsed


def source_key(job: Job, source: str, page: ParsedPage | None = None) -> str:
    """The state knows a source by its address, so that IDs and dates survive editing or moving the config."""
    url = (
        without_keys(source, job.recipe.parameters.secrets) if is_web(source) else page.lasting_address if page else ""
    )
    return digest(canonical(url) if url else os.path.basename(source) or job.recipe.download.command)[:16]


def each_source(job: Job, pages: Pages, read: Callable[[str, Page], T]) -> list[T]:
    """In a merged feed a source that fails costs a warning, unless all do."""
    results, failures = [], []
    for source, page in pages.items():
        try:
            if isinstance(page, FeedscrapeError):
                raise page
            results.append(read(source, page))
        except FeedscrapeError as error:
            failures.append((source, error))
            if isinstance(page, Page) and is_web(source):
                job.fetcher.forget(source)
    if not results:
        raise failures[0][1]
    for source, failure in failures:
        job.run.warn(f"{source} was left out: {failure}")
    return results
