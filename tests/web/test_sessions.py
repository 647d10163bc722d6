from playwright.sync_api import expect

from tests.support.browser import answer, click, follow, send
from tests.support.scripted_ollama import says


def test_chats_are_renamed_pinned_searched_exported_and_deleted(page, hearth, ollama):
    long = hearth.session()
    for number in range(30):
        ollama.will(says(f"Reply {number} is about the Øresund." if number == 3 else "Yes."))
        long.say(f"Question {number}")
    ollama.will(says("Fresh."))
    send(page, "Second chat")
    chats = page.get_by_role("navigation", name="Chats")
    expect(chats.get_by_role("link")).to_have_text(["Second chat", "Question 0"])

    follow(chats, "Question 0")
    expect(page.get_by_text("Question 29")).to_be_in_viewport()
    click(page, "Rename")
    answer(page, "Rename", title="Bridges")
    click(page, "Pin")
    expect(chats.get_by_role("heading")).to_have_text(["Pinned", "Today"])
    expect(page).to_have_title("Bridges · Hearth")
    page.keyboard.press("Control+k")
    page.keyboard.type("øRESUND")
    expect(chats.get_by_role("link")).to_have_count(1)
    follow(chats, "Øresund")
    expect(page.locator(".markdown", has_text="Øresund")).to_be_in_viewport()

    click(page, "Export")
    with page.expect_download() as download:
        answer(page, "Download")
    assert download.value.suggested_filename == "Bridges.md"
    assert "## You\n\nQuestion 29\n\n## Hearth\n\nYes." in download.value.path().read_text()
    click(page, "Export")
    page.get_by_label("JSONL").check()
    with page.expect_download() as download:
        answer(page, "Download")

    click(page, "Delete")
    answer(page, "Delete")
    expect(chats).to_contain_text("No chat has those words")
    page.goto(f"{hearth.url}/chat/{long.id}")
    expect(page.get_by_text("This chat is gone")).to_be_visible()
    page.goto(f"{hearth.url}/system/settings")
    page.locator("input[type=file]").set_input_files(download.value.path())
    expect(page.get_by_text("Question 29")).to_be_visible()


def test_a_private_chat_survives_a_reload_and_leaves_no_trace(page, hearth, ollama):
    ollama.will(says("Quietly."))
    follow(page, "New private chat")
    expect(page.get_by_text("Off the record")).to_be_visible()
    hearth.restart()
    send(page, "My code is zq7731")
    expect(page.locator(".turn[aria-busy=false]")).to_contain_text("Quietly.")
    page.keyboard.type("zq7731 again")
    page.reload()
    expect(page.locator(".markdown")).to_have_text("Quietly.")
    expect(page.get_by_label("Message", exact=True)).to_have_value("zq7731 again")

    assert "zq7731" not in page.title() + page.evaluate("JSON.stringify(localStorage)")
    assert not [file for file in hearth.home.glob("*.db*") if b"zq7731" in file.read_bytes()]
    assert hearth.get("/v1/agent/sessions", empty=False)["items"] == []


def test_drafts_stay_with_their_tab_and_a_private_one_stays_private(page, hearth, ollama):
    ollama.will(says("One."), says("Two."), says("Three."))
    box, other = page.get_by_label("Message", exact=True), page.context.new_page()
    follow(page, "New private chat")
    expect(page.get_by_text("Off the record")).to_be_visible()
    box.fill("A secret")
    follow(page, "New chat")
    expect(box).to_have_value("")
    send(page, "First")
    expect(page.locator(".markdown")).to_have_text("One.")
    box.fill("Not yet sent")

    other.goto(page.url)
    send(other, "From another tab")
    expect(page.locator(".markdown")).to_have_text(["One.", "Two."])
    page.get_by_role("button", name="Edit").first.click()
    page.keyboard.type(" again")
    page.reload()
    expect(box).to_have_value("Not yet sent")
    expect(page.get_by_label("Edited text")).to_have_value("First again")

    hearth.post("/v1/memory/erase", all=True)
    box.press("Enter")
    follow(page, "Take this to a new chat")
    expect(box).to_have_value("Not yet sent")


def test_a_reply_is_rated_and_corrected(page, hearth, ollama):
    ollama.will(says("Five."))
    send(page, "Two and two?")
    click(page, "Good reply")
    expect(page.get_by_role("button", name="Good reply")).to_have_attribute("aria-pressed", "true")
    click(page, "Correct the reply")
    expect(page.get_by_label("Correction")).to_have_value("Five.")
    answer(page, "Save", correction="Four.")
    expect(page.get_by_role("button", name="Bad reply")).to_have_attribute("aria-pressed", "true")
    page.reload()
    page.get_by_text("Your correction").click()
    expect(page.get_by_text("Four.")).to_be_visible()
    assert '"content": "Four."' in hearth.run("eval", "export").stdout
