"""`feedscrape setup`: what to paste, import or copy into a reader."""

import argparse
import os
import re
from pathlib import Path

from feedscrape.cli import console
from feedscrape.cli.build import config_files
from feedscrape.cli.options import recipe_of
from feedscrape.cli.parser import Parser
from feedscrape.errors import ConfigError
from feedscrape.hosts import awasu_folder, liferea, newsboat, rssguard
from feedscrape.hosts.subscription import Subscription, program
from feedscrape.urls import host, is_web

_DESCRIPTION = """Print what to paste into a reader, or write Awasu's plugin folder.
Options such as --param and --trust are carried into the printed commands.

  feedscrape setup rssguard news.ini            feedscrape setup newsboat news.ini >> ~/.newsboat/urls
  feedscrape setup rssguard feeds --opml        feedscrape setup liferea news.ini
  feedscrape setup awasu C:/Awasu/feedscrape"""


def run(arguments: list[str]) -> int:
    parser = Parser("setup", "rssguard|newsboat|liferea CONFIG|DIR|URL ... | awasu DIR", _DESCRIPTION)
    parser.add_argument(
        "reader", type=str.lower, choices=("rssguard", "newsboat", "liferea", "awasu"), help=argparse.SUPPRESS
    )
    parser.add_argument("targets", nargs="+", metavar="CONFIG", help=argparse.SUPPRESS)
    parser.add_argument(
        "--reader-version",
        "--version",
        dest="version",
        metavar="X.Y.Z",
        help="RSS Guard's version, which decides the quoting",
    )
    parser.add_argument("--opml", action="store_true", help="print a file to import (RSS Guard, Liferea)")
    parser.add_format_option()
    parser.add_output_option()
    parser.add_run_options()
    options = parser.parse_intermixed_args(arguments)
    if options.reader == "awasu":
        if len(options.targets) > 1:
            parser.error("name one folder for the plugin")
        console.write(awasu_folder.write(Path(options.targets[0])))
        return 0
    urls = [target for target in options.targets if is_web(target)]
    files = config_files([target for target in options.targets if target not in urls])
    feeds = [_subscription(target, options) for target in (*urls, *map(os.path.abspath, files))]
    if options.reader == "rssguard":
        version = _version(options.version)
        output = rssguard.as_opml(feeds, version) if options.opml else rssguard.instructions(feeds, version).encode()
    elif options.reader == "liferea":
        output = liferea.as_opml(feeds) if options.opml else liferea.instructions(feeds).encode()
    else:
        output = newsboat.url_lines(feeds).encode()
    console.deliver(output, options.output)
    return 0


def _version(typed: str | None) -> tuple[int, ...] | None:
    if typed and not re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3}){0,2}", typed):
        raise ConfigError("write it as Help > About shows it, such as 4.8.6", key="--reader-version")
    return tuple(map(int, typed.split("."))) if typed else None


def _subscription(target: str, options: argparse.Namespace) -> Subscription:
    recipe = recipe_of(options, target)
    carried = [f"--{name}={value}" for name in ("set", "param") for value in getattr(options, name)]
    carried += [f"--{name}={value}" for name in ("format", "timeout") if (value := getattr(options, name))]
    for name in ("state-dir", "log-file"):
        if path := getattr(options, name.replace("-", "_")):
            carried.append(f"--{name}={_portable(os.path.abspath(path))}")
    carried += ["--trust"] * options.trust + ["--no-state"] * options.no_state
    download = recipe.download
    url = next(filter(is_web, download.sources[:1]), "")
    # A reader can fetch the page itself only where a plain GET gets it.
    is_plain = download.method == "GET" and not (download.browser or download.command)
    command = [*map(_portable, program()), target if is_web(target) else _portable(target), *carried]
    return Subscription(recipe.name or host(url), command, url * is_plain, recipe.settings.format)


def _portable(path: str) -> str:
    """Forward slashes survive every reader's quoting, and Windows accepts them."""
    return path.replace(os.sep, "/")
