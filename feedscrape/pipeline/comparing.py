"""What one page cannot tell, and several of a site can: which are notices, and which lines are boilerplate."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from feedscrape.config.places import DESCRIPTION
from feedscrape.content.boilerplate import line_marks, without_boilerplate
from feedscrape.content.walls import NOTICE
from feedscrape.drafts import Body, texts_of
from feedscrape.errors import NetworkError
from feedscrape.pipeline.visiting import Reading
from feedscrape.state.links import LinkedValues
from feedscrape.urls import host

_LINE_MARKS = "line marks"  # kept beside a page's values, for comparing later articles with it
_FEWEST_REPEATS = 3


def shared_notices(readings: Mapping[int, Reading]) -> dict[int, NetworkError]:
    """In whatever language, a notice that several links give is none of their articles."""
    pages = defaultdict(set)
    for reading in readings.values():
        pages[reading.notice].add(reading.url.partition("#")[0])
    return {
        index: NetworkError(NOTICE.message(reading.url), passing=True)
        for index, reading in readings.items()
        if reading.notice and len(pages[reading.notice]) > 1
    }


def trimmed(values: Mapping[int, LinkedValues], fresh: Collection[int]) -> dict[int, LinkedValues]:
    """The values read just now, less the lines that their site's other articles have too."""
    found = {index: dict(each.found) for index, each in values.items() if each.found}
    bodies = {index: body.html for index in fresh if isinstance(body := found.get(index, {}).get(DESCRIPTION), Body)}
    for index, html in bodies.items():
        found[index][_LINE_MARKS] = tuple(line_marks(html))
    marks = {index: texts_of(each.get(_LINE_MARKS, ())) for index, each in found.items()}
    sites = {index: host(values[index].base) for index in found}
    counts = Counter((sites[index], mark) for index in found for mark in marks[index])
    for index, html in bodies.items():
        if repeated := {mark for mark in marks[index] if counts[sites[index], mark] >= _FEWEST_REPEATS}:
            found[index][DESCRIPTION] = Body(without_boilerplate(html, repeated))
    return {index: values[index]._replace(found=found[index]) for index in bodies}
