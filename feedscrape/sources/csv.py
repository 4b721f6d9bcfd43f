"""A table: each row is an object by its header, so jq and the guesses for JSON work on it."""

from feedscrape.config.settings import Settings
from feedscrape.documents.fragment import Fragment
from feedscrape.documents.json import Json
from feedscrape.documents.table import read_table
from feedscrape.errors import PageError
from feedscrape.run import Run
from feedscrape.sources.source import Entry, Source


def read(root: Fragment, settings: Settings, run: Run) -> Source:
    if root.source.lstrip()[:9].lower().startswith(("<!doctype", "<html")):
        raise PageError("the page is HTML and not CSV; the table may need a login, or be shared under another address")
    if root.source.startswith("PK\3\4"):
        raise PageError("the file is a workbook and not CSV; save it as CSV")
    header, *rows = read_table(root.source) or [[]]
    names: list[str] = []
    for number, name in enumerate(header, 1):
        names.append(name if name and name not in names else f"{name or 'column'} {number}")
    entries = []
    for number, row in enumerate(rows, 2):
        if any(row[len(names) :]):
            run.warn_once("Source type", f"row {number} has more cells than the header; quote those with a separator")
        if row != header:
            entries.append(Entry(Json.of(dict(zip(names, row + [""] * len(names), strict=False)))))
    return Source(entries)
