"""From parsed options to an order."""

from __future__ import annotations

import argparse
import sys
import time

from feedscrape.cli import console
from feedscrape.documents.charsets import handed_over
from feedscrape.errors import ConfigError, FeedscrapeError, blame
from feedscrape.files import content_type_of, read_file, read_stream
from feedscrape.folders import default_state_folder
from feedscrape.model import Page
from feedscrape.pipeline.order import Order, Tracing
from feedscrape.run import Run

_SHORTHANDS = {"url": "Download URL", "item": "Item selector", "timeout": "Script timeout", "format": "Format"}


def order_of(options: argparse.Namespace, target: str, **keys: str) -> Order:
    """With the page, if the options say where to take it from."""
    console.shows_tracebacks = options.verbose
    shorthands = [(key, value) for name, key in _SHORTHANDS.items() if (value := getattr(options, name, None))]
    order = Order(
        target,
        (*_pairs(options.set, "--set"), *shorthands, *keys.items()),
        dict(_pairs(options.param, "--param")),
        options.trust,
        state_dir=state_dir_of(options),
        tracing=Tracing(options.log_file or "", options.verbose) if options.verbose or options.log_file else None,
    )
    path, from_stdin = getattr(options, "input", None), getattr(options, "stdin", False)
    if path and from_stdin:
        raise ConfigError("use either --stdin or --input")
    if from_stdin or path == "-":
        return with_stdin(order)
    if path:
        with blame("--input"):
            return order._replace(page=Page("", read_file(path), content_type_of(path)))
    return order


def state_dir_of(options: argparse.Namespace) -> str:
    return "" if getattr(options, "no_state", False) else options.state_dir or default_state_folder()


def with_stdin(order: Order) -> Order:
    """A reader may leave standard input open for ever, so the wait counts against the time limit."""
    start = time.monotonic()
    try:
        run = Run(order.config().settings("Script timeout").timeout)
        body = dict(run.gather(read_stream, [sys.stdin.buffer], 1, run.timeout)).get(sys.stdin.buffer)
        if body is None:
            raise run.overdue("reading standard input", "a Script source takes no --stdin")
        if isinstance(body, FeedscrapeError):
            raise body
    except FeedscrapeError as error:
        raise error.at(file=order.file) from None
    return order._replace(page=handed_over(body), seconds_spent=time.monotonic() - start)


def _pairs(assignments: list[str], option: str) -> list[tuple[str, str]]:
    if not all("=" in assignment for assignment in assignments):
        raise ConfigError(f'write it as {option} "name=value"', key=option)
    return [(name.strip(), value) for name, _, value in (each.partition("=") for each in assignments)]
