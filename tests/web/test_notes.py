import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support import refining
from tests.support.browser import answer, click, follow, pick
from tests.support.documents import docx, paragraph
from tests.support.hearth import wait_for
from tests.support.notes import write
from tests.support.tour import NOTE


@pytest.fixture
def notes(page):
    follow(page, "Notes")
    return page


def test_a_note_is_found_and_its_links_callouts_and_backlinks_work(notes, hearth, vault):
    page = notes
    Image.new("RGB", (40, 30)).save(picture := io.BytesIO(), "PNG")
    (vault / "a %1.png").write_bytes(picture.getvalue())
    extra = "![[a %1.png|20]] ![far](http://127.0.0.1:9/a.png) %%hidden%% <img src=x> [up](../Garage.md)"
    hearth.put("/v1/kb/notes/Kitchen/100%25 Dîner%3F.md", content=f"{NOTE}\n{extra}")
    wait_for(lambda: hearth.get("/v1/kb/attachments")["items"])
    page.reload()

    click(page, "Kitchen")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("100% Dîner?")
    expect(page.locator("article img")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("article")).not_to_contain_text("hidden")
    expect(page.locator(".callout[data-kind=warning]")).to_contain_text("Check the label")
    expect(page.get_by_text("Make the butter")).to_be_hidden()
    expect(page.locator(".embed")).to_contain_text("Put a tray of water")
    expect(page.get_by_role("link", name="up", exact=True)).to_have_attribute("href", "/notes?path=Garage.md")
    tokens = hearth.get("/v1/kb/outline", path="Kitchen/100% Dîner?.md")["tokens"]
    expect(page.get_by_label("Outline")).to_contain_text(f"{tokens} tokens")

    follow(page, "starter")
    expect(page.locator(".sought")).to_have_text("Starter")
    follow(page.get_by_label("Backlinks"), "Dîner")
    follow(page, "#market")
    expect(page.get_by_label("Tagged notes").get_by_role("link")).to_contain_text(["Dîner"])
    page.get_by_label("Search notes").fill("oil chain")
    follow(page.get_by_label("Results"), "Garage")
    expect(page.locator("article")).to_contain_text("every 300 km")


def test_an_edit_survives_a_reload_and_joins_changes_made_elsewhere(page, hearth, vault):
    (file := vault / "List.md").write_bytes(b"\xef\xbb\xbfone\r\ntwo\nthree\r\nfour\r\nfive\r\n")
    page.goto(f"{hearth.url}/notes?path=List.md&view=edit")
    box = page.get_by_label("Markdown")
    box.fill("ONE\ntwo\nthree\nfour\nfive\n")
    page.reload()
    expect(box).to_have_value("ONE\ntwo\nthree\nfour\nfive\n")
    file.write_bytes(file.read_bytes().replace(b"five", b"FIVE"))
    page.keyboard.press("Control+s")
    expect(box).to_have_value("ONE\ntwo\nthree\nfour\nFIVE\n")
    assert file.read_bytes() == b"\xef\xbb\xbfONE\r\ntwo\nthree\r\nfour\r\nFIVE\r\n"

    box.fill("ONE\ntwo\nmine\nfour\nFIVE\n")
    file.write_bytes(theirs := file.read_bytes().replace(b"three", b"theirs"))
    click(page, "Save")
    expect(page.locator(".sides td")).to_have_text(["theirs", "mine"])
    assert file.read_bytes() == theirs
    click(page, "Save")
    expect(page.locator("article")).to_contain_text("mine")
    assert b"theirs\r\nmine\r\n" in file.read_bytes()

    follow(page, "Edit")
    box.fill("Kept")
    file.unlink()
    click(page, "Save")
    expect(page.locator("article")).to_have_text("Kept")


def test_notes_are_made_moved_uploaded_deleted_and_brought_back(notes, vault):
    page = notes
    page.get_by_role("button", name="New note").first.click()
    answer(page, "Create", name="Garage")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Garage.md")
    answer(page, "Create", name="Ideas/Shed")
    page.get_by_label("Markdown").fill("See [[Garage]].")
    click(page, "Save")
    follow(page.locator("article"), "Garage")
    expect(page.get_by_role("heading", level=1)).to_have_text("Garage")
    pick(page, "Rename or move")
    answer(page, "Move", to="Workshop")
    expect(page.get_by_role("heading", level=1)).to_have_text("Workshop")
    assert (vault / "Ideas/Shed.md").read_text() == "See [[Workshop]]."

    pick(page, "Delete")
    follow(page, "History")
    follow(page.get_by_label("Changes"), "Deleted Workshop.md")
    expect(page.locator(".removed")).to_contain_text("Oil the chain")
    click(page.locator("header"), "Undo")
    expect(page.get_by_role("list", name="Files")).to_contain_text("Workshop")

    document = {"name": "Lease.docx", "mimeType": "", "buffer": docx(paragraph("Rent is due monthly."))}
    page.locator("input[type=file]").set_input_files(document)
    expect(page.locator("article")).to_contain_text("Rent is due monthly.")


def test_a_note_is_refined_side_by_side_and_claude_md_is_previewed(blank_page, unstarted, ollama, vault):
    refining.install(ollama)
    page, hearth = blank_page, unstarted.restart(**refining.SETTINGS)
    page.goto(hearth.printed_link())
    page.goto(f"{hearth.url}/notes?name=garage")
    pick(page, "Refine")
    answer(page, "Refine")
    expect(page.locator(".sides tbody tr").last.locator("td")).to_have_text(["", "Polished."])
    click(page, "Undo")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert "Polished" not in (vault / "Garage.md").read_text()
    page.goto(f"{hearth.url}/system/activity")
    expect(page.locator(".timeline")).to_contain_text("Refine Garage")
    expect(page.locator(".timeline")).to_contain_text(f"Unloaded {refining.LARGE}")

    page.goto(f"{hearth.url}/notes?view=claude-md")
    page.get_by_label("Project", exact=True).fill("cooking")
    expect(page.locator(".markdown")).to_contain_text("Feed it rye flour")
    click(page, "Write to a folder")
    answer(page, "Write", directory=str(vault.parent))
    expect(page.get_by_label("Kept up to date")).to_contain_text("CLAUDE.md")
    assert "rye flour" in (vault.parent / "CLAUDE.md").read_text()


def test_an_unsaved_edit_keeps_to_its_tab_its_note_and_its_vault(page, hearth, vault, tmp_path):
    address, other = f"{hearth.url}/notes?path=Garage.md", page.context.new_page()
    for each in (other, page):
        each.goto(f"{address}&view=edit")
        expect(each.get_by_label("Markdown")).to_be_visible()
    page.get_by_label("Markdown").fill("Mine")
    click(other, "Close")
    other.close()
    page.goto(address)
    pick(page, "Rename or move")
    answer(page, "Move", to="Shed")
    follow(page, "Resume editing")
    expect(page.get_by_label("Markdown")).to_have_value("Mine")

    (second := tmp_path / "second").mkdir()
    hearth.put("/v1/kb/vault", path=str(second))
    click(page, "Save")
    expect(page.get_by_label("Notices")).to_contain_text("Another vault")
    hearth.put("/v1/kb/vault", path=str(vault))
    (vault / "Shed.md").unlink()
    page.reload()
    click(page, "Bring it back with your unsaved edit")
    expect(page.get_by_label("Markdown")).to_have_value("Mine")
    assert ((vault / "Shed.md").read_text(), list(second.iterdir())) == ("Mine", [])


def test_a_canon_note_in_a_folder_is_named_without_it(page, hearth):
    write(hearth.home / "canon", {"Style/Rules.md": "Tabs"})
    wait_for(lambda: "canon:Style/Rules.md" in [note["path"] for note in hearth.get("/v1/kb/notes")["items"]])
    page.goto(f"{hearth.url}/notes?path=canon:Style/Rules.md")
    expect(page.get_by_role("heading", level=1)).to_have_text("Rules Canon, read-only")
    expect(page.get_by_label("Files").get_by_role("link", name="Rules", exact=True)).to_be_visible()
