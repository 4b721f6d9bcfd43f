"""The places that rules apply to. A rule's key is a place and then a step."""

from typing import Literal, NamedTuple

from feedscrape.text import squash

STEPS = ("selector", "xpath", "jq", "pattern", "filter", "template")

Kind = Literal["nodes", "text", "html", "link", "image", "date", "enclosure"]
Scope = Literal["page", "group", "item"]


class Place(NamedTuple):
    """`name` is what placeholders and records call the value. `many` places keep every match."""

    label: str
    kind: Kind
    scope: Scope
    name: str = ""
    many: bool = False
    is_custom: bool = False
    level: int = 0

    @property
    def id(self) -> str:
        """The label, with a user's field name in the form that is compared."""
        if not self.is_custom:
            return self.label
        return self.label.removesuffix(self.name) + squash(self.name)


SNIP, ITEM, ITEM_END, NEXT_PAGE, FOLLOW = "Snip", "Item", "Item end", "Next page", "Follow link"
TITLE, DESCRIPTION, LINK, ID = "Item title", "Item description", "Item link", "Item ID"
DATE, END_DATE, LOCATION, AUTHOR = "Item date", "Item end date", "Item location", "Item author"
IMAGE, KEY, CATEGORIES, ENCLOSURE = "Item image", "Item key", "Item categories", "Item enclosure"
DURATION, FOLLOW_2 = "Item duration", "Follow link 2"
FEED_TITLE, FEED_DESCRIPTION, FEED_HOME = "Feed title", "Feed description", "Feed home URL"
FEED_IMAGE, FEED_LANGUAGE, FEED_AUTHOR = "Feed image URL", "Feed language", "Feed author"

PLACES = {
    place.label: place
    for place in (
        Place(FEED_TITLE, "text", "page"),
        Place(FEED_DESCRIPTION, "text", "page"),
        Place(FEED_HOME, "link", "page"),
        Place(FEED_IMAGE, "image", "page"),
        Place(FEED_LANGUAGE, "text", "page"),
        Place(FEED_AUTHOR, "text", "page"),
        Place(NEXT_PAGE, "link", "page"),
        Place(SNIP, "nodes", "page"),
        Place(ITEM, "nodes", "page", many=True),
        Place(ITEM_END, "nodes", "page"),
        Place(TITLE, "text", "item", "title"),
        Place(LINK, "link", "item", "link"),
        Place(DESCRIPTION, "html", "item", "description"),
        Place(ID, "text", "item", "id"),
        Place(DATE, "date", "item", "date"),
        Place(END_DATE, "date", "item", "end date"),
        Place(LOCATION, "text", "item", "location"),
        Place(AUTHOR, "text", "item", "author"),
        Place(IMAGE, "image", "item", "image"),
        Place(KEY, "text", "item", "key"),
        Place(CATEGORIES, "text", "item", "categories", many=True),
        Place(ENCLOSURE, "enclosure", "item", "enclosure", many=True),
        Place(DURATION, "text", "item", "duration"),
        Place(FOLLOW, "link", "item"),
        Place(FOLLOW_2, "link", "item"),
    )
}
ALIASES = {"Item content": DESCRIPTION}
LINKABLE = (TITLE, DESCRIPTION, DATE, END_DATE, LOCATION, AUTHOR, IMAGE, CATEGORIES, ENCLOSURE, DURATION)

# A row also holds values that are no place's. Their names start with one of these.
MARKUP, PARAMETER, CAPTURE, COLUMN = "markup of ", "parameter ", "capture ", "column "
STANDING = "standing text of "  # what a comparison reads: a field less what is struck out


def place_of(name: str) -> str:
    """The ID of the place whose rule gives a value."""
    return name.removeprefix(MARKUP).removeprefix(STANDING)


def group(level: int) -> Place:
    return Place("Group" if level == 1 else f"Group {level}", "nodes", "page", many=True, level=level)


def group_key(level: int) -> Place:
    return Place(f"{group(level).label} key", "text", "group", level=level)


def field(name: str, level: int = 0) -> Place:
    label = f"{group(level).label} field {name}" if level else f"Field {name}"
    return Place(label, "text", "group" if level else "item", name, many=True, is_custom=True, level=level)
