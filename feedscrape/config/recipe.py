"""A config, checked and compiled. Everything that can be wrong with one is found here, before any download."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from feedscrape.config.choice import compile_choice
from feedscrape.config.consistency import check_consistency
from feedscrape.config.download import DownloadKeys, secrets_in
from feedscrape.config.keys import FROM_LINK, KEEP_LIST, require
from feedscrape.config.loading import Config
from feedscrape.config.names import Names
from feedscrape.config.parameters import Parameters
from feedscrape.config.places import FOLLOW, FOLLOW_2, ITEM, PARAMETER, PLACES, SNIP, STEPS, Place, group, place_of
from feedscrape.config.rules import compile_rule
from feedscrape.config.settings import switch
from feedscrape.config.trust import needs_trust
from feedscrape.errors import blame
from feedscrape.steps.rule import Rule
from feedscrape.text import digest

ROW_KEYS = ("Page filter", SNIP, "Group", *(f"{ITEM} {step}" for step in STEPS))  # how the keys that cut rows start


class Recipe:
    """`linked` places are read from an item's own page. `late` ones are those, and all that depend on them.

    `value_names` are a row's values, each after those that its template uses.
    """

    def __init__(self, config: Config) -> None:
        self.config, self.entries, self.file, self.name = config, config.entries, config.file, config.name
        self.settings = settings = config.settings()
        keys = [(require(entry.key), entry.value) for entry in config.entries.values()]
        self.places = dict(PLACES)
        steps: dict[str, dict[str, str]] = {}
        switched_on: dict[str, set[str]] = {FROM_LINK: set(), KEEP_LIST: set()}
        for key, value in keys:
            if key.place:
                self.places.setdefault(key.place.id, key.place)
                with blame(key.label):
                    if key.aspect not in switched_on:
                        steps.setdefault(key.place.id, {})[key.aspect] = value
                    elif switch(value):
                        switched_on[key.aspect].add(key.place.id)
        self.linked, self.kept_as_list = frozenset(switched_on[FROM_LINK]), frozenset(switched_on[KEEP_LIST])
        self.rules = {place_id: compile_rule(self.places[place_id], given) for place_id, given in steps.items()}
        self.groups = [group(level) for level in range(1, 10) if group(level).id in self.rules]

        self.parameters = Parameters(config.defaults, config.given, " ".join(value for _, value in keys))
        self.download = DownloadKeys(settings, config.entries, self.parameters, config.file, config.trust).download()
        self.secrets = self.parameters.secrets | secrets_in(self.download)
        if (commands := self._commands()) and not config.trust:
            raise needs_trust("runs a command through shellpipe", commands[0])

        self.names = Names(self.places, self.rules, self.parameters.values, csv=settings.source_type == "csv")
        self.names.bind_templates()
        self.late = self.linked | {place for place in self.rules if self.names.needs(place) & self.linked}
        self.choice = compile_choice(settings, self.names)
        self.value_names = self._value_names()
        self.linked_names = [name for name in self.value_names if place_of(name) in self.linked]
        check_consistency(self.places, self.rules, self.late, settings)

        # What depends on the output's format.
        self.keeps_every_row = settings.format == "records"
        self.is_feed = settings.format not in ("records", "ics")
        self.dates_are_future = settings.tense == "future" if settings.tense else settings.format == "ics"

    @property
    def has_item_fields(self) -> bool:
        return any(self.places[place].scope == "item" and place not in (FOLLOW, FOLLOW_2) for place in self.rules)

    @property
    def has_item_rules(self) -> bool:
        return ITEM in self.rules or bool(self.groups) or self.has_item_fields

    def rule_of(self, name: str) -> Rule | None:
        return self.rules.get(place_of(name))

    def level_of(self, name: str) -> int:
        """Of the group that a value belongs to, or 0."""
        place = self.places.get(place_of(name))
        return place.level if place else 0

    def custom_places(self, level: int) -> list[Place]:
        return [place for place in self.places.values() if place.is_custom and place.level == level]

    def extended(self, keys: Mapping[str, str]) -> Recipe:
        """With more keys, such as the rules that detection found."""
        return Recipe(self.config.with_keys(keys))

    def fingerprint(self, *starts: str) -> str:
        """Changes with the keys that start in one of these ways, or with any key if none is given."""
        keys = sorted(key for key in self.entries if key.startswith(starts or ""))
        return digest(*(f"{key}={self.entries[key].value}" for key in keys))

    def _commands(self) -> list[str]:
        """The keys whose filters run a command."""
        actions: dict[str, object] = {s.key: s.action for rule in self.rules.values() for s in rule.steps.values()}
        actions |= {"Page filter": self.settings.page_filter, "Diff filter": self.settings.diff_filter}
        return [key for key, action in actions.items() if "shellpipe" in getattr(action, "names", ())]

    def _value_names(self) -> list[str]:
        own: Iterable[str] = (name for name, place in self.places.items() if place.scope != "page" and name != FOLLOW_2)
        placeholders = (each for rule in self.rules.values() if rule.template for each in rule.template.placeholders)
        used = (each.name for each in placeholders if each.group is None and not each.name.startswith(PARAMETER))
        names = dict.fromkeys([*own, *used, *(condition.value for condition in self.choice.conditions)])
        return sorted(names, key=lambda name: len(self.names.needs(place_of(name))))
