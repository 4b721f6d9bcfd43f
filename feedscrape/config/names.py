"""What the names in templates and in `Keep items` refer to, and what each value therefore depends on."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, cast

from feedscrape.config.places import (
    CAPTURE,
    CATEGORIES,
    COLUMN,
    DESCRIPTION,
    ITEM,
    MARKUP,
    PARAMETER,
    STANDING,
    Place,
    place_of,
)
from feedscrape.errors import ConfigError, did_you_mean
from feedscrape.steps.rule import Rule
from feedscrape.text import squash

if TYPE_CHECKING:
    from feedscrape.steps.pattern import Pattern
    from feedscrape.steps.template import Placeholder

_SYNONYMS = {"content": DESCRIPTION, "category": CATEGORIES}


class Names:
    def __init__(
        self, places: Mapping[str, Place], rules: Mapping[str, Rule], parameters: Collection[str], *, csv: bool
    ) -> None:
        self._places, self._rules, self._parameters, self._csv = places, rules, parameters, csv

    def value(self, typed: str, user: Place) -> str:
        """The row's name for what `typed` means in a rule of the place `user`."""
        known: dict[str, str] = {}  # later entries win
        if user.scope == "item":
            known |= _SYNONYMS
            known |= {p.name: p.id for p in self._places.values() if p.name and not p.is_custom}
            known |= {name: CAPTURE + name for name in _groups(self._rules.get(ITEM))[1]}
        known = {name: PARAMETER + name for name in self._parameters} | known
        for place in sorted(self._places.values(), key=lambda place: place.level or 10):
            in_sight = user.scope == "item" or (user.scope == "group" and 0 < place.level <= user.level)
            if place.is_custom and in_sight:
                known[place.name] = place.id
        meaning = {squash(name): meaning for name, meaning in known.items()}.get(squash(typed))
        if self._csv and user.scope == "item" and meaning in (None, user.id):
            return COLUMN + typed
        if meaning is None:
            elsewhere = '; define it with "Field NAME selector", under [Parameters], or with "Source type = csv"'
            advice = did_you_mean(typed, known) or elsewhere
            raise ConfigError(f'there is no value named "{typed}"{advice}')
        return meaning

    def compared(self, name: str) -> str:
        """The name of what a comparison reads of a value."""
        rule = self._rules.get(name)
        return STANDING + name if rule and rule.selects and self._places[name].is_custom else name

    def has(self, field: str) -> bool:
        return any(place.is_custom and squash(place.name) == squash(field) for place in self._places.values())

    def bind_templates(self) -> None:
        for place_id, rule in self._rules.items():
            if rule.template:
                try:
                    rule.template.bind(partial(self._meaning, self._places[place_id], rule))
                except ConfigError as error:
                    raise error.at(key=f"{rule.label} template") from None
        for place_id in self._rules:
            self.needs(place_id)

    def _meaning(self, user: Place, rule: Rule, placeholder: Placeholder) -> Placeholder:
        count, named = _groups(rule)
        if placeholder.name in named:
            return placeholder._replace(group=named[placeholder.name])
        if placeholder.name.isdecimal():
            if len(placeholder.name) > 3 or int(placeholder.name) > max(count, 1):
                raise ConfigError(f'{{{placeholder.name}}} needs a group that "{rule.label} pattern" does not have')
            return placeholder._replace(group=int(placeholder.name))
        meaning = self.value(placeholder.name, user)
        wants_markup = placeholder.modifier == "html" and meaning in self._places and meaning != DESCRIPTION
        return placeholder._replace(name=MARKUP + meaning if wants_markup else meaning)

    def needs(self, place_id: str, path: tuple[str, ...] = ()) -> set[str]:
        """The place itself, and all that its template draws on."""
        rule = self._rules.get(place_id)
        if rule and place_id in path:
            circle = " > ".join(self._rules[step].label for step in (*path[path.index(place_id) :], place_id))
            raise ConfigError(
                f"the templates go round in a cycle ({circle}); use {{1}} for the value so far",
                key=f"{rule.label} template",
            )
        placeholders = rule.template.placeholders if rule and rule.template else []
        names = {place_of(each.name) for each in placeholders if each.group is None}
        return {place_id}.union(*(self.needs(name, (*path, place_id)) for name in names))


def _groups(rule: Rule | None) -> tuple[int, Mapping[str, int]]:
    """How many groups the rule's pattern has, and the numbers of the named ones."""
    step = rule.steps.get("pattern") if rule else None
    if not step:
        return 0, {}
    compiled = cast("Pattern", step.action).compiled
    return compiled.groups, compiled.groupindex
