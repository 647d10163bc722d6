"""Names are resolved by a table here, and every connection goes to this test's own server."""

import asyncio
import gzip
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from hearth_agent import fetching
from hearth_common.errors import HearthError

PUBLIC = "93.184.215.14"
PAGE = """<title>T</title><script>steal()</script><nav>Menu</nav><h1>Café</h1>
<p>See <a href="/more">more</a>.<img src="x.png"></p><footer>Legal</footer>"""
PAGES = {
    "/": (200, {"content-type": "text/html; charset=windows-1252"}, PAGE.encode("cp1252")),
    "/meta": (200, {}, "<meta charset=latin1><form>Müller’s 10<sup>2</sup></form>".encode("cp1252")),
    "/robots.txt": (200, {"content-type": "application/octet-stream"}, "Disallow".encode("utf-8-sig")),
    "/moved": (302, {"location": "/"}, b""),
    "/inward": (302, {"location": "http://inner.example/"}, b""),
    "/to-file": (302, {"location": "file:///notes.txt"}, b""),
    "/loop": (302, {"location": "/loop"}, b""),
    "/huge": (200, {"content-type": "text/plain", "content-encoding": "gzip"}, gzip.compress(b"x" * 2**25)),
    "/image": (200, {"content-type": "image/png"}, b"png"),
    "/paper": (200, {}, b"%PDF-1.7 and so on"),
    "/frame": (200, {}, b'<aside>Ad</aside><iframe src="data:text/html;base64,QUJD"></iframe>Words'),
    "/gone": (404, {}, b""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = PAGES[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    class Web(httpx.AsyncHTTPTransport):
        async def handle_async_request(self, request):
            asked.append((request.url.host, request.headers["host"]))
            request.url = request.url.copy_with(host="127.0.0.1", port=server.server_port)
            return await super().handle_async_request(request)

    def fetch(url, inner=("10.0.0.1",)):
        async def resolve(host):
            return {"pages.example": [PUBLIC], "inner.example": inner}[host]

        return asyncio.run(fetching.Fetcher("", resolve, Web()).fetch(fetching.web_address(url))).text

    fetch.asked = asked = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield fetch
        server.shutdown()


def test_a_page_comes_as_readable_text_from_the_address_that_was_checked(web):
    assert web("http://pages.example/moved") == "# Café\n\nSee [more](http://pages.example/more)."
    assert set(web.asked) == {(PUBLIC, "pages.example")}
    assert len(web("http://pages.example/huge")) < fetching.MAX_BYTES + 100


def test_a_page_is_read_as_a_browser_would(web):
    assert web("http://pages.example/meta").startswith("Müller’s 10^2")
    assert web("http://pages.example/robots.txt") == "Disallow"
    assert web("http://pages.example/frame") == "Words"


def test_local_and_private_addresses_are_refused_after_resolution_and_redirects(web):
    private = ["127.0.0.1", "10.0.0.1", "192.168.0.9", "169.254.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.9"]
    private += ["::1", "fd00::1", "fe80::1", "::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]
    for address in private:
        for url in ("http://inner.example/", "http://pages.example/inward"):
            with pytest.raises(HearthError, match="local or private"):
                web(url, [PUBLIC, address])
    assert set(web.asked) == {(PUBLIC, "pages.example")}


def test_other_failures_name_their_cause(web):
    for path, cause in [
        ("to-file", "not an http"),
        ("loop", "redirects more"),
        ("image", "not text"),
        ("paper", "not a page that can be read"),
        ("gone", "404"),
    ]:
        with pytest.raises(HearthError, match=cause):
            web(f"http://pages.example/{path}")


def test_a_failure_without_words_is_named_by_its_kind():
    def hang_up(_):
        raise httpx.ReadError("")

    async def resolve(_):
        return [PUBLIC]

    fetcher = fetching.Fetcher("", resolve, httpx.MockTransport(hang_up))
    with pytest.raises(HearthError, match="cannot be reached: ReadError"):
        asyncio.run(fetcher.fetch(fetching.web_address("pages.example")))
