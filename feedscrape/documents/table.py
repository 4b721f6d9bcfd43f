"""CSV as spreadsheets save it."""

import csv
import io
import re
from collections import Counter

from feedscrape.errors import PageError
from feedscrape.model import MAX_PAGE_BYTES

_SAMPLE_CHARACTERS = 20_000


def read_table(source: str) -> list[list[str]]:
    """The rows, without empty ones, Excel's `sep=` line, or a title above the table."""
    csv.field_size_limit(MAX_PAGE_BYTES)
    source = re.sub(r"\A\s*```\w*\s*\n|```\s*\Z", "", source)  # copied out of a chat or a README
    if stated := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]+', source):
        delimiter, source = stated[1], source[stated.end() :]
    else:
        delimiter = max(",;\t|", key=lambda mark: _regularity(source[:_SAMPLE_CHARACTERS], mark))
    rows = _rows(source, delimiter)
    filled = [sum(map(bool, row)) for row in rows[:50]]
    start = next((n for n, cells in enumerate(filled) if cells > max(filled) / 2), 0)
    return rows[start:]


def _rows(source: str, delimiter: str, *, whole: bool = True) -> list[list[str]]:
    # A mark after the last line shows whether a quote was left open and swallowed the rest.
    reader = csv.reader(io.StringIO(source + "\n\1", newline=""), delimiter=delimiter, skipinitialspace=True)
    *rows, last = reader
    if whole and last != ["\1"]:
        raise PageError(f"the CSV has a quote that is never closed, in row {len(rows) + 1}")
    return [cells for row in rows if any(cells := [cell.strip() for cell in row])]


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows this delimiter splits alike, and into how many cells."""
    widths = Counter(len(row) for row in _rows(sample, delimiter, whole=False) if len(row) > 1)
    return max(((rows, width) for width, rows in widths.items()), default=(0, 0))
