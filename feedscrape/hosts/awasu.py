"""The Awasu channel plugin: a request file in, a feed out."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import NoReturn

from feedscrape.cli import console
from feedscrape.config.ini import parse_ini, split_lines
from feedscrape.config.loading import load
from feedscrape.config.settings import switch
from feedscrape.documents.opening import decode_plain, handed_over
from feedscrape.errors import ConfigError, FeedscrapeError, blame
from feedscrape.files import read_file
from feedscrape.pipeline.job import Surroundings, perform
from feedscrape.pipeline.output import produce
from feedscrape.run import Trace
from feedscrape.state.database import default_folder
from feedscrape.text import squash

PROGRAM = "feedscrape-awasu"
_KEYS = {
    "downloadurl": "Download URL",
    "downloadusername": "Download user name",
    "downloadpassword": "Download password",
    "scripttimeout": "Script timeout",
}


def main() -> NoReturn:
    console.run_and_exit(lambda: _run(sys.argv[1:]))


def _run(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0].startswith("-"):
        raise ConfigError(f'{PROGRAM} is run by Awasu, with a request file; see "feedscrape setup awasu DIR"')
    request = read_request(decode_plain(read_file(arguments[0])))
    trace = _debug_log()
    try:
        output, warnings = _scrape(request, trace)
    except FeedscrapeError as error:
        if trace:
            trace.event(f"failed: {error}")
        raise
    # Awasu may take anything on standard error for a failure, so warnings go to the log alone.
    for warning in warnings if trace else ():
        trace.event(f"warning: {warning}")  # type: ignore[union-attr]
    console.write(output)
    return 0


def _scrape(request: dict[str, dict[str, str]], trace: Trace | None) -> tuple[bytes, list[str]]:
    given = request.get("pluginparameters", {}) | request.get("channelparameters", {})
    if not {"configfile", "downloadurl"} & given.keys():
        raise ConfigError("choose a config file or a URL in the channel's properties", key="ConfigFile")
    if given.get("scripttimeout") == "0":  # what an empty number becomes
        del given["scripttimeout"]
    with blame("Trust"):
        trust = switch(given.get("trust", "0"))
    file = Path(given["configfile"]) if "configfile" in given else None
    recipe = load(file, [(key, given[name]) for name, key in _KEYS.items() if name in given], trust=trust)
    if recipe.settings.format not in ("atom", "rss"):
        recipe = recipe.extended({"Format": "atom"})
    around = Surroundings(default_folder(), trace=trace)
    download, downloaded = recipe.download, request.get("system", {}).get("downloadurlfile")
    # Awasu's own download is a plain GET, which is no use to a config that asks for more.
    if downloaded and download.method == "GET" and not (download.command or download.browser):
        around = around._replace(given=lambda: handed_over(read_file(downloaded)))
    return perform(recipe, around, produce)


def read_request(text: str) -> dict[str, dict[str, str]]:
    """Awasu's INI has no continued lines, and writes some characters as %XX."""
    sections: dict[str, dict[str, str]] = {}
    section: dict[str, str] = {}
    for line in map(str.strip, split_lines(text)):
        key, _, value = (part.strip() for part in line.partition("="))
        if line.startswith("[") and line.endswith("]"):
            section = sections.setdefault(squash(line[1:-1]), {})
        elif value and line[0] not in "#;'":
            # In a URL only the escape of % itself is undone, which is right whether or not Awasu makes it.
            escapes = "25" if squash(key) == "downloadurl" else "[0-9A-Fa-f]{2}"
            section[squash(key)] = re.sub(f"%({escapes})", lambda escape: chr(int(escape[1], 16)), value)
    return sections


def _debug_log() -> Trace | None:
    for folder in (Path(sys.argv[0]).parent, Path()):
        for name in (f"{PROGRAM}.ini", "WebScrape2.ini"):
            if (file := folder / name).is_file():
                entries = parse_ini(decode_plain(read_file(file)), file, lambda key: True)
                debug = {squash(entry.key): entry.value for entry in entries if entry.section == "debug"}
                if debug.get("logfile"):
                    from feedscrape.cli.trace import Log

                    with blame("Format snips"):
                        return Log(str(folder / debug["logfile"]), format_snips=switch(debug.get("formatsnips") or "0"))
    return None
