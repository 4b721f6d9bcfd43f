"""A config, checked and compiled. Everything that can be wrong with one is found here, before any download."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from feedscrape.config.consistency import check_consistency
from feedscrape.config.download import DownloadKeys, needs_trust, secrets_in
from feedscrape.config.ini import Entry
from feedscrape.config.keys import FROM_LINK, KEEP_LIST, require
from feedscrape.config.names import Names
from feedscrape.config.parameters import Parameters
from feedscrape.config.places import FOLLOW, ITEM, PLACES, SNIP, STEPS, TITLE, group
from feedscrape.config.rules import compile_rule
from feedscrape.config.settings import Settings, switch
from feedscrape.errors import ConfigError, blame
from feedscrape.steps.pattern import Regex
from feedscrape.text import digest


class Condition(NamedTuple):
    """A line of `Keep items` or `Drop items`."""

    value: str
    regex: Regex


class Recipe:
    """`linked` values are read from an item's own page. `late` ones are those, and all that depend on them."""

    def __init__(
        self,
        entries: Mapping[str, Entry],
        defaults: Mapping[str, str],
        given: Mapping[str, str],
        file: Path | None,
        *,
        trust: bool,
    ) -> None:
        self.entries, self.file = entries, file
        self._defaults, self._given, self._trust = defaults, given, trust
        self.settings = Settings()
        self.places = dict(PLACES)
        self.linked: set[str] = set()
        self.kept_as_list: set[str] = set()
        steps = self._sort_entries()
        self.rules = {
            place_id: compile_rule(self.places[place_id], {step: given[step] for step in STEPS if step in given})
            for place_id, given in steps.items()
        }
        self.parameters = Parameters(defaults, given, " ".join(entry.value for entry in entries.values()))
        self.download = DownloadKeys(self.settings, entries, self.parameters, file, trust).download()
        self.secrets = self.parameters.secrets | secrets_in(self.download)

        self.names = Names(self.places, self.rules, self.parameters.values, csv=self.settings.source_type == "csv")
        self.names.bind_templates()
        self.late = self.linked | {place for place in self.rules if self.names.needs(place) & self.linked}
        self.keep = self._conditions("Keep items", self.settings.keep)
        self.drop = self._conditions("Drop items", self.settings.drop)
        self.groups = [group(level) for level in range(1, 10) if group(level).id in self.rules]
        if self.commands and not trust:
            raise needs_trust("runs a command through shellpipe", self.commands[0])
        check_consistency(self)

    @property
    def name(self) -> str:
        return self.file.stem if self.file else ""

    @property
    def has_item_fields(self) -> bool:
        return any(self.places[place_id].scope == "item" and place_id != FOLLOW for place_id in self.rules)

    @property
    def commands(self) -> list[str]:
        """The keys whose filters run a command."""
        actions: dict[str, object] = {s.key: s.action for rule in self.rules.values() for s in rule.steps.values()}
        actions |= {"Page filter": self.settings.page_filter, "Diff filter": self.settings.diff_filter}
        return [key for key, action in actions.items() if "shellpipe" in getattr(action, "names", ())]

    def extended(self, keys: Mapping[str, str]) -> Recipe:
        """With more keys, such as the rules that detection found. An empty value takes a key away."""
        entries = {**self.entries, **{require(key).id: Entry("config", key, keys[key]) for key in keys}}
        entries = {key: entry for key, entry in entries.items() if entry.value}
        return Recipe(entries, self._defaults, self._given, self.file, trust=self._trust)

    def fingerprint(self, *starts: str) -> str:
        """Changes with the keys that start in one of these ways, or with any key if none is given."""
        keys = sorted(key for key in self.entries if key.startswith(starts or ""))
        return digest(*(f"{key}={self.entries[key].value}" for key in keys))

    def row_fingerprint(self, *more: str) -> str:
        """Changes with the keys that choose the page's rows."""
        return self.fingerprint("Page filter", SNIP, "Group", *(f"{ITEM} {step}" for step in STEPS), *more)

    def _sort_entries(self) -> dict[str, dict[str, str]]:
        steps: dict[str, dict[str, str]] = {}
        for entry in self.entries.values():
            key = require(entry.key)
            with blame(key.label):
                if not key.place:
                    self.settings.set(key.label, entry.value)
                    continue
                place_id = self.places.setdefault(key.place.id, key.place).id
                if key.aspect not in (FROM_LINK, KEEP_LIST):
                    steps.setdefault(place_id, {})[key.aspect] = entry.value
                elif switch(entry.value):
                    (self.linked if key.aspect == FROM_LINK else self.kept_as_list).add(place_id)
        return steps

    def _conditions(self, key: str, lines: tuple[str, ...]) -> list[Condition]:
        conditions = []
        with blame(key):
            for line in lines:
                name, colon, pattern = (part.strip() for part in line.partition(":"))
                if not colon or not pattern:
                    raise ConfigError(f'write each line as "field: regex", such as "title: {line}"')
                conditions.append(Condition(self.names.value(name, PLACES[TITLE]), Regex(pattern)))
        return conditions
