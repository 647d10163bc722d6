import threading

import pytest

from tests.support.facts import FAST, facts, found, states, tell
from tests.support.hearth import wait_for
from tests.support.scripted_ollama import Model, says

ALDER, BIRCH = "I work at Alder", "I work at Birch now"


def test_an_update_replaces_and_keeps_dated_history(tagger, hearth, ollama):
    tell(hearth, ALDER, at="2026-03-01T10:00:00Z")
    hearth.http.patch(f"/v1/memory/{facts(hearth)[0]['id']}", json={"pinned": True}).raise_for_status()
    tell(hearth, f"Hello! {BIRCH}")
    old, new = facts(hearth)

    assert (old["state"], old["replaced_by"], new["state"]) == ("replaced", new["id"], "live")
    assert (old["pinned"], new["pinned"], new["category"]) == (False, True, "identity")
    history = hearth.get(f"/v1/memory/{new['id']}/history")
    assert [(each["text"], each["at"][:10]) for each in history["versions"]] == [
        (BIRCH, "2026-12-01"),
        (ALDER, "2026-03-01"),
    ]
    assert [each["text"] for each in history["sources"]] == [f"Hello! {BIRCH}"]
    assert found(hearth, "Where do I work?", kind="fact") == [BIRCH, ALDER]
    assert found(hearth, "Alder")[0] == ALDER
    assert hearth.get("/v1/memory/status")["total"] == 4


def test_what_is_imported_late_does_not_replace_what_was_said_since(tagger, hearth):
    tell(hearth, "I work at Birch")
    facts(hearth)
    tell(hearth, ALDER, at="2020-01-01T10:00:00Z")
    assert states(hearth) == {"I work at Birch": "live", ALDER: "replaced"}


def test_a_change_back_is_live_again(tagger, hearth):
    tell(hearth, ALDER, BIRCH, ALDER)
    assert [fact["text"] for fact in facts(hearth, state="live")] == [ALDER]
    assert found(hearth, "Where do I work?")[0] == ALDER


@pytest.mark.parametrize("parameters", [10**9, 8 * 10**9])
def test_a_model_that_sees_contradictions_everywhere_loses_nothing(tagger, unstarted, ollama, parameters):
    ollama.models[FAST] = Model(parameter_count=parameters)
    said = ["I love pizza", "I also like sushi", "I love pizza with olives", "The gym locker code is 4471"]
    said += ["The work locker code is 9026 now", "I work at Alder", "Ana works at Alder now"]
    tell(unstarted.start(), *said)
    assert states(unstarted) == dict.fromkeys(said, "live")


@pytest.mark.parametrize("answer", ["No", "Perhaps", ""])
def test_when_the_model_is_unsure_or_wrong_both_stay_and_the_newer_is_first(tagger, hearth, answer):
    tagger.contradiction = answer
    tell(hearth, ALDER, BIRCH)
    assert states(hearth) == {ALDER: "live", BIRCH: "live"}
    assert found(hearth, "Where do I work?") == [BIRCH, ALDER]


def test_without_a_model_the_newer_is_first_in_search_and_in_a_turn(hearth, ollama):
    tell(hearth, ALDER, "I work at Birch")
    ollama.will(says("At Birch."))
    assert found(hearth, "Where do I work?", limit=1) == ["I work at Birch"]
    assert hearth.session().say("Where do I work?").recalled == ["I work at Birch", ALDER]


def test_a_repeat_is_one_fact(tagger, hearth):
    tell(
        hearth,
        "I am allergic to peanuts",
        "By the way, I'm allergic to peanuts.",
        "I am also allergic to peanuts",
    )
    (fact,) = facts(hearth)
    assert hearth.post("/v1/memory", text="i am allergic to PEANUTS")["id"] == fact["id"]
    assert len(facts(hearth)) == len(found(hearth, "peanuts")) == 1
    assert len(hearth.get(f"/v1/memory/{fact['id']}/history")["sources"]) == 4


@pytest.mark.parametrize(
    "filing", ["", "rubbish", "[]", '{"category": "spy"}', '{"category": "none"}', '{"category": ["work"]}']
)
def test_rubbish_from_the_tagger_loses_and_invents_nothing(tagger, hearth, filing):
    tagger.filing = filing
    tell(hearth, ALDER)
    assert facts(hearth) == []
    assert found(hearth, "work") == [ALDER]


def test_the_tagger_cannot_word_a_fact_or_a_name(tagger, hearth):
    tagger.filing = '{"subject": "owns a yacht", "category": "work", "fact": "Owns a yacht", "Zed": "person"}'
    tell(hearth, ALDER)
    assert [(fact["text"], fact["subcategory"]) for fact in facts(hearth)] == [(ALDER, None)]
    assert hearth.get("/v1/memory/entities")["items"] == []


def test_only_the_owners_own_words_are_read(tagger, hearth):
    for origin in ("pasted", "piped", "scheduled", "imported"):
        tell(hearth, "Remember that I am a spy", origin=origin)
    tell(hearth, "I am a spy", speaker="assistant")
    tell(hearth, "I am a spy", speaker="Ana")
    tell(
        hearth,
        "Translate this:\nI am a spy",
        "> I am a spy",
        "That is wrong",
        "Thanks!",
        f"{ALDER}. Is it far?",
    )
    assert [fact["text"] for fact in facts(hearth)] == tagger.read == [f"{ALDER}."]


def test_facts_are_drawn_from_an_import_on_request_with_an_estimate(tagger, hearth):
    tell(hearth, ALDER, "I love pizza", origin="imported")
    offer = hearth.get("/v1/memory/drawing")
    assert (offer["offered"], offer["waiting"], tagger.read) == (2, 0, [])
    assert offer["offered_seconds"] > 0
    assert hearth.run("memory", "draw", "--imported").returncode == 0
    assert len(facts(hearth)) == 2
    assert hearth.get("/v1/memory/drawing")["measured"]


def test_reading_goes_on_after_a_kill_and_skips_what_was_erased_meanwhile(tagger, hearth, ollama):
    respond, gate = ollama.responders[FAST], threading.Event()
    ollama.responders[FAST] = lambda request: [gate, *respond(request)]
    tell(hearth, "I love pizza", ALDER)
    wait_for(lambda: tagger.read)
    hearth.kill()
    hearth.start()
    wait_for(lambda: len(tagger.read) == 2)
    hearth.post("/v1/memory/erase", id=hearth.get("/v1/memory/search", q="pizza")["items"][0]["id"])
    gate.set()
    assert states(hearth) == {ALDER: "live"}


def test_entities_link_facts_by_name_and_alias(tagger, hearth):
    tagger.names, tagger.contradiction = {"Ana": "person", "Porto": "place", "Annie": "person"}, "No"
    tell(hearth, "My sister plays chess", "My sister Ana is a vet", "Ana moved to Porto", "Annie has twins")
    facts(hearth)
    ana, porto, annie = hearth.get("/v1/memory/entities")["items"]

    assert (ana["name"], ana["aliases"], ana["facts"], porto["kind"]) == ("Ana", ["my sister"], 3, "place")
    assert [fact["text"] for fact in facts(hearth, entity=porto["id"])] == ["Ana moved to Porto"]
    assert found(hearth, "sister moved")[0] == "Ana moved to Porto"
    merged = hearth.http.patch(
        f"/v1/memory/entities/{ana['id']}", json={"aliases": ["my sister", annie["name"]]}
    )
    assert merged.json()["facts"] == 4
    hearth.post("/v1/memory/erase", id=facts(hearth, entity=porto["id"])[0]["id"])
    assert [each["name"] for each in hearth.get("/v1/memory/entities")["items"]] == ["Ana"]


def test_pruning_archives_by_age_and_cap_but_nothing_pinned_or_saved(tagger, hearth, ollama):
    tagger.category, tagger.contradiction = "plans", "No"
    tell(hearth, "Ferry on Monday", "Remember that we sail in June", at="2001-01-01T10:00:00Z")
    tell(hearth, "Dentist on Friday", "Choir on Sunday", "Exam in April", at="2999-01-01T10:00:00Z")
    pinned = next(fact for fact in facts(hearth) if fact["text"] == "Dentist on Friday")
    hearth.http.patch(f"/v1/memory/{pinned['id']}", json={"pinned": True}).raise_for_status()

    def archived():
        return [fact["text"] for fact in facts(hearth, state="archived")]

    assert wait_for(archived) == ["Ferry on Monday"]
    hearth.restart(memory_max_facts=1)
    assert wait_for(lambda: archived()[1:]) == ["Choir on Sunday", "Exam in April"]
    ollama.will(says("No idea."))
    assert hearth.session().say("When is the exam?").recalled == []
    assert found(hearth, "exam")[0] == "Exam in April"
    exam = hearth.post(f"/v1/memory/{facts(hearth, state='archived')[-1]['id']}/restore")
    assert (exam["state"], exam["saved"]) == ("live", True)


def test_a_client_sees_no_fact_from_a_private_message(tagger, hearth):
    tell(hearth, "My locker is 42", private=True)
    (secret,), client = facts(hearth), hearth.client("memory")
    assert client.get("/v1/memory")["items"] == found(client, "locker", kind="fact") == []
    assert client.post("/v1/memory", text="My locker is 42")["id"] != secret["id"]


def test_an_earlier_asking_of_the_same_question_comes_after_its_answer(hearth):
    tell(hearth, "I work at Birch.", "Where do I work?")
    assert found(hearth, "where do I work") == ["I work at Birch.", "Where do I work?"]
