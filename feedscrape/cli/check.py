"""`feedscrape check`: what each rule matched, the items, and what is wrong."""

from functools import partial

from feedscrape import formats
from feedscrape.cli import console
from feedscrape.cli.options import recipe_of, surroundings_of
from feedscrape.cli.parser import Parser
from feedscrape.cli.report import Findings, rules_table, text_report
from feedscrape.cli.trace import Log
from feedscrape.discover.weak_spots import unstable_ids, weak_spots
from feedscrape.errors import FeedscrapeError
from feedscrape.pipeline.job import Job, each_source, perform
from feedscrape.pipeline.listing import read_listing
from feedscrape.pipeline.scrape import feed_of
from feedscrape.pipeline.watch import preview

_DESCRIPTION = """Show what each rule matched, the items, and any weak spots. The page is fetched twice,
and the exit code is 1 if the IDs differ. No state is written.

  feedscrape check news.ini
  feedscrape check news.ini -f html -o preview.html"""


def run(arguments: list[str]) -> int:
    parser = Parser("check", "CONFIG.ini|URL [options]", _DESCRIPTION)
    parser.add_target("a config, or a page's address")
    parser.add_argument("-f", "--format", dest="report", choices=("text", "html"), help="html makes a preview page")
    parser.add_output_option()
    parser.add_page_options()
    parser.add_run_options()
    options = parser.parse_args(arguments)
    recipe = recipe_of(options, options.target)
    around = surroundings_of(options, read_only=True)
    log = around.trace if isinstance(around.trace, Log) else Log()
    try:
        findings, warnings = perform(recipe, around._replace(trace=log), _examine)
    except FeedscrapeError:
        console.held_back += rules_table(recipe, log.tallies)
        raise
    unstable = ""
    if not recipe.settings.watch and not around.given:
        again, _ = perform(recipe, around._replace(trace=None), _examine)
        unstable = unstable_ids(findings.feed.items, again.feed.items, configured="Item ID" in recipe.rules)
    problems = (*filter(None, [unstable]), *warnings, *findings.weak_spots)
    if options.report == "html":
        report = formats.render(findings.feed._replace(warnings=problems), "html", console.say)
    else:
        report = text_report(findings, log.tallies, problems).encode()
    console.deliver(report, options.output)
    if unstable:
        console.say(f"{recipe.file}: {unstable}" if recipe.file else unstable)
    return int(bool(unstable))


def _examine(job: Job) -> Findings:
    pages = job.first_pages()
    if job.recipe.settings.watch:
        feed, differences = preview(job, pages)
        return Findings(job.recipe, feed, differences=differences)
    listings = each_source(job, pages, partial(read_listing, job))
    feed = feed_of(job, listings)
    rows, reader = [row for listing in listings for row in listing.rows], listings[0].reader
    skipped, repeats = sum(listing.skipped for listing in listings), len(rows) - len({row.id for row in rows})
    return Findings(reader.recipe, feed, list(weak_spots(reader, feed)), skipped, repeats)
