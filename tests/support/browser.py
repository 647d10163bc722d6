"""Real Chromium: the system's if there is one, else the one that `playwright install chromium` brings."""

import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium(*flags):
    installed = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with (
        sync_playwright() as playwright,
        closing(
            playwright.chromium.launch(executable_path=installed, args=["--disable-gpu", *flags])
        ) as browser,
    ):
        yield browser


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def click(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def follow(within, name):
    within.get_by_role("link", name=name).first.click()


def pick(page, item):
    """From the page's menu."""
    page.get_by_role("button", name="More for").click()
    page.get_by_role("menuitem", name=item).click()


def answer(page, submit, **fields):
    """Fills in the open dialog, by the names of its inputs."""
    dialog = page.get_by_role("dialog")
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(value)
    click(dialog, submit)
