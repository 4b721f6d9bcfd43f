"""What the engine and a worker say to each other, and the pipes that they say it through."""

import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from feedscrape.errors import FeedscrapeError

if TYPE_CHECKING:
    from feedscrape.run import Supervisor


class Start(NamedTuple):
    """A task that `is_alone` is a command's only one, with no others to share a host with or to tidy up for."""

    task: Callable[["Supervisor"], Any]
    deadline: float
    is_alone: bool


class Started(int):
    """The worker's own process ID, since on Windows the process that was started may be only a launcher."""


class Doing(str):
    """The key or stage to blame if the task is ended now."""


class Logged(str):
    """A line of the trace."""


class TurnWanted(NamedTuple):
    host: str
    limit: int


class TurnGranted(str):
    """A host that the worker may now send one request to."""


class TurnEnded(str):
    """A host that has answered such a request."""


class Finished(NamedTuple):
    """`is_idle` is False if the task left a thread behind, such as one that waits for DNS."""

    result: Any
    error: FeedscrapeError | None
    is_idle: bool


class Channel:
    """Any thread may send. Iterating ends when the other side has gone."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._sending, suppress(OSError, ValueError):
            self._outgoing.write(data)
            self._outgoing.flush()

    def __iter__(self) -> Iterator[object]:
        with self._incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._incoming)

    def hang_up(self) -> None:
        with suppress(OSError):
            self._outgoing.close()
