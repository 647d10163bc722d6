from playwright.sync_api import expect

from tests.support import tour
from tests.support.browser import click, follow
from tests.support.hearth import CHECKOUT
from tests.support.scripted_ollama import says

AXE = CHECKOUT / "web/node_modules/axe-core/axe.min.js"
FINDINGS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)"""
TOO_WIDE = """() => [...document.querySelectorAll("main, .scroller, .virtual, .composer")]
    .filter(each => each.scrollWidth > each.clientWidth + 1).map(each => `Too wide: ${each.className}`)"""
LOOKS = [({"width": 1280, "height": 800}, "light"), ({"width": 360, "height": 740}, "dark")]


def test_no_view_has_a_serious_accessibility_fault_or_is_wider_than_a_phone(blank_page, unstarted, ollama):
    views, page, faults = tour.prepare(unstarted, ollama), blank_page, {}
    page.goto(unstarted.printed_link())
    page.evaluate(AXE.read_text(encoding="utf-8"))
    for name, address in views.items():
        page.evaluate("address => history.pushState(null, '', address)", address)
        page.wait_for_timeout(250)
        expect(page.locator("main h1")).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        for size, theme in LOOKS:
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            if found := page.evaluate(FINDINGS) + page.evaluate(TOO_WIDE):
                faults[name, theme] = found
    assert faults == {}

    click(page, "Open the sidebar")
    follow(page, "Models")
    expect(page.get_by_role("heading", level=1)).to_have_text("Models")
    expect(page.get_by_label("Sidebar", exact=True)).to_be_hidden()


def test_the_first_load_of_a_chat_is_under_200_kb(page, hearth, ollama, browser):
    ollama.will(says("Hello there"))
    (session := hearth.session()).say("Hi")
    with browser.new_context(storage_state=page.context.storage_state()) as context:
        fresh = context.new_page()
        fresh.goto(f"{hearth.url}/chat/{session.id}")
        expect(fresh.get_by_text("Hello there")).to_be_visible()
        fresh.evaluate("document.fonts.ready")
        sizes = fresh.evaluate("performance.getEntriesByType('resource').map(each => each.encodedBodySize)")
    assert 100_000 < sum(sizes) < 200 * 1024
