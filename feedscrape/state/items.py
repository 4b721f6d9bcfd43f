"""The table of every item that a source has shown."""

import json
from collections.abc import Iterable, Sequence

from feedscrape.identity.first_ids import plain_id
from feedscrape.identity.sightings import Remembered, Sighting
from feedscrape.model import DAY_SECONDS
from feedscrape.state.database import Database
from feedscrape.state.layout import selected_columns

_RECENT_DAYS = 14  # before the last look; an item gone for longer is found again only by its link, title or ID
_KEEP_GONE_DAYS, _KEEP_GONE_ITEMS = 400, 20_000
_GONE_DAYS = 7
_COLUMNS = selected_columns("items", Remembered._fields)
_LAST_LOOK = "SELECT max(last_seen) FROM items WHERE source = ? AND last_seen < 1e12"  # and not a damaged value
_RECENT = "SELECT rowid FROM items WHERE source = ?1 AND last_seen >= ?2"
_OLDER = """WITH marks AS (SELECT value FROM json_each(?3))
    SELECT rowid FROM items WHERE source = ?1 AND last_seen < ?2
    AND (id IN marks OR guid IN marks OR link IN marks OR title IN marks)"""


class Items:
    def __init__(self, database: Database, now: int) -> None:
        self._database, self._now = database, now

    def candidates(self, sources: Iterable[str], rows: Sequence[Sighting]) -> list[Remembered]:
        """The items that these rows may be: those seen lately, and older ones that are like a row which is not."""
        return [item for source in sources for item in self._of_source(source, rows)]

    def _of_source(self, source: str, rows: Sequence[Sighting]) -> list[Remembered]:
        last_looks = [last or 0 for (last,) in self._database.read(_LAST_LOOK, source)]
        since = max(last_looks, default=0) - _RECENT_DAYS * DAY_SECONDS
        recent = self._read(_RECENT, source, since)
        if not self._database.read("SELECT 1 FROM items WHERE source = ? AND last_seen < ? LIMIT 1", source, since):
            return recent
        shown = {(item.link, item.guid, item.title, item.text, item.date_text) for item in recent}
        others = [row for row in rows if (row.link, row.guid, row.title, row.text, row.date_text) not in shown]
        marks = {mark for row in others for mark in (plain_id(row), row.link, row.title) if mark}
        older = self._read(_OLDER, source, since, json.dumps([*marks])) if marks else []
        return recent + older

    def _read(self, rowids: str, *values: object) -> list[Remembered]:
        rows = self._database.read(f"SELECT {_COLUMNS} FROM items WHERE rowid IN ({rowids})", *values)
        return list(map(Remembered._make, rows))

    def record(self, items: Iterable[Remembered]) -> None:
        self._database.write(f"REPLACE INTO items VALUES ({', '.join('?' * len(Remembered._fields))})", items)

    def prune(self, source: str) -> None:
        """Only for a source that has just been recorded, as no other can tell what is gone."""
        forgotten_before = self._now - _KEEP_GONE_DAYS * DAY_SECONDS
        gone_before = self._now - _GONE_DAYS * DAY_SECONDS
        self._database.write(
            """DELETE FROM items WHERE source = ?1 AND last_seen < max(?2, coalesce((
                   SELECT last_seen FROM items WHERE source = ?1 AND last_seen < ?3
                   ORDER BY last_seen DESC LIMIT 1 OFFSET ?4), 0))""",
            [(source, forgotten_before, gone_before, _KEEP_GONE_ITEMS)],
        )
