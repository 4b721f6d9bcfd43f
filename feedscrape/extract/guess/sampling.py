"""A sample of a list's rows, and what most of them have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

_SAMPLE = 20
FEWEST_ROWS = 3  # two rows that are alike may be one item, shown twice


def sample_of(rows: Sequence[T]) -> Sequence[T]:
    """From all through the list."""
    if len(rows) <= _SAMPLE:
        return rows
    return [rows[index * len(rows) // _SAMPLE] for index in range(_SAMPLE)]


def in_most(rows: Sequence[Iterable[str]]) -> frozenset[str]:
    counts = Counter(value for values in rows for value in set(values))
    return frozenset(value for value, count in counts.items() if count >= FEWEST_ROWS and 2 * count > len(rows))
