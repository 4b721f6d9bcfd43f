"""What to paste into each reader that can run a config itself, with no server."""

import os
from typing import NamedTuple

from feedscrape.folders import default_state_folder
from feedscrape.hosts import newsboat, rssguard
from feedscrape.hosts.subscription import portable, subscription
from feedscrape.pipeline.job import Job


class SetUps(NamedTuple):
    config: str
    rssguard: str
    rssguard_steps: list[str]
    newsboat: str
    newsboat_steps: list[str]


def set_ups(job: Job) -> SetUps:
    """The commands share the server's state, and so give the same IDs."""
    order, options = job.order, []
    if order.state_dir and os.path.normpath(order.state_dir) != os.path.normpath(default_state_folder()):
        options.append(f"--state-dir={portable(os.path.abspath(order.state_dir))}")
    if order.trust:
        options.append("--trust")
    feed = subscription(job.recipe, order.label, options, ("atom",))
    line = next(line for line in newsboat.url_lines([feed]).splitlines() if not line.startswith("#"))
    return SetUps(order.label, rssguard.command_line(feed.command, None), rssguard.steps(feed), line, feed.steps)
