import json

from playwright.sync_api import expect

from tests.support.browser import answer, click, follow, pick
from tests.support.facts import facts
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import says


def test_a_fact_is_traced_edited_pinned_forgotten_and_erased(tagger, page, hearth, ollama):
    tagger.names, tagger.category = {"Ana": "person"}, "people"
    ollama.will(says("Nice."))
    hearth.session().say("My sister Ana lives in Graz.")
    wait_for(lambda: facts(hearth))
    follow(page, "Memory")
    follow(page.get_by_label("Kinds of memory"), "People")
    expect(page.get_by_role("heading", level=1)).to_have_text("People")
    follow(page.get_by_label("Kinds of memory"), "Ana")
    follow(page.get_by_label("Memories"), "lives in Graz")
    detail = page.get_by_label("This memory")
    follow(detail, "Open the chat")
    expect(page.locator(".markdown")).to_have_text("Nice.")
    page.go_back()

    click(detail, "Edit")
    answer(page, "Save", text="My sister Ana lives in Linz.")
    expect(detail.locator(".timeline li")).to_contain_text(["Linz", "Graz"])
    click(detail, "Pin")
    follow(page.get_by_label("Kinds of memory"), "Pinned")
    follow(page.get_by_label("Memories"), "Linz")
    click(detail, "Forget")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
    click(detail, "Restore")
    expect(page.get_by_label("Memories")).to_contain_text("Linz")
    click(detail, "Erase")
    answer(page, "Erase")
    expect(page.get_by_text("Erased.")).to_be_visible()
    assert [fact["text"] for fact in facts(hearth)] == ["My sister Ana lives in Graz."]


def test_an_import_shows_its_result_and_facts_are_drawn_only_when_asked(tagger, page, hearth):
    said = ["I keep bees.", *(f"What is {number} squared?" for number in range(250))]
    messages = [
        {"uuid": str(number), "sender": "human", "created_at": "2026-03-02T10:00:00Z", "text": text}
        for number, text in enumerate(said)
    ]
    follow(page, "Memory")
    for content, result in [(b"Not JSON", "alert"), ([{"uuid": "c", "chat_messages": messages}], "status")]:
        pick(page, "Import chats")
        buffer = content if result == "alert" else json.dumps(content).encode()
        page.get_by_label("An export").set_input_files({"name": "a.json", "mimeType": "", "buffer": buffer})
        answer(page, "Import")
        expect(page.locator(".memories").get_by_role(result)).to_contain_text(
            "JSON" if result == "alert" else "251"
        )
    assert tagger.read == []
    click(page, "Draw facts")
    expect(page.get_by_text("No message is waiting")).to_be_visible()
    assert [fact["text"] for fact in facts(hearth)] == ["I keep bees."]

    follow(page, "All that was said")
    rows = page.get_by_label("Memories").get_by_role("link")
    rows.first.focus()
    wait_for(lambda: page.keyboard.press("End") or "bees" in rows.last.inner_text(), interval=0.1)
    assert rows.count() < 40
    page.get_by_label("Search all that was said").fill("bees")
    expect(rows.first).to_contain_text("I keep bees.")
