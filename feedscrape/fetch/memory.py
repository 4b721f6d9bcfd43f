"""What fetching needs the state to remember between runs."""

from typing import NamedTuple, Protocol

from feedscrape.model import Page


class StoredPage(NamedTuple):
    """A page kept for a conditional request, with the validators that its own address gave."""

    page: Page
    etag: str
    modified: str


class Memory(Protocol):
    """A `request` is a digest of everything that a request carries, its credentials included."""

    def page(self, request: str) -> StoredPage | None: ...
    def store_page(self, request: str, page: StoredPage | None) -> None: ...
    def pause(self, host: str) -> float: ...
    def store_pause(self, host: str, until: float) -> None: ...
    def session(self, login: str) -> str: ...
    def store_session(self, login: str, session: str) -> None: ...
