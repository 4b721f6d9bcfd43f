"""Recognises a key however it was typed."""

import re
from typing import NamedTuple

from feedscrape.config import places
from feedscrape.config.places import ALIASES, LINKABLE, PLACES, STEPS, Place
from feedscrape.config.settings import SETTINGS
from feedscrape.errors import ConfigError, did_you_mean
from feedscrape.text import squash

FROM_LINK, KEEP_LIST = "from link", "keep list"
_GAP = r"[\s._-]*"


class Key(NamedTuple):
    """A setting, or else a place with an aspect: one of its steps, FROM_LINK or KEEP_LIST."""

    label: str
    place: Place | None = None
    aspect: str = ""

    @property
    def id(self) -> str:
        return f"{self.place.id} {self.aspect}" if self.place else self.label


_SETTINGS = {squash(label): label for label in SETTINGS}
_PLACES = {squash(label): PLACES[ALIASES.get(label, label)] for label in (*PLACES, *ALIASES)}


def identify(typed: str) -> Key | None:
    name = squash(typed)
    if name in _SETTINGS:
        return Key(_SETTINGS[name])
    if name.startswith("get") and name.endswith("fromlink"):
        inner = re.sub(rf"(?i)^{_GAP}get{_GAP}|{_GAP}from{_GAP}link{_GAP}$", "", typed)
        place = _place(inner)
        if place and (place.label in LINKABLE or (place.is_custom and not place.level)):
            return Key(f"Get {place.label[0].lower()}{place.label[1:]} from link", place, FROM_LINK)
        return None
    for aspect in (*STEPS, KEEP_LIST):
        if name.endswith(squash(aspect)):
            place = _PLACES.get(name.removesuffix(squash(aspect))) or _place(
                re.sub(rf"(?i){_GAP}{aspect.replace(' ', _GAP)}{_GAP}$", "", typed)
            )
            if place and (aspect != KEEP_LIST or place.is_custom):
                return Key(f"{place.label} {aspect}", place, aspect)
    place = _place(typed)
    return Key(f"{place.label} template", place, "template") if place else None


def _place(typed: str) -> Place | None:
    if (name := squash(typed)) in _PLACES:
        return _PLACES[name]
    if group := re.fullmatch(r"group([1-9]?)(key)?", name):
        return (places.group_key if group[2] else places.group)(int(group[1] or 1))
    if field := re.fullmatch(rf"(?i)(group{_GAP}([1-9]?){_GAP})?field{_GAP}(\w[\w .-]*)", typed.strip()):
        return places.field(field[3], int(field[2] or 1) if field[1] else 0)
    return None


def require(typed: str) -> Key:
    if key := identify(typed):
        _refuse_misspelt_step(key)
        return key
    rules = [f"{label} {step}" for label in (*PLACES, *ALIASES, "Group") for step in STEPS]
    fixed = [label for label, place in PLACES.items() if place.kind != "nodes"]
    links = [f"Get {label.lower()} from link" for label in LINKABLE]
    synonym = re.sub(r"(?i)regexp?$", "pattern", re.sub(r"(?i)css$", "selector", typed))
    advice = did_you_mean(synonym, [*SETTINGS, *rules, *fixed, *links])
    raise ConfigError(f'unknown key "{typed}"{advice or "; see docs/config.md"}')


def _refuse_misspelt_step(key: Key) -> None:
    """`Field price selecter` would otherwise pass as a fixed field with a name of two words."""
    if key.place and key.place.is_custom and key.aspect == "template" and " " in key.place.name:
        from difflib import get_close_matches

        stem, _, last = key.place.label.rpartition(" ")
        if steps := get_close_matches(last.lower(), STEPS, cutoff=0.75):
            raise ConfigError(f'unknown key "{key.place.label}"; did you mean "{stem} {steps[0]}"?')
