"""One run's requests: redirects, logins, cookies, retries and conditional requests."""

import re
import time
from collections.abc import Mapping
from http.cookiejar import DefaultCookiePolicy
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import httpx

from feedscrape import __version__
from feedscrape.errors import NetworkError
from feedscrape.fetch import failures
from feedscrape.fetch.fetcher import Memory, Network
from feedscrape.fetch.guard import Guard
from feedscrape.fetch.pauses import Pauses
from feedscrape.fetch.wire import Wire
from feedscrape.model import MAX_PAGE_BYTES, Download, Page
from feedscrape.run import Run
from feedscrape.text import digest
from feedscrape.urls import Base, is_web, origin

MAX_ARTICLE_BYTES = 10_000_000
_ERROR_PAGE_BYTES = 200_000
_MAX_REDIRECTS = 10
_RETRY_WAITS = (0.3, 1.0)
_KEEP_PAGE_DAYS = 30
_READABLE = r"(?i)^(?:text/|$)|html|xml|json|javascript"
_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; feedscrape/{__version__})",
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
}


class Ask(NamedTuple):
    url: str
    method: str = "GET"
    body: bytes = b""
    headers: Mapping[str, str] = {}
    configured: bool = False
    is_article: bool = False


class Answer(NamedTuple):
    response: httpx.Response
    body: bytes

    @property
    def page(self) -> Page:
        response = self.response
        following = response.links.get("next", {}).get("url", "")
        return Page(str(response.url), self.body, response.headers.get("content-type", ""), following)


class Session:
    def __init__(self, download: Download, run: Run, memory: Memory, network: Network, *, always_guarded: bool) -> None:
        self._download, self._run, self._memory = download, run, memory
        self._logins: dict[str, tuple[str, str] | None] = {}  # by origin: only these get secrets
        urls = [_parse(source) for source in download.sources if is_web(source)]
        for url in urls:
            parts = urlsplit(str(url))
            login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else download.login
            self._logins[origin(str(url))] = login
            self._logins.setdefault(origin(str(url)).replace("http://", "https://"), login)
        self._guard = Guard({url.raw_host.decode() for url in urls}, always=always_guarded)
        self._wire, self._pauses = Wire(download, run, network, self._guard), Pauses(run, memory, network)
        self._digests: dict[str, httpx.DigestAuth] = {}
        self.cookies = httpx.Cookies()
        if download.cookies_file:
            from feedscrape.fetch.cookies import read_cookies

            self.cookies = httpx.Cookies(read_cookies(download.cookies_file))
        self.cookies.jar.set_policy(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))

    def listing(self, url: str, *, configured: bool = True) -> Page:
        download = self._download
        if configured and (download.method != "GET" or download.body):
            return self._succeed(Ask(url, download.method, download.body.encode(), configured=True)).page
        # One note holds the validators and the page, so that they can never disagree.
        key = "page " + digest(url, repr((download.headers, download.login, download.cookies_file)))
        *head, body = self._memory.blob(key).split(b"\n", 4) if self._memory.blob(key) else [b""] * 5
        etag, modified, content_type, following = (line.decode() for line in head)
        validators = {"if-none-match": etag, "if-modified-since": modified}
        answer = self._succeed(Ask(url, headers={k: v for k, v in validators.items() if v}, configured=configured))
        if answer.response.status_code == 304:
            self._memory.set_blob(key, self._memory.blob(key), _KEEP_PAGE_DAYS)
            return answer.page._replace(body=body, content_type=content_type, next_url=following)
        fresh = [answer.response.headers.get(name, "") for name in ("etag", "last-modified", "content-type")]
        stored = "\n".join([*fresh, answer.page.next_url, ""]).encode() + answer.body if any(fresh[:2]) else b""
        self._memory.set_blob(key, stored, _KEEP_PAGE_DAYS)
        return answer.page

    def article(self, url: str) -> Page:
        return self._succeed(Ask(url, is_article=True)).page

    def _succeed(self, ask: Ask) -> Answer:
        waits = list(_RETRY_WAITS[: 1 if ask.is_article else None])
        while True:
            least: float | None
            try:
                response, body = answer = self.follow(ask)
                if response.status_code == 206 and "range" not in self._download.headers:
                    raise NetworkError(
                        f"the answer from {response.url} was cut off (206); try again later", passing=True
                    )
                unchanged = response.status_code == 304 and ask.headers
                if unchanged or (response.is_success and "x-amzn-waf-action" not in response.headers):
                    return answer
                failure = failures.of_status(response, body)
                least = self._pauses.observe(response, is_article=ask.is_article) if failure.passing else None
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                url = _parse(ask.url)
                failure, may_help = failures.of_exception(error, url, proxied=bool(self._wire.proxy_for(url)))
                least = 0 if may_help else None
                if self._run.is_over:
                    failure = self._run.overdue(f"the download of {ask.url}")
            if least is None or not waits or (wait := max(waits.pop(0), least)) > self._run.spare:
                raise failure
            self._run.log(f"trying again in {wait:g} s: {failure}")
            time.sleep(wait)

    def follow(self, ask: Ask) -> Answer:
        """The answer at the end of the redirects, whatever its status."""
        for _ in range(_MAX_REDIRECTS + 1):
            answer = self._exchange(ask)
            if not answer.response.has_redirect_location:
                return answer
            location = answer.response.headers["location"]
            target = Base(str(answer.response.url)).resolve(location)
            if not is_web(target):
                raise NetworkError(f"{ask.url} redirects to {location}, which is not a web address")
            # The body may hold a login, so it follows a redirect only within the configured sites.
            if answer.response.status_code < 307 or origin(target) not in self._logins:
                ask = ask._replace(method="GET", body=b"")
            ask = ask._replace(url=target, configured=False)
        raise NetworkError(f"{ask.url} redirects in a loop; the site may want a login or cookies")

    def _exchange(self, ask: Ask) -> Answer:
        request = self._request(ask)
        if not ask.configured:
            self._guard.check(request.url.raw_host.decode())
        site = origin(ask.url)
        login = self._logins.get(site)
        auth = self._digests.get(site) or (httpx.BasicAuth(*login) if login else httpx.Auth())
        flow = auth.sync_auth_flow(request)
        answer = self._send(next(flow), ask)
        if login and answer.response.status_code == 401:
            challenges = answer.response.headers.get("www-authenticate", "").lower()
            if site not in self._digests and "digest " in challenges:
                flow = self._digests.setdefault(site, httpx.DigestAuth(*login)).sync_auth_flow(self._request(ask))
                next(flow)
            try:
                return self._send(flow.send(answer.response), ask)
            except (StopIteration, KeyError, ValueError, NotImplementedError):
                pass  # the 401 stands
        return answer

    def _request(self, ask: Ask) -> httpx.Request:
        own = dict(self._download.headers) if origin(ask.url) in self._logins else {}
        if not ask.body:
            own.pop("content-type", None)
        headers = {**_HEADERS, **ask.headers, **own, "accept-encoding": "gzip"}
        headers.pop("content-length", None)
        stated_cookies = headers.pop("cookie", "")
        url = _parse(ask.url).copy_with(userinfo=b"") if "@" in ask.url else _parse(ask.url)
        encoded = {name.title(): value.encode(errors="replace") for name, value in headers.items()}
        request = httpx.Request(ask.method, url, headers=encoded, content=ask.body or None)  # type: ignore[arg-type]
        if self.cookies:
            self.cookies.set_cookie_header(request)
        if stated_cookies:
            pairs = f"{stated_cookies};{request.headers.get('cookie', '')}".split(";")
            by_name = {pair.strip().partition("=")[0]: pair.strip() for pair in pairs if pair.strip()}
            request.headers["Cookie"] = "; ".join(by_name.values())
        return request

    def _send(self, request: httpx.Request, ask: Ask) -> Answer:
        with self._wire.turn(request.url):
            self._pauses.check(request.url, is_article=ask.is_article)
            with self._wire.send(request) as response:
                self._run.log(f"{request.method} {request.url}: {response.status_code}")
                if "set-cookie" in response.headers:
                    self.cookies.extract_cookies(response)
                if response.status_code == 429:  # before the next in line gets its turn
                    self._pauses.observe(response, is_article=ask.is_article)
                if not response.is_success:
                    return Answer(response, self._wire.body(response, _ERROR_PAGE_BYTES, partial=True))
                content_type = response.headers.get("content-type", "")
                if ask.is_article and not re.search(_READABLE, content_type):
                    raise NetworkError(f"{request.url} is a file ({content_type}) and not a page")
                return Answer(
                    response, self._wire.body(response, MAX_ARTICLE_BYTES if ask.is_article else MAX_PAGE_BYTES)
                )


def _parse(url: str) -> httpx.URL:
    try:
        return httpx.URL(url)
    except (httpx.InvalidURL, ValueError) as error:
        raise NetworkError(f"{url} is not a valid address: {error}") from None
