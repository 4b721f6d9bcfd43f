"""Changes keys in a config's text, leaving its comments, order and line ends as they are."""

from collections.abc import Mapping

from feedscrape.config.ini import parse_ini, split_lines
from feedscrape.config.keys import identify, require


def edited(text: str, changes: Mapping[str, str]) -> str:
    """An empty value takes a key away. One that comes from an extended config is overridden."""
    lines: list[str | None] = [*split_lines(text)]
    entries = {require(e.key).id: e for e in parse_ini(text, None, identify) if e.section == "config"}
    end = max(index for entry in entries.values() for index in entry.lines)
    added: dict[int, list[str]] = {}
    for key, value in changes.items():
        if entry := entries.get(require(key).id):
            first = lines[entry.lines[0]] or ""
            for index in entry.lines:
                lines[index] = None
            if value or "Extends" in entries:
                lines[entry.lines[0]] = f"{first.partition('=')[0]}= {value}".rstrip()
        else:
            # A new step takes the place of the one that it replaces.
            stem = key.rpartition(" ")[0]
            kin = (entry.lines[-1] for name, entry in entries.items() if name.rpartition(" ")[0] == stem)
            added.setdefault(next(kin, end), []).append(f"{key} = {value}".rstrip())
    result = (each for index, line in enumerate(lines) for each in (line, *added.get(index, ())))
    return ("\r\n" if "\r\n" in text else "\n").join(line for line in result if line is not None)
