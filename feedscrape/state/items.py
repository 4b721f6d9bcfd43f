"""The table of every item that a source has shown."""

import json
from collections.abc import Iterable, Sequence

from feedscrape.identity.first_ids import plain_id
from feedscrape.identity.sightings import Remembered, Sighting
from feedscrape.state.database import Database
from feedscrape.state.layout import DAY, selected_columns

_RECENT_DAYS = 14  # before the last look; an item gone for longer is found again only by its link, title or ID
_KEEP_GONE_DAYS, _KEEP_GONE_ITEMS = 400, 20_000
_GONE_DAYS = 7
_LATEST = "SELECT max(last_seen + 0) FROM items WHERE source = ? GROUP BY source"


class Items:
    def __init__(self, database: Database, now: int) -> None:
        self._database, self._now = database, now

    def candidates(self, sources: Iterable[str], rows: Sequence[Sighting]) -> list[Remembered]:
        """The items that these rows may be: those seen lately, and older ones that are like a row which is not."""
        found = []
        for source in sources:
            for (latest,) in self._database.read(_LATEST, source):
                found += self._of_source(source, latest - _RECENT_DAYS * DAY, rows)
        return found

    def _of_source(self, source: str, since: int, rows: Sequence[Sighting]) -> list[Remembered]:
        select = f"SELECT {selected_columns('items', Remembered._fields)} FROM items WHERE source = ?1"
        recent = list(map(Remembered._make, self._database.read(f"{select} AND last_seen >= ?2", source, since)))
        shown = {(item.link, item.guid, item.title, item.text, item.date_text) for item in recent}
        others = [row for row in rows if (row.link, row.guid, row.title, row.text, row.date_text) not in shown]
        if not others:
            return recent
        marks = {mark for row in others for mark in (plain_id(row), row.link, row.title) if mark}
        query = f"""WITH marks AS (SELECT value FROM json_each(?3)) {select} AND last_seen < ?2
            AND (id IN marks OR guid IN marks OR link IN marks OR title IN marks)"""
        return recent + list(map(Remembered._make, self._database.read(query, source, since, json.dumps([*marks]))))

    def record(self, items: Iterable[Remembered]) -> None:
        self._database.write(f"REPLACE INTO items VALUES ({', '.join('?' * len(Remembered._fields))})", items)

    def prune(self, source: str) -> None:
        """Only for a source that has just been recorded, as no other can tell what is gone."""
        self._database.write(
            """DELETE FROM items WHERE source = ?1 AND last_seen < max(?2, coalesce((
                   SELECT last_seen FROM items WHERE source = ?1 AND last_seen < ?3
                   ORDER BY last_seen DESC LIMIT 1 OFFSET ?4), 0))""",
            [(source, self._now - _KEEP_GONE_DAYS * DAY, self._now - _GONE_DAYS * DAY, _KEEP_GONE_ITEMS)],
        )
