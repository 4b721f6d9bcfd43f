"""A rule that gives nothing on the whole page fails the run, or warns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from feedscrape.config.places import DATE, ID, ITEM, LINK, TITLE
from feedscrape.config.recipe import Recipe
from feedscrape.documents.fragment import Fragment
from feedscrape.drafts import Draft, Value
from feedscrape.errors import PageError
from feedscrape.extract.extraction import Extraction
from feedscrape.pipeline.job import Job
from feedscrape.state.records import Listing
from feedscrape.text import counted

VITAL_PLACES = (TITLE, LINK, ID)
_EMPTY_TABLE_ROWS = 2  # a header, and "No results"


def check_rules(job: Job, recipe: Recipe, pages: Sequence[Extraction], last: Listing | None) -> None:
    """A rule that gives nothing on any page fails the run if the feed cannot do without it, and else warns."""
    has_items = any(page.drafts for page in pages)
    matched = sum(len(page.matched) for page in pages)
    if not has_items and recipe.settings.allow_empty and matched <= _EMPTY_TABLE_ROWS:
        return
    for place, rows in failing_rules(recipe, pages, recipe.rules):
        from feedscrape.extract.hints import explain_field

        error = explain_field(recipe.places[place], recipe.rules[place], rows, job.run)
        if place in VITAL_PLACES:
            raise _with_advice(job, pages[0], error, last)
        job.run.warn(str(error))
    if not has_items:
        raise _with_advice(job, pages[0], _no_items(job, recipe, pages[0]), last)
    _check_dates(job, recipe, [draft for page in pages for draft in page.drafts])


def failing_rules(
    recipe: Recipe, pages: Sequence[Extraction], places: Iterable[str]
) -> list[tuple[str, list[Fragment]]]:
    """Each of these places whose rule gave nothing, with what it was tried on."""
    first = pages[0]
    failing: list[tuple[str, list[Fragment]]] = []
    if not any(page.matched for page in pages):
        return failing
    for name in places:
        place = recipe.places[name]
        if name not in recipe.rules or name in recipe.late or place.kind == "nodes":
            continue
        tried: list[tuple[Fragment, Value]]
        if place.scope == "page":
            tried = [(first.page.root, first.about[name])]
        elif place.scope == "group":
            tried = [
                (row.fragment, first.groups[row.path][name])
                for row in first.rows.groups
                if len(row.path) == place.level
            ]
        elif name not in recipe.value_names or any(draft.value(name) for page in pages for draft in page.matched):
            continue
        else:
            tried = [(draft.row.fragment, "") for page in pages for draft in page.matched]
        if tried and not any(value for _, value in tried):
            failing.append((name, [fragment for fragment, _ in tried]))
    return failing


def _check_dates(job: Job, recipe: Recipe, drafts: Sequence[Draft]) -> None:
    undated = [draft for draft in drafts if not draft.date]
    if not undated or DATE in recipe.late:
        return
    if rule := recipe.rules.get(DATE):
        from feedscrape.extract.hints import unreadable_dates

        text = (
            unreadable_dates(rule, [draft.row.fragment for draft in undated], job.run)
            if len(undated) < len(drafts)
            else ""
        )
    else:
        stated = (each.text for draft in undated if draft.row.own for each in draft.row.own.get(DATE, ()))
        text = next(filter(None, stated), "")
    if text:
        job.run.warn(
            f'{rule.key if rule else DATE}: "{text:.60}" is not a date, and {len(undated)} of {len(drafts)} items have'
            ' none; set "Language" or "Date format"'
        )


def _no_items(job: Job, recipe: Recipe, page: Extraction) -> PageError:
    from feedscrape.extract.hints import explain_no_match, page_hint

    if page.matched and (rule := recipe.rules.get(ITEM)):
        return PageError(
            'it matched only headers and empty rows; if that is normal, set "Allow empty = 1"', key=rule.key
        )
    if page.rows.miss:
        return explain_no_match(*page.rows.miss, page.page, recipe, job.run)
    cause = page_hint(page.page, recipe, job.run) or 'if that is normal, set "Allow empty = 1"'
    return PageError(f"the source has no items; {cause}")


def _with_advice(job: Job, page: Extraction, error: PageError, last: Listing | None) -> PageError:
    from feedscrape.extract.hints import page_hint

    recipe = job.recipe
    if last and recipe.file and not page.page.source and not page_hint(page.page, recipe, job.run):
        error.cause += f'; this page gave {counted(last.size, "item")} last time: try "feedscrape repair {recipe.file}"'
    return error
