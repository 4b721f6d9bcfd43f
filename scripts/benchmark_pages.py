"""The benchmark's generated pages, and the loopback server for them."""

import http.server
import itertools
import json
import random
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

WORDS = (
    "harbour council library bridge market ferry school winter repair notice meeting garden river station "
    "budget festival museum street water night road plan vote open close new old north south public"
)
GERMAN_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
ARTICLE_DELAY = 0.1


class Post(NamedTuple):
    title: str
    path: str
    date: datetime
    text: str


@cache
def posts(count):
    pick, words = random.Random(count).choices, WORDS.split()
    newest = datetime(2026, 6, 1, tzinfo=UTC)
    return [
        Post(
            f"Story {n} " + " ".join(pick(words, k=6)),
            f"/article/story-{n}",
            newest - timedelta(hours=7 * n),
            " ".join(pick(words, k=62)),
        )
        for n in range(count)
    ]


def html(count, date=lambda day: f'<time datetime="{day.isoformat()}">{day:%Y-%m-%d}</time>'):
    cards = "".join(
        f'<article class="post"><h2><a href="{post.path}">{post.title}</a></h2>{date(post.date)}\n'
        f'<div class="summary"><p>{post.text} <b>and more</b>.</p>'
        f'<img src="/pictures/{n}.jpg" alt=""></div></article>\n'
        for n, post in enumerate(posts(count))
    )
    menu = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in WORDS.split()[:10])
    head = '<!doctype html><html lang="en"><head><title>Town</title></head>'
    return f"{head}<body><nav><ul>{menu}</ul></nav><main>{cards}</main></body></html>"


def german(count):
    months = GERMAN_MONTHS.split()
    page = html(count, lambda day: f"<time>{day.day}. {months[day.month - 1]} {day:%Y, %H:%M} Uhr</time>")
    return page.replace('lang="en"', 'lang="de"')


def api(count):
    records = [{"title": p.title, "url": p.path, "date": p.date.isoformat(), "body": p.text} for p in posts(count)]
    return json.dumps({"posts": records})


def rss(count):
    items = "".join(
        f"<item><title>{p.title}</title><link>https://town.example{p.path}</link><guid>{p.path}</guid>"
        f"<pubDate>{format_datetime(p.date)}</pubDate><description>{p.text}</description></item>\n"
        for p in posts(count)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Town</title>{items}</channel></rss>'


def sitemap(count):
    urls = "".join(
        f"<url><loc>https://town.example{p.path}</loc><lastmod>{p.date:%Y-%m-%d}</lastmod></url>" for p in posts(count)
    )
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


def table(count):
    return "Title,Link,Date,Text\n" + "".join(f"{p.title},{p.path},{p.date:%Y-%m-%d},{p.text}\n" for p in posts(count))


def calendar(count):
    events = "".join(
        f"BEGIN:VEVENT\r\nUID:{p.path}\r\nDTSTART:{p.date:%Y%m%dT%H%M%SZ}\r\nSUMMARY:{p.title}\r\nEND:VEVENT\r\n"
        for p in posts(count)
    )
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\n{events}END:VCALENDAR\r\n"


def article(_):
    paragraphs = "".join(f"<p>{post.text}.</p>" for post in posts(12))
    return f'<html><head><title>Story</title></head><body><article class="text">{paragraphs}</article></body></html>'


KINDS = {kind.__name__: cache(kind) for kind in (html, german, api, rss, sitemap, table, calendar, article)}
_visits = itertools.count()


def page(kind, count, *, changing=True):
    """White space at the end makes each visit's bytes new, as a real page's tokens and adverts do."""
    padding = f"{next(_visits):b}".replace("0", " ").replace("1", "\n") if changing else ""
    return (KINDS[kind](count) + padding).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        kind, query = url.path.split("/")[1], parse_qs(url.query)
        if kind == "article":
            time.sleep(ARTICLE_DELAY)
        body = page(kind, int(query.get("count", [0])[0]), changing="same" not in query) if kind in KINDS else b""
        self.send_response(200 if body else 404)
        self.send_header(
            "Content-Type", {"table": "text/csv", "api": "application/json"}.get(kind, "text/html") + "; charset=utf-8"
        )
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    """Starts the server, and returns its address."""
    http.server.ThreadingHTTPServer.request_queue_size = 128
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
