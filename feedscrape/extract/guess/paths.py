"""Where in its row an element is, in a form that finds the same place in other rows."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from feedscrape.documents.html import previous_element

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node


class Step(NamedTuple):
    """A child, by its position among those of the same tag and name."""

    tag: str | None
    name: str
    position: int


Path = tuple[Step, ...]


def path_to(node: "Node", row: "Node") -> Path | None:
    """None for a node that is not in the row."""
    steps = []
    while node.mem_id != row.mem_id:
        if (parent := node.parent) is None:
            return None
        tag, name, position = node.tag, _name(node), 0
        for child in parent.iter():
            if child.mem_id == node.mem_id:
                break
            position += child.tag == tag and _name(child) == name
        steps.append(Step(tag, name, position))
        node = parent
    return tuple(reversed(steps))


def follow(path: Path, row: "Node") -> "Node | None":
    """Links that stand side by side come and go, so a position among them leads nowhere."""
    node = row
    for tag, name, position in path:
        alike = [child for child in node.iter() if child.tag == tag and _name(child) == name]
        if position >= len(alike) or (tag == "a" and (len(alike) > 1 or _is_after_link(alike[0]))):
            return None
        node = alike[position]
    return node


def find(path: Path, row: "Node") -> "Node | None":
    """Also where a row wraps the element differently, if it has a name to be known by."""
    node = follow(path, row)
    if node is None and path[-1].name and not path[-1].position:
        tag, name, _ = path[-1]
        return next((each for each in row.traverse() if each.tag == tag and _name(each) == name), None)
    return node


def _is_after_link(node: "Node") -> bool:
    before = previous_element(node)
    link = before.css_first("a[href]") if before else None
    return bool(link and link.text(strip=True))


def _name(node: "Node") -> str:
    classes = node.attributes.get("class")
    return _first_class(classes) if classes else ""


@lru_cache(maxsize=1024)
def _first_class(classes: str) -> str:
    """Later classes and numbers mostly tell of one row: `post-17 sticky`."""
    return re.sub(r"\d+", "", classes.strip().partition(" ")[0])
