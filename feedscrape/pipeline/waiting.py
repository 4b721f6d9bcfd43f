"""Holds back a new item whose linked page failed, since readers rarely accept a later body."""

from collections.abc import Sequence

from feedscrape.config.recipe import ROW_KEYS
from feedscrape.drafts import Known
from feedscrape.pipeline.following import Followed
from feedscrape.pipeline.job import Job
from feedscrape.state.links import WAITING, Held, Waiting
from feedscrape.text import counted, digest

_MOST_WAITS = 2


def waiting_items(job: Job, source: str) -> Waiting:
    rules = digest(job.recipe.fingerprint(*ROW_KEYS, "Keep", "Drop"), *job.recipe.parameters.values.values())
    stored = job.state[WAITING].inherit(source, rules, job.feed.id)
    return Waiting(source, rules, job.feed.id, stored.held if stored else ())


def departed(waiting: Waiting, listed: Sequence[Known]) -> list[Known]:
    """The waiting items that have left the listing."""
    listed_ids = {item.id for item in listed}
    return [item for _, item in waiting.held if item.id not in listed_ids]


def admitted(job: Job, waiting: Waiting, listed: Sequence[Known], followed: Followed) -> list[Known]:
    """The items that go out now. `listed` are the same items before their links were followed."""
    waits = {item.id: count for count, item in waiting.held}
    held = []
    if job.state.is_kept and not job.recipe.keeps_every_row:
        for item in listed:
            count = waits.get(item.id, 0 if item.is_new else _MOST_WAITS)
            if item.id in followed.failed and count < _MOST_WAITS:
                held.append(Held(count + 1, item))
    if len(held) == len(listed):  # an empty feed is worse than a bare one
        held = []
    if held:
        job.run.warn(f"{counted(len(held), 'new item')} will wait for the next run, to go out whole")
    if held or waiting.held:
        job.state[WAITING].put(waiting._replace(held=tuple(held)))
    held_ids = {item.id for _, item in held}
    return [item for item in followed.items if item.id not in held_ids]
