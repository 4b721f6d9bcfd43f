"""Carries an order's work to the engine and back. The pipeline itself is imported only in the worker."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from feedscrape.config.loading import Config
from feedscrape.errors import FeedscrapeError
from feedscrape.pipeline.order import Echo, Order
from feedscrape.run import Limits, Supervisor

if TYPE_CHECKING:
    from feedscrape.engine.pool import Engine
    from feedscrape.pipeline.job import Job

T = TypeVar("T")


class Outcome(NamedTuple, Generic[T]):
    result: T
    warnings: tuple[str, ...]


def perform(engine: "Engine", order: Order, work: "Callable[[Job], T]", echo: Echo | None = None) -> Outcome[T]:
    """`work` and its result are pickled, so it is a module's own function, or a `partial` of one."""
    try:
        config = order.config()
        limits = order.limits(config)
        return engine.run(partial(_in_worker, order, config, limits, work), limits, echo)
    except FeedscrapeError as error:
        raise error.at(file=order.file) from None


def _in_worker(
    order: Order, config: Config, limits: Limits, work: "Callable[[Job], T]", supervisor: Supervisor
) -> Outcome[T]:
    from feedscrape.pipeline.job import started

    with started(order, config, limits, supervisor) as job:
        result = work(job)
    return Outcome(result, tuple(job.run.warnings))
