"""Faults that lie between keys, each of which is fine by itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedscrape.config.places import FOLLOW, ITEM, ITEM_END, LINK, group
from feedscrape.errors import ConfigError

if TYPE_CHECKING:
    from feedscrape.config.recipe import Recipe


def check_consistency(recipe: Recipe) -> None:
    for place_id, place in recipe.places.items():
        if place.is_custom and place_id not in recipe.rules:
            raise ConfigError(f'it has no rule; add one such as "{place.label} selector"', key=place.label)
        needed = group(place.level - (place.kind == "nodes"))
        if place.level and needed.level and needed.id not in recipe.rules:
            raise ConfigError(f'it needs a rule such as "{needed.label} selector"', key=place.label)
    for place_id in {LINK, FOLLOW} & recipe.late:
        if place_id == FOLLOW or FOLLOW not in recipe.rules:
            raise ConfigError("it cannot use a value from the page that it leads to", key=f"{place_id} template")
    if (ITEM_END in recipe.rules or recipe.settings.spans_siblings) and ITEM not in recipe.rules:
        raise ConfigError('it needs an "Item selector" or "Item xpath"', key="Item spans siblings")
    if recipe.settings.watch and (recipe.keep or recipe.drop):
        raise ConfigError('it has no items to choose from; use "Diff filter" with grep or grepi', key="Watch changes")
    if recipe.settings.diff_filter and not recipe.settings.watch:
        raise ConfigError('it needs "Watch changes = 1"', key="Diff filter")


def doubts(recipe: Recipe) -> list[str]:
    return [
        f'{step.key}: a path that starts with // searches the whole page; you may mean ".{step.query}"'
        for place_id, rule in recipe.rules.items()
        if (step := rule.steps.get("xpath")) and step.query.startswith("//")
        if recipe.places[place_id].scope != "page" and place_id not in recipe.linked and ITEM in recipe.rules
    ]
