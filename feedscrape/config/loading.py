"""Gathers a config's keys from its file, the files it extends, and the command line."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from feedscrape.config.ini import Entry, parse_ini
from feedscrape.config.keys import identify, require
from feedscrape.config.recipe import Recipe
from feedscrape.documents.opening import decode_plain
from feedscrape.errors import ConfigError, FeedscrapeError, did_you_mean
from feedscrape.files import read_file
from feedscrape.text import legal, squash
from feedscrape.urls import is_web

_SECTIONS = ("config", "parameters", "debug")
_LARGEST_CONFIG = 1_000_000


def load_target(
    target: str, overrides: Iterable[tuple[str, str]], parameters: Mapping[str, str], *, trust: bool
) -> Recipe:
    """`target` is a config's path, a URL, or empty."""
    if is_web(target):
        return load(None, [("Download URL", target), *overrides], parameters, trust=trust)
    return load(Path(target) if target else None, overrides, parameters, trust=trust)


def load(
    file: Path | None,
    overrides: Iterable[tuple[str, str]] = (),
    parameters: Mapping[str, str] = {},
    *,
    trust: bool = False,
) -> Recipe:
    try:
        entries, defaults = _read(file, ()) if file else ({}, {})
        for key, value in overrides:
            lines = (line.strip() for line in legal(value).splitlines())
            entries[require(key).id] = Entry("config", key, "\n".join(filter(None, lines)))
        entries = {key: entry for key, entry in entries.items() if entry.value}
        return Recipe(entries, defaults, parameters, file, trust=trust)
    except FeedscrapeError as error:
        raise error.at(file=str(file or "")) from None


def read_entries(file: Path) -> list[Entry]:
    if len(data := read_file(file)) > _LARGEST_CONFIG:
        raise ConfigError("the file is over 1 MB, too large for a config; to scrape it use --input FILE")
    return parse_ini(decode_plain(data), file, identify)


def extended_files(files: Iterable[Path]) -> set[str]:
    """The real paths of the files that these extend, and that cannot make a feed by themselves."""
    keys: dict[Path, dict[str, str]] = {}
    for file in files:
        with suppress(FeedscrapeError):
            keys[file] = {squash(entry.key): entry.value for entry in read_entries(file)}
    bases = {os.path.realpath(file.parent / own["extends"]) for file, own in keys.items() if own.get("extends")}
    feeds = {
        os.path.realpath(file)
        for file, own in keys.items()
        if "{" not in (page := own.get("downloadurl") or own.get("downloadcommand") or "") and page
    }
    return bases - feeds


def _read(file: Path, extended_by: tuple[str, ...]) -> tuple[dict[str, Entry], dict[str, str]]:
    if not os.path.isfile(file):
        raise ConfigError(_missing(file), key="Extends" if extended_by else "")
    entries: dict[str, Entry] = {}
    defaults: dict[str, Entry] = {}
    try:
        for entry in read_entries(file):
            if entry.section not in _SECTIONS:
                advice = did_you_mean(entry.section, ("Config", "Parameters")) or "; use [Config]"
                raise ConfigError(f"unknown section [{entry.section}]{advice}")
            if entry.section != "debug":
                table, name = (
                    (entries, require(entry.key).id) if entry.section == "config" else (defaults, squash(entry.key))
                )
                if name in table:
                    first, second = table[name].lines[0] + 1, entry.lines[0] + 1
                    raise ConfigError(f"it is set on line {first} and again on line {second}; keep one", key=entry.key)
                table[name] = entry
    except ConfigError as error:
        raise error.at(file=str(file)) from None
    parameters = {name: entry.value for name, entry in defaults.items()}
    if not (base := entries.pop("Extends", None)) or not base.value:
        return entries, parameters
    lineage = (*extended_by, os.path.realpath(file))
    base_file = file.parent / base.value.replace("\\", "/")
    if os.path.realpath(base_file) in lineage:
        raise ConfigError(f"{base.value} leads back to itself", key="Extends", file=str(file))
    inherited, inherited_parameters = _read(base_file, lineage)
    return inherited | entries, inherited_parameters | parameters


def _missing(file: Path) -> str:
    if os.path.isdir(file):
        return f'{file} is a folder; name a config in it, or use "feedscrape build"'
    neighbours = os.listdir(file.parent) if os.path.isdir(file.parent) else []
    advice = did_you_mean(file.name, (name for name in neighbours if ".ini" in name.lower()))
    return f"there is no config file {os.path.abspath(file)}{advice or '; give its full path, or a URL with https://'}"
