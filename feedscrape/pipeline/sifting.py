"""Whether an item meets the conditions of `Keep items` and `Drop items`."""

from datetime import datetime

from feedscrape.config.choice import Choice
from feedscrape.config.conditions import Comparison, Condition
from feedscrape.config.places import DESCRIPTION, place_of
from feedscrape.documents.html import Markup
from feedscrape.drafts import Draft, texts_of
from feedscrape.errors import blame
from feedscrape.extract.struck import standing_texts
from feedscrape.numbers import read_number
from feedscrape.run import Run


def is_wanted(draft: Draft, date: datetime | None, choice: Choice, language: str, run: Run) -> bool:
    def meets(condition: Condition) -> bool:
        with blame(condition.key):
            return _meets(draft, date, condition, language, run)

    if choice.keep and not any(map(meets, choice.keep)):
        return False
    return all(map(meets, choice.keep_all)) and not any(map(meets, choice.drop))


def _meets(draft: Draft, date: datetime | None, condition: Condition, language: str, run: Run) -> bool:
    test = condition.test
    if isinstance(test, Comparison) and test.is_age:  # an item with no date has just been seen
        return test.holds((run.now - date).total_seconds() if date else 0, test.bound)
    # An item from the history may have been stored before the config had this condition.
    texts = texts_of(draft.value(condition.value) or draft.value(place_of(condition.value))) or [""]
    if condition.value == DESCRIPTION:
        body = Markup(texts[0])
        texts = standing_texts([body]) if isinstance(test, Comparison) else [texts[0], body.text]
    if not isinstance(test, Comparison):
        return any(test.search(text, run) for text in texts)
    return any((number := read_number(text, language)) is not None and test.holds(number, test.bound) for text in texts)
