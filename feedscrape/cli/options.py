"""From parsed options to a recipe and the surroundings of its run."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from feedscrape.config.loading import load_target
from feedscrape.config.recipe import Recipe
from feedscrape.documents.opening import handed_over
from feedscrape.errors import ConfigError, blame
from feedscrape.fetch.fetcher import content_type_of
from feedscrape.files import read_file, read_stream
from feedscrape.model import Page
from feedscrape.pipeline.job import Surroundings
from feedscrape.state.database import default_folder

_SHORTHANDS = {"url": "Download URL", "item": "Item selector", "timeout": "Script timeout", "format": "Format"}


def recipe_of(options: argparse.Namespace, target: str, **more: str) -> Recipe:
    shorthands = [(key, value) for name, key in _SHORTHANDS.items() if (value := getattr(options, name, None))]
    overrides = [*_pairs(options.set, "--set"), *shorthands, *more.items()]
    return load_target(target, overrides, dict(_pairs(options.param, "--param")), trust=options.trust)


def surroundings_of(options: argparse.Namespace, *, read_only: bool = False) -> Surroundings:
    around = Surroundings(None if options.no_state else Path(options.state_dir or default_folder()), read_only)
    if options.verbose or options.log_file:
        from feedscrape.cli.trace import Log

        around = around._replace(trace=Log(options.log_file, echo=options.verbose))
    path, from_stdin = getattr(options, "input", None), getattr(options, "stdin", False)
    if path and from_stdin:
        raise ConfigError("use either --stdin or --input")
    if from_stdin or path == "-":
        return around._replace(given=read_stdin)
    if path:
        with blame("--input"):
            page = Page("", read_file(path), content_type_of(path))
        return around._replace(given=lambda: page)
    return around


def read_stdin() -> Page:
    return handed_over(read_stream(sys.stdin.buffer))


def _pairs(assignments: list[str], option: str) -> list[tuple[str, str]]:
    if not all("=" in assignment for assignment in assignments):
        raise ConfigError(f'write it as {option} "name=value"', key=option)
    return [(name.strip(), value) for name, _, value in (each.partition("=") for each in assignments)]
