"""With no rules in the config, finds some, and keeps to them from run to run.

A remembered list gives way only to one that holds its items, or after it has stayed away for days.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from feedscrape.config.places import LINK, SNIP, TITLE
from feedscrape.config.recipe import Recipe
from feedscrape.documents.html import HTML
from feedscrape.errors import PageError
from feedscrape.extract.extraction import Extraction, extract
from feedscrape.extract.page import ParsedPage
from feedscrape.extract.samples import not_among, still_on_page, stray_rows
from feedscrape.pipeline.decay import PATIENCE_DAYS, doubt
from feedscrape.pipeline.job import Job
from feedscrape.state.detections import DETECTIONS, Detection, Keys
from feedscrape.state.records import Listing
from feedscrape.text import counted

_MOST_LAYOUTS = 3
_LEAST_SHARE_HELD, _NEARLY_ALL = 0.3, 0.9
_TITLE_KEY = "Item title selector"
_LINK_IN_HEADING = r"(h[1-6]\S*|\w*\.\S+)(?: >)? a\S*"
_NO_ROWS = {"Item selector": ":not(*)"}


class _Layout(NamedTuple):
    """Rules, what they find on today's page, and how many of the remembered items are among that."""

    keys: Keys
    recipe: Recipe
    extraction: Extraction
    held: int

    @property
    def size(self) -> int:
        """Its rows, or 0 unless most have the title and link that the rules ask for."""
        drafts = self.extraction.drafts
        ruled = [place for place in (TITLE, LINK) if place in self.recipe.rules and place not in self.recipe.late]
        is_sound = all(2 * sum(bool(draft.value(place)) for draft in drafts) > len(drafts) for place in ruled)
        return len(drafts) if is_sound else 0


def extract_by_detection(job: Job, source: str, page: ParsedPage, last: Listing | None) -> tuple[Recipe, Extraction]:
    rules = job.recipe.fingerprint(SNIP, "Page filter")
    stored = job.state[DETECTIONS].inherit(source, rules, job.feed.id)
    remembered = stored.layouts if stored else ()
    tried = [_tried(job, keys, page, last) for keys in remembered]
    usual = max((each for each in tried if each.size), key=lambda each: each.held, default=None)
    if usual:
        layout = _widened(job, usual, page, last) if last else usual
    elif last:
        layout = _successor(job, page, last)
    else:
        layout = _detected(job, page, None) or _nothing(job, page)
    if layout.size:
        if layout.keys not in remembered:
            remembered = _with_layout(job, remembered, layout, usual)
        job.state[DETECTIONS].put(Detection(source, rules, job.feed.id, remembered))
        job.run.log(f"items are found by {_stated(layout.keys)}")
    return layout.recipe, layout.extraction


def _tried(job: Job, keys: Keys, page: ParsedPage, last: Listing | None) -> _Layout:
    recipe = job.recipe.extended(keys)
    extraction = extract(page, recipe, job.run)
    title = keys.get(_TITLE_KEY, "")
    if len(extraction.drafts) < len(extraction.matched) and (heading := re.fullmatch(_LINK_IN_HEADING, title)):
        # The rules were found when every heading had a link. A row that has none yet is an item too.
        recipe = job.recipe.extended({**keys, _TITLE_KEY: f"{title}\n{heading[1]}"})
        extraction = extract(page, recipe, job.run)
    held = len(last.samples) - len(not_among(last.samples, extraction.drafts)) if last else 0
    return _Layout(keys, recipe, extraction, held)


def _detected(job: Job, page: ParsedPage, last: Listing | None, examples: Sequence[str] = ()) -> _Layout | None:
    from feedscrape.discover.detection import detect

    keys = detect(page, job.recipe, job.run, examples)
    return _tried(job, keys, page, last) if keys else None


def _holding_known_items(job: Job, page: ParsedPage, last: Listing) -> _Layout | None:
    layout = _detected(job, page, last, [sample[TITLE] for sample in last.samples if TITLE in sample])
    if not layout or not layout.held:
        return None
    # A list that is now far shorter cannot hold that share, and must then be nearly all known items.
    is_enough = layout.held >= min(_LEAST_SHARE_HELD * len(last.samples), _NEARLY_ALL * layout.size)
    return layout if is_enough else None


def _widened(job: Job, usual: _Layout, page: ParsedPage, last: Listing) -> _Layout:
    """With the rows that the site now shows in another template."""
    strays = stray_rows(usual.extraction)
    if last.type and len(strays) > last.strays and isinstance(page.root, HTML) and "Item selector" in usual.keys:
        from feedscrape.discover.selectors import item_selector

        both = f"{usual.keys['Item selector']}, {item_selector(page.root.node, strays)}"
        return _tried(job, {"Item selector": both}, page, last)  # the fields' selectors fit only the old template
    gone = not_among(last.samples, usual.extraction.drafts) if usual.size < last.size else []
    if len(gone) > 1 and len(still_on_page(gone, usual.extraction)) > 1:
        other = _holding_known_items(job, page, last)
        if other and other.held > usual.held and other.size > usual.size:
            return other
    return usual


def _successor(job: Job, page: ParsedPage, last: Listing) -> _Layout:
    if layout := _holding_known_items(job, page, last):
        return layout
    if not doubt(job, last):
        return _detected(job, page, last) or _nothing(job, page)
    if job.recipe.settings.allow_empty:
        return _nothing(job, page)
    from feedscrape.extract.hints import page_hint

    advice = page_hint(page, job.recipe, job.run) or (
        f"the site may be down; if the list stays away for {PATIENCE_DAYS} days, another is looked for,"
        ' and "feedscrape init" looks for one now'
    )
    raise PageError(f"the list that had {counted(last.size, 'item')} is not on the page; {advice}")


def _nothing(job: Job, page: ParsedPage) -> _Layout:
    from feedscrape.discover.detection import no_list

    if not job.recipe.settings.allow_empty:
        raise no_list(page, job.recipe, job.run)
    return _tried(job, _NO_ROWS, page, None)


def _with_layout(job: Job, remembered: Sequence[Keys], new: _Layout, usual: _Layout | None) -> tuple[Keys, ...]:
    """Rules that are away today are kept, since a site may show two layouts by turns."""
    if remembered:
        job.run.warn(f"the page's layout has changed; its items are now found by {_stated(new.keys)}")
    elif feeds := new.extraction.page.offered_feeds:
        job.run.warn(f"the page already offers a feed: {feeds[0]}")
    kept = [keys for keys in remembered if new.held and not (usual and keys == usual.keys)]
    return (*kept, new.keys)[-_MOST_LAYOUTS:]


def _stated(keys: Keys) -> str:
    return "; ".join(f"{key} = {value}" for key, value in keys.items())
