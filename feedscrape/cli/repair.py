"""`feedscrape repair`: after a redesign, the change that makes a config work again."""

from difflib import unified_diff
from pathlib import Path

from feedscrape.cli import console
from feedscrape.cli.options import recipe_of, surroundings_of
from feedscrape.cli.parser import Parser
from feedscrape.config.editing import edited
from feedscrape.discover.repairing import Mender, Repair
from feedscrape.documents.opening import plain_encoding
from feedscrape.errors import ConfigError
from feedscrape.files import read_file, write_atomically
from feedscrape.pipeline.decay import last_listing
from feedscrape.pipeline.job import Job, perform
from feedscrape.text import counted

_DESCRIPTION = "Find the items of the last good run in today's page, and show the smallest change to the config."


def run(arguments: list[str]) -> int:
    parser = Parser("repair", "CONFIG.ini [--write] [options]", _DESCRIPTION)
    parser.add_target("the config to mend")
    parser.add_argument("--write", action="store_true", help="change the file, instead of printing a diff")
    parser.add_page_options()
    parser.add_run_options()
    options = parser.parse_args(arguments)
    recipe = recipe_of(options, options.target)
    if not recipe.file:
        parser.error("name a config file")
    if recipe.settings.watch or not ("Item" in recipe.rules or recipe.groups):
        raise ConfigError(
            'only a config with an item rule can be repaired; try "feedscrape check"', file=options.target
        )
    outcome, warnings = perform(recipe, surroundings_of(options, read_only=True), _repair)
    console.warn([*warnings, *outcome.notes])
    if not outcome.changes:
        console.say(f"{recipe.file}: nothing to change; it finds {counted(outcome.rows, 'item')}")
        return 0
    _apply(recipe.file, outcome, write=options.write)
    console.say(_summary(outcome) + ("" if options.write else "; add --write to change the file"))
    return 0


def _repair(job: Job) -> Repair:
    reader = job.reader(*job.first_page())
    return Mender(reader, (last_listing(job, reader) or {}).get("items", [])).repair()


def _apply(file: Path, outcome: Repair, *, write: bool) -> None:
    data = read_file(file)
    encoding = plain_encoding(data)
    old = data.decode(encoding, "replace")
    new = edited(old, outcome.changes)
    if write:
        try:
            write_atomically(file, new.encode(encoding))
        except UnicodeError:  # the new selector has letters that the file's code page lacks
            write_atomically(file, new.encode("utf-8-sig"))
    lines = unified_diff(old.splitlines(), new.splitlines(), str(file), str(file), lineterm="")
    console.write("\n".join(lines) + "\n")


def _summary(outcome: Repair) -> str:
    found = f"the mended config finds {counted(outcome.rows, 'item')}"
    if not outcome.recognised:
        return f"none of the remembered items is on the page, so the list was chosen by detection; {found}"
    if outcome.kept < outcome.recognised:
        return (
            f"{found}; {outcome.recognised - outcome.kept} known ones have new links or IDs, and will show again as new"
        )
    return f"{found}; the {outcome.recognised} seen before keep their IDs"
