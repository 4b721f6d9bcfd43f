"""Cookies from a Netscape cookies.txt, as browser extensions export them."""

from http.cookiejar import Cookie, CookieJar

from feedscrape.documents.opening import decode_plain
from feedscrape.errors import ConfigError, blame
from feedscrape.files import read_file


def read_cookies(path: str) -> CookieJar:
    """MozillaCookieJar would reject a file with a BOM or no header, and drop session cookies."""
    jar = CookieJar()
    with blame("Download cookies file"):
        for number, line in enumerate(decode_plain(read_file(path)).splitlines(), 1):
            line = line.removeprefix("#HttpOnly_")
            if not line.strip() or line.startswith("#"):
                continue
            fields = [*line.split(None, 6), ""]
            if len(fields) < 7 or not fields[4].replace(".", "").lstrip("-").isdecimal():
                raise ConfigError(f"line {number} is not a cookie; export the file in Netscape format")
            domain, subdomains, folder, secure, expires, name, value = fields[:7]
            wide = subdomains.upper() == "TRUE"
            # The jar files a host without dots, such as localhost, under .local.
            domain = domain if "." in domain else f"{domain}.local"
            jar.set_cookie(
                Cookie(
                    version=0,
                    name=name,
                    value=value.strip(),
                    port=None,
                    port_specified=False,
                    domain="." * wide + domain.lstrip("."),
                    domain_specified=wide,
                    domain_initial_dot=wide,
                    path=folder,
                    path_specified=True,
                    secure=secure.upper() == "TRUE",
                    expires=max(int(float(expires)), 0) or None,
                    discard=False,
                    comment=None,
                    comment_url=None,
                    rest={},
                )
            )
    return jar
