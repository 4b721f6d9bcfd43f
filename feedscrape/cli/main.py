"""Picks the command. With none named, it is `feed`."""

import sys
from importlib import import_module

from feedscrape.cli.commands import COMMANDS
from feedscrape.engine import collect_seldom


def main() -> None:
    arguments = sys.argv[1:]
    name = COMMANDS[arguments.pop(0)] if arguments and arguments[0] in COMMANDS else "feed"
    if name != "serve":
        collect_seldom()
    from feedscrape.cli import console  # only now, so that its imports start no collection

    if name == "feed":
        console.engine.prepare("feedscrape.pipeline.scrape", shared=["feedscrape.pipeline.feeds"])
    console.run_and_exit(lambda: import_module(f"{__package__}.{name}").run(arguments))
