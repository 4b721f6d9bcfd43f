"""The SQLite file. Whatever goes wrong with it costs a warning, and never the feed."""

from __future__ import annotations

import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from feedscrape.files import reason
from feedscrape.run import Run

FORMAT_VERSION = 1
FILE_NAME = "state.sqlite"
_SCHEMA = (
    """CREATE TABLE items (
        source TEXT, anchor TEXT, id TEXT, label TEXT,
        first_seen INTEGER, last_seen INTEGER,
        date_text TEXT, date_seen INTEGER, date_rule TEXT,
        PRIMARY KEY (source, anchor, id)
    ) WITHOUT ROWID""",
    "CREATE TABLE notes (key TEXT PRIMARY KEY, expires INTEGER, value BLOB)",
    "CREATE INDEX notes_by_expiry ON notes (expires)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_LONGEST_WAIT_SECONDS = 10

# Threads of one process queue here, as SQLite's own waiting is by sleeping.
_writing = threading.RLock()


def default_folder() -> Path:
    if chosen := os.environ.get("FEEDSCRAPE_STATE_DIR"):
        return Path(chosen)
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        base = "~/Library/Application Support"
    else:
        base = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
    return Path(os.path.expanduser(base), "feedscrape")


class Database:
    """With no folder, or after a fault, it reads as empty or as it was, and writes go nowhere."""

    def __init__(self, folder: Path | None, run: Run, *, read_only: bool = False) -> None:
        self.writable = folder is not None and not read_only
        self._run, self._lock = run, threading.RLock()
        self._connection: sqlite3.Connection | None = None
        if folder is not None:
            self._file = folder / FILE_NAME
            self._open()

    def read(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._guard():
            if self._connection:
                return self._connection.execute(query, values).fetchall()
        return []

    def write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._lock, self._guard():
            if self._connection and self.writable:
                self._connection.executemany(statement, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Holds the write lock throughout, so that parallel runs agree on what was seen first."""
        with _writing, self._lock:
            with self._guard():
                if self._connection and self.writable:
                    self._connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                with self._guard():
                    if self._connection:
                        self._connection.commit()
            finally:
                with self._guard():
                    if self._connection:
                        self._connection.rollback()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _open(self) -> None:
        with self._guard():
            if self.writable:
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            elif not self._file.exists():
                return
            wait = min(_LONGEST_WAIT_SECONDS, self._run.remaining / 3)
            self._connection = sqlite3.connect(self._file, timeout=wait, isolation_level=None, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = NORMAL")
            version = self._version()
            if version == 0 and self.writable:
                self._create()
            elif version != FORMAT_VERSION:
                self.close()
                self.writable = False
                if version:
                    self._run.warn(f"{self._file} is from a newer feedscrape and was not used; upgrade")

    def _version(self) -> int:
        assert self._connection
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        assert self._connection
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            if self._version() == 0:  # a parallel run may have come first
                for statement in _SCHEMA:
                    self._connection.execute(statement)

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if self.writable and name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                self._set_aside()
            else:
                self.writable = False
                self._run.warn(
                    f"cannot keep state in {self._file.parent} ({reason(error)}), so new items get no"
                    " first-seen date; fix the folder or choose another with --state-dir"
                )

    def _set_aside(self) -> None:
        self.close()
        aside = self._file.with_suffix(".damaged")
        self._run.warn(f"the state file was damaged and is now {aside}; first-seen dates start again")
        with suppress(OSError):
            self._file.replace(aside)
        self.writable = not self._file.exists()
        if self.writable:
            self._open()
