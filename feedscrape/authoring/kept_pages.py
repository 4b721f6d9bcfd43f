"""A fetcher for someone who is working on a config: each page is downloaded once, and kept from run to run."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from feedscrape.errors import FeedscrapeError, NetworkError
from feedscrape.fetch.fetcher import Fetcher, Network
from feedscrape.model import Enclosure, Page
from feedscrape.pipeline.job import Job
from feedscrape.state.web import WebMemory

# A failure is kept too, so that a wrong password is not sent again at every click.
Kept = Mapping[str, Page | FeedscrapeError]

LEFT_OUT = "it is left out of the preview"
MOST_ARTICLES = 6


class KeptPages(Fetcher):
    """Unless it `goes_further`, it gives only the sources' first pages. `new` has what it had to download."""

    def __init__(self, job: Job, kept: Kept, *, goes_further: bool = False) -> None:
        self.network = Network()
        super().__init__(job.recipe.download, job.run, lambda: WebMemory(job.state), self.network, None)
        self.new: dict[str, Page | FeedscrapeError] = {}
        self.has_left_out = False
        self._kept, self._goes_further = kept, goes_further
        self._articles: list[str] = []

    def numbered(self, source: str, index: int) -> Page:
        is_wanted = self._goes_further or not index
        return self._once(f"{index} {source}", partial(super().numbered, source, index), is_wanted)

    def continuation(self, url: str) -> Page:
        return self._once(f"next {url}", partial(super().continuation, url), self._goes_further)

    def article(self, url: str) -> Page:
        self._articles.append(url)
        is_wanted = self._goes_further and url in self._articles[:MOST_ARTICLES]
        return self._once(f"article {url}", partial(super().article, url), is_wanted)

    def head(self, url: str) -> Enclosure:
        return Enclosure(url, "")

    def _once(self, key: str, download: Callable[[], Page], is_wanted: bool) -> Page:
        if not is_wanted:
            self.has_left_out = True
            raise NetworkError(LEFT_OUT)
        if key not in self._kept and key not in self.new:
            try:
                self.new[key] = download()
            except FeedscrapeError as error:
                self.new[key] = error
        page = self._kept.get(key) or self.new[key]
        if isinstance(page, FeedscrapeError):
            raise page
        return page
