"""No silent decay: a rule that yields nothing on the whole page fails the run, or warns."""

from collections.abc import Sequence
from typing import Any

from feedscrape.config.places import ID, ITEM, LINK, SNIP, TITLE
from feedscrape.discover.samples import sample_of
from feedscrape.errors import PageError
from feedscrape.items.extraction import Extraction
from feedscrape.items.reader import Reader
from feedscrape.items.rows import Row
from feedscrape.pipeline.job import Job
from feedscrape.steps.rule import Rule
from feedscrape.text import counted

_VITAL = (TITLE, LINK, ID)
_ROWS_REMEMBERED = 40


def check_listing(job: Job, extractions: Sequence[Extraction]) -> None:
    first, recipe = extractions[0], extractions[0].reader.recipe
    matched = [row for each in extractions for row in each.matched]
    rows = [row for each in extractions for row in each.rows]
    if not matched and not recipe.settings.allow_empty:
        raise _failure(job, first.reader, _nothing_matched(first))
    for place_id, rule in recipe.rules.items():
        place = recipe.places[place_id]
        if place.kind == "nodes" or place_id in recipe.late:
            continue
        holders: Sequence[Row] = matched
        if place.scope != "item":
            holders = [g for g in first.groups if len(g.path) == place.level] if place.level else [first.reader.page]
        if not rows and recipe.settings.allow_empty and not _look_like_items(matched):
            continue
        if error := check_rule(rule, place_id, holders):
            raise _failure(job, first.reader, error)
    if not rows and not recipe.settings.allow_empty:
        raise _failure(
            job,
            first.reader,
            PageError(
                "it matched only empty rows and headers", key=recipe.rules[ITEM].key if ITEM in recipe.rules else ""
            ),
        )
    if rows:
        _remember_listing(job, first.reader, rows)


def check_rule(rule: Rule, place_id: str, rows: Sequence[Row], where: str = "") -> PageError | None:
    """Warn of a rule that gave nothing, or return the failure if the feed cannot do without it."""
    if not rows or any(row[place_id] for row in rows):
        return None
    from feedscrape.discover.hints import explain_field

    error = explain_field(rule, rows, where)
    if place_id in _VITAL:
        return error
    rows[0].reader.run.warn(str(error))
    return None


def last_listing(job: Job, reader: Reader) -> dict[str, Any] | None:
    """What these rules, or else any rules, last found on this source: a count, and sample items."""
    for key in _listing_keys(job, reader):
        if listing := job.state.note(key):
            return dict(listing)
    return None


def _listing_keys(job: Job, reader: Reader) -> tuple[str, str]:
    rules = job.recipe.fingerprint(
        SNIP, "Group", *(f"{ITEM} {step}" for step in ("selector", "xpath", "jq", "pattern"))
    )
    return f"listing {reader.source} {rules}", f"listing {reader.source}"


def _remember_listing(job: Job, reader: Reader, rows: Sequence[Row]) -> None:
    samples = [sample_of(row) for row in rows[:_ROWS_REMEMBERED]]
    for key in _listing_keys(job, reader):
        job.state.set_note(key, {"count": len(rows), "items": samples})


def _look_like_items(rows: Sequence[Row]) -> bool:
    """One or two rows may be a header and "No results"."""
    return len(rows) > 2


def _nothing_matched(extraction: Extraction) -> PageError:
    from feedscrape.discover.hints import explain_no_match, page_hint

    if extraction.dry:
        return explain_no_match(*extraction.dry, extraction.reader)
    cause = page_hint(extraction.reader) or 'if that is normal, set "Allow empty = 1"'
    return PageError(f"the source has no items; {cause}")


def _failure(job: Job, reader: Reader, error: PageError) -> PageError:
    from feedscrape.discover.hints import page_hint

    if job.recipe.file and not reader.sheet.source and not page_hint(reader) and (last := last_listing(job, reader)):
        error.cause += (
            f'; this page gave {counted(last["count"], "item")} last time: try "feedscrape repair {job.recipe.file}"'
        )
    return error
