"""Addresses: made absolute, compared, and cleared of secrets."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import quote, unquote, urljoin, urlsplit, urlunsplit

_PLAIN = re.compile(r"(https?://[\w.:-]+)?/(?!/)(?:[\w/~!$&()*+,;=:@?-]++|(?<!/)\.)*+", re.ASCII)
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
LINK_SCHEMES = frozenset(
    {"http", "https", "ftp", "mailto", "tel", "magnet", "gemini", "gopher", "irc", "xmpp", "geo", "webcal"}
)

# The published lists also drop `id`, `uid` or `keyword`, which on many sites name the item.
# Names that are sometimes real, such as `sid` and `ref`, go only with a value that shows them not to be.
_VOLATILE_PARAMETER = r"""(?ix)
    (?: (?:utm|mtm|itm|hsa|oly|vero|gad)_[^=]* | _ga | _gl | _hs(?:enc|mi) | __cf_chl[^=]* | wt[._]mc[^=]*
      | (?:pk|at|ns)_(?:campaign|medium|source|kwd|keyword|content|cid|vid|mchannel|custom\d|link\w+)
      | (?:fb|g|d|ms|tw|tt|y|ys)cli?k?id | [gw]braid | srsltid | igsh(?:id)? | mkt_tok | mc_[ce]id | xtor
      | spm | scm | [ns]?cmpid | [ino]cid | intcmp | s_cid | trk | ref_(?:src|url)? | _ | _(?:pos|sid|ss|fid)
      | (?:php|j|asp)sess(?:ion)?id[^=]* | cfid | cftoken | oscsid | zenid | csrf[^=]* | _wpnonce
      | sess(?:ion)?_?(?:token|key) | cache_?bust(?:er)? | nocache
    ) (?:=.*)?
  | sess(?:ion)?[_-]?id = (?!\d{1,6}$) .*
  | (?:sid|sess|session) = (?=.*\d) (?=.*[a-z]) (?: [a-z\d]{8,} | [a-f\d-]{36} )
  | s = [a-f\d]{32}
  | (?:ref|referr?er|source|src|from|via) =
    (?: rss|feed|home|front|index|nav|menu|header|footer|sidebar|list|featured|latest|related|trending|popular
      | widget|banner|search|share|e?mail|newsletter|social|twitter|facebook|linkedin|reddit ) [\w-]*
"""
_SESSION_IN_PATH = r"(?i);(?:jsessionid|phpsessid|sid)=[^/?#;]*|/\(S\([a-z0-9]+\)\)"
_SECRET_PARAMETER = r"""(?ix) ( [?&] (?: (?:api|app|access|auth|client|private|secret)?[_-]?(?:token|secret)
    | (?:api|app|access|auth|private|secret)[_-]?key | passw(?:or)?d | pwd | signature | (?:key|auth)(?==[^&]{20}) ) = )
    [^&\s\#]+"""
SECRET_NAME = r"(?i:[\w-]*(?:key|token|secret|passw(?:or)?d|pwd|auth|authorization|signature|cookie))"


def is_web(url: str) -> bool:
    return url[:8].lower().startswith(("http://", "https://"))


def is_absolute(url: str) -> bool:
    return bool(_SCHEME.match(url))


def origin(url: str) -> str:
    parts = urlsplit(url)
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower().removesuffix(default_port)}"


def host(url: str) -> str:
    return urlsplit(url).hostname or ""


class Base:
    """Resolves a page's references against its address."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._root = origin(url) if url else ""

    def resolve(self, reference: str) -> str:
        """An absolute URL that is safe to publish, or "". With no address, a relative one stays relative."""
        if plain := _PLAIN.fullmatch(reference):
            return reference if plain[1] else self._root + reference
        reference = re.sub(r"[\t\r\n]", "", reference).strip()
        if not reference:
            return ""
        try:
            parts = urlsplit(urljoin(self.url or "https:" * reference.startswith("//"), reference))
            netloc = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
        except ValueError:
            return ""
        if parts.scheme and parts.scheme not in LINK_SCHEMES:
            return ""
        if parts.scheme in ("http", "https") and not re.fullmatch(r"[\w.:@%\[\]~-]+", netloc):
            return ""
        return urlunsplit((parts.scheme, netloc, *map(_encode, parts[2:])))


def _encode(part: str) -> str:
    return quote(re.sub("%(?![0-9a-fA-F]{2})", "%25", part), safe="%/?:@!$&'()*+,;=~", errors="replace")


def canonical(url: str, ignored: Collection[str] = ()) -> str:
    """What stays the same about a link from visit to visit. IDs are made of it, so it must never change."""
    if ";" in url or "(" in url:
        url = re.sub(_SESSION_IN_PATH, "", url)
    url, _, fragment = url.partition("#")
    url, _, query = url.partition("?")
    if is_web(url):
        site, _, path = url.partition("://")[2].partition("/")
        site = site.lower().removeprefix("www.").removesuffix(":443").removesuffix(":80")
        url = f"{site}/{unquote(path, errors='backslashreplace')}".rstrip("/")
    if query and (kept := _lasting(query, ignored)):
        url += "?" + kept
    if fragment and "#" not in ignored and (kept := _lasting(fragment, ignored)):
        url += "#" + kept
    return url


def _lasting(query: str, ignored: Collection[str]) -> str:
    pairs = (unquote(pair.replace("+", " "), errors="backslashreplace") for pair in query.split("&") if pair)
    return "&".join(
        sorted(p for p in pairs if p.partition("=")[0] not in ignored and not re.fullmatch(_VOLATILE_PARAMETER, p))
    )


def public(url: str, secrets: Iterable[str] = ()) -> str:
    """The address without its login and API keys: the form that may be published or stored."""
    parts = urlsplit(url)
    kept = [pair for pair in parts.query.split("&") if hide_secrets("?" + pair, secrets) == "?" + pair]
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "&".join(kept), ""))


def hide_secrets(message: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        for form in (secret, quote(secret, safe="", errors="replace")):
            # A short secret such as "1" is hidden only where it is plainly a value.
            pattern = re.escape(form) if len(form) > 3 else rf"(?<==){re.escape(form)}(?![^&\s])"
            message = re.sub(pattern, "***", message)
    if "@" in message:
        message = re.sub(r"(?<=://)[^/@\s]+@", "***@", message)
    return re.sub(_SECRET_PARAMETER, r"\1***", message) if "=" in message else message
