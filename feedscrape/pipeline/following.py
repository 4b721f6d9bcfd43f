"""Reads values from each item's own page: side by side, once, and in time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Any

from feedscrape.config.places import DATE, DESCRIPTION, FOLLOW, ID, LINK, MARKUP, TITLE
from feedscrape.config.recipe import Recipe
from feedscrape.errors import ConfigError, FeedscrapeError, NetworkError
from feedscrape.items.reader import Reader
from feedscrape.items.rows import ArticleRow, Row
from feedscrape.items.sheet import Sheet
from feedscrape.model import Page
from feedscrape.pipeline.decay import check_rule
from feedscrape.pipeline.job import Job
from feedscrape.text import counted, digest
from feedscrape.urls import canonical, host, is_web

_MOST_THREADS = 32
_KEEP_DAYS = 30  # an outdated value still beats the listing's text when the page fails
_SHAPING_KEYS = ("Remove selector", "Translate relative links", "Force HTML charset", "Download with browser")


def follow(job: Job, rows: Sequence[Row]) -> set[str]:
    """Fill in the rows' linked values. Returns the IDs of those that got none, for a reason that may pass."""
    cache = _Cache(job)
    stale: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        url = (row[FOLLOW] if FOLLOW in job.recipe.rules else row[LINK]).partition("#")[0]
        if is_web(url) and not cache.load(row, url):
            stale[url].append(row)
    failures: dict[str, FeedscrapeError] = {}
    articles: list[Row] = []
    pending = dict(stale)
    for url, outcome in _download(job, list(stale)):
        try:
            if isinstance(outcome, FeedscrapeError):
                raise outcome
            for row in stale[url]:
                articles[:1] = [article := _article(row, outcome)]
                cache.store(row, url, {name: article[name] for name in cache.names})
        except ConfigError:
            raise
        except FeedscrapeError as error:
            failures[url] = error
            for row in () if _may_pass(error) else stale[url]:
                cache.store(row, url, None)
        del pending[url]
    failures |= {url: job.run.overdue(f"the download of {url}") for url in pending}
    for row in rows:
        for name in job.recipe.late:
            row.pop(name, None)
    _report(job, rows, articles, failures)
    return {row.id for url in failures if _may_pass(failures[url]) for row in stale[url] if not row.was_followed}


def _download(job: Job, urls: list[str]) -> Any:
    recipe = job.recipe
    if not urls:
        return ()
    if DESCRIPTION in recipe.linked and DESCRIPTION not in recipe.rules:
        job.run.while_waiting.append(partial(import_module, "readability"))
    job.fetcher.session  # noqa: B018 - made once, before the threads share it
    threads = min(recipe.download.connections * len(set(map(host, urls))), _MOST_THREADS)
    return job.run.gather(job.fetcher.article, urls, threads, job.run.spare)


def _article(row: Row, page: Page) -> Row:
    listing = row.reader
    sheet = Sheet(page, listing.recipe, listing.run, is_article=True)
    return ArticleRow(Reader(sheet, listing.recipe, listing.run, listing.source, listing.dates), row)


def _may_pass(error: FeedscrapeError) -> bool:
    return isinstance(error, NetworkError) and error.passing


def _report(job: Job, rows: Sequence[Row], articles: list[Row], failures: dict[str, FeedscrapeError]) -> None:
    recipe = job.recipe
    if failures:
        job.run.warn(f"{counted(len(failures), 'linked page')} could not be read: {next(iter(failures.values()))}")
    followed = [row for row in rows if row.was_followed]
    for place_id in sorted(recipe.linked & recipe.rules.keys()):
        if followed and not any(row.linked.get(place_id) for row in followed):
            rule = recipe.rules[place_id]
            if not articles:
                job.run.warn(f"{rule.key}: it matched nothing on the linked pages when they were last read")
            elif error := check_rule(rule, place_id, articles, " on the linked pages"):
                raise error


class _Cache:
    """A page's values are reused while its row keeps its title and date, for `Link cache hours`."""

    def __init__(self, job: Job) -> None:
        recipe = job.recipe
        self._state, self._now = job.state, job.run.now.timestamp()
        self.names = sorted(recipe.linked | _markup_names(recipe))
        needed = {name for place in recipe.linked for name in recipe.names.needs(place)}
        keys = recipe.fingerprint(*(f"{place} " for place in needed), *_SHAPING_KEYS)
        self._rules = digest(keys, *self.names, *(recipe.parameters.values.values()))
        follows_content = ID in recipe.late and "Link cache hours" not in recipe.entries
        self._seconds = 0 if follows_content else recipe.settings.link_cache_hours * 3600

    def load(self, row: Row, url: str) -> bool:
        """Give the row what is remembered, and say whether that is fresh."""
        note = self._state.note(key := self._key(row, url))
        if not note:
            return False
        self._state.set_note(key, note, _KEEP_DAYS)
        self._give(row, note["values"])
        return bool(note["row"] == _listed_as(row) and self._now - note["at"] < self._seconds)

    def store(self, row: Row, url: str, values: dict[str, str] | None) -> None:
        """No values stand for a lasting failure, which leaves the earlier ones in place."""
        key = self._key(row, url)
        values = values or (self._state.note(key) or {}).get("values")
        self._state.set_note(key, {"row": _listed_as(row), "at": self._now, "values": values}, _KEEP_DAYS)
        self._give(row, values)

    def _key(self, row: Row, url: str) -> str:
        return "linked " + digest(self._rules, row.reader.source, row.id, canonical(url))

    @staticmethod
    def _give(row: Row, values: dict[str, str] | None) -> None:
        if values:
            row.linked, row.was_followed = {**row.linked, **{k: v for k, v in values.items() if v}}, True


def _listed_as(row: Row) -> str:
    """The title and date in the listing. A date such as "3 hours ago" changes while the row does not."""
    title, text = row.listed(TITLE), row.listed(DATE)
    date = row.reader.dates.read(text)
    return digest(title, text[date.start : date.end] if date and date.ago is None else "")


def _markup_names(recipe: Recipe) -> set[str]:
    """The `{html:name}` forms of linked values that a template uses."""
    used = {each.name for rule in recipe.rules.values() if rule.template for each in rule.template.placeholders}
    return used & {MARKUP + place for place in recipe.linked}
