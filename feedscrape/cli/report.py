"""The text that `check` prints."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from feedscrape.cli.trace import Tally
from feedscrape.config.recipe import Recipe
from feedscrape.model import Feed, Item
from feedscrape.text import counted, legal, shorten

_ITEMS_SHOWN = 30
_DIFFERENCES_SHOWN = 3


class Findings(NamedTuple):
    """`differences` pairs each watched change with what the diff filter makes of it."""

    recipe: Recipe
    feed: Feed
    weak_spots: Sequence[str] = ()
    skipped: int = 0
    repeats: int = 0
    differences: Sequence[tuple[str, str]] = ()


def text_report(findings: Findings, tallies: Mapping[str, Tally], problems: Sequence[str]) -> str:
    feed = findings.feed
    left_out = [
        f"{counted(findings.skipped, 'row')} skipped for having no title or link" * bool(findings.skipped),
        f"{counted(findings.repeats, 'repeat')} dropped" * bool(findings.repeats),
    ]
    sections = [
        [feed.title],
        rules_table(findings.recipe, tallies),
        [", ".join(filter(None, [counted(len(feed.items), "item"), *left_out])), *_items_table(feed.items)],
        *(list(_difference(*pair)) for pair in findings.differences[:_DIFFERENCES_SHOWN]),
        ["To look at", *(f"  - {problem}" for problem in problems)] if problems else ["No weak spots found."],
    ]
    return legal("\n\n".join("\n".join(lines) for lines in sections if lines)) + "\n"


def rules_table(recipe: Recipe, tallies: Mapping[str, Tally]) -> list[str]:
    queries = {step.key: step.query for rule in recipe.rules.values() for step in rule.steps.values()}
    queries = {key: entry.value for key, entry in recipe.entries.items() if key == "Page filter"} | queries
    rows = []
    for key, query in queries.items():
        tally = tallies.get(key, Tally())
        outcome = counted(tally.matches, "match") if tally.calls == 1 else f"{tally.hits} of {tally.calls}"
        rows.append((key, shorten(query, 36), outcome if tally.calls else "not run", shorten(tally.sample, 44)))
    return ["Rules", *_aligned(rows)] if rows else []


def _items_table(items: Sequence[Item]) -> Iterator[str]:
    rows = [
        (
            str(number),
            f"{item.start:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if item.start else "undated",
            shorten(item.title, 56),
            item.link,
        )
        for number, item in enumerate(items[:_ITEMS_SHOWN], 1)
    ]
    yield from _aligned(rows)
    if len(items) > _ITEMS_SHOWN:
        yield f"  … and {len(items) - _ITEMS_SHOWN} more"


def _difference(raw: str, filtered: str) -> Iterator[str]:
    yield "A change"
    yield from (f"  {line}" for line in raw.splitlines()[:20])
    if filtered != raw:
        yield "After Diff filter"
        yield from (f"  {line}" for line in filtered.splitlines()[:20] or ["(nothing, so it makes no item)"])


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    padded = ((cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)) for row in rows)
    return ["  " + "  ".join(cells).rstrip() for cells in padded]


def _width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
