"""Templates: text with placeholders such as {1}, <1>, {title} and {md5:link}."""

import hashlib
import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import quote

from feedscrape.documents.fragment import Fragment
from feedscrape.documents.html import Markup
from feedscrape.documents.json import markup_of
from feedscrape.errors import ConfigError, did_you_mean

_TOKEN = r"\{\{|\}\}|\{(?:(\w+):)?(\w[^{}:;\"\n]*)\}|<(?:(md5):([\w .-]+)|(\d+))>"
_MODIFIERS = ("md5", "url", "html")
# Not hashed, as a drawing may get new element IDs on each visit, and IDs that were made without one must stay.
_EMBEDDED_PICTURE = r'<img(?: [\w-]+="[^"]*")*? src="data:[^"]*"(?: [\w-]+="[^"]*")*>'


class Placeholder(NamedTuple):
    """`name` is as typed until the config binds it to a regex group or to one of a row's values."""

    modifier: str
    name: str
    group: int | None = None


class Template:
    def __init__(self, source: str) -> None:
        self.source = source
        self.parts: list[str | Placeholder] = []
        position = 0
        for token in re.finditer(_TOKEN, source):
            modifier, name = (token[1] or token[3] or "").lower(), token[2] or token[4] or token[5]
            if modifier and modifier not in _MODIFIERS:
                advice = did_you_mean(modifier, _MODIFIERS) or "; write {{ and }} for braces"
                raise ConfigError(f'{token[0]} has the unknown prefix "{modifier}"{advice}')
            self.parts += (
                source[position : token.start()],
                Placeholder(modifier, name.strip()) if name else token[0][0],
            )
            position = token.end()
        self.parts.append(source[position:])
        self.parts = [part for part in self.parts if part]

    @property
    def placeholders(self) -> list[Placeholder]:
        return [part for part in self.parts if isinstance(part, Placeholder)]

    @property
    def sole_placeholder(self) -> Placeholder | None:
        """The placeholder, if the template is that and nothing more."""
        only = self.parts[0] if len(self.parts) == 1 else None
        return only if isinstance(only, Placeholder) and not only.modifier else None

    def bind(self, meaning: Callable[[Placeholder], Placeholder]) -> None:
        self.parts = [meaning(part) if isinstance(part, Placeholder) else part for part in self.parts]

    def render(
        self, value_of: Callable[[Placeholder], Fragment], text_of: Callable[[Fragment], str], *, as_html: bool
    ) -> tuple[str, bool]:
        """The result, and whether it got any value that it asked for."""
        pieces, filled = [], not self.placeholders
        for part in self.parts:
            if isinstance(part, str):
                pieces.append(part)
                continue
            value = value_of(part)
            filled = filled or bool(value.source)
            if part.modifier == "md5":
                is_markup = isinstance(value, Markup) and part.group is None
                hashed = re.sub(_EMBEDDED_PICTURE, "", value.source) if is_markup else text_of(value)
                pieces.append(hashlib.md5(hashed.encode(errors="replace"), usedforsecurity=False).hexdigest())
            elif part.modifier == "url":
                pieces.append(quote(text_of(value), safe="", errors="replace"))
            elif part.modifier == "html":
                pieces.append(markup_of(value))
            elif as_html:
                pieces.append(value.html)
            else:
                pieces.append(text_of(value))
        return "".join(pieces), filled
