"""The evidence that a row is a remembered item. The weights of its signs are added, and above 0 it is."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from feedscrape.identity.addresses import canonical
from feedscrape.identity.editions import is_another_edition
from feedscrape.identity.likeness import TEXT_SHARE, Likeness, compare, is_renumbered, is_successor
from feedscrape.identity.links import is_file, is_permalink
from feedscrape.identity.lookup import Key
from feedscrape.identity.traits import Traits, Words, dates_differ


class Sign(NamedTuple):
    weight: int
    reason: str


SAME_GUID = Sign(30, "the same ID in its source")
MOVED_GUID = Sign(-6, "another link as its ID in its source")
OTHER_GUID = Sign(-10, "another ID in its source")
OTHER_SOURCE = Sign(-30, "another source")

PERMALINK = Sign(10, "the same link")  # /news/1003
SAME_NAME_IN_LINK = Sign(10, "the same link but for what changed in all links")
NUMBERED_LINK = Sign(6, "the same link")  # /news/3, which may be an item or a slot
PLAIN_LINK = Sign(4, "the same link")  # /menu
KINDRED_LINK = Sign(2, "a link with the same name in it")
REFILED_LINK = Sign(1, "a link with the same name in another folder")
REUSABLE_LINK = Sign(0, "a link that is shared, or may be used again")  # /menu.pdf
OTHER_LINK = Sign(-1, "a new link")
RECODED_LINK = Sign(-6, "a link with another code in it")
NEXT_LINK = Sign(-8, "a link with a later number")
LINK_AFTER_ABSENCE = Sign(-8, "a new link after an absence")

SAME_WORDS = Sign(6, "the same title and text")
SAME_VERSION = Sign(7, "the same version number")
SAME_TITLE = Sign(3, "the same title")
CORRECTED_TITLE = Sign(1, "the title, corrected or added to")
ALL_THAT_IS_KNOWN = Sign(1, "the link and title, which are all that is remembered")
COMMON_WORDS = Sign(0, "words that others share")
EDITED_TITLE = Sign(-1, "an edited title")
OTHER_TITLE = Sign(-3, "a new title")
RENUMBERED_TITLE = Sign(-7, "a title with another number")
OTHER_EDITION = Sign(-16, "another chapter, episode or version")

SAME_TEXT = Sign(3, "the same text")
EDITED_TEXT = Sign(1, "edited text")
OTHER_DETAIL = Sign(-2, "another count, price or status")
OTHER_TEXT = Sign(-3, "new text")
OTHER_SOLE_TEXT = Sign(-5, "new text, and no link to tell by")
OTHER_READING = Sign(-8, "another figure in the only row")

SAME_STAMP = Sign(5, "the same minute")
SAME_DATE = Sign(1, "the same date")
OTHER_DATE = Sign(-6, "another date")

SAME_PLACE = Sign(2, "the same place in the list")
ABSENCE = Sign(-2, "an absence")

TELLING_WORDS = 4  # fewer, such as "Read more", say little of their row
_SHORTEST_STORY = 60  # in bytes; a shorter text may be a byline or a venue, which the next item has too
_VERSION = r"(?:version|release|v)? ?v?\d{1,3} \d+(?: \d{1,3})*"


class Context(NamedTuple):
    """What else is on the page and in memory.

    `common` holds the links, titles and so on that more than one row or item has, and `slots` the links that items
    have moved away from. `links_moved` says that most known items have new links, and `names_held` that those kept
    their serial numbers or slugs. `guids_moved` says that most have new IDs in their source.
    """

    common: Container[Key]
    is_lone_row: bool = False
    slots: frozenset[str] = frozenset()
    links_moved: bool = False
    names_held: bool = False
    guids_moved: bool = False

    def is_shared(self, link: str) -> bool:
        return link in self.slots or ("link", link) in self.common


def signs(row: Traits, old: Traits, context: Context, *, was_absent: bool, is_in_place: bool) -> list[Sign]:
    found = [_guid_sign(row, old, context), *_word_signs(row, old, context)]
    if row.link and row.link == old.link:
        found.append(_same_link_sign(row, old, context, was_absent=was_absent))
        if old.is_textless and row.headline == old.headline:
            found.append(ALL_THAT_IS_KNOWN)
    elif row.link and old.link:
        found.append(_new_link_sign(row, old, context, was_absent=was_absent))
    if row.span and old.span:
        found.append(_date_sign(row, old, context))
    if is_in_place and not was_absent and _may_be_an_edit(row, found):
        found.append(SAME_PLACE)
    if was_absent and PERMALINK not in found:
        found.append(ABSENCE)
    return [sign for sign in dict.fromkeys(found) if sign]


def _may_be_an_edit(row: Traits, found: Container[Sign | None]) -> bool:
    """It must keep something of its own, and not look like the next edition, which may take the last one's place."""
    if OTHER_DATE in found or RENUMBERED_TITLE in found or REUSABLE_LINK in found or is_file(row.link):
        return False
    has_same_story = SAME_TEXT in found and len(row.teaser.encode()) >= _SHORTEST_STORY
    return has_same_story or any(sign in found for sign in (SAME_WORDS, SAME_TITLE, KINDRED_LINK, REFILED_LINK))


def _date_sign(row: Traits, old: Traits, context: Context) -> Sign:
    if dates_differ(row, old) and not _is_stale(row, old, context):
        return OTHER_DATE
    if row.stamp and row.stamp == old.stamp and not context.is_lone_row and ("stamp", row.stamp) not in context.common:
        return SAME_STAMP
    return SAME_DATE


def _is_stale(row: Traits, old: Traits, context: Context) -> bool:
    """A page that is not rebuilt says "2 hours ago" for ever, but so does each row of a log in its turn."""
    is_in_log = ("title", row.title) in context.common and (not row.link or context.is_shared(row.link))
    return row.date_text == old.date_text and row.all_words == old.all_words and not is_in_log


def _guid_sign(row: Traits, old: Traits, context: Context) -> Sign | None:
    if row.source != old.source:
        return None if row.link and row.link == old.link else OTHER_SOURCE
    if not (row.guid and old.guid) or context.guids_moved:
        return None
    if row.guid != old.guid:
        are_only_links = canonical(row.guid) == row.link and canonical(old.guid) == old.link
        return MOVED_GUID if are_only_links else OTHER_GUID
    return None if ("guid", row.source, row.guid) in context.common else SAME_GUID


def _same_link_sign(row: Traits, old: Traits, context: Context, *, was_absent: bool) -> Sign:
    if context.is_shared(row.link):
        return REUSABLE_LINK
    if is_permalink(row.link):
        return PERMALINK if row.names else NUMBERED_LINK
    # A page's only row has no other way to bring news than new words at its old address.
    is_bulletin = context.is_lone_row and _is_telling(row.text or row.title, old.text or old.title)
    return REUSABLE_LINK if is_file(row.link) or was_absent or is_bulletin else PLAIN_LINK


def _new_link_sign(row: Traits, old: Traits, context: Context, *, was_absent: bool) -> Sign | None:
    names = shared_names(row, old, context)
    if context.links_moved and not context.names_held:
        return None
    if context.links_moved and names:
        return SAME_NAME_IN_LINK
    kindred = KINDRED_LINK if row.folder == old.folder else REFILED_LINK
    if any(name.isalnum() or name == row.path for name in names):
        return kindred
    if is_successor(row.link, old.link):
        return NEXT_LINK
    if was_absent and not names:
        return LINK_AFTER_ABSENCE
    if is_renumbered(row.link, old.link):  # a signature, if the slug is all that names it; else a new upload or post
        is_signed_anew = names and not (was_absent or context.is_lone_row or is_file(row.link))
        return OTHER_LINK if is_signed_anew else RECODED_LINK
    return kindred if names else OTHER_LINK


def shared_names(row: Traits, old: Traits, context: Context) -> set[str]:
    """The parts of their links that these two alone have."""
    names = {name for name in row.names & old.names if ("name", name) not in context.common}
    # A lone row cannot show that its path is its own, and not that of `/view?id=7`.
    is_proven = not context.is_lone_row or (is_file(row.link) and not is_successor(row.link, old.link))
    if row.path == old.path and ("path", row.path) not in context.common and is_proven:
        names.add(row.path)
    return names


def _word_signs(row: Traits, old: Traits, context: Context) -> Iterator[Sign | None]:
    if row.counts != old.counts and row.counts and old.counts and not row.link:
        yield OTHER_READING if context.is_lone_row else OTHER_DETAIL
    if row.title == old.title and row.text == old.text and row.text:
        yield COMMON_WORDS if ("words", row.title, row.text) in context.common else SAME_WORDS
    elif row.text and row.all_words == old.all_words:  # the title's rule has changed
        yield SAME_WORDS
    else:
        yield _title_sign(row, old, context) if row.title and old.title else None
        yield _text_sign(row, old, context) if row.text and old.text else None


def _title_sign(row: Traits, old: Traits, context: Context) -> Sign:
    is_common = ("title", row.title) in context.common or ("title", old.title) in context.common
    likeness = compare(row.title, old.title)
    if likeness is Likeness.SAME and is_common:
        return COMMON_WORDS
    if likeness is Likeness.SAME:
        return SAME_VERSION if re.fullmatch(_VERSION, " ".join(row.title)) else SAME_TITLE
    if is_another_edition(row.headline, old.headline):
        return OTHER_EDITION
    if likeness is Likeness.RENUMBERED:
        return RENUMBERED_TITLE
    # A better guess or rule takes another part of the row for its title.
    if likeness is Likeness.CORRECTED or (row.link == old.link and not old.text and _holds(row.text, old.title)):
        return EDITED_TITLE if is_common else CORRECTED_TITLE
    return EDITED_TITLE if likeness is Likeness.EDITED else OTHER_TITLE


def _text_sign(row: Traits, old: Traits, context: Context) -> Sign | None:
    likeness = compare(row.text, old.text, TEXT_SHARE)
    is_telling = _is_telling(row.text, old.text)
    has_own_link = row.link and not context.is_shared(row.link)
    if not has_own_link and likeness not in (Likeness.SAME, Likeness.CORRECTED):
        has_own_title = not context.is_lone_row and ("title", row.title) not in context.common
        if has_own_title and _is_telling(row.title) and (not is_telling or likeness is Likeness.RENUMBERED):
            return OTHER_DETAIL
        # Under a heading such as "Notice", a few other words are all that a new item has.
        if likeness is not Likeness.EDITED or not has_own_title:
            return OTHER_SOLE_TEXT
    if not is_telling:
        return None
    if likeness is Likeness.OTHER:
        return OTHER_TEXT
    if ("text", row.text) in context.common or ("text", old.text) in context.common:
        return None
    if context.is_lone_row and row.link != old.link and row.title != old.title:  # it may always say that
        return None
    return SAME_TEXT if likeness is Likeness.SAME else EDITED_TEXT


def _is_telling(*texts: Words) -> bool:
    return all(len(text) >= TELLING_WORDS for text in texts)


def _holds(text: Words, part: Words) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(text)} "
