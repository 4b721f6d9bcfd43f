"""The state as the pipeline sees it: `state[LAYOUT]` is the typed table of one thing that is remembered."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from feedscrape.model import DAY_SECONDS
from feedscrape.run import Run
from feedscrape.state.database import Database
from feedscrape.state.items import Items
from feedscrape.state.layout import LASTING_DAYS, Layout, Record
from feedscrape.state.records import FEEDS, FeedRecord
from feedscrape.state.schema import TABLES
from feedscrape.state.table import Table


class State:
    def __init__(self, folder: str, run: Run, *, read_only: bool = False) -> None:
        self._database, self._now = Database(folder, run, read_only=read_only), run.seconds
        self._tables: dict[str, Table[Any]] = {}
        self.items = Items(self._database, self._now)

    def __getitem__(self, layout: Layout[Record]) -> Table[Record]:
        if layout.name not in self._tables:
            self._tables[layout.name] = Table(layout, self._database, self._now)
        return self._tables[layout.name]

    @property
    def is_kept(self) -> bool:
        """Whether what this run learns will be there for the next."""
        return self._database.writable

    def feed(self, owner: str, file: str, fingerprint: str) -> FeedRecord:
        """A config that has been moved finds its feed again by its `fingerprint`."""
        known = self[FEEDS].get(owner)
        if not known and file:
            twins = self[FEEDS].find(fingerprint=fingerprint)
            if known := next((twin for twin in twins if twin.file and not os.path.exists(twin.file)), None):
                self[FEEDS].delete(known.owner)
        record = FeedRecord(owner, known.id if known else owner, file, fingerprint, known.since if known else self._now)
        self[FEEDS].put(record)
        return record

    def first_run(self, source: str, feed: FeedRecord) -> int:
        """Format 1 kept it for the source."""
        return min(feed.since, (self[FEEDS].get(source) or feed).since)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._database.transaction():
            yield
            self._flush()

    def prune(self, sources: Iterable[str]) -> None:
        """Once a day. Call it in a transaction, after these sources' items have been recorded."""
        for source in filter(self._is_due, sources):
            self.items.prune(source)
        if self._is_due("all"):
            self._database.write("DELETE FROM items WHERE last_seen < ?", [(self._now - LASTING_DAYS * DAY_SECONDS,)])
            self._flush()
            for name in TABLES.keys() - {"items"}:
                self._database.write(f"DELETE FROM {name} WHERE expires < ?", [(self._now,)])

    def close(self) -> None:
        if self.is_kept and any(table.has_changes for table in self._tables.values()):
            with self.transaction():
                pass
        self._database.close()

    def _flush(self) -> None:
        for table in list(self._tables.values()):  # another thread may open one meanwhile
            table.flush()

    def _is_due(self, chore: str) -> bool:
        if self._database.read("SELECT 1 FROM chores WHERE name = ? AND expires > ?", chore, self._now):
            return False
        self._database.write("REPLACE INTO chores VALUES (?, ?)", [(chore, self._now + DAY_SECONDS)])
        return True
