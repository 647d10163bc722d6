from playwright.sync_api import expect

from tests.support.browser import answer, click, follow, send
from tests.support.scripted_ollama import calls, says
from tests.support.sites import FRESH, QUESTION, sites


def test_a_schedule_shows_its_times_as_it_is_typed_and_its_run_arrives(page):
    page.context.grant_permissions(["notifications"])
    follow(page, "Tasks")
    follow(page, "Schedules")
    click(page, "New schedule")
    page.get_by_label("When").fill("4/5 at 9am")
    expect(page.get_by_role("dialog")).to_contain_text("Do you mean 4 May or 5 April?")
    answer(page, "Save", prompt="Water the <b>fern</b>", when="weekdays at 9am")
    expect(page.get_by_role("article")).to_contain_text("on weekdays at 09:00")
    click(page, "Pause")
    expect(page.get_by_role("article")).to_contain_text("Paused")
    click(page, "Run now")
    expect(page.get_by_label("Notices")).to_contain_text("Reminder: Water the <b>fern</b>")
    expect(page.get_by_label("1 unread")).to_be_visible()
    click(page, "Mark all as read")
    expect(page.get_by_label("1 unread")).to_be_hidden()


def test_research_leads_to_its_note(blank_page, unstarted, ollama):
    with sites() as web:
        hearth, page = unstarted.restart(**web.settings, quiet_seconds=0.05), blank_page
        ollama.will(says("Five days."))
        page.goto(hearth.printed_link())
        page.goto(f"{hearth.url}/tasks/research")
        page.get_by_label("What do you want to know?").fill(QUESTION)
        click(page, "Search and write a note")
        follow(page, "Open the note")
        expect(page.get_by_role("main")).to_contain_text(FRESH)


def test_a_plans_calls_are_shown_under_their_task(page, ollama):
    ollama.will(says("No plan."), calls("search_knowledge", query="bread"), says("Found."), says("A poem."))
    click(page, "Plan: auto")
    send(page, "Look up bread in my notes, then draft a poem")
    tasks = page.get_by_role("list", name="Plan").locator("> li")
    expect(tasks.first).to_contain_text("search_knowledge bread")
    expect(tasks.last.get_by_role("img", name="done")).to_be_visible()
