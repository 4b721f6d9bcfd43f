"""One line of `Keep items` or `Drop items`."""

import operator
import re
from collections.abc import Callable
from typing import NamedTuple

from feedscrape.config.names import Names
from feedscrape.config.places import DATE, PLACES, TITLE
from feedscrape.dates.written import UNIT_SECONDS
from feedscrape.errors import ConfigError
from feedscrape.steps.pattern import Regex

_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
}
_NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]+)?"


class Comparison(NamedTuple):
    """An age is compared in seconds."""

    holds: Callable[[float, float], bool]
    bound: float
    is_age: bool = False


class Condition(NamedTuple):
    key: str
    value: str
    test: Regex | Comparison


def parse_condition(key: str, line: str, names: Names) -> Condition:
    if compared := re.fullmatch(r"([\w .-]+?)\s*([<>=!]=|[<>=])\s*(.*)", line):
        name, holds, bound = compared[1], _OPERATORS[compared[2]], compared[3]
        if re.fullmatch(_NUMBER, bound) and (name.lower() != "age" or names.has(name)):
            return Condition(key, names.compared(names.value(name, PLACES[TITLE])), Comparison(holds, float(bound)))
        if name.lower() != "age":
            raise ConfigError(f'"{bound}" is not a plain number such as 1299.50; to match text, write "{name}: regex"')
        return Condition(key, DATE, Comparison(holds, _age_in_seconds(bound), is_age=True))
    name, colon, pattern = (part.strip() for part in line.partition(":"))
    if not colon or not pattern:
        raise ConfigError(f'write each line as "field: regex", such as "title: {line}", or as "price < 20"')
    return Condition(key, names.value(name, PLACES[TITLE]), Regex(pattern))


def _age_in_seconds(text: str) -> float:
    for unit, seconds in UNIT_SECONDS.items():
        if age := re.fullmatch(rf"({_NUMBER})\s*{unit}s?", text.lower()):
            return float(age[1]) * seconds
    raise ConfigError('write an age with its unit, such as "age < 7 days"')
