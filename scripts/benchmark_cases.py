"""What the benchmark runs: each piece of work, and each program's way to do it."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from benchmark_pages import SHAPES, Post, changed, document, page, posts, teaser, turning
from benchmark_programs import Setting, call, commands, request, server

import feedscrape

FEEDSCRAPE = Path(sys.executable).with_name("feedscrape")
FLOOR = [sys.executable, Path(__file__).with_name("benchmark_floor.py")]
PIPED = ("--stdin", "-f", "json")
CSS = (
    "Item selector = article.post",
    "Item title selector = h2 a",
    "Item link selector = h2 a",
    "Item date selector = time",
    "Item description selector = .summary",
)
XPATH = (
    "Item xpath = //article",
    "Item title xpath = h2/a",
    "Item link xpath = h2/a",
    "Item date xpath = time",
    "Item description xpath = div",
)
REGEX = (
    "Item pattern = <article.*?</article>",
    "Item title pattern = <h2>(.*?)</h2>",
    'Item link pattern = href="(.*?)"',
    'Item date pattern = datetime="(.*?)"',
    'Item description pattern = <div class="summary">(.*?)</div>',
)
JQ = (
    "Item jq = .posts[]",
    "Item title jq = .title",
    "Item link jq = .url",
    "Item date jq = .date",
    "Item description jq = .body",
)
JQ_FUNCTIONS = (*JQ[:4], 'Item description jq = .body | split(" ")[:9] | join(" ")')
FOLLOWING = (*CSS[:4], "Get item description from link = 1")
FILTERS = (
    ("portal", {"css": "h2 a"}), ("portal", {"xpath": "//h2/a"}), ("portal", "html2text"), ("portal", "beautify"),
    ("portal", {"element-by-class": "post"}), ("portal", {"element-by-tag": "main"}),
    ("portal", {"element-by-id": "news"}), ("portal", {"element-by-style": "clear: both"}), ("portal", {"grep": "h2"}),
    ("portal", {"grepi": "<nav>"}), ("portal", {"re.sub": "<b>"}), ("portal", {"re.findall": r"Story \d+"}),
    ("table", "sort"), ("table", "reverse"), ("table", "remove-duplicate-lines"), ("table", "strip"),
    ("table", "striplines"), ("table", "hexdump"), ("table", "sha1sum"), ("table", {"shellpipe": "cat"}),
    ("table", {"csv2text": {"format_message": "{title} on {date}", "ignore_header": False, "has_header": True}}),
    ("api", "format-json"), ("api", {"jq": ".posts[].title"}),
    ("rss", "pretty-xml"), ("calendar", "ical2text"), ("pdf", "pdf2text"), ("picture", "ocr"),
)  # fmt: skip


class Case(NamedTuple):
    """`items` is how many stories each program's output must name. A program that is None is left out."""

    name: str
    items: int
    programs: dict[str, Callable | None]
    stdin: Callable[[], bytes] = bytes
    first_run: bool = False
    prepare: Callable[[Path], None] | None = None  # fills the state folder


class Cases:
    def __init__(self, site, folder, servers, peer_folder, options):
        self.site, self.folder, self.servers, self.peer_folder = site, folder, servers, peer_folder
        self.options = options
        self._files = 0

    def peers(self):
        for shape in (shape.__name__ for shape in SHAPES):
            yield self.piped(shape, 50)
            yield self.piped(shape, 5000)
            yield self.fetched(shape, 50, "rss")
            yield self.fetched(shape, 500, "rss")
        yield self.fetched("portal", 5000, "atom")
        yield self.piped("portal", 5000, ", first run")._replace(first_run=True)
        yield self.piped("portal", 72_500, ", 48 MB")
        yield self.piped("portal", 72_500, ", 48 MB, Max. items = 30", "Max. items = 30")._replace(items=30)
        for count in (50, 5000):
            yield self.piped("portal", count, ", 5 new and 1 retitled")._replace(stdin=partial(next, turning(count)))
        yield self.with_a_year()
        yield self.linked()
        yield self.built(200)

    def served(self):
        counts = (50, 500, 5000)
        urls = [self.url("portal", count) for count in counts]
        configs = [self.config(url, (*CSS, "Refresh minutes = 0"), f"served/{n}.ini") for n, url in enumerate(urls)]
        serve = [FEEDSCRAPE, "serve", configs[0].parent, "--state-dir", self.folder / "served-state"]
        ours = self.servers.enter_context(server(lambda port: [*serve, "--port", str(port)]))
        unlimited = ["-d", "memory_limit=-1", "-d", "max_execution_time=0"]
        php = ["php", "-d", "opcache.enable_cli=1", *unlimited, "-t", self.options.rss_bridge, "-S"]
        bridge = self.options.rss_bridge and self.servers.enter_context(
            server(lambda port: [*php, f"127.0.0.1:{port}"])
        )
        for count, url, config in zip(counts, urls, configs, strict=True):
            bridges = {
                query["bridge"]: bridge and request(f"{bridge}/?{urlencode(query)}")
                for query in (css_bridge(url, "Atom"), xpath_bridge(url, "Atom"))
            }
            yield Case(
                f"serve, {count:,} items", count, {"feedscrape": request(f"{ours}/{config.stem}.xml"), **bridges}
            )
            yield Case(f"API, {count:,} items", count, {"feedscrape": call(config), **bridges})

    def features(self):
        sources = {
            "CSS rules": ("portal", CSS),
            "XPath rules": ("portal", XPATH),
            "regex rules": ("portal", REGEX),
            "jq rules": ("api", JQ),
            "jq rules with functions": ("api", JQ_FUNCTIONS),
            "item selector alone": ("portal", CSS[:1]),
            "item selector alone, cards": ("cards", CSS[:1]),
            "no config": ("portal", ()),
            "no config, items in a script": ("app", ()),
            "German dates": ("german", CSS),
            "a comparison": ("shop", (*CSS, "Field price selector = .price", "Keep items = price < 1000")),
            "a podcast": ("podcast", CSS),
            "History": ("portal", (*CSS, "History = 30 days")),
            "RSS source": ("rss", ()),
            "sitemap source": ("sitemap", ()),
            "CSV source": ("table", ("Source type = csv",)),
            "calendar source": ("calendar", ()),
        }
        for count in (50, 5000):
            for name, (kind, rules) in sources.items():
                programs = self.ours(self.config(self.url(kind, count), rules), *PIPED)
                yield Case(f"{name}, {count:,}", count, programs, partial(page, kind, count))
            url, stdin = self.url("portal", count), partial(page, "portal", count)
            config = self.config(url, CSS)
            for name in ("atom", "rss", "ics", "records", "html"):
                yield Case(f"-f {name}, {count:,}", count, self.ours(config, "--stdin", "-f", name), stdin)
            asked = self.file(f"[System]\nDownloadUrlFile=/dev/stdin\n[ChannelParameters]\nConfigFile={config}\n")
            awasu = commands([FEEDSCRAPE.with_name("feedscrape-awasu"), asked])
            yield Case(f"Awasu plugin, {count:,}", count, {"feedscrape": awasu}, stdin)
            yield Case(f"check, {count:,}", 30, self.ours("check", config, "--stdin"), stdin)
            yield Case(f"init, {count:,}", 1, self.ours("init", url, "--stdin"), stdin)
            yield Case(f"inspect, {count:,}", count, self.ours("inspect"), stdin)
            yield Case(f"watch, {count:,}", 1, self.ours(self.config(url, ["Watch changes = 1"]), "--stdin"), stdin)
        picked = self.config(self.url("portal", 30), FOLLOWING)
        yield Case("30 linked pages at 100 ms, with no selector", 30, self.ours(picked), first_run=True)
        yield Case("30 linked pages, read before", 30, self.ours(picked))
        yield Case("status", 0, {"feedscrape": commands([FEEDSCRAPE, "status"])})

    def filters(self):
        stores = ["--config", self.folder / "urlwatch.yaml", "--cache", self.folder / "urlwatch.db"]
        for kind, step in FILTERS:
            name, option = (step, None) if isinstance(step, str) else next(iter(step.items()))
            jobs = self.file(json.dumps({"command": "cat", "filter": [step]}))
            written = option["format_message"] if name == "csv2text" else option
            programs = self.ours("filter", "--trust", f"{name}: {written}" if written else name)
            if name != "pdf2text":  # urlwatch's has to be compiled
                programs["urlwatch"] = commands(
                    [self.peer_folder / "urlwatch", "--urls", jobs, *stores, "--test-filter", "1"]
                )
            for count in (10,) if name == "ocr" else (50, 5000):
                items = 0 if name in ("hexdump", "sha1sum") else 1 if name == "ocr" else count
                yield Case(f"{name}, {count:,}", items, programs, partial(page, kind, count, changing=False))

    def real(self):
        """Each page by the item selector that `init` finds for it, beside the same page with no config."""
        for file in sorted(self.options.pages.rglob("*.html")):
            address = "https://town.example/"
            written = subprocess.run([FEEDSCRAPE, "init", address, "--input", file, "--no-state"], capture_output=True)
            if not (found := re.search(r"(?m)^Item selector = (.*)$", written.stdout.decode())):
                continue
            programs = self.ours(self.config(address, [found[0]]), *PIPED)
            programs["no config"] = commands([FEEDSCRAPE, address, *PIPED])
            if css2rss := self.css2rss(found[1]):
                with suppress(RuntimeError):  # it fails on some pages
                    css2rss(Setting(self.folder, self.folder, file.read_bytes()))
                    programs["CSS2RSS"] = css2rss
            name = f"{file.relative_to(self.options.pages)}, {file.stat().st_size // 1000:,} KB"
            yield Case(name, 0, programs, partial(changed, file.read_bytes()))

    def piped(self, shape, count, remark="", *more_rules):
        programs = self.ours(self.config(self.url(shape, count), (*CSS, *more_rules)), *PIPED)
        if count < 10_000:
            programs["CSS2RSS"] = self.css2rss("article.post", "h2 a", ".summary", "h2 a", "~", "time")
        programs["floor"] = commands([*FLOOR, "json"])
        return Case(f"{count:,} items, stdin to json, {shape}{remark}", count, programs, partial(page, shape, count))

    def fetched(self, shape, count, feed_format):
        url = self.url(shape, count)
        programs = self.ours(self.config(url, CSS), "-f", feed_format)
        if count <= 500:  # morss cuts a page off at 500 KB
            programs["morss"] = self.morss(url, "--item_content", ".//div[@class='summary']", "--proxy")
        programs["RSS-Bridge"] = self.rss_bridge(css_bridge(url, "Atom" if feed_format == "atom" else "Mrss"))
        programs["floor"] = commands([*FLOOR, feed_format, url])
        return Case(f"{count:,} items, URL to {feed_format}, {shape}", count, programs)

    def linked(self):
        url = self.url("portal", 30)
        programs = self.ours(self.config(url, (*FOLLOWING, "Item description selector = article.text")))
        programs["morss"] = self.morss(url, "--xpath", "//article")
        programs["RSS-Bridge"] = self.rss_bridge(css_bridge(url, "Atom") | {"content_selector": "article.text"})
        return Case("30 linked pages at 100 ms, first run", 30, programs, first_run=True)

    def built(self, count):
        urls = [f"{self.url('portal', 50)}&feed={number}" for number in range(count)]
        configs = [self.config(url, CSS, f"feeds/{number}.ini") for number, url in enumerate(urls)]
        outputs = [self.folder / f"public/{number}.xml" for number in range(count)]
        build = ["build", configs[0].parent, "--out", outputs[0].parent]
        programs = {name: commands([path, *build], ["cat", *outputs]) for name, path in self.versions().items()}
        programs["RSS-Bridge"] = self.rss_bridge(*(css_bridge(url, "Atom") for url in urls))
        return Case(f"build of {count} feeds of 50 items", 50, programs)

    def with_a_year(self):
        """Of 50 new items a day."""
        config = self.config(self.url("portal", 50), (*CSS, "History = 500"))

        def prepare(state):
            for day in range(365):
                now = datetime.now(UTC) - timedelta(days=365 - day)
                old = [Post(f"Old {day} {n}", f"/old/{day}/{n}", now, post.text) for n, post in enumerate(posts(50))]
                feedscrape.scrape(config, page=document(map(teaser, old)), state=state, now=now)

        programs = {"feedscrape": commands([FEEDSCRAPE, config, *PIPED])}
        name = "50 items, stdin to json, a year of state, 500 items of history"
        return Case(name, 50, programs, partial(page, "portal", 50), prepare=prepare)

    def versions(self):
        return {"feedscrape": FEEDSCRAPE} | ({"baseline": self.options.baseline} if self.options.baseline else {})

    def ours(self, *arguments):
        return {name: commands([path, *arguments]) for name, path in self.versions().items()}

    def css2rss(self, *selectors):
        return self.options.css2rss and commands([self.peer_folder / "python", self.options.css2rss, *selectors])

    def morss(self, url, *body):
        fields = ["--item_title", ".//h2/a", "--item_link", ".//h2/a/@href", "--item_time", ".//time"]
        return commands([self.peer_folder / "morss", "--mode", "html", "--items", "//article", *fields, *body, url])

    def rss_bridge(self, *queries):
        php = ["php", "-d", "memory_limit=-1", f"{self.options.rss_bridge}/index.php"]
        return self.options.rss_bridge and commands(*([*php, *urlencode(query).split("&")] for query in queries))

    def url(self, kind, count):
        return f"{self.site}/{kind}?count={count}"

    def config(self, url, rules, name=""):
        return self.file("\n".join(["[Config]", f"Download URL = {url}", *rules]), name)

    def file(self, text, name=""):
        self._files += 1
        path = self.folder / (name or f"{self._files}.ini")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


def css_bridge(url, feed_format):
    query = {"home_page": url, "url_selector": "article.post", "limit": 99_999}
    return {"action": "display", "bridge": "CssSelectorBridge", "format": feed_format, **query}


def xpath_bridge(url, feed_format):
    paths = {"item": "//article", "title": "h2/a", "uri": "h2/a/@href", "timestamp": "time/@datetime", "content": "div"}
    return {
        "action": "display",
        "bridge": "XPathBridge",
        "format": feed_format,
        "url": url,
        "raw_content": "on",
        **paths,
    }
