"""The Python API. The pipeline is imported on first use, so that importing the package costs nothing."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from os import PathLike

from feedscrape.model import Feed


def scrape(
    config: str | PathLike[str] | None = None,
    *,
    keys: Mapping[str, str] = {},
    parameters: Mapping[str, str] = {},
    page: str | bytes | None = None,
    state: bool | str | PathLike[str] = True,
    trust: bool = False,
    now: datetime | None = None,
) -> Feed:
    """Scrape by a config file, or a URL with no config. Raises `FeedscrapeError`.

    `keys` sets or replaces config keys, and `page` stands in for the first download.
    `state` is a folder, True for the usual one, or False for none. `now`, with a zone, replaces the clock.
    """
    from pathlib import Path

    from feedscrape.config.loading import load_target
    from feedscrape.documents.opening import handed_over
    from feedscrape.pipeline import scrape as pipeline
    from feedscrape.pipeline.job import Surroundings, perform
    from feedscrape.state.database import default_folder

    recipe = load_target(str(config or ""), keys.items(), parameters, trust=trust)
    body = page.encode(errors="replace") if isinstance(page, str) else page
    around = Surroundings(
        state_dir=(default_folder() if state else None) if isinstance(state, bool) else Path(state),
        given=None if body is None else lambda: handed_over(body),
        now=now,
    )
    feed, warnings = perform(recipe, around, lambda job: pipeline.scrape(job, job.first_pages()))
    return feed._replace(warnings=tuple(warnings))


def render(feed: Feed, format: str = "atom") -> bytes:
    """The feed as UTF-8, in `atom`, `rss`, `json`, `ics`, `records` or `html`."""
    import warnings

    from feedscrape import formats

    return formats.render(feed, format, warnings.warn)
