"""What a request may carry to each site. Logins and configured headers go only to the configured origins."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from http.cookiejar import DefaultCookiePolicy
from typing import NamedTuple

import httpx

from feedscrape import __version__
from feedscrape.errors import NetworkError
from feedscrape.model import Download, Page
from feedscrape.urls import is_web, origin

_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; feedscrape/{__version__})",
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
}


class Ask(NamedTuple):
    """A request, before credentials. `configured` marks an address that the user chose, and no page."""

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


class Credentials:
    def __init__(self, download: Download) -> None:
        self._headers = download.headers
        self._logins: dict[str, tuple[str, str] | None] = {}
        self._digests: dict[str, httpx.DigestAuth] = {}
        urls = [parse_url(source) for source in download.sources if is_web(source)]
        self.hosts = {url.raw_host.decode() for url in urls}
        for url in urls:
            login = (url.username, url.password) if url.username else download.login
            self._logins[site := origin(str(url))] = login
            self._logins.setdefault(site.replace("http://", "https://"), login)
        self._cookies = httpx.Cookies()
        if download.cookies_file:
            from feedscrape.fetch.cookies import read_cookies

            self._cookies = httpx.Cookies(read_cookies(download.cookies_file))
        self._cookies.jar.set_policy(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))

    def is_configured(self, url: str) -> bool:
        return origin(url) in self._logins

    def exchange(self, ask: Ask, send: Callable[[httpx.Request], Answer]) -> Answer:
        """Basic is offered at once, as some sites never ask. Digest answers a challenge."""
        site = origin(ask.url)
        login = self._logins.get(site)
        auth = self._digests.get(site) or (httpx.BasicAuth(*login) if login else httpx.Auth())
        flow = auth.sync_auth_flow(self._request(ask))
        answer = send(next(flow))
        if login and answer.response.status_code == 401:
            if site not in self._digests and "digest " in answer.response.headers.get("www-authenticate", "").lower():
                flow = self._digests.setdefault(site, httpx.DigestAuth(*login)).sync_auth_flow(self._request(ask))
                next(flow)
            with suppress(StopIteration, KeyError, ValueError, NotImplementedError):  # the 401 stands
                answer = send(flow.send(answer.response))
        if "set-cookie" in answer.response.headers:
            self._cookies.extract_cookies(answer.response)
        return answer

    def _request(self, ask: Ask) -> httpx.Request:
        own = dict(self._headers) if self.is_configured(ask.url) else {}
        if not ask.body:
            own.pop("content-type", None)
        headers = {**_HEADERS, **ask.headers, **own, "accept-encoding": "gzip"}
        headers.pop("content-length", None)
        stated_cookies = headers.pop("cookie", "")
        url = parse_url(ask.url)
        encoded = {name.title().encode(): value.encode(errors="replace") for name, value in headers.items()}
        bare_url = url.copy_with(userinfo=b"") if url.userinfo else url
        request = httpx.Request(ask.method, bare_url, headers=encoded, content=ask.body or None)
        if self._cookies:
            self._cookies.set_cookie_header(request)
        if stated_cookies:
            pairs = map(str.strip, f"{stated_cookies};{request.headers.get('cookie', '')}".split(";"))
            request.headers["Cookie"] = "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())
        return request


def parse_url(url: str) -> httpx.URL:
    try:
        return httpx.URL(url)
    except (httpx.InvalidURL, ValueError) as error:
        raise NetworkError(f"{url} is not a valid address: {error}") from None
