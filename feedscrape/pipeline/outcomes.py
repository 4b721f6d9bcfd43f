"""Records how each run went."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime

from feedscrape.errors import FeedscrapeError
from feedscrape.model import Feed
from feedscrape.pipeline.order import Order
from feedscrape.run import Run
from feedscrape.state.records import RUNS, RunRecord
from feedscrape.state.store import State

_GAPS_AVERAGED = 20
_RECORDING_SECONDS = 3


def record_success(state: State, order: Order, run: Run, feed: Feed, *, has_news: bool) -> None:
    if not order.label:
        return
    last, now = state[RUNS].get(order.key) or RunRecord(order.key, order.label), run.seconds
    if has_news and last.last_new_item:
        gaps = min(last.gaps + 1, _GAPS_AVERAGED)
        last = last._replace(usual_gap=last.usual_gap + (now - last.last_new_item - last.usual_gap) // gaps, gaps=gaps)
    latest = max(feed.items, key=lambda item: item.date or feed.updated, default=None)
    state[RUNS].put(
        last._replace(
            title=feed.title,
            items=len(feed.items),
            latest_title=latest.title if latest else "",
            error="",
            warnings=tuple(run.warnings),
            last_run=now,
            last_success=now,
            failing_since=0,
            last_new_item=now if has_news or not last.last_new_item else last.last_new_item,
        )
    )
    if order.is_published:
        from feedscrape.state.history import PUBLISHED, Published

        state[PUBLISHED].load(run=order.published_key)
        state[PUBLISHED].put(Published(order.published_key, feed._replace(generated=feed.updated)))


def record_failure(order: Order, error: FeedscrapeError) -> None:
    """Outside the worker, which may have been ended. A path that names no config is no feed."""
    if order.read_only or not order.label or (order.file and not os.path.isfile(order.file)):
        return
    with opened_state(order.state_dir, order.now, read_only=False) as (state, now):
        last = state[RUNS].get(order.key) or RunRecord(order.key, order.label)
        cause = ": ".join(filter(None, (error.key, " ".join(error.cause.splitlines()))))
        state[RUNS].put(
            last._replace(
                error=cause, warnings=tuple(error.warnings), last_run=now, failing_since=last.failing_since or now
            )
        )


@contextmanager
def opened_state(folder: str, now: datetime | None = None, *, read_only: bool = True) -> Iterator[tuple[State, int]]:
    """Outside a run, with the time as the state keeps it."""
    run = Run(_RECORDING_SECONDS, now=now)
    with closing(State(folder, run, read_only=read_only)) as state:
        yield state, run.seconds
