"""`feedscrape build`: many configs to files in one process, with an OPML index."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote

from feedscrape.cli import console
from feedscrape.cli.options import recipe_of, surroundings_of
from feedscrape.cli.parser import Parser
from feedscrape.config.loading import extended_files
from feedscrape.errors import ConfigError, FeedscrapeError
from feedscrape.fetch.fetcher import Network
from feedscrape.files import reason, write_atomically
from feedscrape.formats import EXTENSIONS
from feedscrape.hosts.opml import opml
from feedscrape.pipeline.job import Surroundings, perform
from feedscrape.pipeline.output import produce

_DESCRIPTION = """Write each config's feed to NAME.xml (or .json, .ics) in a folder, with index.opml.
A config that fails keeps its old file, and makes the exit code 1.

  feedscrape build feeds --out public --base-url https://example.org/feeds/"""
_THREADS = 6  # as many as one host allows, so that no run spends its time limit waiting for a turn


def run(arguments: list[str]) -> int:
    parser = Parser("build", "CONFIG|DIR ... --out DIR [options]", _DESCRIPTION)
    parser.add_argument("configs", nargs="+", help=argparse.SUPPRESS)
    parser.add_argument("--out", required=True, metavar="DIR", type=Path, help="the folder to write to")
    parser.add_argument("--base-url", metavar="URL", default="", help="where the folder is served, for the index")
    parser.add_format_option()
    parser.add_run_options()
    options = parser.parse_intermixed_args(arguments)
    configs = config_files(options.configs)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"cannot make {options.out}: {reason(error)}", key="--out") from None
    failures = _build_all(configs, options)
    write_atomically(options.out / "index.opml", _index(configs, options.out, options.base_url))
    for failure in failures:
        console.say(failure)
    return int(bool(failures))


def config_files(paths: list[str]) -> list[Path]:
    """In a folder, a config that others extend and that names no page is their base, and not a feed."""
    configs: dict[str, Path] = {}
    for path in map(Path, paths):
        found = [path]
        if path.is_dir():
            found = sorted(file for file in path.iterdir() if file.suffix.lower() == ".ini" and file.name[0] != ".")
            if not found:
                raise ConfigError(f"there is no .ini file in {path}")
            bases = extended_files(found)
            found = [file for file in found if os.path.realpath(file) not in bases]
        for file in found:
            if os.path.realpath(configs.setdefault(file.stem.casefold(), file)) != os.path.realpath(file):
                raise ConfigError(
                    f"{configs[file.stem.casefold()]} and {file} would be written to one file; rename one"
                )
    return list(configs.values())


def _build_all(configs: list[Path], options: argparse.Namespace) -> list[str]:
    """Why each feed that failed did."""
    network, pool = Network(), ThreadPoolExecutor(_THREADS)
    try:
        build = partial(_build, options=options, around=surroundings_of(options)._replace(network=network))
        outcomes: Iterable[str] = pool.map(build, configs)
        if sys.stderr.isatty():
            from tqdm import tqdm

            outcomes = tqdm(outcomes, total=len(configs), unit="feed", leave=False)
        return list(filter(None, outcomes))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # so that Ctrl+C does not wait for the rest
        network.close()


def _build(config: Path, options: argparse.Namespace, around: Surroundings) -> str:
    """Why the feed failed, or ""."""
    try:
        recipe = recipe_of(options, str(config))
        output, warnings = perform(recipe, around, produce)
        write_atomically(options.out / f"{config.stem}.{EXTENSIONS[recipe.settings.format]}", output)
    except FeedscrapeError as error:
        return str(error.at(file=str(config)))
    except Exception as error:
        return f"{config}: {console.unexpected(error)}"
    console.warn(warnings, config)
    return ""


def _index(configs: list[Path], folder: Path, base_url: str) -> bytes:
    outlines = []
    for config in configs:
        files = [
            file for extension in ("xml", "json", "ics") if (file := folder / f"{config.stem}.{extension}").exists()
        ]
        if files:
            name = quote(max(files, key=os.path.getmtime).name)
            outlines.append({"text": config.stem, "xmlUrl": f"{base_url.rstrip('/')}/{name}" if base_url else name})
    return opml(outlines)
