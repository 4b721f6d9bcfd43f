"""Liferea, which runs a source that starts with | through the shell."""

import shlex
from collections.abc import Sequence

from feedscrape.hosts.opml import opml
from feedscrape.hosts.subscription import Subscription


def instructions(feeds: Sequence[Subscription]) -> str:
    lines = []
    for feed in feeds:
        lines += [f"{feed.name}: in Liferea choose New Subscription, Advanced, and one of these.", ""]
        lines += ["  Source type: Command", f"    {shlex.join(feed.command)}", ""]
        if feed.url:
            lines += ["  Source type: URL", f"    {feed.url}"]
            lines += ["  Use conversion filter:", f"    {shlex.join(feed.piped_command)}", ""]
    return "\n".join(lines)


def as_opml(feeds: Sequence[Subscription]) -> bytes:
    return opml({"text": feed.name, "xmlUrl": "|" + shlex.join(feed.command)} for feed in feeds)
