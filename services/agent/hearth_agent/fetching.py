"""Getting a web page as text, from public addresses only."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

import httpx
from w3lib.encoding import html_to_unicode

from hearth_common.errors import ForbiddenError, InvalidError
from hearth_common.tasks import in_thread

AGENT = "Hearth"
MAX_BYTES = 5 * 2**20
MAX_REDIRECTS = 5
MAX_SECONDS = 30

type Resolver = Callable[[str], Awaitable[list[str]]]

_HEADERS = {"user-agent": AGENT, "accept": "text/html, text/*, application/json;q=0.9, */*;q=0.1"}
_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"), ip_network("::/96"))
_NOT_THE_ARTICLE = ["footer", "aside", "nav", "noscript", "svg", "dialog", "[aria-hidden=true]"]


@dataclass(frozen=True)
class Page:
    url: httpx.URL
    """After redirects."""
    text: str


class RefusedError(InvalidError):
    def __init__(self, url: httpx.URL, response: httpx.Response) -> None:
        super().__init__(f"{url} answered {response.status_code} {response.reason_phrase}.")
        self.http_status = response.status_code


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def web_address(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip() if re.match(r"\s*[A-Za-z]+:(?!\d)", text) else f"https://{text.strip()}")
    except httpx.InvalidURL as error:
        raise InvalidError(f"{text[:200]} is not a web address: {error}") from error
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
        raise InvalidError(f"{text[:200]} is not an http or https address without a user name.")
    return url


class Fetcher:
    def __init__(
        self,
        local_hosts: str = "",
        resolve: Resolver = system_resolver,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """`local_hosts` may be read though they are not public. Each has its port, if any."""
        self._local_hosts = local_hosts.lower().replace(",", " ").split()
        self._resolve = resolve
        self._transport = transport

    async def fetch(
        self, url: httpx.URL, check: Callable[[httpx.URL], Awaitable[None]] | None = None
    ) -> Page:
        """`check` may refuse each address on the way."""
        try:
            async with asyncio.timeout(MAX_SECONDS):
                for _ in range(MAX_REDIRECTS + 1):
                    if check:
                        await check(url)
                    page = await _get(url, await self._address_of(url), self._transport)
                    if isinstance(page, str):
                        return Page(url, page)
                    url = page
        except TimeoutError:
            raise InvalidError(f"{url.host} did not send the page within {MAX_SECONDS} seconds.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, LookupError) as error:
            cause = str(error) or type(error).__name__
            raise InvalidError(f"{url.host} cannot be reached: {cause}.") from error
        raise InvalidError(f"{url.host} redirects more than {MAX_REDIRECTS} times.")

    async def _address_of(self, url: httpx.URL) -> str:
        addresses = await self._resolve(url.raw_host.decode())
        if not (url.netloc.decode() in self._local_hosts or all(map(_is_public, addresses))):
            raise ForbiddenError(
                f"{url.host} is a local or private address, and is not in HEARTH_FETCH_HOSTS."
            )
        return min(addresses, key=lambda address: ":" in address)


def _is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _CARRY_IPV4):
            address = ip_address(address.packed[-4:])
        elif address.sixtofour or address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


async def _get(url: httpx.URL, address: str, transport: httpx.AsyncBaseTransport | None) -> str | httpx.URL:
    """Connects to the address that was checked, so that the name cannot be given another meanwhile."""
    headers, named = _HEADERS | {"host": url.netloc.decode()}, {"sni_hostname": url.raw_host.decode()}
    async with (
        httpx.AsyncClient(transport=transport, trust_env=False, timeout=None) as http,
        http.stream("GET", url.copy_with(host=address), headers=headers, extensions=named) as response,
    ):
        if response.has_redirect_location:
            return web_address(str(url.join(response.headers["location"])))
        if not response.is_success:
            raise RefusedError(url, response)
        kind = response.headers.get("content-type", "text/html").partition(";")[0].strip().lower()
        if not (kind.startswith("text/") or kind.endswith(("json", "xml")) or url.path.endswith(".txt")):
            raise InvalidError(f"{url} is {kind}, which is not text.")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                break
        _, text = html_to_unicode(response.headers.get("content-type"), bytes(body[:MAX_BYTES]))
    cut = f"\n[The page goes on past {MAX_BYTES >> 20} MB. The rest was not read.]" * (len(body) > MAX_BYTES)
    return (await in_thread(_readable, text, url) if "html" in kind else text) + cut


def _readable(html: str, url: httpx.URL) -> str:
    from html_to_markdown import ConversionError, ConversionOptions, PreprocessingOptions, convert

    options = ConversionOptions(
        skip_images=True,
        inline_data_media="drop_element",  # a frame or a video may have all of itself as its address
        sup_symbol="^",
        preprocessing=PreprocessingOptions(remove_forms=False),  # some sites put the whole page in one
        extract_metadata=False,
        compact_tables=True,
        exclude_selectors=_NOT_THE_ARTICLE,
        base_url=str(url),
    )
    try:
        markdown = convert(html, options).content or ""
    except ConversionError as error:
        raise InvalidError(f"{url} is not a page that can be read. {error}.") from error
    return markdown.strip() or "The page has no text without its scripts."
