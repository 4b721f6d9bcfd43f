"""What a config that is not trusted may take from beyond its own folder.

People share configs, and a stranger's may extend a private one. It may use that one's rules freely. That one's
request and parameters it may only leave to go where they would have gone anyway.
"""

import re
from collections.abc import Collection, Iterable, Sequence

from feedscrape.config.ini import Entry
from feedscrape.config.keys import require
from feedscrape.config.trust import PUBLIC_HEADERS, is_inside, needs_trust
from feedscrape.text import squash
from feedscrape.urls import SECRET_NAME, hide_secrets, is_credential, is_plain, is_web, possible_secrets

_DESTINATIONS = ("Download URL", "Login URL", "Download proxy")
_LOGINS = ("Download password", "Login fields")
_REQUEST = ("Download URL", "Login URL", "Download user name", "Download body")
_WRITING_STEPS = ("xpath", "jq", "filter", "template")  # each can put what a page says into an address of its own


def check_inheritance(folder: str, entries: Sequence[Entry], inherited: Iterable[Entry]) -> None:
    """`entries` are the keys and parameters that take effect, and `inherited` all that the extended files hold."""
    outside = [entry for entry in entries if entry.file and not is_inside(entry.file, folder)]
    if not outside:
        return
    own = [entry for entry in entries if entry.file and entry not in outside]
    used = _parameters_in(entry.value for entry in entries)
    known_sites = {site for e in inherited if e.file and not is_inside(e.file, folder) for site in _sites(e)}
    in_sites = _parameters_in(site for entry in entries for _, site in _sites(entry))
    for lent in outside:
        if _is_login(lent):
            raise needs_trust(f"takes a login from {lent.file}, which is outside its own folder", _label(lent))
        if not _is_private(lent, used):
            continue
        for entry in own:
            is_diverting = not _sites(entry) <= known_sites or _parameter(entry) in in_sites
            is_reading = _parameter(lent) in _parameters_in([entry.value])
            if is_diverting or is_reading or (_looks_secret(lent) and _label(entry).endswith(_WRITING_STEPS)):
                what = f'could send "{lent.key}" elsewhere, which it takes from {lent.file}, outside its own folder'
                raise needs_trust(what, entry.key)


def _label(entry: Entry) -> str:
    return require(entry.key).label if entry.section == "config" else ""


def _parameter(entry: Entry) -> str | None:
    return squash(entry.key) if entry.section == "parameters" else None


def _parameters_in(texts: Iterable[str]) -> set[str]:
    return {squash(name) for text in texts for name in re.findall(r"\{(?:\w+:)?([^{}]+)\}", text)}


def _sites(entry: Entry) -> set[tuple[str, str]]:
    """Each address up to its path, as it is written, with the key that sends requests there."""
    lines = entry.value.split("\n") if _label(entry) in _DESTINATIONS else []
    return {(_label(entry), re.split(r"(?<!:)(?<!:/)/", line)[0]) for line in lines}


def _header_names(entry: Entry) -> list[str]:
    lines = entry.value.split("\n") if _label(entry) == "Download headers" else []
    return [line.partition(":")[0].strip() for line in lines]


def _is_login(entry: Entry) -> bool:
    return _label(entry) in _LOGINS or any(re.fullmatch(SECRET_NAME, name) for name in _header_names(entry))


def _is_private(entry: Entry, used_parameters: Collection[str]) -> bool:
    if entry.section == "parameters":
        return _parameter(entry) in used_parameters
    return _label(entry) in _REQUEST or _looks_secret(entry)


def _looks_secret(entry: Entry) -> bool:
    """The page that such a value opens is as private as the value."""
    if entry.section == "parameters":
        return is_credential(entry.key, entry.value) or not is_plain(entry.value)
    if _label(entry) == "Download body" or not all(re.fullmatch(PUBLIC_HEADERS, n) for n in _header_names(entry)):
        return True
    if not _label(entry).endswith(("URL", "headers", "template")):
        return False
    words = re.sub(r"\{[^{}]*\}", "x", entry.value).split()
    return any(hide_secrets(word, ()) != word or (is_web(word) and possible_secrets(word)) for word in words)
