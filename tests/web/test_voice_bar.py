from playwright.sync_api import expect

from tests.support.browser import click, send
from tests.support.scripted_ollama import says


def test_without_a_microphone_the_page_says_so_and_typing_works(page, ollama):
    click(page, "Voice")
    expect(page.get_by_role("alert")).to_contain_text("microphone")
    ollama.will(says("Still here."))
    send(page, "Hello")
    expect(page.get_by_text("Still here.")).to_be_visible()
