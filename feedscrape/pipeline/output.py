"""A run's bytes, with no work done for a page that has not changed."""

import hashlib
from functools import partial

from feedscrape import __version__, formats
from feedscrape.model import Page
from feedscrape.pipeline.job import Job
from feedscrape.pipeline.scrape import scrape
from feedscrape.text import digest

# After this the work is done again, which also tells the state that the items are still there.
_REUSE_DAYS = 0.5


def produce(job: Job) -> bytes:
    run, state, feed_format = job.run, job.state, job.recipe.settings.format
    run.while_waiting.append(partial(formats.module, feed_format))
    pages = job.first_pages()
    key = "output " + digest(job.recipe.fingerprint(), repr(job.recipe.download), repr(job.recipe.parameters.values))
    stamp = _stamp(job, list(pages.values()))
    last = state.note(key) if stamp else None
    is_unchanged = last and last["stamp"] == stamp
    if last and is_unchanged and "warnings" in last and (output := state.blob(f"{key} bytes")):
        run.warnings[:] = dict.fromkeys([*run.warnings, *last["warnings"]])
        return output
    if stamp and not is_unchanged:
        state.set_note(key, {"stamp": stamp}, _REUSE_DAYS)
    feed = scrape(job, pages)
    run.doing = "writing the feed"
    output = formats.render(feed, feed_format, run.warn)
    # Only a page that has been seen twice is worth the room: many are different on every visit.
    if is_unchanged and not job.fetcher.went_further:
        state.set_note(key, {"stamp": stamp, "warnings": run.warnings}, _REUSE_DAYS)
        state.set_blob(f"{key} bytes", output, _REUSE_DAYS)
    return output


def _stamp(job: Job, pages: list[object]) -> str:
    """Stands for all that the output depends on, or is "" if it depends on more than the pages."""
    recipe = job.recipe
    if recipe.linked or recipe.commands or recipe.settings.watch or job.run.trace or not job.state.is_kept:
        return ""
    stamp = hashlib.sha1(f"{__version__} {recipe.name}".encode(errors="replace"), usedforsecurity=False)
    for page in pages:
        if not isinstance(page, Page):
            return ""
        stamp.update(f"{page.url} {page.content_type} {len(page.body)}".encode(errors="replace"))
        stamp.update(page.body)
    return stamp.hexdigest()
