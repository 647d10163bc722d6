import shutil

import pytest

from tests.support.scripted_ollama import Model


def message(number, text, **fields):
    usual = {"conversation": "c", "speaker": "Ana", "at": "2026-03-01T10:00:00Z"}
    return {"id": f"D1:{number}", "text": text, **usual, **fields}


def found(hearth, query):
    return [item["text"] for item in hearth.get("/v1/memory/search", q=query, limit=1)["items"]]


@pytest.fixture
def filled(hearth):
    texts = ["I am allergic to peanuts", "The chain keeps skipping", "Zoë moved to Porto", "The Who played"]
    hearth.post("/v1/memory/import", messages=[message(n, text) for n, text in enumerate(texts)])
    hearth.settle()
    return hearth


def test_search_finds_by_meaning_and_by_exact_words(filled):
    assert found(filled, "snack") == ["I am allergic to peanuts"]
    assert found(filled, "ZOE moving") == ["Zoë moved to Porto"]
    assert found(filled, "the who") == ["The Who played"]
    assert filled.get("/v1/memory/search", q="bicycle")["items"][0]["source_id"] == "D1:1"


def test_query_syntax_stays_text(filled):
    for query in ('Porto" OR "', "Porto NEAR(", "text:Porto*", "-Porto ^", "Porto'; DROP TABLE messages"):
        assert found(filled, query) == ["Zoë moved to Porto"]


def test_importing_again_adds_nothing_and_a_bad_batch_adds_none(filled):
    again = [message(0, "I am allergic to peanuts"), message(0, "Another chat", conversation="d")]
    assert filled.post("/v1/memory/import", messages=again) == {"added": 1}
    refused = filled.http.post(
        "/v1/memory/import", json={"messages": [message(8, "x"), message(9, "y", at="soon")]}
    )
    assert "messages.1.at" in refused.json()["error"]["message"]
    assert filled.get("/v1/memory/status")["total"] == 5


def test_a_time_without_an_offset_is_the_owners(unstarted):
    unstarted.settings["timezone"] = "Asia/Tokyo"
    unstarted.start().post("/v1/memory/import", messages=[message(0, "Hello", at="2026-03-01 10:00")])
    assert unstarted.get("/v1/memory")["items"][0]["at"] == "2026-03-01T10:00:00+09:00"


def test_saved_memories_are_listed_in_pages_and_can_be_deleted(hearth):
    ids = [hearth.post("/v1/memory", text=f"Locker {number}")["id"] for number in range(3)]
    hearth.http.delete(f"/v1/memory/{ids[1]}").raise_for_status()

    first = hearth.get("/v1/memory", limit=1)
    second = hearth.get("/v1/memory", limit=1, cursor=first["next_cursor"])
    assert [page["items"][0]["text"] for page in (first, second)] == ["Locker 2", "Locker 0"]
    assert second["next_cursor"] is None
    assert len(hearth.get("/v1/memory/search", q="locker")["items"]) == 2
    assert hearth.http.delete(f"/v1/memory/{ids[1]}").status_code == 404


@pytest.mark.parametrize("stop", ["stop", "kill"])
def test_a_restart_embeds_nothing_again(filled, ollama, stop):
    getattr(filled, stop)()
    ollama.embedded.clear()
    assert found(filled.start(), "snack") == ["I am allergic to peanuts"]
    filled.settle()
    assert not any("peanuts" in text for text in ollama.embedded)


@pytest.mark.parametrize("mishap", ["lost", "damaged", "another embedder"])
def test_the_vectors_rebuild_themselves(filled, ollama, mishap):
    filled.stop()
    if mishap == "lost":
        shutil.rmtree(filled.home / "vectors")
    elif mishap == "damaged":
        for file in (filled.home / "vectors").rglob("*.json"):
            file.write_text("rubbish")
    else:
        ollama.models["other:latest"] = Model(capabilities=("embedding",))
        filled.settings["embed_model"] = "ollama:other"
    filled.start()
    assert found(filled, "Porto") == ["Zoë moved to Porto"]
    filled.settle()
    assert found(filled, "snack") == ["I am allergic to peanuts"]


def test_keywords_serve_while_there_is_no_embedder(unstarted):
    unstarted.settings["embed_model"] = "ollama:absent"
    unstarted.start().post("/v1/memory", text="My locker is 42")
    status = unstarted.get("/v1/memory/status")
    assert found(unstarted, "locker") == ["My locker is 42"]
    assert status["pending"] == 1
    assert "hearth models pull absent" in status["problem"]
