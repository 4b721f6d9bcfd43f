"""What kind of document a text is, and where in the text it lies."""

import json
import re
from collections import Counter
from urllib.parse import urlsplit

from feedscrape.documents.json import looks_like_json

_PROLOGUE = r"(?is)\s*(?:<\?.*?>\s*|<!--.*?-->\s*|<!doctype\s+(?!html)(?:[^\[>]|\[.*?\])*+>\s*)*+"
_ROOTS = {"rss": "feed", "feed": "feed", "rdf": "feed", "urlset": "sitemap", "sitemapindex": "sitemap"}
_FEED_ROOT = r"<(rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]"
_START_CHARACTERS, _END_CHARACTERS = 4096, 2000

_FENCE = r"(?s)\s*(?:[^\n<]*\n){0,3}?```[\w-]*[ \t\r]*\n(?P<inside>.*)\n```\s*+(?:[^\n<]*+\s*+){0,3}+"
_REMARKS = r"""(?sx)
    (?: \s++ | (?://|\#)[^\n]*+ | /\*.*?\*/
      | \)\]\}',? | while\s?\(1\); | for\s?\(;;\);  # what APIs put first so that no page can run them
      | <br\s/> | (?:<b>|PHP\s)?(?:Warning|Notice|Deprecated)(?:</b>)?:[^\n]*+
    )++"""


def detect_type(source: str, content_type: str = "", url: str = "") -> str:
    """By the content first, since servers mislabel and stdin has no label."""
    source = unwrapped(source)
    start, label = source[:_START_CHARACTERS], content_type.partition(";")[0].lower()
    is_table = "csv" in label or "tab-separated" in label or urlsplit(url).path.lower().endswith((".csv", ".tsv"))
    if start.lstrip()[:14].lower() == "<!doctype html" and not is_table:
        return "html"
    if start.lstrip()[:15].upper() == "BEGIN:VCALENDAR":
        return "ical"
    if looks_like_json(start):
        return "feed" if re.search(r"jsonfeed\.org\\?/version", source[:500] + source[-500:]) else "json"
    if root := re.match(_PROLOGUE + r"<(?:[\w.-]+:)?([\w.-]+)([^>]*)", start):
        name = root[1].lower()
        declared = "xml" in label or start.lstrip().startswith("<?xml") or "xmlns" in root[2]
        return _ROOTS.get(name) or ("xml" if declared and name != "html" and "html" not in label else "html")
    if is_table:
        return "csv"
    if label.startswith("text/") and "html" not in label:
        return "text"
    return "html" if re.search(r"(?i)</[a-z]|<(?:!doctype|br|p|li|a|img|div)\b", source) else "text"


def unwrapped(source: str) -> str:
    """A feed, calendar or JSON without the server's warnings, comments or Markdown fence around it."""
    end = source[-_END_CHARACTERS:]
    if source[:100].lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        return source
    if "```" in end and not looks_like_json(source[:100]) and (fence := re.fullmatch(_FENCE, source)):
        inside = unwrapped(fence["inside"])
        if _is_json(inside) or re.match(r"\s*(?:<\?xml|<rss|<feed|BEGIN:VCALENDAR)", inside):
            return inside
    if end.rstrip().endswith(("]", "}")):
        before = None if looks_like_json(source[:100]) else re.match(_REMARKS, source)
        return source[before.end() :] if before and _is_json(source[before.end() :]) else source
    if end.rstrip().endswith("END:VCALENDAR"):
        return source[max(source.find("BEGIN:VCALENDAR"), 0) :]
    declaration = source.find("<?xml ", 1, _START_CHARACTERS)
    if declaration > 0 and re.fullmatch(_REMARKS, source[:declaration]):
        source = source[declaration:]
    return _feed_within(source)


def _feed_within(source: str) -> str:
    root = re.search(_FEED_ROOT, source)
    if not root or f"</{root[1]}>" not in source:
        return source
    before, after = source[: root.start()], source.rpartition(f"</{root[1]}>")[2]
    comes_first = len(before) < _START_CHARACTERS and re.fullmatch(_PROLOGUE, before)
    if comes_first or (len(after) < _END_CHARACTERS and not _quotes_it(before, after)):
        prologue = re.search(rf"<\?xml\s|<!DOCTYPE {root[1]}", before)
        return source[(prologue or root).start() : len(source) - len(after)]
    return source


def _quotes_it(before: str, after: str) -> bool:
    """Whether what lies between these is part of a script, a page or other XML."""
    left_open = Counter(re.findall(r"<([\w:.-]+)", before)) - Counter(re.findall(r"</([\w:.-]+)", before))
    return '{"' in before or any(name in left_open for name in re.findall(r"</([\w:.-]+)", after))


def _is_json(source: str) -> bool:
    try:
        return isinstance(json.loads(source, strict=False), list | dict)
    except (ValueError, RecursionError):
        return False
