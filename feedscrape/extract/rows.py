"""Cuts a page into rows: the snip, its groups, and their items."""

from collections.abc import Sequence
from typing import NamedTuple

from feedscrape.config.places import ITEM, ITEM_END, SNIP
from feedscrape.config.recipe import Recipe
from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import HEADINGS, Element, Siblings, ancestors, previous_element
from feedscrape.documents.json import Json
from feedscrape.drafts import Row
from feedscrape.extract.fields import FieldReader, no_values
from feedscrape.extract.page import ParsedPage
from feedscrape.run import Run
from feedscrape.steps.rule import Rule

Miss = tuple[Rule, Fragment]  # a rule that matched nothing, and what it was tried on


class Rows(NamedTuple):
    """`is_sole` marks the one item of a config with no item rule, which stands for the page."""

    items: Sequence[Row] = ()
    groups: Sequence[Row] = ()
    miss: Miss | None = None
    is_sole: bool = False


def cut_rows(page: ParsedPage, recipe: Recipe, run: Run, reader: FieldReader) -> Rows:
    rules, root = recipe.rules, page.root
    if page.source and ITEM not in rules and not recipe.groups:
        return Rows([Row(entry.fragment, (), entry.values, entry.extensions) for entry in page.source.entries])
    if page.source and page.type == "csv" and ITEM in rules and "jq" in rules[ITEM].steps:
        root = Json("[" + ",".join(entry.fragment.source for entry in page.source.entries) + "]")
    if SNIP not in rules:
        return _rows_in(root, recipe, run, reader)
    rows = Rows(miss=(rules[SNIP], root))
    for snip in _matches(SNIP, root, recipe, run, reader):
        rows = _rows_in(snip, recipe, run, reader)
        # Scripts seldom have names, so among them the snip is the first that holds items.
        if rows.items or not (isinstance(snip, Element) and snip.node.tag == "script"):
            break
    return rows


def _rows_in(scope: Fragment, recipe: Recipe, run: Run, reader: FieldReader) -> Rows:
    if ITEM not in recipe.rules and not recipe.groups:
        if recipe.has_item_fields:
            return Rows([Row(scope)], is_sole=True)
        if not (SNIP in recipe.rules or recipe.settings.page_filter or recipe.settings.source_type):
            from feedscrape.documents.lines import check_is_list

            check_is_list(scope.text)
        return Rows([Row(Text(line)) for line in scope.text.splitlines()])
    containers, miss = [Row(scope)], None
    groups: list[Row] = []
    for place in (*(group.id for group in recipe.groups), ITEM):
        if place not in recipe.rules:  # each innermost group is an item
            break
        inner: list[Row] = []
        for container in containers:
            found = _matches(place, container.fragment, recipe, run, reader)
            if not found:
                miss = recipe.rules[place], container.fragment
            if place != ITEM:
                inner += (Row(each, (*container.path, index)) for index, each in enumerate(found))
            elif recipe.settings.spans_siblings or ITEM_END in recipe.rules:
                inner += (Row(each, container.path) for each in _spanning(found, recipe.rules.get(ITEM_END), run))
            else:
                inner += (Row(each, container.path) for each in found)
        containers = inner
        if place != ITEM:
            groups += inner
    return Rows(containers, groups, miss)


def _matches(place: str, scope: Fragment, recipe: Recipe, run: Run, reader: FieldReader) -> Sequence[Fragment]:
    rule = recipe.rules[place]
    found = rule.matches(scope, run)
    if rule.template:
        found = reader.filled(recipe.places[place], rule, found, no_values)
    is_filtered = "filter" in rule.steps or "jq" in rule.steps
    matches = [each for each in found if each.source] if is_filtered else list(found)
    if place != SNIP and len(matches) == 1 and isinstance(matches[0], Json):  # `.posts` means `.posts[]`
        return matches[0].members()
    return matches


def _spanning(starts: Sequence[Fragment], end: Rule | None, run: Run) -> Sequence[Fragment]:
    """Each item runs up to the next one, to `Item end`, or to a heading that outranks its own."""
    if any(start.found_by for start in starts):
        return _spanning_text(starts)
    nodes = [start.node for start in starts if isinstance(start, Element)]
    stops = {each.mem_id for node in nodes for each in (node, *ancestors(node))}
    spans: list[Fragment] = []
    for node in nodes:
        span, following = [node], node.next
        while following is not None and following.mem_id not in stops:
            outranks = node.tag in HEADINGS and following.tag in HEADINGS and following.tag < node.tag
            if outranks or (end and following.is_element_node and _is_end(Element(following), end, run)):
                break
            span.append(following)
            following = following.next
        spans.append(Siblings(span))
    return spans or starts


def _spanning_text(starts: Sequence[Fragment]) -> list[Fragment]:
    found = [start.found_by for start in starts if start.found_by]
    spans = []
    for (match, searched), following in zip(found, [*found[1:], None], strict=True):
        end = following[0].start() if following and following[1] is searched else None
        spans.append(searched.part(match.string[match.start() : end]))
    return spans


def _is_end(sibling: Element, rule: Rule, run: Run) -> bool:
    found = list(rule.matches(sibling, run))
    # A path such as `following-sibling::hr` finds the end from before it, so look for the sibling itself.
    if "xpath" in rule.steps and (before := previous_element(sibling.node)):
        found += rule.matches(Element(before), run)
    return any(
        not isinstance(each, Element) or sibling.node.mem_id in (n.mem_id for n in (each.node, *ancestors(each.node)))
        for each in found
    )
