"""OPML subscription lists."""

from collections.abc import Iterable, Mapping

from feedscrape.text import escape, legal


def opml(outlines: Iterable[Mapping[str, str]], namespaces: Mapping[str, str] = {}) -> bytes:
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<opml version="2.0"{_attributes({f"xmlns:{prefix}": uri for prefix, uri in namespaces.items()})}>',
        "  <head><title>feedscrape</title></head>",
        "  <body>",
        *(f'    <outline type="rss"{_attributes({"title": each["text"], **each})}/>' for each in outlines),
        "  </body>",
        "</opml>\n",
    ]
    return legal("\n".join(lines)).encode()


def _attributes(values: Mapping[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items())
