"""Each watched page as it last was, and its changes."""

from typing import NamedTuple

from feedscrape.state.layout import Layout


class Change(NamedTuple):
    id: str
    time: int
    title: str
    link: str
    is_first: bool
    difference: str
    shown: str


class Watch(NamedTuple):
    name: str
    feed: str
    text: str
    changes: tuple[Change, ...]


WATCHES = Layout("watches", Watch, key_length=2, holds=[Change])
