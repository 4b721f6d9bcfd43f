"""The smallest change that makes a config find, in a redesigned page, the items that it found before."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from feedscrape.config.document import ConfigDocument
from feedscrape.config.places import DATE, DESCRIPTION, ID, IMAGE, ITEM, LINK, SNIP, STEPS, TITLE, Place
from feedscrape.discover.detection import detect, no_list
from feedscrape.discover.naming import simple_selectors
from feedscrape.discover.selectors import field_selectors, item_selector
from feedscrape.documents.html import HTML, ancestors
from feedscrape.drafts import Draft
from feedscrape.engine.pool import Engine
from feedscrape.errors import ConfigError, FeedscrapeError, PageError
from feedscrape.extract.extraction import Extraction, extract
from feedscrape.extract.page import ParsedPage
from feedscrape.extract.samples import Sample, comparable, stray_rows
from feedscrape.identity.addresses import canonical
from feedscrape.pipeline.decay import any_listing
from feedscrape.pipeline.job import Job
from feedscrape.pipeline.order import Echo, Order
from feedscrape.pipeline.performing import Outcome, perform
from feedscrape.pipeline.sources import open_first_page
from feedscrape.state.records import Listing
from feedscrape.steps.css import Fallbacks
from feedscrape.text import counted, fold

Changes = dict[str, str]  # an empty value takes the key away

_GUESSABLE = (TITLE, LINK, DATE, DESCRIPTION, IMAGE)
_ROWS_SEARCHED, _ROWS_COMPARED, _ELEMENTS_TRIED = 500, 6, 60
_NEARLY = 0.8  # an earlier, plainer mend wins if it finds this share of what the best finds


class Repair(NamedTuple):
    old: ConfigDocument
    new: ConfigDocument
    summary: str
    notes: Sequence[str]


def repair(engine: Engine, order: Order, echo: Echo | None = None) -> Outcome[Repair]:
    """Nothing is written, neither the config nor the state."""
    return perform(engine, order._replace(read_only=True), _repair, echo)


def _repair(job: Job) -> Repair:
    recipe = job.recipe
    if not recipe.file or recipe.settings.watch or not (ITEM in recipe.rules or recipe.groups):
        raise ConfigError('only a config with an item rule can be repaired; try "feedscrape check"')
    source, page = open_first_page(job)
    return _Search(job, page, any_listing(job, source)).repair(job.order.document or ConfigDocument.read(recipe.file))


class _Search:
    """Tries changes from the least to the greatest, judging each by the values that it brings back."""

    def __init__(self, job: Job, page: ParsedPage, last: Listing | None) -> None:
        self._page, self._recipe, self._run, self._last = page, job.recipe, job.run, last
        self._known = last.samples if last else ()
        titles = [item.get(TITLE, "") for item in self._known]
        found = (detect(page, job.recipe, job.run, examples, within=page.root) for examples in (titles, ()))
        self._detected = next(filter(None, found), {})
        self._changes: Changes = {}
        self._notes: list[str] = []

    def repair(self, document: ConfigDocument) -> Repair:
        self._mend_items()
        if not self._rows():
            raise no_list(self._page, self._recipe, self._run)
        places = [self._recipe.places[place] for place, rule in self._recipe.rules.items() if rule.steps]
        # The link comes first, as it pairs rows with items. A value comes before the templates that use it.
        for place in sorted(places, key=lambda place: (place.id != LINK, len(self._recipe.names.needs(place.id)))):
            if place.id in self._recipe.value_names and place.id not in self._recipe.late:
                self._mend_field(place)
        return Repair(document, document.edited(self._changes), self._summary(), self._notes)

    def _summary(self) -> str:
        rows = self._rows()
        if not self._changes:
            return f"nothing to change; it finds {counted(len(rows), 'item')}"
        found, pairs = f"the mended config finds {counted(len(rows), 'item')}", self._paired(rows)
        if not pairs:
            return f"none of the remembered items is on the page, so the list was chosen by detection; {found}"
        return f"{found}; the {len(pairs)} seen before keep their IDs"

    def _mend_items(self) -> None:
        options = list(self._item_options())
        merits = [(len(self._paired(rows := self._rows(option))), bool(rows)) for option in options]
        most, _ = max(merits)
        good = (
            option
            for option, (count, has_rows) in zip(options, merits, strict=True)
            if has_rows and count >= _NEARLY * most
        )
        self._changes = next(good, {})
        self._add_stray_rows()

    def _add_stray_rows(self) -> None:
        """Those in a new template, beside the old ones."""
        extraction, root = self._extraction(), self._page.root
        entry = self._recipe.entries.get("Item selector")
        selector = self._changes.get("Item selector", entry.value if entry else "")
        strays = stray_rows(extraction) if extraction and self._last and self._last.decay else []
        if strays and selector and isinstance(root, HTML):
            self._changes["Item selector"] = f"{selector}, {item_selector(root.node, strays)}"

    def _item_options(self) -> Iterator[Changes]:
        no_snip = self._removed(SNIP, STEPS)
        cutting = {k: v for k, v in self._detected.items() if k.removeprefix(f"{ITEM} ") in (*STEPS, "spans siblings")}
        new_items = self._removed(ITEM, STEPS) | cutting if cutting else {}
        options = [{}, no_snip, new_items, no_snip | new_items]
        yield from options
        if len(self._recipe.groups) == 1:
            for selector in self._container_selectors(cutting.get("Item selector", "")):
                yield from (each | self._removed("Group", STEPS) | {"Group selector": selector} for each in options)

    def _container_selectors(self, selector: str) -> Iterator[str]:
        """What may be the new group: the items' ancestors, from the nearest that holds more than its list."""
        found = Fallbacks(selector)(self._page.root, self._run) if selector else ()
        for item in found[:1]:
            for node in islice(ancestors(item.node), 5) if isinstance(item, HTML) else ():
                if node.tag not in ("ul", "ol", "tbody", "dl"):
                    yield simple_selectors(node)[0][1]

    def _mend_field(self, place: Place) -> None:
        mended = next((option for option in self._field_options(place) if self._works(option, place.id)), None)
        if mended is not None:
            self._changes |= mended
        elif place.id == ID:
            raise PageError("the old IDs are nowhere in the new rows; mend this rule by hand, or remove it", key=ID)
        elif any(row.value(place.id) for row in self._rows()) and place.id not in (TITLE, LINK):
            self._notes.append(f'"{place.label}" still matches, but gives other values than it did')
        elif place.id in _GUESSABLE:
            self._changes |= self._removed(place.id, STEPS)
            self._notes.append(f'"{place.label}" is now guessed')
        else:
            self._notes.append(f'"{place.label}" matches nothing, and needs mending by hand')

    def _field_options(self, place: Place) -> Iterator[Changes]:
        yield {}
        removals = [self._removed(place.id, STEPS[:count]) for count in (3, 4, len(STEPS))]
        removals = [removal for index, removal in enumerate(removals) if removal not in removals[:index]]
        detected = {key: value for key, value in self._detected.items() if key.startswith(f"{place.id} ")}
        replacements = [detected] if detected else []
        replacements += ({f"{place.id} selector": selector} for selector in self._selectors_to_try(place))
        yield from (removal | replacement for removal in removals for replacement in replacements)

    def _selectors_to_try(self, place: Place) -> list[str]:
        """For each element of one known row, the innermost first."""
        row, item = next((pair for pair in self._paired(self._rows()) if pair[1].get(place.id)), (None, {}))
        holder, extraction = row.row if row else None, self._extraction()
        if holder and extraction and place.level:
            path = holder.path[: place.level]
            holder = next(group for group in extraction.rows.groups if group.path == path)
        if holder is None or not isinstance(holder.fragment, HTML):
            return []
        scope = holder.fragment.node
        selectors: list[str] = []
        for node in sorted(scope.css("*")[:_ELEMENTS_TRIED], key=lambda node: len(node.html or "")):
            named = (name for name, value in node.attributes.items() if value and value in item[place.id])
            suffixes = ["", *(f"::attr({name})" for name in named if name != "href")]
            selectors += (name + suffix for name in field_selectors(scope, node)[:3] for suffix in suffixes)
        cells = range(1, len(scope.css("td")) + 1) if scope.tag == "tr" else ()
        return list(dict.fromkeys([*selectors, *(f"td:nth-child({number})" for number in cells)]))

    def _works(self, option: Changes, place: str) -> bool:
        """Whether the place gives the values that it gave before or, with nothing to compare, any values."""
        rows = self._rows(option)
        with suppress(FeedscrapeError):
            pairs = [(row, item[place]) for row, item in self._paired(rows) if item.get(place)][:_ROWS_COMPARED]
            agreeing = sum(self._is_same(place, row, old) for row, old in pairs)
            return 2 * agreeing > len(pairs) if pairs else any(row.value(place) for row in rows)
        return False

    def _extraction(self, more: Mapping[str, str] = {}) -> Extraction | None:
        with suppress(FeedscrapeError):
            return extract(self._page, self._recipe.extended({**self._changes, **more}), self._run)
        return None

    def _rows(self, more: Mapping[str, str] = {}) -> Sequence[Draft]:
        extraction = self._extraction(more)
        return extraction.matched if extraction else ()

    def _paired(self, rows: Sequence[Draft]) -> list[tuple[Draft, Sample]]:
        """Each known item with the row that shows it, found by its link or else by its title."""
        by_link = {canonical(item[LINK]): item for item in self._known if item.get(LINK)}
        by_length = sorted((item for item in self._known if item.get(TITLE)), key=lambda item: -len(item[TITLE]))
        pairs: dict[int, tuple[Draft, Sample]] = {}
        for row in rows[:_ROWS_SEARCHED]:
            item = by_link.get(canonical(row.link)) if len(by_link) == len(self._known) else None
            text = "" if item else fold(row.row.fragment.text)
            if item := item or next((item for item in by_length if item[TITLE] in text), None):
                pairs.setdefault(id(item), (row, item))
        return list(pairs.values())

    def _removed(self, place: str, steps: Sequence[str]) -> Changes:
        return {key: "" for step in steps if (key := f"{place} {step}") in self._recipe.entries}

    def _is_same(self, place: str, row: Draft, old: str) -> bool:
        if place == LINK:
            return canonical(row.link) == canonical(old)
        if place != DATE:
            return comparable(row, place) == old
        dates = self._page.dates  # a redesign may write dates another way
        new_date, old_date = dates.read(row.date), dates.read(old)
        if not (new_date and old_date) or new_date.floats or old_date.floats:
            return bool(new_date)
        new_moment, old_moment = (dates.resolve(date, self._run.now) for date in (new_date, old_date))
        return not new_moment or not old_moment or abs(new_moment - old_moment).days < 2
