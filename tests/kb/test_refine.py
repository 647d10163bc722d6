import threading

import pytest

from tests.support import refining
from tests.support.hearth import wait_for
from tests.support.notes import text_of, write
from tests.support.refining import LARGE, ended, piece_of, polish, refine, refine_calls
from tests.support.scripted_ollama import HANG_UP, calls, says, text

GARAGE = "# Bicycle\nOil the chain every 300 km.\n"


@pytest.fixture
def hearth(unstarted, ollama):
    refining.install(ollama, context_length=2048)
    return unstarted.restart(**refining.SETTINGS)


@pytest.fixture
def gate(hearth, ollama):
    """Holds the refine model's replies back."""
    gate = threading.Event()
    ollama.responders[LARGE] = lambda request: [gate, *polish(request)]
    yield gate
    gate.set()


def test_a_draft_is_saved_at_once_and_the_chat_hears_of_the_result(hearth, ollama, vault, gate):
    draft, session = "---\ntags: [a] # why\n---\nRough.\n", hearth.session()
    ollama.will(
        calls("draft_knowledge", note="Idea", draft=draft, instructions="Expand it."), says("Drafted.")
    )
    turn = session.say("Jot my idea down")
    assert text_of(vault / "Idea.md") == draft
    gate.set()

    job = wait_for(lambda: session.events_after(turn[-1].id)).one("job_finished")["job"]
    assert text_of(vault / "Idea.md") == f"{draft}\nPolished.\n"
    assert job["diff"].endswith(" Rough.\n+\n+Polished.")
    assert "Expand it." in refine_calls(ollama)[0]["messages"][-1]["content"]
    assert hearth.get("/v1/kb/search", q="polished")["items"][0]["path"] == "Idea.md"

    ollama.will(calls("undo_note_change"), says("Undone."))
    session.say("Undo that")
    assert "Refined Idea.md" in ollama.chats[-1]["messages"][-3]["content"]
    assert text_of(vault / "Idea.md") == draft


def test_a_result_that_is_empty_cut_off_or_broken_never_replaces_the_note(hearth, ollama, vault):
    cut_off = [*text(GARAGE, "More and"), {"done": True, "done_reason": "length"}]
    for reply in (says(""), says("Oil."), cut_off, [*text(GARAGE), HANG_UP]):
        ollama.responders[LARGE] = lambda _, reply=reply: reply
        job = ended(hearth, refine(hearth))
        assert (job["status"], text_of(vault / "Garage.md")) == ("failed", GARAGE)
    assert len(refine_calls(ollama)) == 8

    ollama.responders[LARGE] = polish
    assert hearth.run("jobs", "retry", job["id"]).returncode == 0
    watched = hearth.run("jobs", "watch", job["id"])
    assert (watched.returncode, watched.stdout.splitlines()[-1]) == (0, "+Polished.")


def test_the_owners_edit_wins_and_the_result_is_offered(hearth, ollama, vault, gate):
    job = refine(hearth)
    wait_for(lambda: refine_calls(ollama))
    write(vault, {"Garage.md": "My edit"})
    gate.set()
    state = ended(hearth, job)
    assert (state["offered"], "+Polished." in state["diff"], text_of(vault / "Garage.md")) == (
        True,
        True,
        "My edit",
    )

    change = hearth.post(f"/v1/jobs/{job}/accept")["change"]
    assert text_of(vault / "Garage.md") == f"{GARAGE}\nPolished.\n"
    hearth.post("/v1/kb/undo", id=change)
    assert text_of(vault / "Garage.md") == "My edit"


def test_a_long_note_goes_by_section_gives_way_to_a_turn_and_resumes(hearth, ollama, vault):
    sections = [f"# Part {number}\n{'word ' * 400}\n\n" for number in range(3)]
    write(vault, {"Long.md": "".join(sections)})
    gate = threading.Event()
    ollama.responders[LARGE] = lambda request: [gate] * (len(refine_calls(ollama)) == 2) + polish(request)
    job = refine(hearth, "Long.md")
    wait_for(lambda: len(refine_calls(ollama)) == 2)
    assert hearth.get(f"/v1/jobs/{job}").items() >= {"status": "running", "done": 1, "total": 3}.items()

    ollama.will(says("Hello."))
    assert hearth.session().say("Hi").text == "Hello."
    assert ended(hearth, job)["status"] == "done"
    gate.set()
    assert [piece_of(call)[7] for call in refine_calls(ollama)] == ["0", "1", "1", "2"]
    assert text_of(vault / "Long.md").split() == "Polished. ".join([*sections, ""]).split()


def test_a_cancelled_job_stops_and_jobs_on_one_note_build_on_each_other(hearth, ollama, vault, gate):
    first, second, third = (refine(hearth) for _ in range(3))
    wait_for(lambda: refine_calls(ollama))
    assert "cancelled" in hearth.run("jobs", "cancel", first).stdout
    wait_for(lambda: len(refine_calls(ollama)) == 2)
    gate.set()
    assert ended(hearth, third)["change"]
    assert text_of(vault / "Garage.md").count("Polished.") == 2
    assert [line.split()[:2] for line in hearth.run("jobs").stdout.splitlines()] == [
        [third, "done"],
        [second, "done"],
        [first, "cancelled"],
    ]
    assert hearth.http.post(f"/v1/jobs/{second}/retry").status_code == 409


def test_a_job_survives_a_crash(hearth, ollama, vault, gate):
    job = refine(hearth)
    wait_for(lambda: refine_calls(ollama))
    hearth.kill()
    gate.set()
    assert ended(hearth.start(), job)["status"] == "done"
    assert text_of(vault / "Garage.md") == f"{GARAGE}\nPolished.\n"


def test_a_draft_replaces_no_note_unread_and_a_client_sees_only_its_own_public_jobs(hearth, vault):
    client, body = hearth.client("notes:write"), {"path": "Garage.md", "instructions": "x", "draft": "y"}
    assert client.http.post("/v1/kb/refine", json=body).status_code == 409
    owners, own = refine(hearth, "Sourdough"), refine(client)
    assert ended(client, own)["status"] == "done"
    assert client.http.get(f"/v1/jobs/{owners}").status_code == 404
    hearth.post("/v1/kb/tags", path="Garage", add=["private"])
    assert client.get("/v1/jobs")["items"] == []
