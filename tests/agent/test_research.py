import asyncio

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hearth_agent.research.reading import Source
from hearth_agent.research.search import Search
from hearth_agent.research.write_up import as_text, checked
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import calls, says
from tests.support.sites import FRESH, FROZEN, QUESTION, sites


@pytest.fixture
def web():
    with sites() as server:
        yield server


@pytest.fixture
def hearth(unstarted, tagger, web):
    unstarted.settings |= web.settings | {"quiet_seconds": 0.05}
    unstarted.start().settle()
    return unstarted


def ended(hearth, number=1):
    return wait_for(
        lambda: (item := hearth.get(f"/v1/inbox/{number}"))["status"] in ("done", "failed") and item
    )


def test_no_query_leaves_before_the_owner_allows_it(worker, web):
    assert worker.request("web_search", query="my secret")["details"] == "my secret"
    assert worker.request("research", question="my secret")["details"] == "my secret"
    assert web.asked == []
    assert f"Page /cars\nhttp://{web.host}/cars" in worker.output("web_search", query="bread & butter")
    assert web.asked == ["/search?q=bread+%26+butter&format=json"]


def test_once_a_page_has_been_read_a_change_to_notes_is_asked_about(worker, web):
    worker.output("web_fetch", url=f"http://{web.host}/frozen")
    assert worker.request("append_to_note", note="Garage", content="x")["tool"] == "append_to_note"


def test_research_writes_a_note_with_checked_quotations(hearth, ollama, web, vault):
    summary = 'It keeps "about five days". It also "never goes stale". <img src=x>'
    ollama.will([*calls("delete_note", note="Garage")[:-1], *says(summary)])
    done = hearth.run("research", QUESTION)
    note = (vault / ended(hearth)["note"]).read_text()
    assert f"> {FRESH}" in note
    assert f"> {FROZEN}" in note
    assert '"about five days".[^' in note
    assert "do not say what they quote: 1" in done.stdout
    assert not [each for each in ("never goes stale", "for ever", "[[", " #secret", " <img") if each in note]
    assert note.count("robots.txt") == 2
    assert "/private/tips" not in web.asked
    assert not ollama.chats[0].get("tools")
    assert (vault / "Garage.md").exists()

    hearth.post("/v1/research", question=QUESTION)  # the model now refuses
    assert "no summary" in ended(hearth, 2)["text"]
    assert len(list((vault / "Research").iterdir())) == 2


def test_research_whose_note_cannot_be_written_fails_and_says_why(hearth, ollama, vault):
    (vault / "Research").touch()
    ollama.will(says("Five days."))
    hearth.post("/v1/research", question=QUESTION)
    item = ended(hearth)
    assert item["status"] == "failed"
    assert "cannot be written" in item["text"]


def test_research_starts_again_after_a_crash(hearth, ollama, web):
    web.gate.clear()
    hearth.post("/v1/research", question=QUESTION)
    wait_for(lambda: web.asked)
    hearth.kill()
    web.gate.set()
    ollama.will(says("Five days."))
    assert ended(hearth.start())["note"]


def test_local_pages_are_not_read_unless_named_and_a_failure_says_why(unstarted, web):
    hearth = unstarted.restart(search_url=web.host)
    hearth.post("/v1/research", question=QUESTION)
    assert "not in HEARTH_FETCH_HOSTS" in ended(hearth)["text"]
    assert [path for path in web.asked if not path.startswith("/search")] == []
    hearth.restart(search_url=f"{web.host}/elsewhere").post("/v1/research", question=QUESTION)
    assert "HEARTH_SEARCH_URL" in ended(hearth, 2)["text"]


def test_without_searxng_only_the_engines_that_are_named_are_asked(monkeypatch):
    from ddgs.base import BaseSearchEngine
    from ddgs.results import TextResult

    asked = set()

    def answer(engine, query, **_):
        asked.add(engine.name)
        return [TextResult(title=query, href="https://pages.example/", body="Bread.")]

    monkeypatch.setattr(BaseSearchEngine, "search", answer)
    search = Search(None)
    assert [each.url for each in asyncio.run(search.results("bread"))] == ["https://pages.example/"]
    assert asked <= set(search.name.lower().split(", "))


def test_a_quotation_has_to_be_on_the_page_that_is_cited():
    sources = [Source("", "", "It’s good. Eat it warm.", [], 1), Source("", "", "Freeze it.", [], 1)]
    assert checked('One says "It\'s good. Eat it warm." [1]', sources) == (
        'One says "It\'s good. Eat it warm."[^1]',
        0,
    )
    assert checked("Say “eat it warm” [2]. Say 'eat it cold'. See [3]. Fine.", sources) == ("Fine.", 3)


@given(st.text(alphabet="ab1 .!()[]<>#*_`\\&;:/-+~$", max_size=30))
def test_a_pages_words_stay_text(words):
    events = [each for each in pyromark.events(f"x {as_text(words)}") if "Paragraph" not in str(each)]
    assert "".join(each["Text"] for each in events) == " ".join(f"x {words}".split())
