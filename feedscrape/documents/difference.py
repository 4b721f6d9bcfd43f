"""The difference between two texts, in time that grows with their length. difflib's grows with its square."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice

_STRETCH_LINES = 300


def text_difference(old: str, new: str) -> str:
    """As a unified diff with no file names. A hunk's line numbers count from the start of its stretch."""
    diffs = (unified_diff(*pair, lineterm="", n=2) for pair in _stretches(old.splitlines(), new.splitlines()))
    return "\n".join(line for diff in diffs for line in islice(diff, 2, None))


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Cuts both every few hundred lines, at a line that each has exactly once."""
    old_counts, new_counts = Counter(old), Counter(new)
    landmarks = {line: index for index, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    old_start = new_start = 0
    for index, line in enumerate(old):
        length, twin = index - old_start, landmarks.get(line, -1)
        # A landmark far from its old place has moved, and all that it jumped over would count as changed.
        if length >= _STRETCH_LINES and 0 <= twin - new_start < 2 * length:
            yield old[old_start:index], new[new_start:twin]
            old_start, new_start = index, twin
    yield old[old_start:], new[new_start:]
