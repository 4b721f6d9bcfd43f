"""The INI syntax. configparser would drop a continued `#main li`, and cannot say where a key stands."""

import re
from collections.abc import Callable
from typing import NamedTuple

from feedscrape.errors import ConfigError
from feedscrape.text import shorten, squash


class Entry(NamedTuple):
    """`lines` are the indexes of the lines that hold it. `file` is empty for a key from the command line."""

    section: str
    key: str
    value: str
    file: str = ""
    lines: tuple[int, ...] = ()


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text)


def parse_ini(text: str, file: str, is_key: Callable[[str], object]) -> list[Entry]:
    entries: list[Entry] = []
    section, key_indent = "config", None
    for index, raw in enumerate(split_lines(text)):
        line = raw.strip().strip("\ufeff\u200b\x1a")
        if not line or line[0] in ";'" or raw[0] == "#":
            continue
        indent = len(raw) - len(raw.lstrip())
        key, equals, value = (part.strip() for part in line.partition("="))
        header = re.fullmatch(r"\[\s*(\w[\w .-]*)\]\s*(?:[;#].*)?", line)
        starts_anew = squash(header[1]) in ("config", "parameters") if header else equals and is_key(key)
        if key_indent is not None and indent > key_indent and not starts_anew:
            last = entries[-1]
            entries[-1] = last._replace(value=f"{last.value}\n{line}".lstrip("\n"), lines=(*last.lines, index))
        elif header:
            section, key_indent = squash(header[1]), None
        elif line[0] == "#":
            continue
        elif equals and key and line[0] != "<" and not (":" in key and is_key(key.partition(":")[0])):
            entries.append(Entry(section, key, value, file, (index,)))
            key_indent = indent
        else:
            raise ConfigError(f"line {index + 1}: {_advice(line, is_key)}")
    return entries


def _advice(line: str, is_key: Callable[[str], object]) -> str:
    """Quotes no more than the line's first word, as the rest may be a password."""
    if is_key(key := line.partition(":")[0].strip()):
        return f'write "{key} = …", with an equals sign'
    if line.startswith(("<", "{\\rtf", "PK")):
        return "this is not an INI config; save it as plain text, or to scrape a saved page use --input FILE"
    return f'"{shorten(line.split()[0], 20)} …" is not "Key = value"; indent it if it continues the key above'
