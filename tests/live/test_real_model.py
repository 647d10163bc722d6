"""What a person does on the first day, in real Chromium, on real Ollama and the real embedder."""

import json
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from bench.first_text.recorder import recorder
from bench.first_text.ways import steady
from tests.support.browser import send
from tests.support.hearth import Hearth, wait_for
from tests.support.notes import write
from tests.support.real_ollama import LARGE, SMALL
from tests.support.refining import ended, refine

REPLY_MS = 240_000


@pytest.fixture(scope="module")
def steady_model(ollama_url):
    """The 1.7B model at temperature 0, so that a run does not depend on chance."""
    variant = {
        "model": f"{LARGE}-steady",
        "from": LARGE,
        "parameters": {"temperature": 0, "num_predict": 200},
    }
    httpx.post(
        f"{ollama_url}/api/create", json=variant | {"stream": False}, trust_env=False
    ).raise_for_status()
    return variant["model"]


@pytest.fixture
def hearth(tmp_path, vault, ollama_url, steady_model):
    with Hearth(tmp_path, ollama_url=ollama_url, chat_model=steady_model, vault=vault) as hearth:
        hearth.start(seconds=300).settle(60)
        assert hearth.health() == "ok"
        yield hearth


@pytest.fixture
def page(browser, hearth):
    with closing(browser.new_page()) as page:
        page.goto(hearth.printed_link())
        yield page


def ask(page, text):
    send(page, text)
    turn = page.locator(".turn", has=page.locator(".words", has_text=text))
    expect(turn).to_have_attribute("aria-busy", "false", timeout=REPLY_MS)
    return turn


def test_the_model_answers_from_the_section_that_matches(page):
    turn = ask(page, "At what temperature do I bake my sourdough bread?")
    expect(turn.get_by_role("link", name="Sourdough › Baking")).to_be_visible()
    expect(turn.locator(".markdown").last).to_contain_text("240")


def test_the_smallest_model_answers_from_a_quoted_section_in_one_call(tmp_path, vault, ollama_url):
    with httpx.Client(base_url=ollama_url, trust_env=False) as ollama:
        model = steady(ollama, SMALL)
    with Hearth(tmp_path, ollama_url=ollama_url, chat_model=model, vault=vault) as hearth:
        hearth.start(seconds=300).settle(60)
        turn = hearth.session().say("At what temperature do I bake my sourdough bread?")
    assert turn.one("completed")["stats"]["iterations"] == 1
    assert "240" in turn.text


def test_an_allergy_is_recalled_after_a_restart_and_the_old_chat_goes_on(page, hearth):
    ask(page, "I am allergic to peanuts")
    hearth.restart()
    page.reload()
    page.get_by_role("link", name="New chat", exact=True).click()
    expect(page.get_by_text("on your mind")).to_be_visible()
    expect(ask(page, "Can you suggest a snack?").get_by_label("Sources")).to_contain_text(
        "allergic to peanuts"
    )

    page.get_by_role("link", name="I am allergic to peanuts", exact=True).click()
    expect(page.locator(".words")).to_have_text("I am allergic to peanuts")
    expect(ask(page, "What am I allergic to?").locator(".markdown").last).to_contain_text(
        "peanut", ignore_case=True
    )


def test_the_budgets_hold_in_the_models_own_tokens(tmp_path, vault, ollama_url):
    words = "How do I bake sourdough bread?"
    with (
        recorder(ollama_url) as relay,
        Hearth(tmp_path, ollama_url=relay.url, chat_model=SMALL, vault=vault) as hearth,
    ):
        hearth.start(seconds=300)
        for number in range(10):
            hearth.post(
                "/v1/memory", text=f"Loaf {number}: I bake sourdough bread with 450 g of Weizenmehl T550."
            )
        hearth.settle(60)
        with hearth.session().stream(words):
            request = json.loads(wait_for(lambda: relay.chats)[0])
    system, message, *_ = request["messages"]

    def tokens(content):
        body = request | {"messages": [system, message | {"content": content}], "stream": False}
        body["options"] = request["options"] | {"num_predict": 1}
        reply = httpx.post(f"{ollama_url}/api/chat", json=body, timeout=300, trust_env=False)
        return reply.json()["prompt_eval_count"]

    assert "Weizenmehl" in message["content"]
    assert tokens(words) < 1500
    assert tokens(message["content"]) - tokens(words) < 150 + 300


def test_real_ollama_refuses_a_prompt_past_the_window_and_the_chat_goes_on(tmp_path, ollama_url):
    with Hearth(tmp_path, ollama_url=ollama_url, chat_model=SMALL, num_ctx=2048) as hearth:
        session = hearth.start(seconds=300).session()
        assert session.say("word " * 3000).one("error")["code"] == "context_overflow"
        with session.stream("Hello") as events:
            assert any(event.name in ("text_delta", "tool_start") for event in events)


def test_the_model_adds_to_a_note_and_saves_the_conversation(hearth, vault):
    session = hearth.session()
    session.say("Add new brake pads to my garage note")
    assert "brake pads" in (vault / "Garage.md").read_text().lower()
    receipt = session.say("Save this conversation as a note").one("tool_result")["receipt"]
    assert "**You:** Add new brake pads" in (vault / receipt["path"]).read_text()


def test_the_model_edits_a_file_and_runs_a_script(hearth, tmp_path):
    write(tmp_path / "app", {"app.ini": "host = a\nport = 80\n", "answer.py": "print(6 * 7)\n"})
    session = hearth.session(working_dir=str(tmp_path / "app"), yolo=True)
    session.say("Change the port in app.ini to 9120")
    assert (tmp_path / "app/app.ini").read_text() == "host = a\nport = 9120\n"
    assert "42" in session.say("Run answer.py").text


def test_the_large_model_refines_a_draft_in_the_small_ones_place(tmp_path, vault, ollama_url, steady_model):
    with httpx.Client(base_url=ollama_url, trust_env=False) as ollama:  # earlier tests leave both loaded
        for name in (SMALL, steady_model):
            ollama.post("/api/chat", json={"model": name, "keep_alive": 0}).raise_for_status()
        wait_for(
            lambda: not {SMALL, steady_model} & {m["name"] for m in ollama.get("/api/ps").json()["models"]},
            60,
            0.2,
        )
    models = {"chat_model": SMALL, "refine_model": steady_model, "num_ctx": 4096, "model_memory_gb": 3}
    with Hearth(tmp_path, ollama_url=ollama_url, vault=vault, **models) as hearth:
        hearth.start(seconds=300)
        draft = "bike chain needs oil evry 300 km, ask [[Garage]]"
        job = refine(hearth, "Bike.md", draft=draft, instructions="Fix the spelling.", now=True)
        assert ended(hearth, job, 240)["change"]
        assert SMALL not in hearth.get("/v1/modelmgr")["resident"]
        wait_for(lambda: hearth.get("/v1/modelmgr")["resident"] == [SMALL], 60)
    refined = (vault / "Bike.md").read_text()
    assert ("every" in refined, "[[Garage]]" in refined) == (True, True)
