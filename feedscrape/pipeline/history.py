"""`History`: items that have left the page stay in the feed, after the page's own and as they last were."""

from collections.abc import Collection, Sequence

from feedscrape.drafts import NO_ROW, Known
from feedscrape.model import DAY_SECONDS, HistoryLimit
from feedscrape.pipeline.choosing import choose
from feedscrape.pipeline.job import Job
from feedscrape.state.history import ENTRIES, HISTORIES, Entry, History

_PUBLISHED_LIMIT = HistoryLimit(days=30)
_MOST_ITEMS = 500


def with_history(job: Job, items: Sequence[Known], on_page: Collection[str], language: str) -> list[Known]:
    """`on_page` has the IDs of all the page's rows, chosen or not."""
    recipe, state, feed, now = job.recipe, job.state, job.feed.id, job.run.seconds
    stated = recipe.settings.history
    limit = stated or _PUBLISHED_LIMIT
    if not (limit.items or limit.days):
        return list(items)
    # Only a stated history reaches past `Max. items`, and then it also takes what that limit cuts.
    most = limit.items or (_MOST_ITEMS if stated else recipe.choice.limit or _MOST_ITEMS)
    shown = {item.id for item in items}
    excluded = shown if stated and recipe.choice.limit else shown.union(on_page)

    stored_ids = {id for _, id in state[ENTRIES].load(feed=feed)}
    stored = {id: entry.item for id in stored_ids - excluded if (entry := state[ENTRIES].loaded(feed, id))}
    earlier = state[HISTORIES].get(feed) or History(feed, {})
    left_at = {id: left or now for id, left in earlier.entries.items() if id in stored}
    gone = [stored[id] for id, left in left_at.items() if not limit.days or now - left < limit.days * DAY_SECONDS]
    gone.sort(key=lambda item: -left_at[item.id])
    gone = choose(gone, recipe.choice._replace(sort="", limit=0), language, job.run)[: max(most - len(items), 0)]

    entries = dict.fromkeys((item.id for item in items), 0) | {item.id: left_at[item.id] for item in gone}
    state[HISTORIES].put(History(feed, entries))
    for item in (*items, *gone):
        state[ENTRIES].put(Entry(feed, item.id, _finished(item)))
    for id in stored_ids - entries.keys():
        state[ENTRIES].delete(feed, id)
    return [*items, *gone]


def _finished(item: Known) -> Known:
    """Without what was needed only to read it and to recognise it."""
    extensions = item.draft.row.extensions
    row = NO_ROW._replace(extensions=extensions) if extensions else NO_ROW
    return item._replace(draft=item.draft._replace(text="", base="", row=row), reason="its place in the history")
