from contextlib import closing

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=15_000)


@pytest.fixture
def blank_page(browser, unstarted):
    """Fails the test if the page throws, breaks its security policy or asks another server for anything."""
    faults = []
    with closing(browser.new_context(permissions=["clipboard-read", "clipboard-write"])) as context:
        context.set_default_timeout(15_000)
        page = context.new_page()
        own = (unstarted.url, f"blob:{unstarted.url}")
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def page(blank_page, hearth):
    blank_page.goto(hearth.printed_link())
    return blank_page
