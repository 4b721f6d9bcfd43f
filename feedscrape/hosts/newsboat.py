"""Newsboat's `urls` file. Its commands go through the shell."""

import re
import shlex
from collections.abc import Sequence

from feedscrape.hosts.subscription import Subscription


def url_lines(feeds: Sequence[Subscription]) -> str:
    lines = []
    for feed in feeds:
        as_xml = [] if feed.format in ("atom", "rss") else ["--format=atom"]
        lines += [f"# {feed.name}", _quoted(f"exec:{shlex.join(feed.command + as_xml)}")]
        if feed.url:
            # The first colon ends a filter's command, so the shell is made to put the others back.
            command = " ".join(map(_without_colons, feed.piped_command + as_xml))
            lines += ["# or, to let Newsboat fetch the page:", "# " + _quoted(f"filter:{command}:{feed.url}")]
    return "\n".join(lines) + "\n"


def _without_colons(word: str) -> str:
    return "\"$(printf '\\072')\"".join(map(shlex.quote, word.split(":")))


def _quoted(line: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", line) + '"'
