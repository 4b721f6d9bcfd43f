"""Makes a feed in the engine, and records how that went. The command, `build`, `serve` and the API all come here."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from feedscrape.errors import FeedscrapeError
from feedscrape.model import Feed
from feedscrape.pipeline.order import Echo, Order
from feedscrape.pipeline.performing import Outcome, perform

if TYPE_CHECKING:
    from feedscrape.engine.pool import Engine
    from feedscrape.pipeline.job import Job

T = TypeVar("T")
Documents = Mapping[str, bytes]  # by format


def make_feed(engine: Engine, order: Order) -> Outcome[Feed]:
    return _recorded(engine, order, _feed, None)


def write_feed(
    engine: Engine, order: Order, formats: Sequence[str] = (), echo: Echo | None = None
) -> Outcome[Documents]:
    """In these formats, or else in the config's own."""
    return _recorded(engine, order, partial(_documents, formats), echo)


def _recorded(engine: Engine, order: Order, work: Callable[[Job], T], echo: Echo | None) -> Outcome[T]:
    try:
        return perform(engine, order, work, echo)
    except FeedscrapeError as error:
        from feedscrape.pipeline.outcomes import record_failure

        record_failure(order, error)
        raise


# The rest runs in the worker.


def _feed(job: Job) -> Feed:
    return _made(job, ())[0]


def _documents(formats: Sequence[str], job: Job) -> Documents:
    return _made(job, formats or [job.recipe.settings.format])[1]


def _made(job: Job, formats: Sequence[str]) -> tuple[Feed, Documents]:
    from feedscrape.formats import render
    from feedscrape.pipeline.outcomes import record_success

    if job.recipe.settings.watch:
        from feedscrape.pipeline.watch import watch

        feed, has_news = watch(job)[:2]
    else:
        from feedscrape.pipeline.scrape import scrape

        feed, has_news = scrape(job)[:2]  # so that the page's tree is freed before the feed's is built
    job.run.begin("writing the feed")
    documents = {name: render(feed, name, job.run.warn) for name in formats}
    record_success(job.state, job.order, job.run, feed, has_news=has_news)
    return feed, documents
