"""The evidence that two rows of one page are one item."""

from feedscrape.identity.editions import is_another_edition
from feedscrape.identity.likeness import Likeness, compare
from feedscrape.identity.links import is_permalink
from feedscrape.identity.traits import Traits, dates_differ

_WHOLE_TEASER_WORDS, _SHORTEST_HEADLINE_WORDS = 6, 3


def reason_for_repeat(row: Traits, first: Traits) -> str:
    """Why two rows with one link, guid or title are one item, or "" if they are not."""
    has_same_link = bool(row.link) and row.link == first.link
    has_same_guid = bool(row.guid) and row.guid == first.guid
    if row.source != first.source:
        return "the same link in another source" if has_same_link and row.title == first.title else ""
    if has_same_guid and has_same_link:
        return "the same ID and link"
    if (row.guid and first.guid and not has_same_guid) or _dates_differ(row, first):
        return ""
    if is_another_edition(row.headline, first.headline):
        return ""
    if has_same_link:
        return _reason_at_one_link(row, first)
    if not row.link and not has_same_guid:
        return "the same words" if (row.text, row.counts) == (first.text, first.counts) else ""
    title, text = compare(row.title, first.title), _compare_texts(row, first)
    if has_same_guid:
        is_retitled = title in (Likeness.CORRECTED, Likeness.EDITED) and _share_a_teaser(row, first)
        return "the same ID and words" if is_retitled or title is text is Likeness.SAME else ""
    is_one_story = title is Likeness.SAME and text is not Likeness.OTHER and is_permalink(row.path)
    return "the same title, and the same link but for a word" if is_one_story else ""


def _reason_at_one_link(row: Traits, first: Traits) -> str:
    title, text = compare(row.title, first.title), _compare_texts(row, first)
    if not is_permalink(row.link):  # a page such as /meetings, which rows that say different things may share
        is_other_text = text is Likeness.OTHER and min(len(row.text), len(first.text)) > 1
        is_told_apart = title is not Likeness.SAME or text is Likeness.RENUMBERED or is_other_text
        return "" if is_told_apart else "the same link and title"
    if title is Likeness.SAME:
        return "the same link and title"
    is_shortened = title is Likeness.CORRECTED and min(len(row.title), len(first.title)) >= _SHORTEST_HEADLINE_WORDS
    is_one_story = _share_a_teaser(row, first) or (is_shortened and text not in (Likeness.OTHER, Likeness.RENUMBERED))
    if is_one_story and title is not Likeness.RENUMBERED:
        return "the same link and story, under another headline"
    return ""


def _compare_texts(row: Traits, first: Traits) -> Likeness | None:
    return compare(row.text, first.text) if row.text and first.text else None


def _share_a_teaser(row: Traits, first: Traits) -> bool:
    return row.text == first.text and len(row.text) >= _WHOLE_TEASER_WORDS


def _dates_differ(row: Traits, first: Traits) -> bool:
    """One page was written at one moment and in one zone, so its dates need less slack than those of two runs."""
    one, other = row.span, first.span
    if not (one and other):
        return False
    if one.is_relative and other.is_relative:
        return one != other
    if one.is_day != other.is_day and not is_permalink(row.link):
        return one.end <= other.start or other.end <= one.start
    return dates_differ(row, first)
