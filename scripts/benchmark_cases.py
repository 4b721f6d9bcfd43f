"""What the benchmark runs: each piece of work, and each program's command for it."""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import feedscrape

FEEDSCRAPE = Path(sys.executable).with_name("feedscrape")
FLOOR = [sys.executable, Path(__file__).with_name("benchmark_floor.py")]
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
FOLLOWING = (*CSS[:4], "Get item description from link = 1", "Item description selector = article.text")
FILTERS = (
    ("html", {"css": "h2 a"}), ("html", {"xpath": "//h2/a"}), ("html", "html2text"), ("html", "beautify"),
    ("html", {"element-by-class": "post"}), ("html", {"element-by-tag": "main"}), ("html", {"grep": "h2"}),
    ("html", {"grepi": "summary"}), ("html", {"re.sub": "<b>"}), ("html", {"re.findall": r"Story \d+"}),
    ("table", "sort"), ("table", "reverse"), ("table", "remove-duplicate-lines"), ("table", "strip"),
    ("table", "striplines"), ("table", "hexdump"), ("table", "sha1sum"), ("table", {"shellpipe": "cat"}),
    ("api", "format-json"), ("api", {"jq": ".posts[].title"}), ("rss", "pretty-xml"), ("calendar", "ical2text"),
)  # fmt: skip


class Case(NamedTuple):
    """A program's time is that of all its commands. `items` is how many stories its output must name."""

    name: str
    items: int
    programs: dict[str, list[list]]
    stdin: tuple[str, int] | None = None
    first_run: bool = False
    prepare: Callable[[Path], None] | None = None  # fills the state folder


class Cases:
    def __init__(self, site, folder, peers, css2rss, bridge):
        self.site, self.folder, self.peers, self.css2rss, self.bridge = site, folder, peers, css2rss, bridge
        self._files = 0

    def file(self, text, name=""):
        self._files += 1
        path = self.folder / (name or f"{self._files}.ini")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def url(self, count, kind="html"):
        return f"{self.site}/{kind}?count={count}"

    def config(self, url, rules, name=""):
        return self.file("\n".join(["[Config]", f"Download URL = {url}", *rules]), name)

    def ours(self, url, rules, *options):
        return [[FEEDSCRAPE, self.config(url, rules), *options]]

    def morss(self, url, *, follow=False):
        fields = ["--item_title", "h2/a", "--item_link", "h2/a/@href", "--item_time", "time/@datetime"]
        body = ["--xpath", "//article"] if follow else ["--item_content", "div", "--proxy"]
        return [[self.peers / "morss", "--mode", "html", "--items", "//article", *fields, *body, url]]

    def rss_bridge(self, urls, feed_format, *more):
        common = ["action=display", "bridge=CssSelectorBridge", "url_selector=article.post", "limit=99999", *more]
        php = ["php", "-d", "memory_limit=-1", Path(self.bridge or "") / "index.php", f"format={feed_format}"]
        return self.bridge and [[*php, *common, "home_page=" + url.replace("&", "%26")] for url in urls]

    def piped(self, count, name):
        selectors = ["article.post", "h2 a", ".summary", "h2 a", "~", "time"]
        programs = {
            "feedscrape": self.ours(self.url(count), CSS, "--stdin", "-f", "json"),
            "CSS2RSS": self.css2rss and count < 10_000 and [[self.peers / "python", self.css2rss, *selectors]],
            "floor": [[*FLOOR, "json"]],
        }
        return Case(name, count, programs, ("html", count))

    def fetched(self, count, feed_format):
        url = self.url(count)
        programs = {
            "feedscrape": self.ours(url, CSS, "-f", feed_format),
            "morss": count <= 500 and self.morss(url),  # it cuts a page off at 500 KB
            "RSS-Bridge": self.rss_bridge([url], "Atom" if feed_format == "atom" else "Mrss"),
            "floor": [[*FLOOR, feed_format, url]],
        }
        return Case(f"{count:,} items, URL to {feed_format}", count, programs)

    def a_year_of_state(self, folder):
        """50 new items a day on the timed source, and as many on each of five others."""
        for day in range(365):
            now = datetime.now(UTC) - timedelta(days=365 - day)
            rows = "".join(f'<li><a href="/old/{day}/{number}">Old {number}</a>' for number in range(50))
            for url in (self.url(50), *(f"{self.site}/other/{number}" for number in range(5))):
                feedscrape.scrape(url, keys={"Item selector": "li"}, page=rows, state=folder, now=now)

    def headline(self):
        yield self.piped(50, "50 items, stdin to json")
        yield self.piped(5000, "5,000 items, stdin to json")
        yield self.piped(5000, "5,000 items, stdin to json, first run")._replace(first_run=True)
        yield self.piped(50_000, "50,000 items, stdin to json")
        yield self.fetched(50, "rss")
        same = self.url(50) + "&same=1"
        yield Case(
            "50 items, URL to rss, page unchanged",
            50,
            {"feedscrape": self.ours(same, CSS, "-f", "rss"), "morss": self.morss(same)},
        )
        yield self.fetched(500, "rss")
        yield self.fetched(5000, "atom")
        url = self.url(30)
        programs = {
            "feedscrape": self.ours(url, FOLLOWING),
            "morss": self.morss(url, follow=True),
            "RSS-Bridge": self.rss_bridge([url], "Atom", "content_selector=article.text"),
        }
        yield Case("30 linked pages at 100 ms, first run", 30, programs, first_run=True)
        urls = [f"{self.url(50)}&feed={number}" for number in range(200)]
        configs = [self.config(url, CSS, f"feeds/{number}.ini") for number, url in enumerate(urls)]
        outputs = [self.folder / f"public/{number}.xml" for number in range(200)]
        build = [[FEEDSCRAPE, "build", configs[0].parent, "--out", outputs[0].parent], ["cat", *outputs]]
        yield Case(
            "build of 200 feeds of 50 items", 50, {"feedscrape": build, "RSS-Bridge": self.rss_bridge(urls, "Atom")}
        )
        yield self.piped(50, "50 items, stdin to json, a year of state")._replace(prepare=self.a_year_of_state)

    def features(self, count):
        url = self.url(count)
        sources = {
            "CSS rules": ("html", CSS),
            "XPath rules": ("html", XPATH),
            "regex rules": ("html", REGEX),
            "jq rules": ("api", JQ),
            "jq rules with functions": ("api", (*JQ[:4], 'Item description jq = .body | split(" ")[:9] | join(" ")')),
            "item selector alone": ("html", CSS[:1]),
            "German dates": ("german", CSS),
            "no config": ("html", ()),
            "RSS source": ("rss", ()),
            "sitemap source": ("sitemap", ()),
            "CSV source": ("table", ()),
            "calendar source": ("calendar", ()),
        }
        for name, (kind, rules) in sources.items():
            command = self.ours(
                url, rules, "--stdin", "-f", "json", *(["--set", "Source type=csv"] * (kind == "table"))
            )
            yield Case(f"{name}, {count:,}", count, {"feedscrape": command}, (kind, count), first_run=True)
        config = self.config(url, CSS)
        request = self.file(f"[System]\nDownloadUrlFile=/dev/stdin\n[ChannelParameters]\nConfigFile={config}\n")
        script = (
            f"import sys, feedscrape as f; print(f.render(f.scrape({str(config)!r}, page=sys.stdin.read()), 'json'))"
        )
        commands = {
            "Awasu plugin": (count, [FEEDSCRAPE.with_name("feedscrape-awasu"), request]),
            "Python API": (count, [sys.executable, "-c", script]),
            "check": (30, [FEEDSCRAPE, "check", config, "--stdin"]),
            "init": (1, [FEEDSCRAPE, "init", url, "--stdin"]),
            "inspect": (count, [FEEDSCRAPE, "inspect"]),
            "watch": (1, self.ours(url, ["Watch changes = 1"], "--stdin")[0]),
        }
        for name, (items, command) in commands.items():
            yield Case(f"{name}, {count:,}", items, {"feedscrape": [command]}, ("html", count))

    def filters(self, count):
        for kind, step in FILTERS:
            name, option = (step, None) if isinstance(step, str) else next(iter(step.items()))
            jobs = self.file(json.dumps({"command": "cat", "filter": [step]}))
            stores = ["--config", self.folder / "urlwatch.yaml", "--cache", self.folder / "urlwatch.db"]
            programs = {
                "feedscrape": [[FEEDSCRAPE, "filter", "--trust", f"{name}: {option}" if option else name]],
                "urlwatch": [[self.peers / "urlwatch", "--urls", jobs, *stores, "--test-filter", "1"]],
            }
            yield Case(
                f"filter {name}, {count:,}", 0 if name in ("hexdump", "sha1sum") else count, programs, (kind, count)
            )
