"""The least that these libraries can do: no config, state, sanitising or checks. Usage: FORMAT [URL]"""

import json
import sys

from selectolax.lexbor import LexborHTMLParser

feed_format, *url = sys.argv[1:]
if url:
    import httpx

    page = httpx.get(url[0], verify=False).text
else:
    page = sys.stdin.buffer.read().decode()

items = [
    {
        "title": (link := post.css_first("h2 a")).text(),
        "url": "https://town.example" + link.attributes["href"],
        "date_published": post.css_first("time").attributes["datetime"],
        "content_html": post.css_first(".summary").html,
    }
    for post in LexborHTMLParser(page).css("article.post")
]
if feed_format == "json":
    output = json.dumps({"items": items}).encode()
else:
    from datetime import datetime

    from feedgen.feed import FeedGenerator

    feed = FeedGenerator()
    feed.id(url[0])
    feed.title("Town")
    feed.description("Town")
    feed.link(href=url[0])
    for item in items:
        entry = feed.add_entry(order="append")
        entry.id(item["url"])
        entry.title(item["title"])
        entry.link(href=item["url"])
        entry.published(datetime.fromisoformat(item["date_published"]))
        entry.content(item["content_html"], type="html")
    output = feed.rss_str() if feed_format == "rss" else feed.atom_str()
sys.stdout.buffer.write(output)
