"""How each feed has fared, as `status` and the pages of `serve` show it."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from feedscrape.model import DAY_SECONDS
from feedscrape.pipeline.outcomes import opened_state
from feedscrape.state.records import RUNS, RunRecord

_FEWEST_GAPS = 3
_QUIET_GAPS, _SHORTEST_QUIET_SECONDS = 6, 3 * DAY_SECONDS
_QUIET_WITHOUT_GAPS_SECONDS = 180 * DAY_SECONDS


class Status(NamedTuple):
    """`config` is a config's full path, or a URL. `is_quiet` says that nothing has come for far longer than usual."""

    config: str
    title: str = ""
    items: int = 0
    latest_title: str = ""
    error: str = ""
    warnings: tuple[str, ...] = ()
    last_run: datetime | None = None
    last_success: datetime | None = None
    last_new_item: datetime | None = None
    is_quiet: bool = False

    @property
    def health(self) -> str:
        signs = (
            ("failing", self.error),
            ("not run", not self.last_run),
            ("warning", self.warnings),
            ("quiet", self.is_quiet),
        )
        return next((word for word, holds in signs if holds), "ok")


def statuses(state_dir: str) -> list[Status]:
    """Of every URL that has run, and every config that has and is still there."""
    with opened_state(state_dir) as (state, now):
        records = [each for each in state[RUNS].find() if not os.path.isabs(each.config) or os.path.exists(each.config)]
    return sorted((_status(record, now) for record in records), key=lambda status: status.config)


def _status(record: RunRecord, now: int) -> Status:
    def moment(seconds: int) -> datetime | None:
        return datetime.fromtimestamp(seconds, UTC) if seconds else None

    patience = max(_QUIET_GAPS * record.usual_gap, _SHORTEST_QUIET_SECONDS)
    if record.gaps < _FEWEST_GAPS:
        patience = max(patience, _QUIET_WITHOUT_GAPS_SECONDS)
    return Status(
        record.config,
        record.title,
        record.items,
        record.latest_title,
        record.error,
        record.warnings,
        moment(record.last_run),
        moment(record.last_success),
        moment(record.last_new_item),
        is_quiet=bool(record.last_new_item) and now - record.last_new_item > patience,
    )
