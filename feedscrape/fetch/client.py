"""httpx's client, set up for one config and run, with retries."""

import time
from typing import Any

import httpx

from feedscrape import __version__
from feedscrape.documents.charsets import decode_plain
from feedscrape.errors import NetworkError, blame
from feedscrape.fetch import cookies, failures
from feedscrape.fetch.credentials import CredentialTransport
from feedscrape.fetch.guard import Guard
from feedscrape.fetch.memory import Memory
from feedscrape.fetch.pauses import Pauses
from feedscrape.fetch.transport import GuardedTransport
from feedscrape.files import read_file
from feedscrape.model import Download, Page
from feedscrape.run import Run
from feedscrape.text import digest
from feedscrape.urls import Base, is_same_site, is_web, origin

_MAX_REDIRECTS = 10
_RETRY_WAITS = (0.3, 1.0)
_HEADERS = {
    "user-agent": f"Mozilla/5.0 (compatible; feedscrape/{__version__})",
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
}


class Client:
    """A request's extensions follow it through its redirects. `stored` is a page to ask for only if changed."""

    def __init__(
        self, download: Download, run: Run, memory: Memory, pools: dict[str, httpx.BaseTransport], *, is_stranger: bool
    ) -> None:
        self._run, self._pauses = run, Pauses(run, memory)
        sources = [_parsed(source) for source in download.sources if is_web(source)]
        self._origins = {origin(str(url)) for url in sources}
        if download.form_login:
            sources.append(_parsed(download.form_login.url))
        guard = Guard({url.raw_host.decode() for url in sources}, always=is_stranger)
        self._transport = GuardedTransport(download, run, pools, guard, self._pauses)
        self.jar = cookies.new_jar()
        if download.cookies_file:
            with blame("Download cookies file"):
                cookies.load(self.jar, decode_plain(read_file(download.cookies_file)))
        self._client = httpx.Client(
            headers=_HEADERS,
            cookies=self.jar,
            follow_redirects=True,
            max_redirects=_MAX_REDIRECTS,
            event_hooks={"request": [_add_validators], "response": [self._check_redirect]},
            transport=CredentialTransport(download, self.jar, self._transport),
        )

    def send(self, method: str, url: str, *, retries: int = len(_RETRY_WAITS), **options: Any) -> httpx.Response:
        """The answer at the end of the redirects, whatever its status. A passing fault is tried again."""
        address, waits = _parsed(url), list(_RETRY_WAITS[:retries])
        while True:
            response, least_wait = None, None
            try:
                response = self._client.request(method, address, **options)
                if not (failure := failures.of_response(response)) or not failure.passing:
                    return response
                least_wait = self._pauses.wait_after(response)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
                is_proxied = bool(self._transport.proxy_for(address))
                failure, may_help = failures.of_exception(error, address, proxied=is_proxied)
                least_wait = 0 if may_help else None
            if self._run.is_over:
                raise self._run.overdue(f"the download of {url}")
            if least_wait is None or not waits or (wait := max(waits.pop(0), least_wait)) > self._run.spare:
                if response:
                    return response
                raise failure
            self._run.log(f"trying again in {wait:g} s: {failure}")
            time.sleep(wait)

    def _check_redirect(self, response: httpx.Response) -> None:
        if not response.has_redirect_location:
            return
        location = response.headers["location"]
        if not is_web(target := Base(str(response.url)).resolve(location)):
            raise NetworkError(f"{response.url} redirects to {location}, which is not a web address")
        response.headers["location"] = str(_parsed(target))
        # A body may hold a login, so it follows no redirect to a stranger.
        is_configured = origin(target) in self._origins and not response.request.extensions.get("is_login")
        is_home = is_configured or is_same_site(str(response.url), target)
        if not is_home or response.status_code == httpx.codes.MOVED_PERMANENTLY:
            response.status_code = httpx.codes.SEE_OTHER


def as_page(response: httpx.Response) -> Page:
    if failure := failures.of_response(response):
        raise failure
    following = response.links.get("next", {}).get("url", "")
    return Page(str(response.url), response.content, response.headers.get("content-type", ""), following)


def _add_validators(request: httpx.Request) -> None:
    """They go only to the page that gave them, wherever the redirects lead this time."""
    if stored := request.extensions.get("stored"):
        for name, value in (("if-none-match", stored.etag), ("if-modified-since", stored.modified)):
            request.headers.pop(name, None)
            if value and stored.page.url == digest(str(request.url)):
                request.headers[name] = value


def _parsed(url: str) -> httpx.URL:
    """Without a login, which is added where it is the user's own."""
    try:
        return httpx.URL(url, userinfo=b"")
    except (httpx.InvalidURL, ValueError) as error:
        raise NetworkError(f"{url} is not a valid address: {error}") from None
