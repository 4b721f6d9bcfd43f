"""From a `Feed` to bytes. Each module is named after its format and has a `render`."""

from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from feedscrape.errors import ConfigError
from feedscrape.model import FORMATS, Feed

Warn = Callable[[str], object]
EXTENSIONS = {"atom": "xml", "rss": "xml", "json": "json", "records": "json", "ics": "ics", "html": "html"}


def module(name: str) -> ModuleType:
    if name not in FORMATS:
        raise ConfigError(f'"{name}" is not one of {", ".join(FORMATS)}', key="Format")
    return import_module(f"{__name__}.{name}")


def render(feed: Feed, name: str, warn: Warn) -> bytes:
    rendered: bytes = module(name).render(feed, warn)
    return rendered
