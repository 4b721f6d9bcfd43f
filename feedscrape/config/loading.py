"""Gathers a config's keys from its file, the files it extends, and the command line."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, Self

from feedscrape.config.document import ConfigDocument
from feedscrape.config.ini import Entry
from feedscrape.config.keys import identify, require
from feedscrape.config.settings import SETTINGS, Settings
from feedscrape.config.trust import needs_trust
from feedscrape.errors import ConfigError, FeedscrapeError, blame, did_you_mean
from feedscrape.files import folder_of
from feedscrape.text import legal, squash

_SECTIONS = ("config", "parameters", "debug")

Layer = dict[str, Entry]  # one file's keys and parameters, or the command line's keys


class Config(NamedTuple):
    """Keys by their IDs, not yet compiled. Parameters have `defaults` in the file, and may be `given`."""

    entries: Mapping[str, Entry] = {}
    defaults: Mapping[str, str] = {}
    given: Mapping[str, str] = {}
    file: str = ""
    trust: bool = False

    @property
    def name(self) -> str:
        return os.path.splitext(os.path.basename(self.file))[0]

    def with_keys(self, keys: Mapping[str, str]) -> Self:
        """As if set on the command line. An empty value takes a key away."""
        entries = {**self.entries, **{require(key).id: _typed(key, value) for key, value in keys.items()}}
        return self._replace(entries={key: entry for key, entry in entries.items() if entry.value})

    def settings(self, *labels: str) -> Settings:
        """With only these keys read, or all if none is named. Some keys compile filters or selectors."""
        settings = Settings()
        for label, entry in self.entries.items():
            if label in (labels or SETTINGS):
                with blame(label):
                    settings.set(label, entry.value)
        return settings


def load(
    file: str,
    overrides: Iterable[tuple[str, str]] = (),
    parameters: Mapping[str, str] = {},
    *,
    trust: bool = False,
    document: ConfigDocument | None = None,
) -> Config:
    """`document` stands in for what the file holds, which need not exist yet."""
    try:
        layers = [_layer((document or _document(file)).entries(file))] if file else []
        layers.append({require(key).id: _typed(key, value) for key, value in overrides})
        bases = _bases(layers, file, trust)
        layers = bases + layers
        merged = {name: entry for layer in layers for name, entry in layer.items() if name != "Extends"}
        if bases and not trust:
            from feedscrape.config.inheritance import check_inheritance

            given = {f"parameter {squash(name)}" for name in parameters}
            effective = [entry for name, entry in merged.items() if entry.value and name not in given]
            check_inheritance(folder_of(file), effective, [e for base in bases for e in base.values()])
        return Config(
            entries={name: entry for name, entry in merged.items() if entry.section == "config" and entry.value},
            defaults={squash(entry.key): entry.value for entry in merged.values() if entry.section == "parameters"},
            given=dict(parameters),
            file=file,
            trust=trust,
        )
    except FeedscrapeError as error:
        raise error.at(file=file) from None


def extended_files(files: Iterable[str]) -> set[str]:
    """The real paths of the files that these extend, and that cannot make a feed by themselves."""
    keys: dict[str, dict[str, str]] = {}
    for file in files:
        with suppress(FeedscrapeError):
            keys[file] = {squash(entry.key): legal(entry.value) for entry in ConfigDocument.read(file).entries(file)}
    bases = {os.path.realpath(_beside(file, own["extends"])) for file, own in keys.items() if own.get("extends")}
    feeds = {
        os.path.realpath(file)
        for file, own in keys.items()
        if "{" not in (page := own.get("downloadurl") or own.get("downloadcommand") or "") and page
    }
    return bases - feeds


def _beside(file: str, path: str) -> str:
    return os.path.join(os.path.dirname(file), path)


def _typed(key: str, value: str) -> Entry:
    lines = (line.strip() for line in legal(value).splitlines())
    return Entry("config", key, "\n".join(filter(None, lines)))


def _document(file: str) -> ConfigDocument:
    if not os.path.isfile(file):
        raise ConfigError(_missing(file))
    return ConfigDocument.read(file)


def _layer(entries: Iterable[Entry]) -> Layer:
    layer: Layer = {}
    for entry in entries:
        if entry.section not in _SECTIONS:
            advice = did_you_mean(entry.section, ("Config", "Parameters")) or "; use [Config]"
            raise ConfigError(f"unknown section [{entry.section}]{advice}")
        if entry.section == "debug":
            continue
        name = require(entry.key).id if entry.section == "config" else f"parameter {squash(entry.key)}"
        if name not in layer or not layer[name].value:  # WebScrape2's template lists every key, most of them blank
            layer[name] = entry
        elif entry.value:
            first, second = layer[name].lines[0] + 1, entry.lines[0] + 1
            raise ConfigError(f"it is set on line {first} and again on line {second}; keep one", key=entry.key)
    return layer


def _bases(layers: list[Layer], file: str, trust: bool) -> list[Layer]:
    """The files that these layers extend, the farthest first."""
    bases: list[Layer] = []
    seen = {os.path.realpath(file)} if file else set()
    extends = next((layer["Extends"] for layer in reversed(layers) if "Extends" in layer), None)
    while extends and extends.value:
        path = extends.value.replace("\\", "/").replace("\0", "")
        if extends.file and path.startswith("//") and not trust:  # Windows would log in to that server
            raise needs_trust(f"extends {extends.value}, which is on another computer", "Extends")
        base = _beside(extends.file, path)
        if os.path.realpath(base) in seen:
            raise ConfigError(f"{extends.value} leads back to itself", key="Extends", file=extends.file)
        seen.add(os.path.realpath(base))
        bases.insert(0, _base(base))
        extends = bases[0].get("Extends")
    return bases


def _base(file: str) -> Layer:
    """A config may name any file, so no word is quoted from one that is not known to be a config."""
    with blame("Extends"):
        document = _document(file)
    try:
        entries = document.entries(file)
    except ConfigError as error:
        line = re.match(r"line \d+", error.cause)
        where = f', as {line[0]} is not "Key = value"' if line else ""
        raise ConfigError(f"{file} is not a config{where}", key="Extends") from None
    has_section = re.search(r"(?im)^\W*\[\s*(?:config|parameters)\s*\]", document.text)
    if entries and not has_section and not any(identify(entry.key) for entry in entries):
        raise ConfigError(f"{file} is not a config, as it has no [Config] section", key="Extends")
    try:
        return _layer(entries)
    except ConfigError as error:
        raise error.at(file=file) from None


def _missing(file: str) -> str:
    if os.path.isdir(file):
        return f'{file} is a folder; name a config in it, or use "feedscrape build"'
    neighbours = os.listdir(folder_of(file)) if os.path.isdir(folder_of(file)) else []
    advice = did_you_mean(os.path.basename(file), (name for name in neighbours if ".ini" in name.lower()))
    return f"there is no config file {os.path.abspath(file)}{advice or '; give its full path, or a URL with https://'}"
