"""CSS selectors, with `::text`, `::attr()`, a leading `>` or `+`, and `:contains()`, which lexbor lacks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from feedscrape.documents.fragment import Fragment, Text
from feedscrape.documents.html import HTML, Element, Markup, Siblings, next_element, node_of, parse_piece
from feedscrape.documents.xml import XmlElement, XmlSource
from feedscrape.errors import ConfigError
from feedscrape.run import Run
from feedscrape.text import fold

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

    from feedscrape.steps.xpath import XPath

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKEN = rf"""\\.|{_STRING}|:contains\(\s*({_STRING}|[^()"']*?)\s*\)|::text|::attr\(([^()]*)\)|:scope|."""
_SCOPE = "data-feedscrape-scope"


class Selector:
    def __init__(self, query: str) -> None:
        self.query = query
        self._suffix: str | None = None  # an attribute's name, or "" for the text
        self._marks: dict[str, str] = {}  # a temporary attribute for each text to look for
        self._standard = self._lexbor = query
        if re.search(r"::|:contains|:scope|(?:^|,)\s*[>+]", query):
            self._rewrite()
        self._scoped, self._is_list = _SCOPE in self._lexbor, "," in self._lexbor
        self._validate()

    def __call__(self, fragment: Fragment, run: Run) -> Sequence[Fragment]:
        if isinstance(fragment, HTML):
            nodes = self.nodes(fragment.node)
        elif isinstance(fragment, XmlSource) or (isinstance(fragment, XmlElement) and _has_structure(fragment)):
            return self.as_xpath(fragment, run)
        else:
            nodes = self.nodes(node_of(fragment))
        if not nodes and self._scoped and isinstance(fragment, Siblings):
            nodes = self.nodes(fragment.first)
        return list(map(Element, nodes)) if self._suffix is None else self.values(nodes)

    def values(self, nodes: list[Node]) -> list[Fragment]:
        if name := self._suffix:
            return [Text(found[name] or "") for node in nodes if name in (found := node.attributes)]
        elements: list[Fragment] = [Element(node) for node in nodes]
        return (
            elements if name is None else [Text(fold(e.text) or n.text()) for e, n in zip(elements, nodes, strict=True)]
        )

    def nodes(self, scope: Node) -> list[Node]:
        """The matches under `scope`, or else `scope` itself if it matches."""
        nodes = self._with_marks(scope) if self._scoped or self._marks else scope.css(self._lexbor)
        if len(nodes) < 2:
            return nodes
        if self._is_list:
            nodes = list({node.mem_id: node for node in nodes}.values())
        return nodes[1:] or nodes if nodes[0].mem_id == scope.mem_id else nodes

    def _with_marks(self, scope: Node) -> list[Node]:
        marked = [(scope, _SCOPE)]
        for mark, text in self._marks.items():
            holders = [scope]
            while holders:
                if text in " ".join((node := holders.pop()).text().split()):
                    marked.append((node, mark))
                    holders.extend(child for child in node.iter() if child.is_element_node)
        for node, mark in marked:
            node.attrs[mark] = ""
        try:
            beside = next_element(scope) if f"{_SCOPE}] +" in self._lexbor else None
            return scope.css(self._lexbor) + (beside.css(self._lexbor) if beside else [])
        finally:
            for node, mark in marked:
                del node.attrs[mark]

    def _rewrite(self) -> None:
        """Make one selector for lexbor, and one for XML that differs only in keeping `:contains()`."""
        self._lexbor = self._standard = ""
        depth, at_start, suffixes = 0, True, set()
        for token in re.finditer(_TOKEN, self.query):
            lexbor = standard = text = token[0]
            if text == "::text" or token[2] is not None:
                suffixes.add((token[2] or "").strip(" \"'").lower())
                if not re.match(r"\s*(?:,|$)", self.query[token.end() :]) or len(suffixes) > 1:
                    raise ConfigError(f'"{self.query}" may have one ::text or ::attr(name), at its end')
                lexbor = standard = ":scope" if at_start else ""
            elif token[1] is not None:
                mark = f"data-feedscrape-text{len(self._marks)}"
                quoted = token[1][:1] in ("'", '"')
                self._marks[mark] = fold(re.sub(r"\\(.)", r"\1", token[1][1:-1] if quoted else token[1]))
                lexbor = f"[{mark}]"
            elif text in ">+" and at_start:
                lexbor = standard = f":scope {text}"
            depth += (text == "(") - (text == ")")
            at_start = (text == "," and not depth) or (at_start and text.isspace())
            self._lexbor += lexbor.replace(":scope", f"[{_SCOPE}]") if lexbor.startswith(":scope") else lexbor
            self._standard += standard
        self._suffix = next(iter(suffixes), None)

    def _validate(self) -> None:
        from selectolax.lexbor import SelectolaxError

        try:
            parse_piece("").css(self._lexbor)
        except (SelectolaxError, UnicodeError):
            advice = "write it as an xpath rule" if self.query.startswith(("/", "./", "(")) else _advice(self.query)
            raise ConfigError(f'"{self.query}" is not a valid CSS selector; {advice}') from None

    @cached_property
    def as_xpath(self) -> XPath:
        """For XML, where names keep their case and lexbor cannot go."""
        from cssselect import GenericTranslator, SelectorError

        from feedscrape.steps.xpath import XPath

        try:
            under, itself = (
                GenericTranslator().css_to_xpath(self._standard, prefix=axis)
                for axis in ("descendant-or-self::" if self._scoped else "descendant::", "self::")
            )
        except SelectorError as error:
            raise ConfigError(f'"{self.query}" cannot be used on XML: {error}') from None
        spelled = re.search(r"::attr\(\W*([\w:.-]+)", self.query)
        suffix = f"/@{spelled[1]}" if spelled else ""
        return XPath(f"({under}){suffix}", otherwise=f"({itself}){suffix}", as_text=self._suffix == "")


def _has_structure(xml: XmlElement) -> bool:
    """False for an element that only wraps escaped HTML, which is then what a selector searches."""
    return bool(len(xml.element)) or "<" not in xml.text


def _advice(query: str) -> str:
    if re.search("[“”‘’]", query):
        return "it has curly quotes; type straight ones"
    if query[0] in "\"'" or re.search(r"\s[;#]\s", query):
        return "a value takes no quotes around it and no comment after it"
    return r"check its brackets and quotes, and write a colon in a class name as \:"


class Fallbacks:
    """A selector on each line; the first that matches counts."""

    def __init__(self, lines: str) -> None:
        joined = re.sub(r",\s*\n", ", ", lines)
        self.selectors = [Selector(line.strip()) for line in joined.splitlines() if line.strip()]

    def __call__(self, fragment: Fragment, run: Run) -> Sequence[Fragment]:
        for selector in self.selectors:
            if found := selector(fragment, run):
                return found
        return ()


def without(fragment: Fragment, wanted: Selector, unwanted: Selector) -> list[Fragment]:
    """The wanted matches, taken from a copy of the fragment with the unwanted ones cut out."""
    root = Markup(fragment.source, whole=isinstance(fragment, Markup) and fragment.whole).node
    matches = wanted.nodes(root)
    for node in unwanted.nodes(root):
        if node.mem_id != root.mem_id:
            node.decompose(recursive=False)
    remaining = {node.mem_id for node in root.css("*")}
    return wanted.values([node for node in matches if node.mem_id in remaining])
