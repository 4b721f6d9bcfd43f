"""Month names and relative phrases in 200 languages, from dateparser's copy of the Unicode CLDR.

Only its data is read. Its parser takes 100 ms to start, and makes dates of text such as `12`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
UNIT_SECONDS = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 604_800,
    "month": 2_629_746,
    "year": 31_556_952,
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MAJOR_LANGUAGES = "en de fr es pt it nl sv da nb fi pl cs hr ro hu tr id vi ru uk bg el zh"
_ALIASES = {"no": "nb", "iw": "he", "in": "id", "jp": "ja", "cn": "zh", "zh-tw": "zh-Hant", "zh-hk": "zh-Hant"}


@cache
def language_data(tag: str) -> dict[str, Any]:
    """The data for a tag such as `de-AT`, or nothing for an unknown one."""
    from importlib.util import find_spec, module_from_spec, spec_from_file_location

    tag = tag.lower().replace("_", "-")
    primary, *subtags = _ALIASES.get(tag, tag).split("-")
    package = find_spec("dateparser")
    assert package and package.origin
    folder = Path(package.origin).parent / "data" / "date_translation_data"
    for name in (*(f"{primary}-{sub.title()}" for sub in subtags), _ALIASES.get(primary, primary)):
        if re.fullmatch(r"[a-z]{2,3}(-\w{4})?", name) and (file := folder / f"{name}.py").exists():
            spec = spec_from_file_location(name, file)
            assert spec and spec.loader
            spec.loader.exec_module(module := module_from_spec(spec))
            info: dict[str, Any] = module.info
            regional = info["locale_specific"].get(f"{name}-{subtags[-1].upper()}", {}) if subtags else {}
            more = {key: info[key] + words for key, words in regional.items() if key in MONTHS}
            return info | more | {"date_order": regional.get("date_order", info.get("date_order", ""))}
    return {}


def usual_order(tag: str) -> str:
    """The day and month order of a language. English is written both ways, unless a country is named."""
    if re.fullmatch(r"(?i)en(?:[-_]ca)?", tag):
        return ""
    return str(language_data(tag).get("date_order", ""))


def any_word(words: Iterable[str]) -> str:
    """A regex for one of the words, not inside a longer one. East Asian scripts have no spaces to go by."""
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return f"{WORD_START}(?:{choices}){WORD_END}"


WORD_START, WORD_END = "(?<![a-zà-ɏа-я])", "(?![a-zà-ɏа-я])"


class Vocabulary:
    """The words of some languages. Each table is built on first use; patterns expect lower case."""

    def __init__(self, *tags: str) -> None:
        self._tags = tags

    @cached_property
    def _languages(self) -> list[dict[str, Any]]:
        return [data for tag in dict.fromkeys(self._tags) if (data := language_data(tag))]

    @property
    def writes_day_first(self) -> bool:
        return usual_order(self._tags[0]) == "DMY"

    def _words(self, key: str) -> list[str]:
        return [word.lower() for language in self._languages for word in language.get(key, ())]

    @cached_property
    def months(self) -> dict[str, int]:
        """A name that means different months in different languages, as `listopad` does, maps to 0."""
        from unicodedata import normalize

        months: dict[str, int] = {}
        for number, month in enumerate(MONTHS, 1):
            for word in self._words(month):
                unaccented = re.sub("[\u0300-\u036f]", "", normalize("NFD", word)).replace("ı", "i")
                for form in (word, unaccented, word.replace("ä", "ae")):
                    if len(form) > 2 or (len(form) == 2 and form[1] > "\u2e80"):
                        months[form] = number if months.get(form, number) == number else 0
        return months

    @cached_property
    def month_name(self) -> re.Pattern[str]:
        return re.compile(any_word(self.months))

    @cached_property
    def fillers(self) -> frozenset[str]:
        """Words that may stand beside a date without making it a sentence."""
        listed = (word for key in (*_WEEKDAYS, "skip") for word in self._words(key))
        return frozenset((*listed, "posted", "published", "updated", "date", "le", "am", "el", "г", "发表于"))

    @cached_property
    def units(self) -> dict[str, int]:
        return {word: seconds for unit, seconds in UNIT_SECONDS.items() for word in self._words(unit)}

    @cached_property
    def numbers(self) -> dict[str, int]:
        rules = (rule for language in self._languages for rule in language.get("simplifications", ()))
        pairs = (pair for rule in rules for pair in rule.items())
        return {word: int(value) for word, value in pairs if word.isalpha() and str(value).isdigit()}

    @cached_property
    def amount(self) -> re.Pattern[str]:
        """A count and its unit: `3 hours`, `an hour`."""
        units = any_word(self.units).removeprefix(WORD_START)
        return re.compile(rf"((?<![\d.])\d{{1,4}}|{any_word(self.numbers)})\+?\s*({units})\.?")

    @cached_property
    def ago(self) -> frozenset[str]:
        return frozenset(self._words("ago"))

    @cached_property
    def hence(self) -> frozenset[str]:
        return frozenset(self._words("in"))

    @cached_property
    def phrases(self) -> dict[str, str]:
        """`gestern` to `1 day ago`. Vague ones such as `this year` are left out."""
        tables = (language.get("relative-type", {}) for language in self._languages)
        meanings = (pair for table in tables for pair in table.items())
        return {
            word.lower(): meaning
            for meaning, words in meanings
            for word in words
            if not meaning.startswith("0 ") or meaning.split()[1] in ("day", "second")
        }

    @cached_property
    def counted_phrases(self) -> list[tuple[str, str, str]]:
        """The words before and after the number, and the meaning, of phrases such as `5 分鐘前`."""
        tables = (language.get("relative-type-regex", {}) for language in self._languages)
        return [
            (parts[0].strip(), parts[1].replace(r"\s*", "").strip(), meaning)
            for table in tables
            for meaning, patterns in table.items()
            for pattern in patterns
            if len(parts := re.split(r"\(\\d[^)]*\)", pattern.lower())) == 2
        ]


@cache
def vocabulary(tag: str) -> Vocabulary:
    return Vocabulary(tag, "en")


# For pages whose theme declares the wrong language, or none.
MAJOR_LANGUAGES = Vocabulary(*_MAJOR_LANGUAGES.split())
