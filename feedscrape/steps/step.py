"""The one step type."""

from collections.abc import Callable, Sequence

from feedscrape.documents.fragment import Fragment
from feedscrape.errors import FeedscrapeError
from feedscrape.run import Run

Action = Callable[[Fragment, Run], Sequence[Fragment]]


class Step:
    """An action, with the config key that errors and the trace name it by and the text that it was made of."""

    def __init__(self, key: str, query: str, action: Action) -> None:
        self.key, self.query, self.action = key, query, action

    def __call__(self, fragment: Fragment, run: Run) -> Sequence[Fragment]:
        if run.doing != self.key:
            run.begin(self.key)
        try:
            results = self.action(fragment, run)
        except FeedscrapeError as error:
            raise error.at(key=self.key) from None
        if run.trace:
            run.trace.step(self.key, results, run.redact)
        return results
