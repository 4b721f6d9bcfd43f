import base64
import gzip
import hashlib
import re
import socket
import ssl

import httpx
import pytest
import trustme
from support import Reply, Site, bodies, each, listing, scraped, titles

import feedscrape

RULE = "Item selector = li"
FOLLOW = (RULE, "Get item description from link = 1", "Item description selector = article")


@pytest.mark.parametrize(
    ("page", "rules"),
    [
        (
            Reply("<li>Привет мир".encode("cp1251"), 200, {"Content-Type": "text/html; charset=windows-1251"}),
            [],
        ),
        ('<meta charset="koi8-r"><li>Привет мир'.encode("koi8-r"), []),
        (
            Reply("<li>Привет мир".encode("cp866"), 200, {"Content-Type": "text/html; charset=utf-8"}),
            ["Force HTML charset = cp866"],
        ),
        (Reply(gzip.compress("<li>Привет мир".encode()), 200, {"Content-Encoding": "gzip"}), []),
    ],
)
def test_bytes_become_the_right_text(user, page, rules):
    assert titles(user.scrape(page, RULE, *rules)) == ["Привет мир"]


def test_stdin_is_utf8_whatever_its_meta_says(user):
    assert titles(user.items(user.config(RULE), "--stdin", stdin='<meta charset="koi8-r"><li>Привет')) == ["Привет"]
    assert user.site.requests == []


def test_links_resolve_against_the_address_after_redirects(user):
    user.site.pages["/moved/"] = '<li><a href="a">A</a>'
    assert each(user.scrape(Reply("", 301, {"Location": "/moved/"}), RULE), "url") == [user.site.url + "/moved/a"]


def cut_off(request):
    request.connection.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n<li>A</li>")


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (Reply("", 401), "Download user name"),
        (Reply("", 500), "500 Internal Server Error"),
        (Reply("<title>Just a moment...</title>", 503), "Cloudflare"),
        ("<script src='https://ct.captcha-delivery.com/c.js'></script>", "DataDome"),
        (Reply("", 302, {"Location": "/news/"}), "loop"),
        (Reply("", 302, {"Location": "file:///notes.txt"}), "not a web address"),
        (cut_off, "cut off"),
        (Reply("<li>A", 206), "cut off"),
        ('<meta http-equiv=refresh content="0; url=/new">', "/new; use that address"),
        (
            Reply(gzip.compress(listing(*"ABCDEFG").encode())[:-12], 200, {"Content-Encoding": "gzip"}),
            "cut off",
        ),
        (Reply("", 200, {"Content-Length": 60_000_000}), "50 MB"),
        ("<div>" * 2100, "2,000 levels"),
        (b"%PDF-1.4", "pdf2text"),
    ],
)
def test_a_failure_names_its_cause(user, page, words):
    user.serve(page)
    assert words in user.fail(1, user.config(RULE))


def test_nesting_below_the_limit_works(user):
    assert titles(user.scrape("<div>" * 1900 + listing("A"), "Item xpath = //li")) == ["A"]


def test_a_dns_failure_is_named(monkeypatch):
    def no_such_host(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(socket, "getaddrinfo", no_such_host)
    with pytest.raises(feedscrape.NetworkError, match="DNS"):
        feedscrape.scrape("https://town.example/", state=False)


def test_tls_uses_the_systems_certificates(user):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with Site(context) as secure:
        secure.pages["/"] = listing("A")
        assert "TLS certificate" in user.fail(1, secure.url, "--item", "li")
        store = {"SSL_CERT_FILE": str(user.write("ca.pem", authority.cert_pem.bytes()))}
        assert titles(user.items(secure.url, "--item", "li", env=store)) == ["A"]


def test_a_passing_fault_is_retried_a_few_times(user):
    assert titles(user.scrape(lambda _: listing("A") if len(user.site.requests) > 2 else Reply("", 503), RULE)) == ["A"]


def test_retry_after_holds_across_runs(user):
    user.serve(Reply("", 429, {"Retry-After": 300}))
    assert "429" in user.fail(1, user.config(RULE))
    assert "pause" in user.fail(1, "site.ini")
    assert len(user.site.requests) == 1


def test_not_modified_reuses_the_stored_page(user):
    stamp = "Tue, 05 Mar 2024 10:00:00 GMT"
    user.serve(
        lambda r: (
            Reply("", 304)
            if r.headers["If-Modified-Since"] == stamp
            else Reply(listing("É", "B"), 200, {"Last-Modified": stamp})
        )
    )
    user.items(user.config(RULE))
    assert titles(user.items("site.ini", "--set", "Max. items=1")) == ["É"]
    assert user.site.requests[-1].headers["If-Modified-Since"] == stamp


def test_digest_login(user):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def page(request):
        given = dict(re.findall(r'(\w+)="?([^",]+)', request.headers["Authorization"] or ""))
        if given.get("response") == md5(md5("kim", "r", "secret"), "n1", md5("GET", "/news/")):
            return listing("A")
        return Reply("", 401, {"WWW-Authenticate": 'Digest realm="r", nonce="n1"'})

    assert titles(user.scrape(page, RULE, "Download user name = kim", "Download password = secret")) == ["A"]


def test_cookies_from_a_file_and_from_the_run(user):
    user.write("cookies.txt", "\ufeff#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tlogin\tyes\r\n")
    user.site.pages["/a"] = lambda request: f"<article>{request.headers['Cookie']}</article>"
    (body,) = bodies(
        user.scrape(
            Reply(listing("A"), 200, {"Set-Cookie": "seen=1; Path=/"}),
            *FOLLOW,
            "Download cookies file = cookies.txt",
        )
    )
    assert "login=yes" in body and "seen=1" in body


def test_a_proxy_from_the_config_or_the_environment(user, other_site):
    other_site.pages[user.url] = listing("Proxied")
    assert titles(user.items(user.config(RULE, f"Download proxy = {other_site.url}"))) == ["Proxied"]
    assert titles(user.items(user.config(RULE), env={"http_proxy": other_site.url})) == ["Proxied"]
    assert user.site.requests == []


def test_secrets_reach_neither_another_origin_nor_the_output(user, other_site):
    other_site.pages["/b"] = "<article>theirs</article>"
    user.site.pages |= {
        "/a": Reply("", 307, {"Location": other_site.url + "/b"}),
        "/news/": listing("A", "Gone"),
    }
    config = user.config(
        *FOLLOW,
        "Download user name = kim",
        "Download password = hunter22",
        "Download headers = X-Key: k3y-k3y",
        "[Parameters]",
        "t =",
    )
    printed = user.run(
        config,
        "--url",
        user.url + "?t={t}&api_key=abcdef123456",
        "-v",
        "--log-file",
        "log",
        env={"FEEDSCRAPE_PARAM_T": "t0k3n/+"},
    )
    printed += (
        user.stderr + (user.folder / "log").read_text() + (user.folder / "state/state.sqlite").read_text("latin-1")
    )
    assert not re.search("hunter22|k3y|t0k3n|abcdef123456", printed)
    assert user.site.requests[0].headers["Authorization"] == "Basic " + base64.b64encode(b"kim:hunter22").decode()
    assert [(r.headers["Authorization"], r.headers["X-Key"]) for r in other_site.requests] == [(None, None)]


def test_jq_sees_no_environment(user):
    user.serve("[1]")
    config = user.config("Item jq = .[]", "Item title jq = [$ENV, env] | tojson")
    assert titles(user.items(config)) == ["[{},{}]"]


class Peer:
    def __init__(self, address):
        self.get_extra_info, self.close = lambda _: (address, 80), lambda: None


@pytest.fixture
def mock_web(monkeypatch):
    """A resolver and a transport that touch no socket. Gives the hosts that a request was sent to."""
    names = {
        "town.example": "93.184.216.34",
        "friend.example": "93.184.216.35",
        "rebound.example": "93.184.216.36",
        "router.example": "192.168.1.1",
    }
    reached = []

    def answer(_, request):
        host = request.url.host
        peer = "10.0.0.9" if host == "rebound.example" else names.get(host, host)
        request.extensions["trace"]("connection.connect_tcp.complete", {"return_value": Peer(peer)})
        reached.append(host)
        if request.url.path == "/bounce":
            return httpx.Response(302, headers={"Location": "http://router.example/"}, stream=httpx.ByteStream(b""))
        return httpx.Response(200, stream=httpx.ByteStream(b"<article>text</article>"))

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: [(0, 0, 0, "", (names.get(host, host), 0))])
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    monkeypatch.setenv("no_proxy", "*")
    return reached


def test_a_public_page_cannot_lead_to_a_private_address(mock_web):
    hosts = (
        "friend.example",
        "friend.example/bounce",
        "router.example",
        "rebound.example",
        "10.1.2.3",
        "[::ffff:10.1.2.3]",
        "[fd00::1]",
    )
    feed = scraped("".join(f'<li><a href="http://{host}">A</a>' for host in hosts), *FOLLOW)
    assert set(mock_web) == {"friend.example"}
    assert len(feed.items) == len(hosts) and "private address" in feed.warnings[0]


def test_a_private_page_may(mock_web):
    scraped('<li><a href="http://10.1.2.3/">A</a>', *FOLLOW, url="http://router.example/")
    assert mock_web == ["10.1.2.3"]


def test_pagination(user):
    user.site.pages |= {
        f"/news/?p={n}": listing(f"N{n}") + f'<a class=more href="?p={n + 1}">more</a>' for n in range(2, 9)
    }
    rules = (RULE, "Next page selector = .more")
    assert titles(user.scrape(listing("N1") + '<a class=more href="?p=2">more</a>', *rules)) == [
        "N1",
        "N2",
        "N3",
        "N4",
        "N5",
    ]
    user.site.requests.clear()
    assert titles(user.items(user.config(*rules, "Max. items = 2"))) == ["N1", "N2"]
    assert len(user.site.requests) == 2
    user.site.pages["/news/?p=3"] = listing("N2") + '<a class=more href="?p=4">more</a>'
    assert titles(user.items(user.config(*rules))) == ["N1", "N2"]


def test_one_dead_url_costs_a_warning(user):
    user.serve(listing("A"))
    assert titles(user.items(user.config(f"  {user.site.url}/dead", RULE))) == ["A"]
    assert "/dead" in user.stderr and "404" in user.stderr


def test_a_download_command(user):
    config = user.write("site.ini", "Download command = echo oops >&2; exit 3")
    assert "exit code 3: oops" in user.fail(1, config, "--trust")


def test_a_link_header_leads_to_the_next_page(user):
    user.site.pages["/2"] = '[{"title": "B"}]'
    first = Reply('[{"title": "A"}]', 200, {"Link": '</2>; rel="next"'})
    assert titles(user.scrape(first, "Item jq = .[]", "Max. pages = 2")) == ["A", "B"]
