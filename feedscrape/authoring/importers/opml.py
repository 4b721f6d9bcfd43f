"""A reader's list of subscriptions, in which some are scrapers."""

import shlex
import sys
from collections.abc import Iterator
from functools import partial

from feedscrape.authoring.importers import css2rss, dialects, freshrss, rssbridge
from feedscrape.authoring.importers.conversion import NEEDS_TRUST, Conversion, Imported, Job, name_of_address, skipped
from feedscrape.documents.xml_parsing import parse_xml
from feedscrape.errors import ConfigError, PageError
from feedscrape.text import counted
from feedscrape.urls import is_web

_SCRIPT_SOURCE, _FILE_SOURCE = "1", "2"  # RSS Guard's `xmlUrlType`


def jobs_in(source: str) -> Iterator[Job]:
    try:
        root = parse_xml(source)
    except PageError as error:
        raise ConfigError(error.cause.replace("the page", "the OPML")) from None
    plain_feeds = 0
    for element in root.iter("{*}outline"):
        outline = {str(name).rpartition("}")[2]: str(value) for name, value in element.attrib.items()}
        if not (address := outline.get("xmlUrl", "").strip()):
            continue
        title, script = outline.get("text") or outline.get("title"), outline.get("postProcess", "")
        name = title or name_of_address(address)
        if css2rss.is_command(script):
            yield name, partial(_from_rssguard, name, outline)
        elif css2rss.is_command(address):
            yield name, partial(css2rss.convert, name, address)
        elif script.strip() or outline.get("xmlUrlType") == _SCRIPT_SOURCE:
            yield name, partial(skipped, name, "it runs a script other than CSS2RSS")
        elif freshrss.is_scraper(outline):
            yield name, partial(freshrss.convert, name, outline)
        elif rssbridge.is_address(address):
            yield name, partial(rssbridge.convert, title or rssbridge.name_of(address), address)
        else:
            plain_feeds += 1
    if plain_feeds:
        why = f"a reader needs no config for {counted(plain_feeds, 'ordinary feed')}"
        yield "others", partial(skipped, "others", why)


def _from_rssguard(name: str, outline: dict[str, str]) -> Imported:
    config, source = Conversion("CSS2RSS in RSS Guard", name), outline["xmlUrl"].strip()
    config.set("Feed title", dialects.literal(name))
    if outline.get("xmlUrlType") == _SCRIPT_SOURCE:
        words = source.split("#") if " " not in source.partition("#")[0] else css2rss.words_of(source)
        config.set("Download URL", dialects.fixed_address(dialects.one_line(next(filter(is_web, words), ""))))
        config.set("Download command", dialects.one_line(_for_the_shell(words)))
        config.note(NEEDS_TRUST)
    elif outline.get("xmlUrlType") == _FILE_SOURCE:
        config.leave_out("the source", source, 'it is a file; name it in "Download URL"')
    else:
        config.set_address(dialects.fixed_address(source))
    if outline.get("encoding", "UTF-8").upper() != "UTF-8":
        config.set("Force HTML charset", outline["encoding"])
    css2rss.add_rules(outline["postProcess"], config)
    return config.finished()


def _for_the_shell(words: list[str]) -> str:
    """RSS Guard uses no shell, so an address's & must not reach one bare."""
    if sys.platform == "win32":
        return " ".join('"' + word.replace('"', '""') + '"' for word in words)
    return shlex.join(words)
