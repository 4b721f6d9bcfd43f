"""Formulas, each left in one form that a reader can show without the page's scripts and styles."""

from __future__ import annotations

from typing import TYPE_CHECKING

from feedscrape.documents.html import attribute

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

# KaTeX, MathJax and MediaWiki draw a formula, and hide its MathML beside the drawing.
_DRAWN = ".katex, mjx-container, .MathJax, .MathJax_CHTML, .MathJax_SVG, .mwe-math-element"


def mend_formulas(root: Node) -> None:
    for drawing in root.css(_DRAWN):
        if drawing.mem_id != root.mem_id and (formula := drawing.css_first("math")):
            drawing.replace_with(formula)
    for script in root.css('script[type^="math/tex"]'):
        is_display = "mode=display" in attribute(script, "type")
        script.replace_with(rf"\[{script.text()}\]" if is_display else rf"\({script.text()}\)")
