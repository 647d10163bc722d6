import base64
import io
import threading

from PIL import Image
from playwright.sync_api import expect

from tests.support import refining
from tests.support.browser import answer, click, follow, send
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Model, Refusal, calls, says, text
from tests.support.session_logs import (
    CORRECTION,
    FALSE_CLAIM,
    build_corrected_turn,
    build_task_turn,
    import_session,
)
from tests.support.tour import REPLY

ANSWERED = ".turn[aria-busy=false]"
DROP = """([name, data]) => {
    const dataTransfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(data), each => each.charCodeAt());
    dataTransfer.items.add(new File([bytes], name, { type: "image/png" }));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_reply_streams_as_markdown_and_its_sources_open(page, hearth, ollama):
    hearth.post("/v1/memory", text="I bake bread on Sundays")
    rest, (first, more) = threading.Event(), REPLY.split("| Water")
    thinking = {"message": {"role": "assistant", "content": "", "thinking": "The note has it."}}
    ollama.will(
        calls("read_knowledge_section", path="Sourdough", section="baking"),
        [thinking, *text(first), rest, *says("| Water", more, r" \(\vec{v}\) $\oops$ &copy; &ampx;")],
    )
    send(page, "How hot do I bake bread?")

    expect(page.locator(".markdown strong")).to_have_text("240 °C")
    rest.set()
    expect(page.get_by_role("cell", name="375")).to_have_css("text-align", "right")
    expect(page.locator(".katex")).to_have_count(3)
    expect(page.locator(".markdown")).to_contain_text("Flour costs $2 or $3 a bag.")
    expect(page.locator(".markdown")).to_contain_text("© &ampx;")
    expect(page.locator(".hljs-keyword")).to_have_text(["def", "return"])
    click(page, "Copy the code")
    assert page.evaluate("navigator.clipboard.readText()").startswith("def hydration")
    expect(page.get_by_text("The note has it.")).to_be_hidden()
    page.get_by_text("Reasoning").click()
    expect(page.get_by_text("The note has it.")).to_be_visible()
    expect(page.locator(".ending")).to_contain_text("first words in")

    follow(page.get_by_label("Sources"), "I bake bread on Sundays")
    expect(page.get_by_label("This memory")).to_contain_text("saved by hand")
    page.go_back()
    follow(page.get_by_label("Sources"), "Sourdough › Baking")
    expect(page.locator(".sought")).to_have_text("Baking")


def test_a_reload_mid_reply_loses_neither_the_reply_nor_the_draft(page, ollama):
    more = threading.Event()
    ollama.will([*text("Once "), more, *text("upon"), threading.Event()])
    page.get_by_label("Message", exact=True).press_sequentially("A story")
    wait_for(lambda: any(r["messages"][-1]["content"].endswith("A story") for r in ollama.read_aheads))
    page.reload()
    expect(page.get_by_label("Message", exact=True)).to_have_value("A story")
    page.keyboard.press("Enter")
    expect(page.locator(".markdown")).to_have_text("Once")
    page.keyboard.type("And then")
    page.locator("input[type=file]").set_input_files(
        {"name": "hint.txt", "mimeType": "", "buffer": b"A hint"}
    )
    expect(page.get_by_label("To attach")).to_contain_text("hint.txt")

    page.reload()
    expect(page.locator(".markdown")).to_have_text("Once")
    expect(page.get_by_label("Message", exact=True)).to_have_value("And then")
    expect(page.get_by_label("To attach")).to_contain_text("hint.txt")
    more.set()
    expect(page.locator(".markdown")).to_have_text("Once upon")
    page.keyboard.press("Escape")
    expect(page.locator(".turn")).to_contain_text("Stopped.")


def test_a_turn_is_retried_and_edited_and_the_earlier_ones_are_kept(page, ollama):
    ollama.will(text("Broken"), says("One."), Refusal(400, "bad template"), says("Two."), says("Three."))
    send(page, "First")
    expect(page.locator(f"{ANSWERED} .markdown")).to_have_text(["One."])
    send(page, "Second")
    expect(page.get_by_role("alert")).to_contain_text("bad template")
    page.get_by_role("button", name="Retry").last.click()
    expect(page.locator(f"{ANSWERED} .markdown")).to_have_text(["One.", "Two."])

    page.get_by_role("button", name="Edit").first.click()
    page.keyboard.type(" again")
    page.keyboard.press("Enter")
    expect(page.locator(f"{ANSWERED} .markdown")).to_have_text(["Three."])
    page.reload()
    expect(page.locator(".words")).to_have_text(["First again"])
    page.get_by_text("3 earlier turns").click()
    expect(page.locator(".words")).to_have_text(["First", "Second", "Second", "First again"])


def test_text_from_a_model_runs_nothing_and_loads_nothing(page, ollama):
    ollama.will(
        says(
            "<script>throw 1</script><img src=x onerror=throw(1)> <b onclick=throw(1)>b</b> ",
            "![cat](http://127.0.0.1:9/c.png) ![own](/v1/memory/export) [a](javascript:throw(1)) [b](//x.y) ",
            r"![[Garage]] $\href{javascript:throw(1)}{c}$ $\includegraphics{http://127.0.0.1:9/d.png}$",
        )
    )
    send(page, "<b>Hello</b>")
    expect(page.locator(".markdown")).to_contain_text("<script>throw 1</script>")
    expect(page.locator(".katex")).to_have_count(2)
    expect(page.locator(".turn :is(script, img, b)")).to_have_count(0)
    expect(page.locator(".markdown a")).to_have_text(["Image: cat", "Garage"])


def test_pasted_words_are_marked_and_a_dropped_image_is_shown(blank_page, unstarted, ollama):
    ollama.models["test:1b"] = Model(capabilities=("completion", "tools", "vision"))
    page, hearth = blank_page, unstarted.start()
    page.goto(hearth.printed_link())
    Image.new("RGB", (40, 30), "red").save(picture := io.BytesIO(), "PNG")
    ollama.will(says("Red."), says("Ok."))
    page.get_by_label("Message", exact=True).click()
    page.evaluate("navigator.clipboard.writeText('I live on the moon')")
    page.keyboard.press("Control+v")
    page.evaluate(DROP, ["red.png", base64.b64encode(picture.getvalue()).decode()])
    expect(page.get_by_label("To attach")).to_contain_text("red.png")
    page.keyboard.press("Enter")
    expect(page.locator(ANSWERED).get_by_alt_text("red.png")).to_have_js_property("naturalWidth", 40)
    send(page, "I live in Graz")

    def origins():
        said = hearth.get("/v1/memory", kind="message")["items"]
        return {each["text"]: each["origin"] for each in said if each["speaker"] == "user"}

    wait_for(lambda: len(origins()) == 2)
    assert origins() == {"I live on the moon": "pasted", "I live in Graz": "typed"}


def test_a_stopped_hearth_loses_no_message_and_the_chat_goes_on(page, hearth, ollama):
    ollama.will([*text("Half"), threading.Event()], says("Continued."))
    send(page, "First")
    expect(page.locator(".markdown")).to_have_text("Half")
    hearth.stop()
    expect(page.get_by_label("Set-up")).to_contain_text("not answering")
    hearth.start()
    expect(page.locator(".turn")).to_contain_text("Hearth stopped before")
    hearth.stop()
    send(page, "Do not lose me")
    expect(page.get_by_role("alert").last).to_contain_text("not answering")
    expect(page.get_by_label("Message", exact=True)).to_have_value("Do not lose me")
    hearth.start()
    page.keyboard.press("Enter")
    expect(page.locator(".markdown")).to_have_text(["Half", "Continued."])


def test_receipts_undo_changes_to_notes_and_memory_and_stay_undone(page, hearth, ollama, vault):
    ollama.will(calls("delete_note", note="Garage"), calls("remember", text="I keep bees"), says("Nothing."))
    send(page, "I keep bees. Tidy up")
    click(page.get_by_role("alert", name="Permission"), "Allow")
    receipts = page.locator(f"{ANSWERED} .receipt")
    expect(receipts).to_contain_text(["Deleted Garage.md", "Remembered “I keep bees.”"])
    for receipt in receipts.all():
        click(receipt, "Undo")
        expect(receipt).to_contain_text("Undone.")
    page.reload()
    expect(receipts).to_contain_text(["Undone.", "Undone."])
    assert (vault / "Garage.md").exists()
    assert hearth.get("/v1/memory", kind="fact", state="live")["items"] == []


def test_a_refined_draft_reaches_the_chat_and_the_large_model_can_answer(blank_page, unstarted, ollama):
    refining.install(ollama)
    page, hearth = blank_page, unstarted.restart(**refining.SETTINGS)
    page.goto(hearth.printed_link())
    ollama.will(calls("draft_knowledge", note="Idea", draft="Rough.", instructions="Expand"), says("Ok."))
    send(page, "Jot my idea down")
    follow(page, "Compare")
    expect(page.locator(".sides .added").last).to_have_text("Polished.")

    page.go_back()
    click(page, "Large model")
    expect(page.get_by_role("button", name="Large model")).to_have_attribute("aria-pressed", "true")
    send(page, "Think harder")
    expect(page.locator(".ending").last).to_contain_text(refining.LARGE)
    page.get_by_role("button", name="of context").click()
    answer(page, "Summarise now")
    expect(page.get_by_text("now has a summary")).to_be_visible()


def test_work_in_a_folder_asks_shows_live_output_and_can_be_undone(page, hearth, ollama, tmp_path):
    (project := tmp_path / "project").mkdir()
    ollama.will(
        calls("update_plan", steps=["[x] Write", "Check"]),
        calls("write", path="a.txt", content="<b>new</b>"),
        calls("bash", command="echo waiting-$((6*7)); until [ -e go ]; do sleep 0.05; done"),
        calls("bash", command="rm -r a.txt"),
        says("Ok."),
    )
    click(page, "Done")
    click(page, "Work in a folder")
    answer(page, "Use this folder", folder=str(project))
    expect(page.get_by_role("button", name=str(project))).to_be_visible()
    send(page, "Go")
    request = page.get_by_role("alert", name="Permission")
    expect(request.locator("ins")).to_have_text("+<b>new</b>")
    expect(page.get_by_label("Plan").get_by_role("listitem")).to_contain_text(["Write", "Check"])
    page.reload()
    click(request, "Allow")
    expect(request).to_contain_text("Run this command?")
    click(request, "Allow")
    expect(page.locator(".live")).to_contain_text("waiting-42")
    (project / "go").touch()
    expect(request).to_contain_text("It deletes")
    request.get_by_label("For how long").select_option(label="Always: the same")
    click(request, "Deny")

    expect(page.locator(".markdown")).to_have_text("Ok.")
    click(page, "Undo")
    expect(page.locator(".receipt")).to_contain_text("Undid the changes to a.txt")
    assert not (project / "a.txt").exists()
    page.goto(f"{hearth.url}/system/permissions")
    expect(page.locator(".entry")).to_contain_text("Deny")
    click(page, "Revoke")
    expect(page.get_by_text("Hearth asks every time")).to_be_visible()


def test_correction_is_a_warning_outside_the_reply_after_a_reload(page, hearth) -> None:
    session_id = import_session(hearth, [*build_task_turn(), *build_corrected_turn()])
    page.goto(f"{hearth.url}/chat/{session_id}")
    page.reload()
    expect(page.locator(".turn").get_by_role("alert")).to_have_text(f"Warning from Hearth{CORRECTION}")
    expect(page.locator(".markdown")).to_have_text(["When?", FALSE_CLAIM])
    expect(page.locator(".call .args")).to_have_text(
        ["", "Shopping › milk › oat milk", "rent › Friday", "buy eggs › soon"]
    )
    expect(page.get_by_role("img", name="needs input")).to_be_visible()
