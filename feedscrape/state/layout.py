"""How a kind of record lies in its table, and for how long."""

import re
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from feedscrape.state.schema import TABLES

Record = TypeVar("Record", bound=tuple[Any, ...])

ANY_FEED = ""  # in place of a feed or request, in what was stored before the state told them apart
LASTING_DAYS = 1100  # how long anything that dates or identifies an item outlives its last use
RUN_DAYS, COPY_DAYS = 90, 30


class Layout(Generic[Record]):
    """A record's members are its table's columns, the key first. It is kept for `days` after it was last put.

    `holds` names any records of its own that it has inside those columns.
    """

    def __init__(
        self, name: str, kind: type[Record], key_length: int = 1, days: int = LASTING_DAYS, holds: Sequence[type] = ()
    ) -> None:
        self.name, self.kind, self.key_length, self.days, self.holds = name, kind, key_length, days, holds
        self.columns: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
        self.is_json = [f" {column} JSON" in TABLES[name] for column in self.columns]
        self.selected = selected_columns(name, (*self.columns, "expires"))


def selected_columns(table: str, names: Sequence[str]) -> str:
    """Cast to their types, which damage to the file may have changed."""
    types = dict(re.findall(r"(\w+) (TEXT|INTEGER|BLOB|JSON)", TABLES[table]))
    return ", ".join(f"CAST(coalesce({name}, '') AS {types[name].replace('JSON', 'TEXT')})" for name in names)
