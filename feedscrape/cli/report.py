"""The text that `check` prints."""

from collections.abc import Iterator, Sequence

from feedscrape.authoring.check import Report, RuleResult, Verdict
from feedscrape.cli.tables import aligned
from feedscrape.model import Item
from feedscrape.text import counted, legal, shorten

_ITEMS_SHOWN, _VERDICTS_SHOWN, _DIFFERENCES_SHOWN, _LINES_SHOWN = 30, 10, 3, 20


def text_report(report: Report) -> str:
    feed, problems = report.feed, report.problems
    if not feed:
        return legal("\n".join([f"Failed: {report.error}", *rules_table(report.rules)])) + "\n"
    summary = [counted(len(feed.items), "item")]
    if report.skipped:
        summary.append(f"{counted(report.skipped, 'row')} skipped for having no title or link")
    if repeats := sum(verdict.is_repeat for verdict in report.verdicts):
        summary.append(f"{counted(repeats, 'repeat')} dropped")
    sections = [
        [feed.title],
        rules_table(report.rules),
        [", ".join(summary), *_items_table(feed.items)],
        list(_verdicts(report.verdicts)),
        *(list(_difference(*pair)) for pair in report.differences[:_DIFFERENCES_SHOWN]),
        ["To look at", *(f"  - {problem}" for problem in problems)] if problems else ["No weak spots found."],
    ]
    return legal("\n\n".join("\n".join(lines) for lines in sections if lines)) + "\n"


def rules_table(rules: Sequence[RuleResult]) -> list[str]:
    rows = []
    for key, query, tally in rules:
        outcome = counted(tally.matches, "match") if tally.calls == 1 else f"{tally.hits} of {tally.calls}"
        rows.append((key, shorten(query, 36), outcome if tally.calls else "not run", shorten(tally.sample, 44)))
    return ["Rules", *aligned(rows)] if rows else []


def _verdicts(verdicts: Sequence[Verdict]) -> Iterator[str]:
    if verdicts:
        yield "Rows taken for a repeat or a known item"
    for title, reason, is_repeat in verdicts[:_VERDICTS_SHOWN]:
        yield f'  "{shorten(title, 50)}" {"repeats a row, with" if is_repeat else "is known by"} {reason}'
    if len(verdicts) > _VERDICTS_SHOWN:
        yield f"  … and {len(verdicts) - _VERDICTS_SHOWN} more; -v shows all"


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
    yield from aligned(rows)
    if len(items) > _ITEMS_SHOWN:
        yield f"  … and {len(items) - _ITEMS_SHOWN} more"


def _difference(raw: str, filtered: str) -> Iterator[str]:
    yield "A change"
    yield from (f"  {line}" for line in raw.splitlines()[:_LINES_SHOWN])
    if filtered != raw:
        yield "After Diff filter"
        yield from (f"  {line}" for line in filtered.splitlines()[:_LINES_SHOWN] or ["(nothing, so it makes no item)"])
