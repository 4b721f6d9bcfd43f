"""HTML with each tag and text on its own line. lexbor's own version puts quotes around text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedscrape.text import escape

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_KEPT_WHOLE = ("pre", "textarea", "script", "style", "template")
_DEEPEST_INDENT = 60


def indented(root: Node) -> str:
    lines = []
    stack: list[tuple[Node | str, int]] = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        if isinstance(node, str):
            line = node
        elif node.is_text_node:
            line = escape(" ".join((node.text_content or "").split()), quotes=False)
        elif node.first_child is None or node.tag in _KEPT_WHOLE:
            line = node.html or ""
        else:
            attributes = "".join(f' {name}="{escape(value or "")}"' for name, value in node.attributes.items())
            line = f"<{node.tag}{attributes}>"
            stack.append((f"</{node.tag}>", depth))
            stack += ((child, depth + 1) for child in reversed(list(node.iter(include_text=True))))
        if line:
            lines.append("  " * min(depth, _DEEPEST_INDENT) + line)
    return "\n".join(lines)
