import threading

from tests.support.hearth import Turn, until, wait_for
from tests.support.scripted_ollama import DONE, calls, says, text


def test_a_turn_streams_numbered_events_and_ends_with_stats(hearth, ollama):
    ollama.will(says("Good ", "morning."))
    session = hearth.session()
    turn = session.say("Hello")

    assert turn.text == "Good morning."
    assert [event.id for event in turn] == list(range(turn[0].id, turn[0].id + len(turn)))
    assert (turn[-1].name, turn[-1].data["reason"]) == ("completed", "stop")
    assert session.messages() == [("user", "Hello"), ("assistant", "Good morning.")]
    stats = hearth.get(f"{session.path}/stats")
    assert (stats["turns"], stats["output_tokens"], stats["last_turn"]["model"]) == (1, 20, "test:1b")


def test_text_reaches_the_client_before_the_reply_is_over(hearth, ollama):
    rest = threading.Event()
    ollama.will([*text("First"), rest, *says(" second")])
    with hearth.session().stream("Hello") as events:
        assert until(events, "text_delta").data["content"] == "First"
        rest.set()
        assert Turn(events).text == " second"


def test_a_turn_outlives_its_client_who_reattaches_by_event_id(hearth, ollama):
    rest = threading.Event()
    ollama.will([*text("One"), rest, *says(" two", " three")])
    session = hearth.session()
    with session.stream("Count") as events:
        seen = until(events, "text_delta")
    assert hearth.get(session.path)["running"]

    threading.Timer(0.2, rest.set).start()
    resumed = session.events_after(seen.id)

    assert (resumed[0].id, resumed.text, resumed[-1].name) == (seen.id + 1, " two three", "completed")
    assert session.events_after(resumed[-1].id) == []


def test_the_log_replays_every_turn(hearth, ollama):
    ollama.will(says("A"), says("B"))
    session = hearth.session()
    live = [*session.say("One"), *session.say("Two")]
    assert session.events_after(1) == live


def test_cancel_keeps_what_was_written_and_hangs_up_on_ollama(hearth, ollama):
    rest = threading.Event()
    ollama.will([*text("Once upon"), rest, *says(*["more"] * 500)], says("Fine."))
    session = hearth.session()
    with session.stream("A story") as events:
        until(events, "text_delta")
        session.cancel()
        assert list(events)[-1].data["reason"] == "cancelled"
    assert session.say("Never mind").text == "Fine."
    assert session.messages()[1] == ("assistant", "Once upon")
    rest.set()
    wait_for(lambda: ollama.hang_ups)


def test_a_second_message_during_a_turn_is_refused_and_not_stored(hearth, ollama):
    rest = threading.Event()
    ollama.will([*text("Wait"), rest, DONE])
    session = hearth.session()
    with session.stream("First") as events:
        until(events, "text_delta")
        refused = hearth.http.post(f"{session.path}/chat", json={"content": "Second"})
        rest.set()
        list(events)
    assert (refused.status_code, refused.json()["error"]["code"]) == (409, "busy")
    assert session.messages() == [("user", "First"), ("assistant", "Wait")]


def test_a_turn_cut_off_by_a_kill_says_so_and_the_chat_goes_on(hearth, ollama):
    ollama.will([*text("Half a rep"), threading.Event()], says("Again."))
    session = hearth.session()
    with session.stream("My locker is 42") as events:
        seen = until(events, "text_delta")
        hearth.kill()
    hearth.start()

    assert session.events_after(seen.id).one("error")["code"] == "interrupted"
    assert session.messages() == [("user", "My locker is 42"), ("assistant", "Half a rep")]
    assert (
        wait_for(lambda: hearth.get("/v1/memory/search", q="locker")["items"])[0]["text"] == "My locker is 42"
    )
    assert session.say("Go on").text == "Again."


def test_the_loop_stops_at_the_iteration_limit(hearth, ollama):
    ollama.will(*[calls("search_knowledge", query=query) for query in ("one", "two", "three")])
    turn = hearth.session(max_iterations=2).say("Hello")
    assert (turn[-1].data["reason"], len(ollama.chats)) == ("max_iterations", 2)


def test_a_repeated_call_gets_one_nudge_and_then_ends_the_turn(hearth, ollama):
    ollama.will(*[calls("search_knowledge", query="bread")] * 4)
    turn = hearth.session().say("Which flour?")
    assert [result["success"] for result in turn.all("tool_result")] == [True, False, False]
    assert "already made that call" in ollama.last_message
    assert turn.all("tool_result")[-1]["outcome"] == "repeated"
    assert turn[-1].data["reason"] == "no_progress"


def test_sessions_are_listed_by_last_use_in_pages(hearth, ollama):
    ollama.will(says("A"), says("B"))
    first, second, blank = hearth.session(), hearth.session(), hearth.session()
    second.say("Second chat")
    first.say("First chat")

    page = hearth.get("/v1/agent/sessions", limit=2)
    rest = hearth.get("/v1/agent/sessions", limit=2, cursor=page["next_cursor"])

    assert [item["title"] for item in page["items"]] == ["First chat", "Second chat"]
    assert ([item["session_id"] for item in rest["items"]], rest["next_cursor"]) == ([blank.id], None)
    assert len(hearth.get("/v1/agent/sessions", empty=False)["items"]) == 2


def test_deleting_a_session_takes_its_messages_out_of_memory(hearth, ollama):
    ollama.will(says("Noted."), says("Noted."))
    deleted, kept = hearth.session(), hearth.session()
    deleted.say("My locker is 42")
    kept.say("My desk is 7")
    deleted.delete()

    assert hearth.http.get(deleted.path).status_code == 404
    assert [item["text"] for item in hearth.get("/v1/memory")["items"]] == ["Noted.", "My desk is 7"]


def test_any_text_survives_the_round_trip(hearth, ollama):
    awkward = 'a\u2028b\x85c\r\n\ndata: {"x"}\0 日本語 🔥 " OR * NEAR('
    ollama.will(says(awkward))
    session = hearth.session()
    assert session.say(awkward).text == awkward
    assert session.messages() == [("user", awkward), ("assistant", awkward)]


def test_bad_messages_are_refused_with_the_cause(hearth):
    path = f"{hearth.session().path}/chat"
    json_type = {"content-type": "application/json"}
    for cause, request in [
        ("content", {"json": {"content": " \n"}}),
        ("200000", {"json": {"content": "x" * 200_001}}),
        ("JSON", {"content": b"{", "headers": json_type}),
        ("unicode", {"content": rb'{"content": "\ud800"}', "headers": json_type}),
        ("Content-Type", {"content": b'{"content": "hi"}'}),
    ]:
        reply = hearth.http.post(path, **request)
        assert reply.status_code == 422
        assert cause in reply.json()["error"]["message"]
