import json
import sys
import threading

from playwright.sync_api import expect

from tests.support.browser import answer, click, follow
from tests.support.hearth import CHECKOUT, wait_for
from tests.support.scripted_ollama import Model, says

HALF_WAY = {"total": 9_600_000_000, "completed": 2_400_000_000}


def test_a_first_run_chooses_a_model_that_fits_and_a_vault(blank_page, unstarted, ollama, vault, tmp_path):
    del unstarted.settings["chat_model"], unstarted.settings["vault"], ollama.models["test:1b"]
    (config := tmp_path / "config/obsidian").mkdir(parents=True)
    (config / "obsidian.json").write_text(json.dumps({"vaults": {"a1": {"path": str(vault), "ts": 1}}}))
    unstarted.variables["XDG_CONFIG_HOME"] = str(config.parent)
    unstarted.settings["model_memory_gb"] = 12
    ollama.pull_replies.extend([[HALF_WAY, threading.Event()], [{"status": "success"}]])
    page = blank_page
    page.goto(unstarted.start(ready=False).printed_link())
    expect(page.get_by_label("Set-up")).to_contain_text("2.4 GB of 9.6 GB")
    expect(page.get_by_label("A model that fits").locator(".entry")).to_contain_text(["e4b", "e2b"])
    expect(page.get_by_text("gemma4:26b")).to_have_count(0)

    click(page, "Download and use gemma4:e2b")
    expect(page.locator(".entry", has_text="gemma4:e2b")).to_contain_text("Answers you")
    click(page, "Choose a vault")
    answer(page, "Use this folder", path=str(tmp_path / "typo"))
    expect(page.get_by_role("dialog")).to_contain_text("not the full path of a folder")
    page.keyboard.press("Escape")
    click(page, f"Use {vault}")
    expect(page.get_by_label("A vault for")).to_contain_text("2 notes")
    click(page, "Done")
    expect(page.get_by_text("What’s on your mind?")).to_be_visible()


def test_models_are_pulled_stopped_and_given_roles(page, hearth, ollama):
    ollama.models["huge:1b"] = Model(size=100 * 10**9)
    ollama.pull_replies.extend([[HALF_WAY, threading.Event()], [{"status": "success"}]])
    follow(page, "System")
    for name in ("slow:1b", "other:1b"):
        click(page, "Download a model")
        answer(page, "Download", model=name)
        if name == "slow:1b":
            expect(page.get_by_label("Set-up")).to_contain_text("2.4 GB of 9.6 GB")
            click(page, "Stop downloading slow:1b")
            expect(page.get_by_label("Set-up")).to_be_empty()
    expect(page.get_by_label("Installed").locator(".entry", has_text="huge")).to_contain_text("too large")
    expect(page.get_by_role("region", name="Installed")).to_contain_text("Turn policy: native, forced")
    page.locator("select#chat").select_option("other:1b")
    expect(page.locator("footer")).to_contain_text("other:1b")

    hearth.put("/v1/kb/notes/Long.md", content="word " * 100)
    ollama.will([held := threading.Event(), *says("Many words.")])
    follow(page, "Indexing")
    click(page, "Summarise all")
    wait_for(lambda: ollama.chats)
    click(page, "Pause")
    expect(page.get_by_role("button", name="Summarise all")).to_be_visible()
    held.set()


def test_servers_are_trusted_settings_are_saved_and_tokens_are_revoked(page, hearth):
    server = {"command": sys.executable, "args": [str(CHECKOUT / "tests/support/mcp_server.py")]}
    (hearth.home / "workspace").mkdir(exist_ok=True)
    (hearth.home / "workspace/mcp.json").write_text(json.dumps({"mcpServers": {"tracker": server}}))
    follow(page, "System")
    follow(page, "Extensions")
    click(page, "Trust them")
    answer(page, "Trust")
    expect(page.get_by_label("MCP servers")).to_contain_text("Ready")

    follow(page, "Settings")
    page.get_by_label("Context window").fill("12")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Notices")).to_contain_text("2048")
    page.get_by_label("Context window").fill("4096")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Restart Hearth")).to_be_visible()
    expect(page.get_by_label("Memory for models")).to_be_disabled()
    page.get_by_label("dark").check()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(30, 26, 23)")

    follow(page, "Tokens")
    click(page, "New token")
    page.get_by_label("Search and add to memory").check()
    answer(page, "Create", name="Script")
    headers = {"authorization": f"Bearer {page.get_by_role('dialog').locator('code').inner_text()}"}
    assert hearth.http.get("/v1/memory", headers=headers).status_code == 200
    answer(page, "Close")
    click(page, "Revoke")
    answer(page, "Revoke")
    expect(page.get_by_text("None yet")).to_be_visible()
    assert hearth.http.get("/v1/memory", headers=headers).status_code == 401

    follow(page, "API")
    for path in ("/health", "/v1/agent/tools", "/v1/kb/outline", "/v1/memory/import", "/v1/modelmgr/pull"):
        expect(page.locator(f'[data-path="{path}"]').first).to_be_visible()
    page.go_back()
    click(page, "Sign out everywhere")
    answer(page, "Sign out")
    expect(page.get_by_role("heading", name="Sign in to Hearth")).to_be_visible()
    expect(page.get_by_text("hearth open")).to_be_visible()
