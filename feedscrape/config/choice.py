"""`Keep items`, `Drop items` and the other keys that choose among items."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from feedscrape.config.names import Names
from feedscrape.config.places import DATE, place_of
from feedscrape.config.settings import Settings
from feedscrape.errors import blame

if TYPE_CHECKING:
    from feedscrape.config.conditions import Condition

Conditions = tuple["Condition", ...]


class Choice(NamedTuple):
    """An item stays if it meets any of `keep`, all of `keep_all` and none of `drop`."""

    keep: Conditions = ()
    keep_all: Conditions = ()
    drop: Conditions = ()
    sort: str = ""
    limit: int = 0

    @property
    def conditions(self) -> Conditions:
        return self.keep + self.keep_all + self.drop

    def split(self, late: Collection[str]) -> "tuple[Choice, Choice]":
        """What can be done before the `late` values are known, so that few links are followed, and the rest."""

        def early(conditions: Conditions) -> Conditions:
            return tuple(each for each in conditions if place_of(each.value) not in late)

        keep = self.keep if early(self.keep) == self.keep else ()
        before = Choice(keep, early(self.keep_all), early(self.drop))
        if before.conditions != self.conditions or (self.sort == "date" and DATE in late):
            return before, self
        return self, Choice()


def compile_choice(settings: Settings, names: Names) -> Choice:
    def conditions(key: str, lines: Sequence[str]) -> Conditions:
        if not lines:
            return ()
        from feedscrape.config.conditions import parse_condition

        with blame(key):
            return tuple(parse_condition(key, line, names) for line in lines)

    return Choice(
        conditions("Keep items", settings.keep),
        conditions("Keep items if all", settings.keep_all),
        conditions("Drop items", settings.drop),
        settings.sort,
        settings.max_items,
    )
