"""What the order of a list tells of a row and an item: whether the item had left, or stood where the row stands."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

from feedscrape.identity.sightings import Remembered, Sighting, last_looks
from feedscrape.model import DAY_SECONDS

_ABSENCE_SECONDS = 2 * DAY_SECONDS  # when an item was last seen is stored only to the day
_TELLING_ARRIVALS = 4  # fewer are often in order by chance
_MOST_WITHDRAWN = 1


class Turnover:
    def __init__(
        self, rows: Sequence[Sighting], items: Sequence[Remembered], unchanged: Mapping[int, Remembered]
    ) -> None:
        """`unchanged` has the item of each row that is as it was."""
        self._rows, self._looks = rows, last_looks(items)
        self._positions = sorted(unchanged)
        staying = [unchanged[position] for position in self._positions]
        self._sights = [item.first_seen for item in staying]
        self._oldest = min(self._sights, default=0)
        self._all_sights = sorted(item.first_seen for item in items)
        rows_at_end = len(rows) - 1 - max(unchanged, default=0)  # each may be an older item that has changed
        has_dropped_one = bisect_left(self._all_sights, self._oldest) > rows_at_end
        self._is_stream = _is_stream(staying, has_dropped_one=has_dropped_one)

    def was_absent(self, index: int, item: Remembered) -> bool:
        """Whether the item must have left the page before the row came.

        It has been away for days, or it was due to fall off the end, while the row stands higher up with another link.
        """
        if item.last_seen < self._looks[item.source] - _ABSENCE_SECONDS:
            return True
        is_newest_first = bool(self._sights) and self._sights[0] >= self._sights[-1]
        is_overtaken = is_newest_first and item.first_seen < self._oldest and index < self._positions[-1]
        return is_overtaken and bool(item.link) and self._rows[index].link != item.link

    def is_in_place(self, index: int, item: Remembered) -> bool:
        """Whether the row is between the item's neighbours, in a list whose news does not replace a row."""
        newer = len(self._all_sights) - bisect_right(self._all_sights, item.first_seen)
        if not self._is_stream or newer > index + _MOST_WITHDRAWN:  # in a stream, all those are above it
            return False
        above = bisect_left(self._positions, index)
        # At the top, where news comes in, only a date can tell an edit from it.
        is_below_newer = self._sights[above - 1] > item.first_seen if above else bool(self._rows[index].span)
        is_above_older = above == len(self._sights) or item.first_seen > self._sights[above]
        return is_below_newer and is_above_older


def _is_stream(staying: Sequence[Remembered], *, has_dropped_one: bool) -> bool:
    """Whether items come in at the top and push the others down. A front page puts a story in another's place."""
    is_newest_first = all(upper.first_seen >= lower.first_seen for upper, lower in pairwise(staying))
    arrivals = len({item.arrival for item in staying})
    return is_newest_first and (arrivals >= _TELLING_ARRIVALS or (arrivals > 1 and has_dropped_one))
